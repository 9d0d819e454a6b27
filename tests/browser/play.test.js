// Both built-in games, played to the end.
import assert from 'node:assert/strict';
import test from 'node:test';
import { trackValue } from '../../clients/js/src/tickd.js';
import { startDelayProxy } from '../e2e/delay-proxy.js';
import { startDaemon, waitFor } from '../e2e/harness.js';
import { PHONE, assertAccessible, enter, openPage } from './harness.js';
import { basketX, tapWire, traceBasket } from './probes.js';

const MARKUP = '<img src=x onerror=alert(1)>';
const config = `
[challenge gems]
title = Gems ${MARKUP}
game = gems
game.difficulty = 10
game.lives = 99
game.goal = 1

[challenge practice]
game = gems
game.lives = 99
game.goal = 0
duration = 10m
pause_budget = unlimited
ranked = false

[challenge memory]
game = memory
game.pairs = 2
duration = 10m
`;

test('Gem Collector, from the list to the board, with names that stay text', async (t) => {
  const { url } = await startDaemon(t, { config });
  const page = await openPage(t, url);
  const link = page.getByRole('link', { name: `Gems ${MARKUP}` });
  await link.waitFor();
  await assertAccessible(page);
  await link.click();
  await enter(page, MARKUP);
  await page.getByText('Active time left').waitFor();
  await page.getByRole('heading', { name: 'You won!' }).waitFor({ timeout: 80_000 });
  assert.match(await page.locator('.figures').innerText(), /^Score\s+1\s.*Best rank\s+#1$/s);
  assert.equal(await page.locator('#board [aria-current] bdi').textContent(), MARKUP);
  assert.equal(await page.locator('img').count(), 0);
  await assertAccessible(page);
  for (const name of ['Watch the replay', 'Signed receipt']) {
    const href = await page.getByRole('link', { name }).getAttribute('href');
    assert.equal((await fetch(href)).status, 200, name);
  }
});

test('on a 150 ms link the basket answers before the daemon does, then agrees with it', async (t) => {
  const daemon = await startDaemon(t, { config });
  const proxy = await startDelayProxy(t, daemon.port, 150);
  const page = await openPage(t, `${proxy.url}/play/practice`);
  const wire = tapWire(page);
  await enter(page, 'Ada');
  await waitFor(async () => Math.abs((await basketX(page)) - 400) < 1);

  proxy.hold();
  await page.keyboard.down('ArrowRight');
  await waitFor(async () => (await basketX(page)) > 420);
  assert.equal(wire.seq, 0);
  proxy.release();
  await page.keyboard.up('ArrowRight');
  await waitFor(() => wire.seq === 2);
  await waitFor(async () => Math.abs((await basketX(page)) - wire.view.basket.start) <= 1);
});

test('the basket glides back when a pause turns out to have begun earlier', async (t) => {
  const daemon = await startDaemon(t, { config });
  const proxy = await startDelayProxy(t, daemon.port, 300);
  const page = await openPage(t, `${proxy.url}/play/practice`);
  const wire = tapWire(page);
  await enter(page, 'Ada');
  await waitFor(() => wire.clock?.id);
  const restingX = () => trackValue(wire.view.basket, wire.clock);
  // A run-up, so that the basket still moves when no input is left to be answered.
  await page.keyboard.down('ArrowLeft');
  await waitFor(async () => (await basketX(page)) < 60);
  await page.keyboard.down('ArrowRight');
  await waitFor(() => wire.seq === 2);
  const path = await traceBasket(page);
  await page.keyboard.press('Escape');
  await page.getByRole('button', { name: 'Resume' }).waitFor();
  await waitFor(async () => Math.abs((await basketX(page)) - restingX()) <= 1);

  // A frame may cover the basket's own speed, and the share of the way back that its length allows.
  const steps = await path.jsonValue();
  const furthest = Math.max(0, ...steps.map(({ x }) => x - restingX()));
  assert.ok(steps.length > 0);
  steps.slice(1).forEach(({ ms, x }, i) => {
    const elapsedMs = ms - (steps[i - 1] ?? steps[i]).ms;
    assert.ok(steps[i].x - x <= furthest * (elapsedMs / 80) + elapsedMs / 2 + 2, `a jump to ${x}`);
  });
});

test('a phone steers by touch, sets the speed, and pauses into a menu that moves', async (t) => {
  const { url } = await startDaemon(t, { config });
  const page = await openPage(t, `${url}/play/practice`, PHONE);
  const wire = tapWire(page);
  await enter(page, 'Ada');
  const pad = await page.getByRole('button', { name: 'Move left' }).boundingBox();
  const screen = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) =>
    screen.send('Input.dispatchTouchEvent', { type, touchPoints });
  await touch('touchStart', { x: pad.x + 20, y: pad.y + 20 });
  await waitFor(() => wire.view.basket.rate === -500);
  await touch('touchEnd');
  await waitFor(() => wire.view.basket.rate === 0);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);

  await page.getByRole('button', { name: 'Faster' }).tap();
  await page.getByText('1.5×').waitFor();
  const clickTwice = (name) =>
    page.getByRole('button', { name }).evaluate((button) => [button.click(), button.click()]);
  await clickTwice('Slower');
  await page.getByText('0.75×').waitFor();
  await clickTwice('Faster');
  await page.getByText('1.5×').waitFor();
  await page.getByRole('button', { name: 'Pause' }).tap();
  const turn = () => page.locator('.dial').getAttribute('style');
  const read = async (clock) =>
    parseFloat(await page.locator(`#clocks span:text-is("${clock}") + b`).innerText());
  const firstTurn = await turn();
  await waitFor(async () => (await turn()) !== firstTurn);
  const [active, wall] = [await read('Active'), await read('Wall')];
  await waitFor(async () => (await read('Wall')) > wall + 0.2);
  assert.equal(await read('Active'), active);
  await assertAccessible(page);
  await page.getByRole('button', { name: 'Restart' }).tap();
  await waitFor(() => wire.joined.round === 2);
  await page.locator('#overlay').waitFor({ state: 'hidden' });
});

test('Memory Match has numbers for faces where there is no emoji font', async (t) => {
  const { url } = await startDaemon(t, { config });
  const prepare = (page) =>
    page.addInitScript(() => (CanvasRenderingContext2D.prototype.fillText = () => {}));
  const page = await openPage(t, `${url}/play/memory`, { prepare });
  await enter(page, 'Ada');
  await page.getByRole('button', { name: 'Card 1, face down' }).click();
  const front = page.getByRole('button', { name: /^Card 1, number/ }).locator('.memory-front');
  const drawn = await front.evaluate((node) => getComputedStyle(node, '::before').content);
  assert.match(drawn, /^"[12]"$/);
});

test('Memory Match by keyboard, by what a screen reader is told, across a reload', async (t) => {
  const { url } = await startDaemon(t, { config });
  const page = await openPage(t, `${url}/play/memory`);
  await enter(page, 'Ada');
  const card = (number, state) =>
    page.getByRole('button', { name: new RegExp(`^Card ${number}, ${state}`) });
  await page.locator('.memory-card:focus').waitFor();
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await page
    .locator('[aria-live]')
    .getByText(/^Card 3: (fox|whale|number .)\.$/)
    .waitFor();
  await assertAccessible(page);

  await page.reload();
  const won = page.getByRole('heading', { name: 'You won!' });
  for (const partner of [1, 2, 4]) {
    if (partner > 1)
      await card(3, 'face down').and(page.locator('[aria-disabled=false]')).press('Enter');
    await card(3, '(fox|whale|number .)').waitFor();
    await card(partner, 'face down').press('Enter');
    await card(3, '(face down|.*matched)').waitFor();
    if (await card(3, '.*matched').isVisible()) break;
  }
  for (const left of [2, 1]) {
    const hidden = page.locator('.memory-card[data-state=hidden]');
    await waitFor(async () => (await hidden.count()) === left);
    await hidden.first().press('Space');
  }
  await won.waitFor();
  await page.reload();
  await won.waitFor();
  await page.getByRole('button', { name: 'Play again' }).click();
  await card(3, 'face down').waitFor();
  await page.getByText('0 / 2').waitFor();
});
