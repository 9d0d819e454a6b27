// The HTTP layer and the public routes.
import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { startDaemon, waitFor } from './harness.js';
import { exchange, handshake, head, openRaw } from './raw.js';

const FRIEND = 'https://friend.example';
const script = 'import "../../tickd.js";\r\n';
const video = randomBytes(6 << 20);
let daemon;
let authorized;

before(async () => {
  daemon = await startDaemon(null, {
    config: `[server]\norigins = ${FRIEND}\npublic_url = https://play.example/games\n
[challenge gems]\ngame = gems\ngame.lives = 5\nduration = 30s\npause_budget = unlimited
entry = ticket\nattempts = 3\nevery = day\ntimezone = Europe/Berlin\n
[challenge own]\ngame = memory\npage = site\nwebhook = http://127.0.0.1:1/private\n`,
    files: {
      'site/index.html': `<script type="module">${script}</script>`,
      'site/art/a b.css': 'p {}',
      'site/big.mp4': video,
      'site/answers.csv': 'secret',
      'site/.hidden/x.json': '"secret"',
      'outside.json': '"secret"',
      'site-two/x.json': '"secret"',
    },
  });
  authorized = { Authorization: `Bearer ${daemon.adminToken}` };
});
after(() => daemon.close());

const statusOf = async (request) => (await exchange(daemon, request)).status;

test('serves the pages and the SDK, with a policy and a tag', async () => {
  for (const path of ['/', '/play/gems', '/host', '/replay/0123456789abcdef']) {
    const { status, headers } = await daemon.get(path);
    assert.equal(status, 200, path);
    assert.match(headers.get('content-type'), /^text\/html/);
    assert.match(headers.get('content-security-policy'), /script-src 'self' 'wasm-unsafe-eval';/);
    assert.ok(headers.get('content-security-policy').endsWith(`frame-ancestors 'self' ${FRIEND}`));
    assert.equal(headers.get('x-content-type-options'), 'nosniff');
  }
  const sdk = await daemon.get('/tickd.js');
  for (const [, path] of sdk.text.matchAll(/from '\.(\/sdk\/.*)'/g)) {
    assert.equal((await daemon.get(path)).headers.get('access-control-allow-origin'), '*');
  }
  const headers = { 'If-None-Match': sdk.headers.get('etag') };
  assert.equal(await statusOf(head('GET /tickd.js', headers)), 304);
  assert.equal(await statusOf(head('GET /embed.js', headers)), 200);
  assert.equal(await statusOf(head('GET /assets/style.css')), 200);
  assert.equal((await daemon.get('/play/nothing')).status, 404);
  assert.equal((await daemon.get('/v1/challenges/nothing')).body.error.code, 'unknown_challenge');
  assert.deepEqual((await daemon.get('/healthz')).body, { status: 'ok' });
});

test('describes challenges, and keeps paths and webhooks to itself', async () => {
  const { body, text } = await daemon.get('/v1/challenges');
  assert.doesNotMatch(text, /private|site/);
  const { now, ...gems } = (await daemon.get('/v1/challenges/gems')).body;
  assert.ok(Math.abs(now - Date.now()) < 60_000);
  assert.deepEqual(Object.keys(gems), Object.keys(body.challenges[0]));
  assert.deepEqual(
    [gems.game, gems.settings.lives, gems.duration, gems.pauseBudget, gems.attempts, gems.every],
    ['gems', 5, 30, null, 3, 'day'],
  );
  assert.equal(gems.window.state, 'open');
  assert.equal(gems.window.closesIn, (gems.window.closes - now) / 1000);
});

test("serves a challenge's own page, and nothing else near it", async () => {
  const moved = await daemon.get('/play/own?ticket=a.b');
  assert.equal(moved.status, 200);
  const landed = new URL((await daemon.fetch('/play/own?name=A%20%26%09%C3%A9&x')).url);
  assert.equal(landed.pathname, '/play/own/');
  assert.deepEqual(
    [...landed.searchParams],
    [
      ['name', 'A &\té'],
      ['x', ''],
    ],
  );
  assert.equal(new URL((await daemon.fetch('/play/gems/')).url).pathname, '/play/gems');
  const hash = createHash('sha256').update(script.replace('\r', '')).digest('base64');
  assert.ok(moved.headers.get('content-security-policy').includes(`'sha256-${hash}'`));
  assert.equal((await daemon.get('/play/own/art/a%20b.css')).text, 'p {}');
  assert.ok(
    video.equals(Buffer.from(await (await daemon.fetch('/play/own/big.mp4')).arrayBuffer())),
  );

  symlinkSync('../outside.json', join(daemon.dir, 'site/link.json'));
  symlinkSync('../site-two/x.json', join(daemon.dir, 'site/sibling.json'));
  symlinkSync('answers.csv', join(daemon.dir, 'site/answers.json'));
  for (const path of [
    ...['answers.csv', '.hidden/x.json', 'link.json', 'sibling.json', 'answers.json', 'art'],
    ...['../outside.json', '%2e%2e/outside.json', '..%2foutside.json', 'answers.csv%00.json'],
  ]) {
    const { status, text } = await exchange(daemon, head(`GET /play/own/${path}`));
    assert.ok(status !== 200 && !text.includes('secret'), path);
  }
  writeFileSync(join(daemon.dir, 'site/huge.mp4'), Buffer.alloc((16 << 20) + 1));
  assert.match((await daemon.get('/play/own/huge.mp4')).body.error.message, /16 MiB/);
});

test('lets in its own pages, the named sites and programs, and no other page', async () => {
  const here = `127.0.0.1:${daemon.port}`;
  for (const [headers, status] of [
    [{}, 101],
    [{ Host: here, Origin: `http://${here}` }, 101],
    [{ Host: here, Origin: FRIEND }, 101],
    [{ Host: here, Origin: 'https://play.example' }, 101],
    [{ Host: 'play.example', Origin: 'https://play.example' }, 101],
    [{ Host: here, Origin: 'http://127.0.0.1:1' }, 403],
    [{ Host: here, Origin: 'null' }, 403],
    [{ Host: here, Origin: `${FRIEND}.other.example` }, 403],
    [{ Host: here, Origin: 'https://friend.exam' }, 403],
    [{ Host: here, Origin: `https://${'a'.repeat(600)}` }, 403],
    [{ Host: 'rebound.example', Origin: 'http://rebound.example' }, 403],
  ]) {
    const answer = await exchange(daemon, handshake(headers));
    assert.equal(answer.status, status, JSON.stringify(headers));
    if (status === 403) assert.equal(JSON.parse(answer.body).error.code, 'forbidden_origin');
  }
  assert.equal(await statusOf(head('GET /v1/challenges', { Host: 'rebound.example' })), 403);
  assert.equal(await statusOf(head('GET /healthz', { Host: 'balancer.example' })), 200);
  assert.equal(await statusOf(handshake({}, '/elsewhere')), 404);
});

test('CORS follows origins', async () => {
  const allowed = async (origin, method) =>
    (await daemon.get('/v1/challenges', { method, headers: { origin } })).headers.get(
      'access-control-allow-origin',
    );
  for (const method of ['GET', 'OPTIONS']) {
    assert.equal(await allowed(FRIEND, method), FRIEND);
    assert.equal(await allowed('https://other.example', method), null);
  }
  const foreign = { ...authorized, Origin: 'https://other.example', 'Content-Length': 0 };
  assert.equal(await statusOf(head('POST /v1/admin/reload', foreign)), 403);
});

test('only the whole token is the token', async () => {
  const token = daemon.adminToken;
  for (const given of ['', token.slice(0, -1), `${token}x`, 'x'.repeat(token.length)]) {
    assert.equal(await statusOf(head('GET /metrics', { Authorization: `Bearer ${given}` })), 401);
  }
  assert.equal(await statusOf(head('GET /metrics', { Authorization: `bearer ${token}` })), 200);
});

test('answers each odd request once, and closes', async () => {
  const post = (headers, body = '') =>
    head('POST /v1/admin/reload', { ...authorized, ...headers }) + body;
  const sized = post({ 'Content-Length': 2 }, '{}');
  const withBody = (method) => `${head(`${method} /healthz`, { 'Content-Length': 3 })}[1]`;
  const manyArguments = Array.from({ length: 50 }, (_, i) => `a${i}=1`).join('&');
  for (const [request, status] of [
    [sized + sized, 200],
    [withBody('GET').repeat(2), 200],
    [withBody('PUT').repeat(2), 405],
    [withBody('DELETE').repeat(2), 405],
    [head('GET /healthz').repeat(3), 200],
    [`${sized}and much more than was declared`, 200],
    [post({}), 200],
    [post({ 'Content-Length': 0 }), 200],
    [head('PATCH /healthz', { 'Content-Length': 0 }), 405],
    [post({ 'Content-Length': -5 }), 400],
    [post({ 'Content-Length': '9'.repeat(30) }), 413],
    [post({ 'Content-Length': 3 << 20 }, 'x'.repeat(3 << 20)), 413],
    [post({ 'Content-Length': 1 }, '{'), 400],
    [post({ 'Transfer-Encoding': 'chunked' }, '2\r\n{}\r\n0\r\n\r\n'), 400],
    [head('GET /healthz', { Cookie: 'c'.repeat(15_000) }), 200],
    [head(`GET /healthz?${manyArguments}`), 200],
    [head('GET /healthz HTTP/1.0', { Host: undefined }), 200],
    [head('GET /a%2Fb/../../healthz'), 200],
    [
      head('GET /healthz', { Connection: 'Upgrade', Upgrade: 'h2c', 'HTTP2-Settings': 'AAMAAABk' }),
      200,
    ],
    [head('GET /v1/play'), 400],
    [head('GET /v1/challenges?%0AHost:x', { Host: 'rebound.example' }), 400],
    [head('GET /v1/challenges?a=%0D%0Ab'), 400],
    [head('BREW /'), 403],
  ]) {
    const { text } = await exchange(daemon, request);
    const statuses = [...text.matchAll(/HTTP\/1.\d (\d+)/g)].map((match) => Number(match[1]));
    assert.deepEqual(statuses, [status], request.slice(0, 200));
  }
  assert.notEqual(await statusOf(head('GET /', { Cookie: 'c'.repeat(20_000) })), 200);
  const { text, body } = await exchange(daemon, head('HEAD /healthz'));
  assert.match(text, /Content-Length: 15/);
  assert.equal(body, '');
});

test('answers Expect, and reads a body that comes in parts', async () => {
  const raw = await openRaw(daemon);
  raw.write(
    head('POST /v1/admin/reload', {
      ...authorized,
      Expect: '100-continue',
      'Content-Length': 9002,
    }),
  );
  await waitFor(() => raw.bytes.includes('100 Continue'));
  raw.write(`{${' '.repeat(9000)}`);
  raw.write('}');
  await waitFor(() => raw.ended);
  assert.match(String(raw.bytes), /HTTP\/1.1 200/);
});

test('answers a peer that has shut its sending side', async () => {
  const raw = await openRaw(daemon, { allowHalfOpen: true });
  raw.socket.end(head('GET /v1/admin/sessions', authorized));
  await waitFor(() => raw.ended);
  assert.match(String(raw.bytes), /^HTTP\/1.1 200/);
});
