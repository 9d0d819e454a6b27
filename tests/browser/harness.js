// Chromium for the browser tests. The daemon comes from ../e2e/harness.js.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { after } from 'node:test';
import axe from 'axe-core';
import { chromium } from 'playwright-core';

export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const PHONE = { viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true };

const UNWANTED_FEATURES = [
  // These load pages of their own for each window, which costs more than the page under test.
  ['WebUIOmniboxPopup', 'WebUIOmniboxAimPopup', 'PreloadTopChromeWebUI'],
  // This list replaces Playwright's own. These would use the network,
  ['OptimizationHints', 'MediaRouter', 'PreconnectToSearch', 'AimEnabled', 'HttpsUpgrades'],
  ['AutofillServerCommunication', 'NetworkTimeServiceQuerying', 'Translate', 'LensOverlay'],
  // and these upset automation.
  ['PaintHolding', 'AvoidUnnecessaryBeforeUnloadCheckSync', 'DestroyProfileOnBrowserClose'],
];
const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  `--disable-features=${UNWANTED_FEATURES.flat()}`,
];

let launching;
after(async () => (await launching)?.close());

function browser() {
  const onPath = () => execFileSync('sh', ['-c', 'command -v chromium']).toString().trim();
  return (launching ??= chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath(),
    args: FLAGS,
  }));
}

/**
 * A page with storage of its own, closed with the test. An uncaught exception or a breach of the
 * content security policy fails the test. `prepare(page)` runs before the page loads.
 */
export async function openPage(t, url, { prepare, ...device } = {}) {
  const context = await (await browser()).newContext({ ...DESKTOP, ...device });
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('console', (line) => {
    if (/Content Security Policy/i.test(line.text())) faults.push(line.text());
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await prepare?.(page);
  await page.goto(url);
  return page;
}

/** Fails if axe-core finds anything serious or critical. */
export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => {
    // Text that is still fading in has less contrast than it will have.
    for (const animation of document.getAnimations()) {
      if (animation.effect.getComputedTiming().endTime !== Infinity) animation.finish();
    }
    return globalThis.axe.run({ resultTypes: ['violations'] });
  });
  const serious = violations.filter(({ impact }) => ['serious', 'critical'].includes(impact));
  assert.deepEqual(
    serious.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html).join(' ')}`),
    [],
  );
}

/** Fills in the entry form of /play/NAME and submits it. */
export async function enter(page, name) {
  await page.getByLabel('Your name').fill(name);
  await page.keyboard.press('Enter');
}
