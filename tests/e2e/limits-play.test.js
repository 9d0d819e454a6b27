// The limits that players, scripts and the host's commands meet in a running daemon.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { SignJWT } from 'jose';
import { KIB, MIB, plain, sanitized, times } from './capped.js';
import { run, sourceDir, startDaemon, waitFor } from './harness.js';
import { act, gather, look } from './hosting.js';

// Each input asks for `n` of something.
const PROBE = `local shown, kept, ask = {}, {}, {}
function ask.timers(n) for _ = 1, n do tickd.after(60, print) end end
function ask.text(n) shown = { ("x"):rep(n // 2), ("x"):rep(n // 2) } end
function ask.depth(n) for _ = 1, n do shown = { shown } end end
function ask.key(n) shown = { [("k"):rep(n)] = 1 } end
function ask.string(n) kept = ("x"):rep(n) end
function ask.memory(n)
  local block = ("x"):rep(16 * 1024 - 64)
  for i = 1, n // (16 * 1024) do kept[i] = block .. i end
end
function ask.work(n) for _ = 1, n do end end
function ask.nothing() end
return {
  inputs = { what = "string", n = "integer", say = "string?" },
  input = function(data) ask[data.what](data.n) end,
  view = function() return shown end,
}`;
const config = `[challenge memory]\ngame = memory\nranked = false\nduration = 1h\n
[challenge prize]\ngame = memory\nentry = ticket\n
[challenge probe]\ngame = probe.lua\n
[challenge table]\ngame = quiz\ngame.questions = one.csv\nplayers = 16\ncountdown = 0\n`;
let daemon;

before(async () => {
  const files = { 'probe.lua': PROBE, 'one.csv': 'question,answer\nq,a\n' };
  daemon = await startDaemon(null, { ...sanitized, config, files });
});
after(() => daemon.close());

async function tryJoin(server, challenge, fields) {
  const client = await server.connect();
  client.send({ type: 'join', challenge, name: 'Ada', ...fields });
  return client.next(['joined', 'lobby', 'error']);
}

function assertRefused({ code, message }, expectedCode, cause) {
  assert.equal(code, expectedCode);
  assert.match(message, cause);
}

test('a name has up to 80 characters in 255 bytes', async () => {
  for (const [name, longer] of [
    ['é'.repeat(80), 'é'.repeat(81)],
    [`${'😀'.repeat(63)}abc`, `${'😀'.repeat(63)}abcd`],
  ]) {
    assert.equal((await tryJoin(daemon, 'memory', { name })).name, name);
    assertRefused(await tryJoin(daemon, 'memory', { name: longer }), 'bad_name', /too long/);
  }
});

test('a guest has 16 to 128 bytes', async () => {
  const asGuest = (size) => tryJoin(daemon, 'memory', { guest: 'g'.repeat(size) });
  for (const size of [16, 128]) assert.equal((await asGuest(size)).type, 'joined');
  for (const size of [15, 129]) assertRefused(await asGuest(size), 'bad_field', /16 to 128/);
});

test("a ticket's sub has up to 240 bytes, and its extra time is up to a day", async () => {
  const secret = Buffer.from(readFileSync(join(daemon.stateDir, 'ticket-secret'), 'utf8').trim());
  const enter = async (claims) => {
    const token = new SignJWT({ challenge: 'prize', sub: 'ada', ...claims });
    token.setProtectedHeader({ alg: 'HS256' }).setExpirationTime('1h');
    return tryJoin(daemon, 'prize', { ticket: await token.sign(secret) });
  };
  // A reserved prefix makes the longest id of all.
  const sub = 'guest:'.padEnd(240, 's');
  const { attempt } = await enter({ sub, extra_time: 86_400 });
  const [session] = (await look(daemon, 'inspect', { attempt })).sessions;
  assert.ok(session.seats[0].player.endsWith(sub));
  assert.ok(session.deadlineRemaining > 86_400);
  assertRefused(await enter({ sub: `${sub}s` }), 'ticket_invalid', /240 bytes/);
  assertRefused(await enter({ extra_time: 86_400.001 }), 'ticket_invalid', /to a day/);
});

test('sixteen share a session, and the seventeenth is turned away', async () => {
  const { lobby } = (await act(daemon, 'open-lobby', { challenge: 'table' })).lobbies[0];
  const clients = await gather(daemon, 'table', times(16, String), lobby);
  await Promise.all(clients.map((client) => client.until(() => true)));
  assert.equal(new Set(clients.map(({ joined }) => joined.session)).size, 1);
  assertRefused(await tryJoin(daemon, 'table', { lobby }), 'lobby_full', /full/);
});

test("a player's scale stops at 16", async () => {
  const client = await daemon.join('memory');
  for (const [id, value] of [15.5, 16, 17].entries()) {
    client.send({ type: 'scale', value });
    client.send({ type: 'ping', id: id + 1 });
    const clock = await client.next('clock', (message) => message.id === id + 1);
    assert.equal(clock.scale, Math.min(value, 16));
  }
});

// Sizes that the daemon counts with its own overhead are tried a little to each side.
for (const [what, most, past, cause] of [
  ['timers', 1024, 1025, /more than 1024 timers/],
  ['text', 256 * KIB - 64, 256 * KIB, /larger than 256 KiB/],
  ['depth', 30, 31, /30 deep/],
  ['key', 255, 256, /255 bytes/],
  ['string', 256 * KIB, 256 * KIB + 1, /string.* 256 KiB/],
  ['memory', 8 * MIB - 64 * KIB, 8 * MIB + 64 * KIB, /8 MiB/],
  ['work', 999_000, 1_001_000, /one call/],
]) {
  test(`a script gets ${what} of ${most}, and is void at ${past}`, async () => {
    const outcomeOf = async (n) => {
      const client = await daemon.join('probe');
      client.input({ what, n });
      await client.next(['state', 'result'], ({ type, seq }) => type === 'result' || seq === 1);
      await daemon.admin('POST', '/v1/admin/end', { session: client.joined.session });
      return (await client.next('result')).outcome;
    };
    const from = daemon.log.length;
    assert.equal(await outcomeOf(most), 'abandoned', daemon.log.slice(from));
    assert.equal(await outcomeOf(past), 'void');
    await waitFor(() => daemon.log.slice(from).includes('\n'));
    assert.match(daemon.log.slice(from), cause);
  });
}

test('an input\'s "string" has up to 256 bytes', async () => {
  const client = await daemon.join('probe');
  for (const size of [256, 257]) client.input({ what: 'nothing', n: 0, say: 's'.repeat(size) });
  const refusal = await client.next('error');
  assertRefused(refusal, 'bad_input', /"say" must be text of at most 256 bytes/);
  assert.equal(refusal.seq, 2);
});

test('numbers and texts in a request go up to their limits', async () => {
  const { session } = (await daemon.join('memory')).joined;
  const get = (path) => (value) => daemon.admin('GET', path + value);
  const post = (action, field) => (value) =>
    daemon.admin('POST', `/v1/admin/${action}`, { session, [field]: value });
  const text = (size) => 't'.repeat(size);
  for (const [ask, most, past, cause] of [
    [get('/v1/challenges/prize/leaderboard?limit='), 200, 201, /limit .* to 200/],
    [get('/v1/admin/attempts?limit='), 10_000, 10_001, /limit.* to 10000/],
    [get('/v1/admin/attempts?player='), text(255), text(256), /player.* to 255 bytes/],
    [get('/v1/admin/qr?text='), text(2331), text(2332), /1 to 2331 bytes/],
    [post('add-time', 'seconds'), 0.001, 0.0009, /seconds.* from 0.001/],
    [post('add-time', 'seconds'), 2_592_000, 2_592_001, /seconds.* to 2592000/],
    [post('scale', 'value'), 16, 16.001, /value.* to 16/],
  ]) {
    assert.equal((await ask(most)).status, 200, String(cause));
    assertRefused((await ask(past)).body.error, 'bad_field', cause);
  }
});

test('max_sessions bounds sessions, private lobbies and open files', async (t) => {
  const small = await startDaemon(t, {
    ...sanitized,
    config: `[server]\nmax_sessions = 4\n[challenge alone]\ngame = memory\n
[challenge duel]\ngame = memory\nplayers = 2\n`,
  });
  for (const [challenge, fields, type, cause] of [
    ['duel', { lobby: 'new' }, 'lobby', /too many lobbies/],
    ['alone', {}, 'joined', /full/],
  ]) {
    // All at once, so that none is counted before the next asks.
    const answers = await Promise.all(times(12, () => tryJoin(small, challenge, fields)));
    const refusals = answers.filter((answer) => answer.type !== type);
    assert.equal(refusals.length, 8);
    for (const refusal of refusals) assertRefused(refusal, 'busy', cause);
  }
  const [, hard] = /open files +\d+ +(\d+)/.exec(readFileSync(`/proc/${small.pid}/limits`, 'utf8'));
  assert.equal((await small.metrics()).process_max_fds, Math.min(hard, 1.25 * 4 + 14_096));
});

test('a replay is whole up to 8 MiB, and cut short past that', async (t) => {
  const config = `[challenge big]\ngame = ${join(sourceDir, 'tests/fixtures/big-views.lua')}\n`;
  const server = await startDaemon(t, { ...plain(256), config });
  for (const [views, complete] of [
    [63, true],
    [70, false],
  ]) {
    const client = await server.join('big');
    for (let step = 1; step <= views; step++) {
      client.input({ step, last: step === views });
      await client.until(({ text }) => text.startsWith(`step${step}x`));
      await sleep(5); // for the script's budget of work
    }
    const { attempt } = await client.next('result');
    const { body, text } = await server.admin('GET', `/v1/attempts/${attempt}/replay`);
    assert.equal(body.complete, complete);
    assert.ok(Math.abs(text.length - 8 * MIB) < 256 * KIB, `${text.length} bytes`);
  }
});

test("a quiz's details keep 500 of the longest questions, and count the rest", async (t) => {
  const long = 'é'.repeat(150);
  const server = await startDaemon(t, {
    ...plain(256),
    config: '[challenge long]\ngame = quiz\ngame.questions = long.csv\n',
    files: {
      'long.csv': `question,answer,A,B\n${times(550, () => `${long},A,${long}a,${long}b\n`).join('')}`,
    },
  });
  const client = await server.join('long');
  for (let question = 1; question <= 550; question++) {
    await client.until((view) => view.number === question && view.question);
    client.input({ question, choice: 0 });
  }
  await client.next('result');
  const { details } = JSON.parse((await server.admin('GET', '/v1/admin/export?format=jsonl')).text);
  assert.ok(details.questions.length >= 500 && details.omitted > 0);
  assert.equal(details.questions.length + details.omitted, 550);
  assert.equal(details.questions[0].text, 'é'.repeat(100));
});

test('the host is shown the latest 400 windows of a challenge', async (t) => {
  const server = await startDaemon(t, {
    ...sanitized,
    config: '[challenge c]\ngame = memory\nevery = day\n',
  });
  const days = times(401, (i) => new Date(Date.UTC(2020, 0, 1 + i)).toISOString().slice(0, 10));
  const rows = days.map((day) => `('c', '${day}')`).join();
  const sql = `INSERT INTO boards (challenge, window_id) VALUES ${rows}`;
  await run('sqlite3', ['-cmd', '.timeout 30000', join(server.stateDir, 'tickd.db'), sql]);
  const { challenges } = await look(server, 'challenges');
  assert.deepEqual(challenges[0].windows, days.slice(1).reverse());
});

test("the host's figures take the latest attempts, and so many questions", async (t) => {
  const lua = `local count, name
return {
  input = function(data) count, name = data.count, data.name; tickd.finish("won") end,
  view = function() return {} end,
  details = function()
    local questions = {}
    for i = 1, count or 0 do questions[i] = { text = name .. i } end
    return { questions = questions }
  end,
}`;
  const server = await startDaemon(t, {
    ...plain(384),
    config: '[challenge many]\ngame = many.lua\n[challenge wide]\ngame = many.lua\n',
    files: { 'many.lua': lua },
  });
  const play = async (challenge, rounds, data) => {
    const client = await server.join(challenge);
    for (let round = 1; round <= rounds; round++) {
      if (round > 1) {
        client.send({ type: 'restart' });
        await client.next('joined');
      }
      client.input(data);
      await client.next('result');
    }
  };
  await Promise.all(times(201, () => play('many', 100, { count: 1, name: 'q' })));
  assert.equal((await look(server, 'charts', { challenge: 'many' })).attempts, 20_000);
  assert.equal((await look(server, 'questions', { challenge: 'many' })).attempts, 10_000);
  assert.equal((await look(server, 'attempts', { limit: 10_000 })).attempts.length, 10_000);
  const board = await server.get('/v1/challenges/many/leaderboard?limit=200');
  assert.deepEqual([board.body.entries.length, board.body.total], [200, 201]);

  await Promise.all(times(21, (i) => play('wide', 1, { count: 5000, name: `q${i}.` })));
  assert.equal((await look(server, 'questions', { challenge: 'wide' })).questions.length, 100_000);
});
