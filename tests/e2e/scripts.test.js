// Lua games and quizzes through the real daemon.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startDaemon, tempDir, tickd, waitFor } from './harness.js';
import { act as hostActs, look, makeCodes } from './hosting.js';

// Its score depends on chance, on iteration and sort order, and on how often it was looked at.
const script = (
  bonus,
) => `local game, bag, looks = { inputs = { last = "boolean" }, secret = false }, {}, 0
function game.input(data)
  for i = 1, 200 do bag["k" .. math.random(1000)] = i end
  local list = {}
  for key, value in pairs(bag) do list[#list + 1] = { key = key, rank = value % 3 } end
  table.sort(list, function(a, b) return a.rank < b.rank end)
  tickd.add_score(bag[list[100].key] + looks + ${bonus})
  if data.last then tickd.finish("won") end
end
function game.view()
  looks = looks + 1
  return { bonus = ${bonus}, score = tickd.score() }
end
return game`;

async function verify(daemon, { attempt }, token) {
  const path = join(daemon.dir, `${attempt}.json`);
  const route = `/v1/attempts/${attempt}/receipt`;
  const receipt = await (token ? daemon.admin('GET', route) : daemon.get(route));
  assert.equal(receipt.status, 200, receipt.text);
  writeFileSync(path, receipt.text);
  const { status, stdout, stderr } = await tickd(['verify', path]);
  assert.equal(status, 0, stdout + stderr);
}

test('a round keeps its script through a reload and a crash, and so does its receipt', async (t) => {
  const config = '[challenge mine]\ngame = ./mine.lua\n';
  const daemon = await startDaemon(t, { config, files: { 'mine.lua': script(0) } });
  const old = await daemon.join('mine');
  assert.equal(old.joined.game, 'mine');
  old.input({ last: false });
  await old.next('state', ({ stored }) => stored === 1);

  writeFileSync(join(daemon.dir, 'mine.lua'), 'return {');
  assert.match(JSON.stringify(await daemon.reload()), /reload_failed.*mine\.lua:1/);
  writeFileSync(join(daemon.dir, 'mine.lua'), script(1e6));
  await daemon.reload();
  assert.equal((await daemon.join('mine')).view.bonus, 1e6);

  await daemon.kill();
  await daemon.start();
  const back = await daemon.rejoin(old.joined.token);
  assert.deepEqual(back.view, { bonus: 0, score: old.view.score });
  back.input({ last: true });
  const result = await back.next('result');
  assert.ok(result.outcome === 'won' && result.score > old.view.score && result.score < 1e6);
  await verify(daemon, result);
});

test('a script is secret until its challenge closes, unless it says otherwise', async (t) => {
  const riddle = `return { settings = { answer = 42 }, view = function() return {} end,
    input = function(data) tickd.finish(data.guess == tickd.settings.answer and "won" or "lost") end }`;
  const config = '[challenge typing]\ngame = typing\n[challenge riddle]\ngame = riddle.lua\n';
  const daemon = await startDaemon(t, { config, files: { 'riddle.lua': riddle } });
  const { challenges } = (await daemon.get('/v1/challenges')).body;
  assert.deepEqual(
    challenges.map(({ secret, settings }) => [secret, settings]),
    [
      [false, { words: 20 }],
      [true, {}],
    ],
  );
  const player = await daemon.join('riddle');
  const spectator = await daemon.connect();
  spectator.send({ type: 'watch', session: player.joined.session });
  assert.equal((await spectator.next(['watching', 'error'])).code, 'host_only');
  player.input({ guess: 42 });
  const result = await player.next('result');
  for (const part of ['receipt', 'replay']) {
    assert.equal((await daemon.get(`/v1/attempts/${result.attempt}/${part}`)).status, 403);
  }
  await verify(daemon, result, daemon.adminToken);
  await daemon.reload(`${config}closes = 2001-01-01 09:00\n`);
  await verify(daemon, result);

  const typist = await daemon.join('typing');
  typist.send({ type: 'restart' });
  await verify(daemon, await typist.next('result'));
});

test('a failing script voids only its own round, and the attempt comes back once', async (t) => {
  const config = '[challenge bad]\ngame = bad.lua\nentry = ticket\nattempts = 1\n';
  const source = `local game, hoard, shown, big = {}, {}, {}, ("x"):rep(2e5)
    local faults = { spin = function() while true do pcall(function() while true do end end) end end,
      hog = function() tickd.every(0.001, function() hoard[#hoard + 1] = big .. #hoard end) end,
      cycle = function() shown.me = shown end, win = function() tickd.finish("won") end }
    function game.input(data) faults[data.act]() end
    function game.view() return shown end
    return game`;
  const daemon = await startDaemon(t, { config, files: { 'bad.lua': source } });
  const ticketFor = async (player) => {
    const flags = ['--state', daemon.stateDir, '--challenge', 'bad', '--player', player];
    return { ticket: (await tickd(['ticket', ...flags])).stdout.trim() };
  };
  const bystander = await daemon.join('bad', await ticketFor('bo'));
  const ticket = await ticketFor('ada');
  const messages = [];
  for (const [act, logged] of [
    ['spin', /bad\.lua:2: one call does too much work.*stack traceback/],
    ['hog', /bad\.lua:3: the script needs more than 8 MiB.*stack traceback/],
    ['cycle', /bad\.lua:6: view\.me contains itself/],
  ]) {
    const player = await daemon.join('bad', ticket);
    player.input({ act });
    const { outcome, attempt, message } = await player.next('result');
    assert.equal(outcome, 'void');
    messages.push(message);
    await waitFor(() => logged.test(daemon.log), logged);
    if (messages.length === 1) continue;
    await assert.rejects(daemon.join('bad', ticket), /no_attempts_left/);
    const { attempts } = await look(daemon, 'attempts');
    assert.deepEqual(
      attempts.filter((row) => row.charged).map((row) => row.attempt),
      [attempt],
    );
    await hostActs(daemon, 'void', { attempt });
  }
  assert.deepEqual(
    messages.map((text) => /Only the host/.test(text)),
    [false, true, true],
  );
  for (const player of [bystander, await daemon.join('bad', ticket)]) {
    player.input({ act: 'win' });
    assert.equal((await player.next('result')).outcome, 'won');
  }
});

test('a script that fails before any input costs no attempt', async (t) => {
  const config = '[challenge bad]\ngame = bad.lua\nentry = code\nattempts = 1\n';
  const source = 'return { start = function() error("no") end, view = function() return {} end }';
  const daemon = await startDaemon(t, { config, files: { 'bad.lua': source } });
  const [code] = await makeCodes(daemon, 'bad', '--count', '1');
  for (let tries = 0; tries < 3; tries++) {
    const player = await daemon.connect();
    player.send({ type: 'join', challenge: 'bad', code });
    assert.match((await player.next(['result', 'error'])).message, /is given back/);
  }
});

const QUESTIONS = `question,answer,A,B
First?,SECRETONE|SECRETTWO,,
Second?,B,left,right
UNREACHED?,SECRETTHREE,,
`;
const QUIZ = '[challenge quiz]\ngame = quiz\ngame.questions = q.csv\ngame.shuffle = no\n';

test('a quiz sends no answer and no later question, and hides its question in a pause', async (t) => {
  const config = `${QUIZ}pause_budget = 1m\n${QUIZ.replace('quiz]', 'strict]')}`;
  const daemon = await startDaemon(t, { config, files: { 'q.csv': QUESTIONS } });
  const strict = await daemon.join('strict');
  strict.send({ type: 'pause' });
  assert.equal((await strict.next('error')).code, 'pause_refused');

  const player = await daemon.join('quiz');
  const host = await daemon.connect();
  host.send({ type: 'watch', session: player.joined.session });
  assert.equal((await host.next('error')).code, 'host_only');
  host.send({ type: 'watch', session: player.joined.session, key: daemon.adminToken });
  await host.until((view) => view.question);

  player.send({ type: 'pause' });
  await player.until((view) => view.hidden && !view.question);
  const back = await daemon.rejoin(player.joined.token);
  assert.doesNotMatch(JSON.stringify(back.messages), /First/);
  back.send({ type: 'resume' });
  await back.until((view) => view.question?.text === 'First?');
  back.input({ question: 1, text: 'secretone' });
  back.input({ question: 1, choice: 0 });
  assert.equal((await back.next('error')).code, 'input_refused');
  await host.until((view) => view.number === 2 && view.score === 1);
  back.send({ type: 'restart' });
  const result = await back.next('result');

  const paths = ['/v1/challenges', '/v1/challenges/quiz', '/v1/challenges/quiz/leaderboard'];
  const pages = await Promise.all(paths.map((path) => daemon.get(path)));
  const seen = JSON.stringify([player.messages, back.messages, host.messages, pages]);
  assert.match(seen, /Second/);
  assert.doesNotMatch(seen, /secret(one|two|three)|unreached/i);
  for (const part of ['receipt', 'replay']) {
    assert.equal((await daemon.get(`/v1/attempts/${result.attempt}/${part}`)).status, 403);
  }
  await verify(daemon, result, daemon.adminToken);
  assert.match((await daemon.admin('GET', '/v1/admin/questions?challenge=quiz')).text, /First\?/);
});

test('the examples in docs/quiz.md play', async (t) => {
  const page = readFileSync(new URL('../../docs/quiz.md', import.meta.url), 'utf8');
  const [csv, ini] = ['csv', 'ini'].map((kind) => page.split('```' + kind)[1].split('```')[0]);
  const config = `${ini}game.shuffle = no\ngame.shuffle_choices = no\n`;
  const daemon = await startDaemon(t, { config, files: { 'questions.csv': csv } });
  const player = await daemon.join('friday');
  for (const [line] of page.matchAll(/^\{"question": [123].*/gm)) player.input(JSON.parse(line));
  assert.equal((await player.next('result')).score, 3);
});

test('a quiz without a duration has time for all its questions', async (t) => {
  const files = { 'q.csv': 'question,answer,Time (min)\na,1,2\nb,2,\nc,3,0.5\n' };
  for (const [line, duration] of [
    ['', '3m 30s'],
    ['game.question_seconds = 10', '2m 40s'],
    ['game.sample = 1', '2m'],
    ['duration = 5s', '5s'],
  ]) {
    const config = `[challenge a]\ngame = quiz\ngame.questions = q.csv\n${line}\n`;
    const cwd = tempDir(t, { ...files, 'a.ini': config });
    const { stdout } = await tickd(['check', '--config', 'a.ini'], { cwd });
    assert.ok(stdout.includes(`\nduration = ${duration}\n`), stdout);
  }
});
