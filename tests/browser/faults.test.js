// The play page with a wrong date, a frozen or hidden tab, and a daemon that dies.
import assert from 'node:assert/strict';
import test from 'node:test';
import { startDaemon, waitFor } from '../e2e/harness.js';
import { enter, openPage } from './harness.js';
import { countdown, tapWire } from './probes.js';

const config = `
[challenge memory]
game = memory
duration = 10m
pause_budget = unlimited

[challenge brief]
game = memory
duration = 1s
`;

test("with the date 3 days off and the tab frozen, the first frame has the daemon's time", async (t) => {
  const daemon = await startDaemon(t, { config });
  const setDate = (page) =>
    page.addInitScript(() => {
      const real = Date.now;
      Date.now = () => real() + 3 * 86400e3;
    });
  const page = await openPage(t, `${daemon.url}/play/memory`, { prepare: setDate });
  const wire = tapWire(page);
  await enter(page, 'Ada');
  await page.locator('.memory-card:focus').waitFor();

  const shownAtThaw = await page.evaluate(async () => {
    for (const end = performance.now() + 2100; performance.now() < end;);
    await new Promise(requestAnimationFrame);
    const shown = document.getElementById('countdown-value').textContent;
    dispatchEvent(new KeyboardEvent('keydown', { key: 'Escape' }));
    return shown;
  });
  await waitFor(() => wire.clock.paused);
  const left = Math.ceil(wire.clock.deadlineRemaining);
  assert.ok(shownAtThaw <= '9:58' && left <= 598, `${shownAtThaw} shown, ${left} s left`);
  await waitFor(async () => (await countdown(page)) === left);
  assert.equal(wire.sockets, 1);
});

test('a hidden tab, with no frames or timers, keeps its link and gets its result on time', async (t) => {
  const { url } = await startDaemon(t, { config });
  const page = await openPage(t, `${url}/play/brief`);
  const wire = tapWire(page);
  await page.getByLabel('Your name').fill('Ada');
  await page.evaluate(() => {
    window.requestAnimationFrame = window.setTimeout = () => 0;
    Object.defineProperty(document, 'hidden', { value: true });
    document.dispatchEvent(new Event('visibilitychange'));
    document.querySelector('form').requestSubmit();
  });
  await waitFor(() => page.getByRole('heading', { name: 'Time is up' }).count());
  assert.deepEqual([wire.result.activeSeconds, wire.sockets], [1, 1]);
});

test('after kill -9 the page comes back by itself, with its cards', async (t) => {
  const daemon = await startDaemon(t, { config });
  const page = await openPage(t, `${daemon.url}/play/memory`);
  const wire = tapWire(page);
  await enter(page, 'Ada');
  await page.getByRole('button', { name: 'Card 6,' }).click();
  await waitFor(() => wire.seq === 1);
  const { attempt } = wire.joined;

  await daemon.kill();
  await page.getByRole('heading', { name: 'Reconnecting' }).waitFor();
  await daemon.start();
  await page.getByText('Online').waitFor();
  await page.locator('#overlay').waitFor({ state: 'hidden' });
  await waitFor(() => wire.state.stored === 1);
  assert.deepEqual([wire.joined.attempt, wire.view.selected], [attempt, [5]]);

  const other = await daemon.connect();
  other.send({ type: 'rejoin', token: wire.joined.token });
  await page.getByRole('button', { name: 'Play here instead' }).click();
  assert.equal((await other.closed).code, 4000);
});
