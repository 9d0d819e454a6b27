import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { after, before, test } from 'node:test';
import { run, startDaemon, tempDir, tickd, waitFor } from './harness.js';
import { QUIZ_CSV, act, answerQuiz, gather, look, winMemory } from './hosting.js';

const pairs = (name, more = '') => `[challenge ${name}]\ngame = memory\ngame.pairs = 1\n${more}\n`;
const CONFIG = [
  pairs('overlap', 'pause_budget = 60s\nduration = 10m'),
  pairs('steer', 'duration = 10m'),
  pairs('ticketed', 'entry = ticket\nattempts = 1'),
  pairs('board'),
  pairs('paged'),
  pairs('race', 'heat = 8\ncountdown = 0s'),
  '[challenge quiz]\ngame = quiz\ngame.questions = q.csv\ngame.shuffle = off\n',
].join('');

let daemon;
before(async () => {
  daemon = await startDaemon(null, { config: CONFIG, files: { 'q.csv': QUIZ_CSV }, workers: 2 });
});
after(() => daemon.close());

const ctl = (...args) => tickd(['ctl', '--state', daemon.stateDir, ...args]);
const lastAudit = async (limit = 1) => (await look(daemon, 'audit', { limit })).entries;
const publicBoard = async (name) => (await daemon.get(`/v1/challenges/${name}/leaderboard`)).body;
const heldBy =
  (...holders) =>
  (clock) =>
    String(clock.holders ?? []) === String(holders);

let pings = 0;
/** The client's clocks, once its wall clock has passed `wallSeconds`. */
function clockAfter(client, wallSeconds = 0) {
  return waitFor(async () => {
    const id = ++pings;
    client.send({ type: 'ping', id });
    const clock = await client.next('clock', (message) => message.id === id);
    return clock.wallSeconds > wallSeconds && clock;
  });
}

test("the host's pause over a player's own counts once, costs no budget and is audited", async () => {
  const [ada, bo] = [await daemon.join('overlap'), await daemon.join('overlap', { name: 'Bo' })];
  ada.send({ type: 'pause' });
  const own = await ada.next('clock', heldBy('player'));
  assert.deepEqual(await act(daemon, 'pause', { challenge: 'overlap' }), { matched: 2 });
  const both = await ada.next('clock', heldBy('player', 'host'));
  const latecomer = await daemon.join('overlap', { name: 'Cy' });
  assert.deepEqual((await clockAfter(latecomer)).holders, ['host']);

  const later = await clockAfter(ada, both.wallSeconds + 0.3);
  assert.equal(later.pauseRemaining, both.pauseRemaining);
  await act(daemon, 'resume', { challenge: 'overlap' });
  assert.equal((await clockAfter(bo)).paused, false);
  const alone = await ada.next('clock', heldBy('player'));
  ada.send({ type: 'resume' });
  const resumed = await ada.next('clock', (c) => !c.paused && c.wallSeconds > own.wallSeconds);

  assert.equal(alone.activeSeconds, own.activeSeconds);
  assert.equal(alone.deadlineRemaining, own.deadlineRemaining);
  const pausedSeconds = resumed.wallSeconds - resumed.activeSeconds;
  const spentSeconds = 60 - resumed.pauseRemaining;
  assert.ok(spentSeconds > 0 && spentSeconds < pausedSeconds - 0.3, JSON.stringify(resumed));
  assert.deepEqual(
    (await lastAudit(2)).map(({ action, source, details }) => [action, source, details]),
    [
      ['resume', '127.0.0.1', { challenge: 'overlap', matched: 3 }],
      ['pause', '127.0.0.1', { challenge: 'overlap', matched: 2 }],
    ],
  );
});

test('ctl steers one session, and its receipt still verifies', async (t) => {
  const [ada, bo] = [await daemon.join('steer'), await daemon.join('steer', { name: 'Bo' })];
  const { session, attempt } = ada.joined;
  assert.match(
    (await ctl('sessions', '--challenge', 'steer')).stdout,
    new RegExp(`${session} +steer.* Ada`),
  );
  const { matched, sessions } = await look(daemon, 'sessions', { challenge: 'steer', limit: 1 });
  assert.deepEqual([matched, sessions.length], [2, 1]);
  await ctl('add-time', '--session', session, '--seconds', '1m30s');
  await ctl('scale', '--session', session, '--value', '0.5');
  const [seen] = JSON.parse((await ctl('inspect', '--session', session)).stdout).sessions;
  assert.deepEqual([seen.scale, seen.seats[0].view.cards], [0.5, [null, null]]);
  assert.ok(Math.abs(seen.deadlineRemaining + seen.activeSeconds - 690) < 1e-5);
  assert.equal((await ctl('end', '--session', session)).stdout, 'end: done, 1 matched\n');
  assert.equal((await ada.next('result')).outcome, 'abandoned');
  assert.equal((await clockAfter(bo)).scale, 1);
  assert.deepEqual((await lastAudit(3)).at(-1).details, { session, seconds: 90, matched: 1 });

  const cwd = tempDir(t, { r: (await daemon.get(`/v1/attempts/${attempt}/receipt`)).text });
  assert.equal((await tickd(['verify', 'r'], { cwd })).status, 0);
});

test('a void attempt is given back, running or finished', async () => {
  const args = ['--state', daemon.stateDir, '--challenge', 'ticketed', '--player', 'p1'];
  const ticket = (await tickd(['ticket', ...args])).stdout.trim();
  const running = await daemon.join('ticketed', { ticket });
  await act(daemon, 'void', { session: running.joined.session });
  assert.equal((await running.next('result')).outcome, 'void');
  const { attempt } = await winMemory(daemon, 'ticketed', { ticket });
  await assert.rejects(daemon.join('ticketed', { ticket }), /no_attempts_left/);
  await act(daemon, 'void', { attempt });
  assert.deepEqual((await publicBoard('ticketed')).entries, []);
  assert.equal((await winMemory(daemon, 'ticketed', { ticket })).rank, 1);
});

test('a freeze and a hidden name bind the public and not the host', async () => {
  const names = ({ entries }) => entries.map(({ name }) => name).sort();
  const { attempt } = await winMemory(daemon, 'board', { name: 'Rude' });
  await act(daemon, 'freeze', { challenge: 'board' });
  await act(daemon, 'hide', { attempt });
  await winMemory(daemon, 'board', { name: 'Late' });
  const frozen = await publicBoard('board');
  assert.equal(frozen.entries.length, 1);
  assert.doesNotMatch(JSON.stringify(frozen), /Rude/);
  assert.deepEqual(names(await look(daemon, 'board', { challenge: 'board' })), ['Late', 'Rude']);
  assert.match((await ctl('challenges')).stdout, /^board +no +yes/m);
  await act(daemon, 'unfreeze', { challenge: 'board' });
  await act(daemon, 'unhide', { attempt });
  assert.deepEqual(names(await publicBoard('board')), ['Late', 'Rude']);
});

test('attempts come in pages, as charts and as an export', async () => {
  for (const name of ['A', 'B', '=C']) await winMemory(daemon, 'paged', { name });
  const fields = { challenge: 'paged', limit: 2 };
  const first = await look(daemon, 'attempts', fields);
  const second = await look(daemon, 'attempts', { ...fields, before: first.next });
  assert.deepEqual(
    [...first.attempts, ...second.attempts].map(({ name }) => name),
    ['=C', 'B', 'A'],
  );
  assert.equal(second.next, undefined);
  const { scores } = await look(daemon, 'charts', { challenge: 'paged' });
  assert.deepEqual(
    scores.filter(({ count }) => count),
    [{ from: 1, count: 3 }],
  );

  for (const format of ['csv', 'jsonl']) {
    const args = ['--challenge', 'paged', '--format', format];
    const { stdout } = await ctl('export', ...args);
    assert.equal(stdout, (await tickd(['export', '--state', daemon.stateDir, ...args])).stdout);
    assert.equal(stdout.trim().split('\n').length, format === 'csv' ? 4 : 3);
  }
});

test("a quiz's figures count each question, and no void attempt", async () => {
  await answerQuiz(daemon, 'quiz', 'Ada', ['Paris', '4']);
  await answerQuiz(daemon, 'quiz', 'Bo', ['Paris', '5']);
  await act(daemon, 'void', {
    attempt: (await answerQuiz(daemon, 'quiz', 'Cy', ['x', 'x'])).attempt,
  });
  const quitter = await daemon.join('quiz', { name: 'Di' });
  await act(daemon, 'end', { challenge: 'quiz' });
  await quitter.next('result');
  const { attempts, questions } = await look(daemon, 'questions', { challenge: 'quiz' });
  assert.equal(attempts, 3);
  assert.deepEqual(
    questions.map((q) => [q.question, q.shown, q.right, q.wrong, q.unanswered]),
    [
      ['Capital of France?', 3, 2, 0, 1],
      ['2 + 2?', 2, 1, 1, 0],
    ],
  );
});

test('figures and exports that are read in parts have each attempt once', async (t) => {
  const config = '[challenge long]\ngame = quiz\ngame.questions = q.csv\n';
  const files = { 'q.csv': `question,answer\n${'Why? '.repeat(50)},x\n` };
  const own = await startDaemon(t, { config, files });
  const play = async () => {
    const player = await own.join('long');
    for (let round = 1; round <= 30; round++) {
      player.input({ question: 1, text: 'x' });
      await player.next('result');
      if (round === 30) break;
      player.send({ type: 'restart' });
      await player.next('joined');
    }
  };
  await Promise.all(Array.from({ length: 40 }, play));
  const { attempts, questions } = await look(own, 'questions', { challenge: 'long' });
  assert.deepEqual([attempts, questions[0].right], [1200, 1200]);
  const headers = { authorization: `Bearer ${own.adminToken}` };
  const text = await (await own.fetch('/v1/admin/export?format=jsonl', { headers })).text();
  const rows = text.trim().split('\n').map(JSON.parse);
  assert.ok(text.length > 900_000, 'it takes more than one part');
  assert.deepEqual([rows.length, new Set(rows.map((row) => row.attempt)).size], [1200, 1200]);
  for (const { started } of rows) assert.equal(new Date(started).toISOString(), started);
});

test('the host opens a lobby, starts it and pauses the heat as one', async () => {
  const [{ lobby }] = (await act(daemon, 'open-lobby', { challenge: 'race' })).lobbies;
  const clients = await gather(daemon, 'race', ['Ada', 'Bo'], lobby);
  assert.match((await ctl('lobbies')).stdout, new RegExp(`${lobby} +race +2 +8 .*Ada, Bo`));
  await act(daemon, 'start-lobby', { lobby });
  for (const client of clients) await client.until(() => true);
  assert.deepEqual(await act(daemon, 'pause', { heat: clients[0].joined.heat }), { matched: 2 });
  const [one, two] = [await clockAfter(clients[0]), await clockAfter(clients[1])];
  assert.deepEqual([one.paused, one.activeSeconds], [true, two.activeSeconds]);

  await act(daemon, 'hide', { attempt: clients[1].joined.attempt });
  const watcher = await daemon.connect();
  watcher.send({ type: 'watch', heat: clients[0].joined.heat, key: daemon.adminToken });
  await watcher.next('standings', ({ entries }) => entries.every(({ name }) => name !== 'Bo'));
});

test('a reload is audited, by request or by signal, and a bad file changes nothing', async () => {
  writeFileSync(daemon.configPath, `${CONFIG}duraton = 1s\n`);
  const { status, stderr } = await ctl('reload');
  assert.equal(status, 1);
  assert.match(stderr, /tickd.ini:\d+: .*duration/);
  assert.match((await lastAudit())[0].details.refused, /duraton/);

  await daemon.reload(CONFIG.replace('[challenge paged]', '[challenge renamed]'));
  await waitFor(async () => (await lastAudit())[0].source === 'SIGHUP');
  assert.equal((await look(daemon, 'attempts', { challenge: 'renamed' })).attempts.length, 0);
  assert.equal((await look(daemon, 'attempts', { challenge: 'paged' })).attempts.length, 3);
});

test('a bad request names its cause and changes nothing', async () => {
  const [newest] = await lastAudit();
  const nobody = '0123456789abcdef';
  for (const [method, action, body, status, cause] of [
    ['POST', 'pause', undefined, 400, /needs exactly one of session, heat, challenge/],
    ['POST', 'end', { challenge: 'steer', session: nobody }, 400, /exactly one/],
    ['POST', 'end', { challenge: 'steer', sesion: nobody }, 400, /did you mean "session"/],
    ['POST', 'end', { challenge: 'steer', player: 'p1' }, 400, /does not take player/],
    ['POST', 'end', { challenge: 'ster' }, 404, /did you mean "steer"/],
    ['POST', 'end', { challenge: null }, 400, /challenge: it must be text/],
    ['POST', 'end', { session: nobody }, 404, /is not running/],
    ['POST', 'end', { session: 7 }, 400, /16 hexadecimal digits/],
    ['POST', 'end', [], 400, /JSON object/],
    ['POST', 'add-time', { challenge: 'steer' }, 400, /needs seconds/],
    ['POST', 'add-time', { challenge: 'steer', seconds: -1 }, 400, /from 0.001/],
    ['POST', 'scale', { challenge: 'steer', value: 17 }, 400, /from 0 to 16/],
    ['POST', 'void', { attempt: nobody }, 404, /no attempt/],
    ['POST', 'hide', { attempt: nobody }, 404, /no attempt/],
    ['POST', 'hide', { player: 'Ada' }, 404, /player id "Ada"/],
    ['POST', 'open-lobby', { challenge: 'steer' }, 400, /has no lobbies/],
    ['POST', 'start-lobby', { lobby: 'NOPE' }, 404, /not waiting/],
    ['POST', 'paws', {}, 404, /no action/],
    ['GET', 'end?challenge=steer', undefined, 405, /takes POST/],
    ['GET', 'audit?limit=0', undefined, 400, /from 1 to 10000/],
    ['GET', 'board?challenge=steer&window=today', undefined, 400, /such as 2027-03-01/],
    ['GET', 'export?format=xls', undefined, 400, /csv or jsonl/],
    ['GET', 'qr', undefined, 400, /text must/],
  ]) {
    const reply = await daemon.admin(method, `/v1/admin/${action}`, body);
    assert.match(reply.body.error.message, cause);
    assert.equal(reply.status, status, reply.text);
  }
  assert.equal((await daemon.get('/v1/admin/reload', { method: 'POST', body: '{}' })).status, 401);
  assert.equal((await daemon.get('/v1/admin/sessions')).status, 401);
  assert.deepEqual(await lastAudit(), [newest]);
});

test('ctl finds a daemon by its address, and says why when it cannot', async (t) => {
  const cwd = tempDir(t);
  const remote = (token) =>
    tickd(['ctl', 'audit', '--json', '--url', `${daemon.url}/`], {
      cwd,
      env: { TICKD_ADMIN_TOKEN: token },
    });
  assert.ok(JSON.parse((await remote(daemon.adminToken)).stdout).entries);
  assert.match((await remote('wrong')).stderr, /token/);
  assert.match((await remote(undefined)).stderr, /TICKD_ADMIN_TOKEN/);
  assert.match((await tickd(['ctl', 'audit'], { cwd })).stderr, /no running daemon/);
  assert.match((await ctl('scale', '--challenge', 'steer')).stderr, /scale needs --value/);
});

test('while the disk fails, a session still pauses, and is audited afterwards', async () => {
  const limitFiles = (size) => run('prlimit', ['--pid', String(daemon.pid), `--fsize=${size}:`]);
  const client = await daemon.join('steer');
  const { session } = client.joined;
  await limitFiles(0);
  try {
    const refused = await daemon.admin('POST', '/v1/admin/freeze', { challenge: 'steer' });
    assert.equal(refused.body.error?.code, 'storage_failed');
    await act(daemon, 'pause', { session });
    await client.next('clock', heldBy('host'));
  } finally {
    await limitFiles('unlimited');
  }
  await waitFor(async () => (await lastAudit())[0].details.session === session);
});
