import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { startDaemon, waitFor } from './harness.js';
import { act, winMemory } from './hosting.js';

/** A daemon with a challenge for each handler, whose webhook goes to that handler on loopback. */
async function startWithReceiver(t, handlers) {
  const posts = [];
  const server = createServer(async (request, response) => {
    const chunks = [];
    request.on('data', (chunk) => chunks.push(chunk));
    const body = await json(request);
    const challenge = request.url.slice(1);
    posts.push({ challenge, headers: request.headers, body, text: Buffer.concat(chunks) });
    handlers[challenge]?.(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const section = (name) =>
    `[challenge ${name}]\ngame = memory\ngame.pairs = 1\n` +
    `webhook = http://127.0.0.1:${server.address().port}/${name}\n`;
  const config = Object.keys(handlers).map(section).join('');
  const daemon = await startDaemon(t, { config, env: { no_proxy: '127.0.0.1' } });
  return { daemon, posts };
}

test('a result is signed, tried again under one id, and followed by its voiding', async (t) => {
  const answers = [[302, { location: '/elsewhere' }], [500]];
  const { daemon, posts } = await startWithReceiver(t, {
    flaky: (response) => response.writeHead(...(answers.shift() ?? [204])).end(),
  });
  const result = await winMemory(daemon, 'flaky', { name: 'Zoë' });
  await waitFor(() => posts.length === 3);
  await act(daemon, 'void', { attempt: result.attempt });
  await waitFor(() => posts.length === 4);

  const secret = readFileSync(join(daemon.stateDir, 'webhook-secret'), 'utf8').trim();
  const key = Buffer.from(secret.replace(/^whsec_/, ''), 'base64');
  for (const { challenge, headers, text } of posts) {
    const signed = `${headers['webhook-id']}.${headers['webhook-timestamp']}.${text}`;
    const mac = createHmac('sha256', key).update(signed).digest('base64');
    assert.equal(headers['webhook-signature'], `v1,${mac}`);
    assert.ok(Math.abs(headers['webhook-timestamp'] - Date.now() / 1000) < 300);
    assert.equal(challenge, 'flaky');
  }
  const [finished, voided] = ['finished', 'voided'].map(
    (event) => `msg_${result.attempt}_${event}`,
  );
  assert.deepEqual(
    posts.map(({ headers }) => headers['webhook-id']),
    [finished, finished, finished, voided],
  );
  const { type, data } = posts[2].body;
  assert.deepEqual(
    [type, data.attempt, data.name, data.result.score, data.result.seconds],
    ['attempt.finished', result.attempt, 'Zoë', 1, result.seconds],
  );
  assert.deepEqual(
    [posts[3].body.type, posts[3].body.data.result.outcome],
    ['attempt.voided', 'void'],
  );
  assert.match(daemon.log, /webhook_failed.*redirects are not followed/);
  assert.ok(!daemon.log.includes(secret));
});

test('a receiver that hangs holds up neither another nor a stop, and loses nothing', async (t) => {
  let hanging = true;
  let dropped = 0;
  const { daemon, posts } = await startWithReceiver(t, {
    stuck: (response) => (hanging ? response.on('close', () => dropped++) : response.end()),
    sound: (response) => response.end(),
  });
  const results = await Promise.all(Array.from({ length: 20 }, () => winMemory(daemon, 'stuck')));
  await waitFor(() => posts.length === 16);
  await winMemory(daemon, 'sound');
  await waitFor(() => posts.some(({ challenge }) => challenge === 'sound'));
  assert.deepEqual([posts.length, dropped], [17, 0]);

  await daemon.stop();
  assert.doesNotMatch(daemon.log, /webhook_failed/, 'the stop waited for a time-out');
  hanging = false;
  posts.length = 0;
  await daemon.start();
  await waitFor(() => posts.length >= results.length);
  assert.deepEqual(
    posts.map(({ body }) => body.data.attempt).sort(),
    results.map(({ attempt }) => attempt).sort(),
  );
});
