// Boards over HTTP, the store's subcommands, and databases or disks that are not well.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { solveMemory } from './bots.js';
import { sourceDir, startDaemon, tempDir, tickd, waitFor } from './harness.js';

const config = '[challenge pairs]\ngame = memory\ngame.pairs = 2\n';
const BOARD = '/v1/challenges/pairs/leaderboard';

async function win(daemon, name) {
  const client = await daemon.join('pairs', { name });
  await solveMemory([client]);
  return client.next('result');
}

async function command(stateDir, name, ...args) {
  const { status, stdout, stderr } = await tickd([name, '--state', stateDir, ...args]);
  assert.equal(status, 0, stderr);
  return stdout;
}

async function exported(stateDir) {
  const lines = await command(stateDir, 'export', '--format', 'jsonl');
  return lines
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

const filesOf = (dir) => readdirSync(dir).map((name) => [name, readFileSync(join(dir, name))]);
const golden = () => gunzipSync(readFileSync(join(sourceDir, 'tests/fixtures/format-1.db.gz')));

describe('storage', { concurrency: true }, () => {
  test('a board pages, finds a player, and names a bad argument', async (t) => {
    const daemon = await startDaemon(t, { config });
    const results = await Promise.all(['Ada', 'Bob', 'Cy'].map((name) => win(daemon, name)));
    const [, second, third] = results.sort((a, b) => a.seconds - b.seconds);
    const { body } = await daemon.get(`${BOARD}?limit=1&offset=1&attempt=${third.attempt}`);
    const { name, ...entry } = body.entries[0];
    assert.deepEqual(entry, {
      rank: 2,
      score: 2,
      seconds: second.seconds,
      attempt: second.attempt,
    });
    assert.match(name, /^(Ada|Bob|Cy)$/);
    assert.deepEqual([body.total, body.you.rank, body.around.length], [3, 3, 3]);
    assert.deepEqual((await daemon.get(`${BOARD}?offset=3`)).body.entries, []);
    assert.equal((await daemon.get(`${BOARD}?window=2020-01-01`)).body.total, 0);
    assert.deepEqual((await daemon.get('/v1/challenges/pairs/windows')).body.windows, [
      { id: '', players: 3 },
    ]);
    for (const [key, value] of Object.entries({
      limit: 201,
      offset: -1,
      window: 'x',
      attempt: 1,
    })) {
      const { status, body: refusal } = await daemon.get(`${BOARD}?${key}=${value}`);
      assert.deepEqual([status, refusal.error.message.split(' ')[0]], [400, key]);
    }
  });

  test('export, backup and erase work beside the daemon, and a second daemon does not', async (t) => {
    const daemon = await startDaemon(t, { config });
    const { stateDir } = daemon;
    await win(daemon, '=Zoë, "the" unmistakable');
    await win(daemon, 'Bob');
    const second = await tickd(['serve', '--state', stateDir, '--listen', '127.0.0.1:0']);
    assert.match(second.stderr, /already running/);
    assert.equal(statSync(stateDir).mode & 0o777, 0o700);
    for (const name of readdirSync(stateDir).filter((file) => file !== 'address')) {
      assert.equal(statSync(join(stateDir, name)).mode & 0o777, 0o600, name);
    }

    const csv = (await command(stateDir, 'export')).split('\r\n');
    assert.match(csv[0], /^\ufeffattempt,challenge,window,player,name,outcome,score,seconds,/);
    assert.match(csv[1], /,"'=Zoë, ""the"" unmistakable","won",2,/);
    const attempts = await exported(stateDir);
    const copy = tempDir(t);
    await command(stateDir, 'backup', join(copy, 'tickd.db'));
    assert.deepEqual(await exported(copy), attempts);
    const again = await tickd(['backup', '--state', stateDir, join(copy, 'tickd.db')]);
    assert.match(again.stderr, /exists already/);

    const { player } = attempts[0];
    const traces = () =>
      filesOf(stateDir).filter(
        ([, bytes]) => bytes.includes('unmistakable') || bytes.includes(player),
      );
    assert.notDeepEqual(traces(), []);
    await command(stateDir, 'erase', '--player', player);
    assert.deepEqual(traces(), []);
    assert.match(await command(stateDir, 'erase', '--journals-before', '2999-01-01'), /: 1\./);
    await win(daemon, 'Cy');
    const { entries } = (await daemon.get(BOARD)).body;
    assert.deepEqual(entries.map(({ name }) => name).sort(), ['Bob', 'Cy']);
  });

  test('a database of the first format opens, with its board and its running round', async (t) => {
    const daemon = await startDaemon(t, { config });
    await daemon.stop();
    daemon.stateDir = tempDir(t, { 'tickd.db': golden() });
    await daemon.start();
    const { entries } = (await daemon.get(BOARD)).body;
    assert.deepEqual(
      entries.map(({ name, score }) => [name, score]),
      [['Ada', 2]],
    );
    const client = await daemon.join('pairs', {
      name: 'Bob',
      guest: 'the guest of the first format',
    });
    assert.equal(client.joined.seq, 1);
    assert.deepEqual((await client.next('state')).view.selected, [3]);
    await daemon.stop();
  });

  const spoilers = {
    'is from a newer tickd': (bytes) => bytes.writeUInt32BE(999, 60),
    'is not a tickd database': (bytes) => bytes.writeUInt32BE(7, 68),
    'damaged: file is not a database': (bytes) => bytes.fill(0, 0, 100),
    'is damaged': (bytes) => bytes.fill(0xff, 4096 * 12, 4096 * 13),
  };
  for (const [cause, spoil] of Object.entries(spoilers)) {
    test(`a database is refused untouched: ${cause}`, async (t) => {
      const bytes = golden();
      spoil(bytes);
      const dir = tempDir(t, { 'tickd.db': bytes });
      const { status, stderr } = await tickd(['serve', '--state', dir, '--listen', '127.0.0.1:0']);
      assert.ok(status === 1 && stderr.includes(cause), stderr);
      assert.deepEqual(filesOf(dir), [['tickd.db', bytes]]);
    });
  }

  test('on a full disk nothing starts and nothing is called stored, until there is room', async (t) => {
    const daemon = await startDaemon(t, { config });
    const limitFiles = (size) =>
      execFileSync('prlimit', [`--pid=${daemon.pid}`, `--fsize=${size}:`]);
    const ada = await daemon.join('pairs', { name: 'Ada' });
    limitFiles(1);
    await solveMemory([ada]);
    await waitFor(async () => (await daemon.get('/healthz')).status === 503);
    assert.match((await daemon.get('/healthz')).body.error.message, /File too large/);
    const bob = await daemon.connect();
    bob.send({ type: 'join', challenge: 'pairs', name: 'Bob' });
    const refusal = await bob.next('error');
    assert.equal(refusal.code, 'storage_failed');
    assert.match(refusal.message, /disk/);
    assert.ok(ada.messages.every(({ type, stored }) => type !== 'result' && !stored));
    assert.equal((await daemon.get(BOARD)).body.total, 0);

    limitFiles('unlimited');
    assert.equal((await ada.next('result')).rank, 1);
    await waitFor(async () => (await daemon.get('/healthz')).status === 200);
    await daemon.kill();
    assert.deepEqual(
      (await exported(daemon.stateDir)).map(({ name, outcome }) => [name, outcome]),
      [['Ada', 'won']],
    );
  });
});
