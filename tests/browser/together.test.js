// Several pages in one heat, and at one board.
import assert from 'node:assert/strict';
import test from 'node:test';
import { startDelayProxy } from '../e2e/delay-proxy.js';
import { startDaemon, waitFor } from '../e2e/harness.js';
import { PHONE, assertAccessible, enter, openPage } from './harness.js';
import { tapWire } from './probes.js';

const config = `
[challenge race]
game = memory
game.pairs = 1
duration = 10m
heat = 3
lobby_wait = unlimited
countdown = 1s
lag_allowance = 40ms

[challenge duel]
game = memory
game.pairs = 1
game.bank = 5m
duration = 10m
players = 2
lobby_wait = unlimited
countdown = 0s
`;

async function turnBoth(page) {
  for (const card of [1, 2]) await page.getByRole('button', { name: `Card ${card},` }).click();
}

test('three pages race from a shared link to the podium, and a fourth watches', async (t) => {
  const daemon = await startDaemon(t, { config, workers: 2 });
  const slow = await startDelayProxy(t, daemon.port, 100);
  const ada = await openPage(t, `${daemon.url}/play/race`);
  const wire = tapWire(ada);
  await ada.getByLabel('Your name').fill('Ada');
  await ada.getByRole('button', { name: 'New private lobby' }).click();
  const link = await ada.getByLabel('Link to this lobby').inputValue();

  const bo = await openPage(t, link, PHONE);
  await enter(bo, '<b>Bo</b>');
  await ada.getByText('2 of 3 players').waitFor();
  await ada.getByText('<b>Bo</b>').waitFor();
  await assertAccessible(ada);
  const cy = await openPage(t, `${slow.url}/play/race`);
  await cy.getByLabel('Lobby code').fill(await ada.locator('.lobby-code').textContent());
  await ada.locator('#overlay').evaluate((overlay) => {
    const note = () => (window.counted ||= overlay.textContent.startsWith('Get ready'));
    new MutationObserver(note).observe(overlay, { childList: true });
  });
  await enter(cy, 'Cy');
  await waitFor(() => ada.evaluate(() => window.counted));

  await turnBoth(bo);
  const names = (page) => page.locator('#standings td:nth-child(2)').allTextContents();
  await waitFor(async () => (await names(ada))[0] === '<b>Bo</b>');
  const watcher = await openPage(t, `${daemon.url}/play/race?heat=${wire.joined.heat}`);
  await watcher.getByText('Live standings').waitFor();
  await turnBoth(ada);
  await ada.getByText('Others are still playing').waitFor();
  await turnBoth(cy);
  await cy.getByText(/^Raw time \d+\.\d\d s, less 40 ms credited/).waitFor();

  for (const page of [ada, bo, cy, watcher]) {
    await page.locator('.podium').waitFor();
    assert.deepEqual(await page.locator('.podium bdi').allTextContents(), [
      '<b>Bo</b>',
      'Ada',
      'Cy',
    ]);
  }
  await ada.getByText('You finished #2 of 3').waitFor();
  await assertAccessible(ada);
});

test('two players share a board, only the bank in turn runs, and a watcher cannot play', async (t) => {
  const { url } = await startDaemon(t, { config });
  const pages = [await openPage(t, `${url}/play/duel`), await openPage(t, `${url}/play/duel`)];
  const wires = pages.map(tapWire);
  await enter(pages[0], 'Ada');
  await enter(pages[1], 'Bo');
  await waitFor(() => wires.every(({ view }) => view));
  const first = wires.findIndex(({ view, joined }) => view.turn === joined.seat);
  const [mover, waiter] = [pages[first], pages[1 - first]];
  await mover.locator('#stage').getByText('Your turn').waitFor();
  await waiter
    .locator('#stage')
    .getByText(`${['Ada', 'Bo'][first]}’s turn`)
    .waitFor();

  const link = await mover.getByRole('link', { name: 'Link for spectators' }).getAttribute('href');
  const watcher = await openPage(t, `${url}/play/duel${link}`);
  for (const page of [waiter, watcher]) {
    const bank = (inTurn) =>
      page.locator(`.memory-players [aria-current=${inTurn}] b`).textContent();
    await waitFor(async () => (await bank(true)).startsWith('4:'));
    assert.equal(await bank(false), '5:00');
    assert.ok(await page.getByRole('button', { name: 'Card 1,' }).isDisabled());
  }
  await assertAccessible(waiter);

  await turnBoth(mover);
  await mover.getByRole('heading', { name: 'You won!' }).waitFor();
  await waiter.getByRole('heading', { name: 'Game over' }).waitFor();
  await waitFor(async () => (await watcher.locator('[data-state=matched]').count()) === 2);
});
