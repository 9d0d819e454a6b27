// Peers that drip, never read or use up the descriptors leave running rounds alone.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { run, startDaemon, tickdPath, waitFor } from './harness.js';
import { TEXT, cpuSeconds, exchange, frame, head, openFrames, openRaw } from './raw.js';

const config = `[challenge memory]\ngame = memory\npage = site\n
[challenge short]\ngame = memory\nduration = 1s\n`;
const files = { 'site/index.html': '', 'site/big.mp4': Buffer.alloc(8 << 20) };
const BIG_VIEWS = `local step = 0
return {
  input = function() step = step + 1; if step == 40 then tickd.finish("won") end end,
  view = function() return { step = step, text = ("x"):rep(100000 + step) } end,
}`;

// Plays a round to its deadline. A daemon that spins would use that second up.
async function assertCalmRound(daemon, client) {
  const [cpuBefore, startedMs] = [cpuSeconds(daemon), performance.now()];
  client.send({ type: 'join', challenge: 'short', name: 'Ada' });
  const result = await client.next('result');
  assert.deepEqual([result.outcome, result.activeSeconds], ['timeout', 1]);
  const share = (cpuSeconds(daemon) - cpuBefore) / ((performance.now() - startedMs) / 1000);
  assert.ok(share < 0.25, `the daemon used ${share} of a core`);
}

async function openMany(t, daemon, count, bytes) {
  const raws = await Promise.all(Array.from({ length: count }, () => openRaw(daemon)));
  t.after(() => raws.forEach((raw) => raw.socket.destroy()));
  if (bytes) for (const raw of raws) raw.write(bytes);
  return raws;
}

describe('rude peers', { concurrency: true }, () => {
  test('dripping headers and stalled bodies are cut off', async (t) => {
    const daemon = await startDaemon(t, { config, files });
    const dripping = await openMany(t, daemon, 100, 'GET / HTTP/1.1\r\nX: ');
    const stalled = await openMany(t, daemon, 100, `${head('GET /', { 'Content-Length': 9 })}{`);
    const drip = setInterval(() => dripping.forEach((raw) => raw.write('x')), 500);
    t.after(() => clearInterval(drip));
    await daemon.get('/healthz');
    await assertCalmRound(daemon, await daemon.connect());
    await waitFor(() => [...dripping, ...stalled].every((raw) => raw.ended));
  });

  test('a crowd of unfinished requests makes way for a player', async (t) => {
    const daemon = await startDaemon(t, { config, files });
    const startedMs = performance.now();
    const crowd = await openMany(t, daemon, 600, 'GET / HTTP/1.1\r\nX: ');
    await daemon.join('memory');
    await waitFor(() => crowd.filter((raw) => raw.ended).length >= 600 - 512);
    // Those that only ran out of time would have taken 10 s.
    const stayed = crowd.filter((raw) => !raw.ended).length;
    assert.ok(stayed >= 500 || performance.now() - startedMs > 10_000, `${stayed} stayed`);
  });

  test('answers that nobody reads take bounded memory and no CPU', async (t) => {
    const daemon = await startDaemon(t, { config, files });
    const raws = await openMany(t, daemon, 12);
    for (const raw of raws) {
      raw.socket.once('data', () => raw.socket.pause().end('more input, and then no more'));
      raw.write(head('GET /play/memory/big.mp4'));
      await waitFor(() => raw.bytes.length);
    }
    const statuses = raws.map((raw) => String(raw.bytes.subarray(9, 12)));
    assert.deepEqual(statuses, [...Array(8).fill('200'), ...Array(4).fill('503')]);
    await assertCalmRound(daemon, await daemon.connect());
    for (const raw of raws) raw.socket.destroy();
    await waitFor(
      async () => (await daemon.get('/play/memory/big.mp4', { method: 'HEAD' })).status === 200,
    );
  });

  test('a slow reader gets the newest state and its result, not all that it missed', async (t) => {
    const daemon = await startDaemon(t, {
      config: '[challenge big]\ngame = big.lua\n',
      files: { 'big.lua': BIG_VIEWS },
    });
    const slow = await daemon.join('big');
    slow.socket.pause();
    for (let step = 1; step <= 40; step++) {
      slow.input({});
      await waitFor(async () => (await daemon.metrics()).tickd_inputs_total === step);
    }
    await waitFor(async () => (await daemon.metrics()).tickd_rounds_finished_total === 1);
    slow.socket.resume();
    assert.equal((await slow.next('result')).outcome, 'won');
    assert.equal((await slow.until((view) => view.step === 40)).text.length, 100_040);
    const states = slow.messages.filter((message) => message.type === 'state').length;
    assert.ok(states < 20, `${states} states were queued`);
  });

  test('one that floods and never reads is dropped', async (t) => {
    const daemon = await startDaemon(t, { config, files });
    const flooding = await openFrames(daemon);
    t.after(() => flooding.socket.destroy());
    flooding.socket.pause();
    const junk = Buffer.concat(Array(100).fill(frame(TEXT, '{')));
    await waitFor(async () => {
      flooding.write(junk);
      return (await daemon.metrics()).tickd_connections === 0;
    });
  });

  test('connections leave descriptors for the database', async (t) => {
    const command = ['prlimit', '--nofile=100:300', tickdPath];
    const daemon = await startDaemon(t, { config, files, command });
    assert.equal((await daemon.metrics()).process_max_fds, 300);
    const client = await daemon.connect();
    const raws = await openMany(t, daemon, 400);
    await waitFor(() => raws.filter((raw) => raw.ended).length >= 160);
    await assertCalmRound(daemon, client);
    assert.equal((await daemon.reload()).event, 'reloaded');
    assert.equal(daemon.log.match(/connections_refused/g).length, 1);
    for (const raw of raws) raw.socket.destroy();
    await waitFor(async () => (await exchange(daemon, head('GET /healthz'))).status === 200);
  });

  test('with no descriptor at all, it waits without spinning', async (t) => {
    const daemon = await startDaemon(t, { config, files });
    const limit = (soft) => run('prlimit', ['--pid', String(daemon.pid), `--nofile=${soft}:`]);
    const client = await daemon.connect();
    await limit(12);
    const waiting = daemon.get('/healthz');
    await waitFor(() => daemon.log.includes('Too many open files'));
    await assertCalmRound(daemon, client);
    assert.equal(await Promise.race([waiting, sleep(0, 'still waiting')]), 'still waiting');
    await limit(1000);
    assert.equal((await waiting).status, 200);
  });
});
