// The page that tickd-load writes.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import test from 'node:test';
import { buildDir, run, startDaemon } from '../e2e/harness.js';
import { PHONE, assertAccessible, openPage } from './harness.js';

test("the load tester's report fits a phone, and explains predicted inputs", async (t) => {
  const daemon = await startDaemon(t, { config: '[challenge gems]\ngame = gems\n' });
  const html = join(daemon.dir, 'report.html');
  const flags = '--sessions 4 --predictors 50 --ramp 0 --warmup 0 --duration 1s'.split(' ');
  await run(join(buildDir, 'tickd-load'), [...flags, '--html', html, `127.0.0.1:${daemon.port}`]);
  const page = await openPage(t, `file://${html}`, PHONE);
  await page.getByText('Nobody waits for the answer').waitFor();
  const hiddenWidths = await page
    .locator('section')
    .evaluateAll((sections) => sections.map((node) => node.scrollWidth - node.clientWidth));
  assert.equal(Math.max(...hiddenWidths), 0);
  await assertAccessible(page);
});
