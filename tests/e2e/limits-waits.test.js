// The waits that libraries time, on a clock that no test can push. They run side by side.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { sanitized } from './capped.js';
import { startDaemon, waitFor } from './harness.js';
import { winMemory } from './hosting.js';
import { startPostgres } from './postgres.js';
import { head, openRaw } from './raw.js';

const config = '[challenge c]\ngame = memory\ngame.pairs = 1\n';

/** Has a database's own shell take a lock. Gives a function that lets it go. */
async function lock(t, [program, ...args], statements) {
  const shell = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  t.after(() => shell.kill());
  shell.stdin.write(`${statements};\nSELECT 'locked';\n`);
  await once(shell.stdout, 'data');
  return () => once(shell.stdin.end() && shell, 'close');
}

async function assertWaitsForLock(daemon, limitMs, takeLock) {
  const askToJoin = async () => {
    const client = await daemon.connect();
    client.send({ type: 'join', challenge: 'c', name: 'Ada' });
    return client.next(['joined', 'error']);
  };
  let release = await takeLock();
  const waiting = askToJoin();
  assert.equal(await Promise.race([waiting, sleep(limitMs / 3, 'waiting')]), 'waiting');
  await release();
  assert.equal((await waiting).type, 'joined');

  release = await takeLock();
  const { code, message } = await askToJoin();
  assert.equal(code, 'storage_failed');
  assert.match(message, /lock/);
  await release();
  await waitFor(async () => (await askToJoin()).type === 'joined');
}

describe('waits', { concurrency: true }, () => {
  test('SQLite waits for a lock, and then says so', async (t) => {
    const daemon = await startDaemon(t, { ...sanitized, config });
    const shell = ['sqlite3', '-cmd', '.timeout 30000', join(daemon.stateDir, 'tickd.db')];
    await assertWaitsForLock(daemon, 5000, () => lock(t, shell, 'BEGIN IMMEDIATE'));
  });

  test('PostgreSQL waits for a lock, and then says so', async (t) => {
    const postgres = await startPostgres();
    const starting = startDaemon(t, {
      ...sanitized,
      config: `[server]\nstore = ${postgres.url}\n${config}`,
    });
    t.after(() => postgres.close());
    const shell = ['psql', '-XqAt', postgres.url];
    await assertWaitsForLock(await starting, 3000, () => lock(t, shell, 'BEGIN; LOCK attempts'));
  });

  test('a body may stand still for longer than libwebsockets would wait', async (t) => {
    const raw = await openRaw(await startDaemon(t, { ...sanitized, config }));
    raw.write(`${head('GET /healthz', { 'Content-Length': 2 })}{`);
    await sleep(6500);
    raw.write('}');
    await waitFor(() => raw.ended);
    assert.match(String(raw.bytes), /^HTTP\/1.1 200/);
  });

  test('a webhook has 15 s to answer, and is then tried again', async (t) => {
    const tries = { slow: 0, silent: 0 };
    const receiver = createServer((request, response) => {
      const name = request.url.slice(1);
      tries[name]++;
      if (name === 'slow') setTimeout(() => response.end(), 11_000);
    });
    await once(receiver.listen(0, '127.0.0.1'), 'listening');
    t.after(() => receiver.close().closeAllConnections());
    const section = (name) =>
      config.replace(' c]', ` ${name}]`) +
      `webhook = http://127.0.0.1:${receiver.address().port}/${name}\n`;
    const daemon = await startDaemon(t, {
      ...sanitized,
      env: { ...sanitized.env, no_proxy: '127.0.0.1' },
      config: Object.keys(tries).map(section).join(''),
    });
    for (const name of Object.keys(tries)) await winMemory(daemon, name);
    await waitFor(() => tries.silent === 2);
    assert.equal(tries.slow, 1);
    assert.match(daemon.log, /webhook_failed.*"silent".*Timeout/);
  });
});
