// The limits of HTTP, and what peers without credentials can make the daemon hold.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, readdirSync } from 'node:fs';
import { describe, test } from 'node:test';
import { KIB, MIB, plain, sanitized, times } from './capped.js';
import { startDaemon, waitFor } from './harness.js';
import {
  PING,
  TEXT,
  cpuSeconds,
  exchange,
  frame,
  head,
  openFrames,
  openRaw,
  workerSeconds,
} from './raw.js';

const config = '[challenge c]\ngame = memory\npage = site\n';
const site = (files) => ({ 'site/index.html': '', ...files });

function residentBytes({ pid }) {
  return /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] * KIB;
}

describe('sizes', () => {
  test('a URL and its headers have 16 KiB, and a query 80 arguments', async (t) => {
    const daemon = await startDaemon(t, { ...sanitized, config, files: site() });
    const query = (count) => times(count, (i) => `a${i}=1`).join('&');
    for (const [make, most, past] of [
      [(size) => head('GET /healthz', { Cookie: 'c'.repeat(size) }), 16 * KIB - 64, 16 * KIB],
      [(size) => head(`GET /healthz?a=${'q'.repeat(size)}`), 16 * KIB - 64, 16 * KIB],
      [(count) => head(`GET /healthz?${query(count)}`), 80, 100],
    ]) {
      assert.equal((await exchange(daemon, make(most))).status, 200);
      assert.equal((await exchange(daemon, make(past))).text, '');
    }
  });

  test('a body has 16 KiB, or 1 MiB with the token', async (t) => {
    const daemon = await startDaemon(t, { ...sanitized, config, files: site() });
    for (const [line, Authorization, most] of [
      ['GET /healthz', undefined, 16 * KIB],
      ['POST /v1/admin/reload', `Bearer ${daemon.adminToken}`, MIB],
    ]) {
      const declare = (size) => head(line, { Authorization, 'Content-Length': size });
      assert.equal((await exchange(daemon, declare(most) + '{}'.padStart(most))).status, 200);
      const { status, body } = await exchange(daemon, declare(most + 1));
      assert.equal(status, 413);
      assert.match(body, new RegExp(`at most ${most} bytes`));
    }
  });
});

describe('strangers', () => {
  test('a file of 16 MiB is served, and a crowd that never reads it holds 64 MiB', async (t) => {
    const files = site({ 'site/big.mp4': Buffer.alloc(16 * MIB) });
    const daemon = await startDaemon(t, { ...plain(512), config, files });
    const answer = await daemon.fetch('/play/c/big.mp4');
    assert.equal((await answer.arrayBuffer()).byteLength, 16 * MIB);
    const raws = await Promise.all(times(50, () => openRaw(daemon)));
    t.after(() => raws.forEach((raw) => raw.socket.destroy()));
    for (const raw of raws) {
      raw.socket.once('data', () => raw.socket.pause());
      raw.write(head('GET /play/c/big.mp4'));
    }
    await waitFor(() => raws.every((raw) => raw.bytes.length));
    assert.equal(raws.filter((raw) => raw.bytes.includes('HTTP/1.1 200')).length, 4);
    assert.equal(raws.filter((raw) => raw.bytes.includes('waiting to be read')).length, 46);
    // A redirect has no body, but repeats the query.
    const moved = await exchange(daemon, head(`GET /play/c?a=${'q'.repeat(8 * KIB)}`));
    assert.equal(moved.status, 503);
    const host = await daemon.admin('GET', '/play/c/big.mp4');
    assert.equal(host.text.length, 16 * MIB);
  });

  test("a page's inline scripts are hashed on a thread that runs no rounds", async (t) => {
    const files = { 'site/index.html': `<script>${'// a bundle\n'.repeat(MIB)}</script>` };
    const daemon = await startDaemon(t, { ...plain(512), config, files });
    for (let i = 0; i < 5; i++) {
      const { headers } = await daemon.get('/play/c/', { method: 'HEAD' });
      assert.match(headers.get('content-security-policy'), /'sha256-/);
    }
    const [worker, all] = [workerSeconds(daemon), cpuSeconds(daemon)];
    assert.ok(worker < all / 3, `the worker took ${worker} s of ${all} s`);
  });

  test('pings and empty fragments without end are not kept', async (t) => {
    const daemon = await startDaemon(t, { ...plain(128), config, files: site() });
    const raw = await openFrames(daemon);
    t.after(() => raw.socket.destroy());
    raw.socket.pause();
    const before = residentBytes(daemon);
    const pair = Buffer.concat([frame(PING, 'p'.repeat(125)), frame(0, '', { final: false })]);
    raw.write(frame(TEXT, '', { final: false }));
    raw.write(Buffer.alloc(100_000 * pair.length, pair));
    raw.write(frame(0, { type: 'join', challenge: 'c', name: 'Ada' }));
    await waitFor(async () => (await daemon.metrics()).tickd_running_rounds === 1);
    assert.ok(residentBytes(daemon) - before < 4 * MIB);
  });

  test('connections that break off leave nothing behind', async (t) => {
    const daemon = await startDaemon(t, { ...plain(128), config, files: site() });
    const fragment = frame(TEXT, ' '.repeat(16 * KIB), { final: false });
    const halves = [
      '',
      `GET / HTTP/1.1\r\nCookie: ${'c'.repeat(15 * KIB)}`,
      head('GET /', { 'Content-Length': 16 * KIB }) + ' '.repeat(15 * KIB),
      head('GET /tickd.js'),
      fragment,
    ];
    const breakOff = async (half) => {
      const raw = await (half === fragment ? openFrames : openRaw)(daemon);
      raw.socket.end(half);
      await once(raw.socket, 'close').catch(() => {}); // a reset is an end too
    };
    const wave = () => Promise.all(times(100, (i) => breakOff(halves[i % halves.length])));
    const openFiles = () => readdirSync(`/proc/${daemon.pid}/fd`).length;
    await wave();
    const filesBefore = openFiles();
    const bytesBefore = residentBytes(daemon);
    for (let i = 0; i < 30; i++) await wave();
    assert.ok(residentBytes(daemon) - bytesBefore < 6 * MIB);
    await waitFor(() => openFiles() <= filesBefore);
  });
});
