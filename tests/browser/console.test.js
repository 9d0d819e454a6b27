import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { startDaemon, tickd } from '../e2e/harness.js';
import { QUIZ_CSV, answerQuiz, gather, winMemory } from '../e2e/hosting.js';
import { PHONE, assertAccessible, openPage } from './harness.js';

const CONFIG = `
[challenge pair]
title = One pair
game = memory
game.pairs = 1
duration = 10m
seed = shared
[challenge race]
game = memory
game.pairs = 1
heat = 8
countdown = 0s
[challenge quiz]
game = quiz
game.questions = q.csv
game.shuffle = off
[challenge open]
game = memory
game.pairs = 1
`;
const MARKUP = '<img src=x onerror=alert(1)>';

let daemon;
before(async () => {
  daemon = await startDaemon(null, { config: CONFIG, files: { 'q.csv': QUIZ_CSV } });
});
after(() => daemon.close());

const press = (scope, name) => scope.getByRole('button', { name, exact: true }).click();
const tab = (page, name) => page.getByRole('link', { name, exact: true }).click();

async function signIn(page, token = daemon.adminToken) {
  await page.getByLabel('Admin token').fill(token);
  await press(page, 'Sign in');
}

async function saved(page, name) {
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, name)]);
  return download.path();
}

test('a host runs a challenge from the console', async (t) => {
  const page = await openPage(t, `${daemon.url}/host`);
  await signIn(page, 'wrong');
  await page.getByText('That is not the admin token.').waitFor();
  const player = await daemon.join('pair', { name: MARKUP });
  await signIn(page);

  await press(page, `Add time: ${MARKUP}`);
  await page.getByLabel('Seconds').fill('600');
  await page.keyboard.press('Enter');
  await player.next('clock', ({ deadlineRemaining }) => deadlineRemaining > 1000);
  await press(page, 'Pause everyone');
  await page.getByRole('cell', { name: 'Paused: host' }).waitFor();
  await assertAccessible(page);
  await press(page, 'Resume everyone');
  await press(page, `End: ${MARKUP}`);
  await press(page.getByRole('dialog'), 'Cancel');
  player.input({ card: 0 });
  player.input({ card: 1 });
  assert.equal((await player.next('result')).outcome, 'won');

  await tab(page, 'Board');
  await page.getByText('1 finished attempt').waitFor();
  assert.equal((await tickd(['verify', await saved(page, `Receipt: ${MARKUP}`)])).status, 0);
  const [replay] = await Promise.all([
    page.waitForEvent('popup'),
    press(page, `Replay: ${MARKUP}`),
  ]);
  await replay.getByRole('heading', { name: `${MARKUP} at pair` }).waitFor();
  await replay.close();
  await press(page, `Hide name: ${MARKUP}`);
  await page.getByRole('cell', { name: `${MARKUP} (hidden)`, exact: true }).waitFor();
  await assertAccessible(page);

  await winMemory(daemon, 'pair', { name: 'Bo' });
  await press(page, 'Projector');
  const projector = page.getByRole('dialog');
  await projector.getByText('Bo', { exact: true }).waitFor();
  assert.doesNotMatch(await projector.innerText(), /onerror/);
  await page.waitForFunction(() => document.querySelector('.qr').naturalWidth > 0);
  await assertAccessible(page);
  await press(projector, 'Close');

  await tab(page, 'Attempts');
  assert.match(readFileSync(await saved(page, 'Export CSV'), 'utf8'), /Bo/);
  await tab(page, 'Audit');
  await page.getByRole('cell', { name: 'add-time' }).waitFor();
});

test("on a phone, a host starts and watches a heat and reads a quiz's figures", async (t) => {
  const page = await openPage(t, `${daemon.url}/host#challenge=race&tab=Lobbies`, PHONE);
  const fits = async () => {
    assert.ok(
      (await page.evaluate(() => document.documentElement.scrollWidth)) <= PHONE.viewport.width,
    );
    await assertAccessible(page);
  };
  await signIn(page);
  await press(page, 'Open a lobby');
  const lobby = await page.locator('td.lead').innerText();
  await press(page, `Invite: ${lobby}`);
  assert.equal(
    await page.getByLabel('Join link').inputValue(),
    `${daemon.url}/play/race?lobby=${lobby}`,
  );
  await press(page, 'Close');
  await gather(daemon, 'race', ['Ada', 'Bo'], lobby);
  await press(page, `Start: ${lobby}`);
  await press(page, 'Watch: Bo');
  await page.getByRole('dialog').getByText('Moves').waitFor();
  await press(page, 'Close');
  await fits();

  await answerQuiz(daemon, 'quiz', 'Cy', ['Paris', '5']);
  await page.getByLabel('Challenge').selectOption('quiz');
  await tab(page, 'Questions');
  assert.match(await page.locator('tbody tr').first().innerText(), /2 \+ 2\?\s+0%/);
  await fits();
});

test('a replay plays, seeks and changes speed, and a secret one says why not', async (t) => {
  const client = await daemon.join('open');
  await sleep(300); // so that the round has a stretch before its first move
  client.input({ card: 0 });
  client.input({ card: 1 });
  const { attempt, wallSeconds } = await client.next('result');
  const page = await openPage(t, `${daemon.url}/replay/${attempt}`);
  const wallReads = (seconds) =>
    page
      .locator('.stat', { hasText: 'Wall time' })
      .getByText(`${seconds.toFixed(2)} s`)
      .waitFor();
  const moves = page.locator('.stat', { hasText: 'Moves' }).locator('b');
  await page.getByRole('button', { name: 'Again' }).waitFor();
  await wallReads(wallSeconds);
  assert.equal(await moves.innerText(), '1');
  await page.getByLabel('Position').fill('0.25');
  await wallReads(0.25);
  assert.equal(await moves.innerText(), '0');
  await assertAccessible(page);
  await page.getByLabel('Speed').selectOption('16');
  await press(page, 'Play');
  await page.getByRole('button', { name: 'Again' }).waitFor();

  await page.goto(`${daemon.url}/replay/${(await winMemory(daemon, 'pair')).attempt}`);
  await page.getByText('Only the host can see this').waitFor();
  await assertAccessible(page);
  await page.getByLabel('Admin token').fill('a guess');
  await press(page, 'Open the replay');
  await page.getByText('That is not the admin token.').waitFor();
  await page.getByLabel('Admin token').fill(daemon.adminToken);
  await press(page, 'Open the replay');
  await page.getByRole('button', { name: 'Save receipt' }).waitFor();
});
