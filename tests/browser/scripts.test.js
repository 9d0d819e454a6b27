// The pages of the quiz, the typing race, any other script, and `new-game`, played by keyboard.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startDaemon, tempDir, tickd } from '../e2e/harness.js';
import { PHONE, assertAccessible, enter, openPage } from './harness.js';

const QUESTIONS = `question,answer,A,B,C,D
Which city is the capital of <b>France</b>?,Paris,Rome,Paris,Oslo,Madrid
Which of these are prime?,A|C,2,4,5,9
What is a street in German?,Straße,,,,
Who knows?,nobody,,,,
`;

const focused = (page, selector) => page.locator(`${selector}:focus`).waitFor();
const finalScore = (page) => page.locator('.result .stat b').first().textContent();

test('the quiz', async (t) => {
  const config = `[challenge quiz]
game = quiz
game.questions = q.csv
game.shuffle = no
game.shuffle_choices = no
game.question_seconds = 60s
duration = 5m
pause_budget = 1m
`;
  const daemon = await startDaemon(t, { config, files: { 'q.csv': QUESTIONS } });
  const page = await openPage(t, `${daemon.url}/play/quiz`);
  await enter(page, 'Ada');
  await focused(page, 'h2:has-text("<b>France</b>")');
  await assertAccessible(page);
  await page.keyboard.press('b');

  await focused(page, 'h2:has-text("prime")');
  await page.getByRole('status').getByText('Question 1: Right, 1 point.').waitFor();
  for (const key of ['Tab', 'Space', 'Escape']) await page.keyboard.press(key);
  await page.getByText('prime').waitFor({ state: 'detached' });
  await page.keyboard.press('Escape');
  await focused(page, 'h2:has-text("prime")');
  await page.keyboard.press('c');
  await assertAccessible(page);
  await page.keyboard.press('Enter');

  await page.getByRole('textbox', { name: /street in German/ }).waitFor();
  await page.keyboard.type('STRASSE\n');
  await page.getByRole('textbox', { name: /Who knows/ }).waitFor();
  for (const key of ['Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  assert.equal(await finalScore(page), '3');
  await page
    .locator('.result', { hasText: 'Quiz complete' })
    .getByText('Question 4: Not')
    .waitFor();
  assert.equal(await page.getByRole('link', { name: 'Signed receipt' }).count(), 0);
});

test('the typing race, on a phone against a rival', async (t) => {
  const config = '[challenge typing]\ngame = typing\ngame.words = 6\nplayers = 2\ncountdown = 0\n';
  const daemon = await startDaemon(t, { config });
  const page = await openPage(t, `${daemon.url}/play/typing`, PHONE);
  await enter(page, 'Ada');
  const rival = await daemon.join('typing', { name: 'Bo' });
  const { words } = rival.view;
  rival.input({ word: words[0] });
  await focused(page, '#typing-field');
  await page.keyboard.type(`${words[0].toUpperCase()} oops ${words[1]}\nqq`);
  await page.getByLabel(`Type: ${words[2]}`).and(page.locator('[aria-invalid=true]')).waitFor();
  await page.locator('progress[aria-label=Bo][value="1"]').waitFor();
  await assertAccessible(page);
  await page.keyboard.type(` ${words.slice(2).join(' ')} `);
  for (const word of words.slice(1)) rival.input({ word });
  assert.equal(await finalScore(page), '6');
});

test('a script with no page', async (t) => {
  const script = `local game = { inputs = { step = "integer?" } }
    function game.input(data) if tickd.add_score(data.step or 1) == 5 then tickd.finish("won") end end
    function game.view()
      return { score = tickd.score(), note = "<i>hi</i>", board = { { 1, 2 }, { 3, 4 } },
        clock = tickd.motion { start = 0, rate = 1, at = 0, max = 0.25 },
        actions = { { label = "More", input = { step = 1 } }, { label = "Usual", input = {} } } }
    end
    return game`;
  const config = '[challenge count]\ngame = count.lua\n';
  const daemon = await startDaemon(t, { config, files: { 'count.lua': script } });
  const page = await openPage(t, `${daemon.url}/play/count`);
  await enter(page, 'Ada');
  await page.getByRole('button', { name: 'More' }).press('Enter');
  await page.getByRole('button', { name: 'Usual' }).click();
  const send = async (json) => {
    await page.getByLabel('Input, as JSON').fill(json);
    await page.keyboard.press('Enter');
  };
  await send('{"step": "x"}');
  for (const text of ['<i>hi</i>', '0.25', '"step" must be a whole number.']) {
    await page.locator('#stage').getByText(text).waitFor();
  }
  await assertAccessible(page);
  await send('{"step": 3}');
  assert.equal(await finalScore(page), '5');
});

test('the page that new-game writes', async (t) => {
  const cwd = tempDir(t);
  await tickd(['new-game', 'mine.lua'], { cwd });
  const config = join(cwd, 'mine.ini');
  const patient = 'game.goal = 2\ngame.patience = 1m';
  writeFileSync(config, readFileSync(config, 'utf8').replace('game.goal = 10', patient));
  const daemon = await startDaemon(t, { args: ['--config', config] });
  const page = await openPage(t, `${daemon.url}/play/mine`);
  await enter(page, 'Ada');
  await page.getByText('Score 0').waitFor();
  await page.locator('#targets .primary').click();
  await page.getByText('Score 1').waitFor();
  await page.reload();
  await page.getByText('Score 1').waitFor();
  await page.keyboard.press(await page.locator('#targets .primary').textContent());
  await page.getByText('Result: won. Score 2, rank 1.').waitFor();
});
