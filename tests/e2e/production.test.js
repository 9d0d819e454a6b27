// TLS, proxies, and restarting behind systemd's socket.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { Duplex } from 'node:stream';
import { test } from 'node:test';
import { connect } from 'node:tls';
import { Worker } from 'node:worker_threads';
import { Client, run, sourceDir, startDaemon, tempDir, tickdPath, waitFor } from './harness.js';
import { TEXT, exchange, frame, handshake, head, openRaw } from './raw.js';

const memory = '[challenge memory]\ngame = memory\nduration = 10m\n';

async function makePair(dir, name) {
  const [certificate, key] = [join(dir, `${name}.crt`), join(dir, `${name}.key`)];
  await run('openssl', [
    ...'req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -days 2'.split(' '),
    ...['-subj', `/CN=${name}`, '-addext', 'subjectAltName=IP:127.0.0.1'],
    ...['-keyout', key, '-out', certificate],
  ]);
  return { certificate, key };
}

test('serves TLS, takes a new pair on reload, and keeps the old one if it is bad', async (t) => {
  const dir = tempDir(t);
  const [live, first, second] = await Promise.all(
    ['live', 'first', 'second'].map((name) => makePair(dir, name)),
  );
  const install = (certificate, key) => {
    copyFileSync(certificate, live.certificate);
    copyFileSync(key, live.key);
  };
  install(first.certificate, first.key);
  const config = `[server]\ntls_certificate = ${live.certificate}\ntls_key = ${live.key}\n${memory}page = site\n`;
  const big = Buffer.alloc(4 << 20, 'tickd');
  const daemon = await startDaemon(t, { config, workers: 2, files: { 'site/index.html': big } });
  const ca = [first, second].map((pair) => readFileSync(pair.certificate));
  const download = async (path) => {
    const socket = connect({
      host: '127.0.0.1',
      port: daemon.port,
      ca,
      ALPNProtocols: ['h2', 'http/1.1'],
    });
    await once(socket, 'secureConnect');
    assert.equal(socket.alpnProtocol, 'http/1.1');
    const name = socket.getPeerCertificate().subject.CN;
    socket.write(head(`GET ${path}`));
    return { name, bytes: Buffer.concat(await socket.toArray()) };
  };
  const presented = async () => [(await download('/healthz')).name, (await download('/')).name];

  const client = await daemon.join('memory', {}, { ca });
  assert.deepEqual(await presented(), ['first', 'first']);
  assert.ok((await download('/play/memory/')).bytes.subarray(-big.length).equals(big));
  assert.notEqual((await exchange(daemon, head('GET /healthz'))).status, 200);

  install(second.certificate, first.key);
  assert.match((await daemon.reload()).cause, /live.key is not the key of .*live.crt/);
  writeFileSync(live.certificate, 'half a file');
  assert.match((await daemon.reload()).cause, /cannot read a PEM certificate/);
  assert.match((await daemon.reload(memory)).cause, /TLS on or off/);
  assert.deepEqual(await presented(), ['first', 'first']);

  install(second.certificate, second.key);
  assert.equal((await daemon.reload(config)).event, 'reloaded');
  assert.deepEqual(await presented(), ['second', 'second']);
  client.send(
    JSON.stringify({ type: 'input', seq: 1, round: 1, data: { card: 1 } }).padEnd(16_000),
  );
  await client.until((view) => view.selected.length === 1);
});

async function startTlsDaemon(t) {
  const { certificate, key } = await makePair(tempDir(t), 'own');
  const config = `[server]\ntls_certificate = ${certificate}\ntls_key = ${key}\n${memory}`;
  return { daemon: await startDaemon(t, { config }), ca: readFileSync(certificate) };
}

/** A TLS client whose encrypted bytes go to `send`, and reach `wire` only if that passes them on. */
async function openGated(t, { daemon, ca }, send) {
  const wire = await openRaw(daemon);
  t.after(() => wire.socket.destroy());
  const gate = new Duplex({ read() {}, write: (bytes, _, done) => done(void send(bytes, wire)) });
  wire.socket.on('data', (bytes) => gate.push(bytes));
  return { wire, socket: connect({ socket: gate, host: '127.0.0.1', ca }) };
}

test('spends no handshake on a client that has stopped waiting', async (t) => {
  const site = await startTlsDaemon(t);
  site.daemon.signal('SIGSTOP');
  const gone = await openGated(t, site, (bytes, wire) => wire.socket.end(bytes));
  await waitFor(() => gone.wire.socket.writableFinished);
  const patient = await openGated(t, site, (bytes, wire) => wire.write(bytes));
  site.daemon.signal('SIGCONT');
  await once(patient.socket, 'secureConnect');
  await waitFor(() => gone.wire.ended);
  assert.equal(gone.wire.bytes.length, 0);
});

test('reads every TLS record of a burst, and one that is cut in two', async (t) => {
  const held = [];
  let holding = false;
  const { wire, socket } = await openGated(t, await startTlsDaemon(t), (bytes, to) =>
    holding ? held.push(bytes) : to.write(bytes),
  );
  let heard = '';
  socket.on('data', (bytes) => (heard += bytes.toString('latin1')));
  socket.write(handshake());
  await waitFor(() => heard.includes('101'));
  socket.write(frame(TEXT, { type: 'join', challenge: 'memory', name: 'Ada' }));
  await waitFor(() => heard.includes('"state"'));

  holding = true;
  for (let id = 1; id <= 20; id++) {
    await new Promise((done) => socket.write(frame(TEXT, { type: 'ping', id }), done));
  }
  assert.equal(held.length, 20);
  const burst = Buffer.concat(held);
  const answered = () => [...heard.matchAll(/"id":(\d+)/g)].map(([, id]) => Number(id));
  wire.write(burst.subarray(0, -5));
  await waitFor(() => answered().length === 19);
  wire.write(burst.subarray(-5));
  await waitFor(() => answered().length === 20);
  assert.deepEqual(
    answered(),
    held.map((_, index) => index + 1),
  );
});

// The audit log shows whom the daemon took a request to be from.
async function lastAuditedAddress(daemon) {
  const { text } = await daemon.admin('GET', '/v1/admin/audit?limit=1');
  return /"(?:actor|source)":"(.*?)"/.exec(text)[1];
}

test('believes a forwarded address only as far back as trusted proxies wrote it', async (t) => {
  const daemon = await startDaemon(t, { config: memory });
  const seenAs = async (forwarded) => {
    const headers = { authorization: `Bearer ${daemon.adminToken}`, 'x-forwarded-for': forwarded };
    await daemon.get('/v1/admin/reload', { method: 'POST', headers });
    return lastAuditedAddress(daemon);
  };
  assert.equal(await seenAs('203.0.113.9'), '127.0.0.1');
  await daemon.reload(`[server]\ntrusted_proxies = 127.0.0.1, 198.51.100.0/25\n${memory}`);
  for (const [forwarded, address] of [
    ['203.0.113.9', '203.0.113.9'],
    ['192.0.2.1, 203.0.113.9, 198.51.100.127', '203.0.113.9'],
    ['203.0.113.9, 198.51.100.128', '198.51.100.128'],
    [`${'192.0.2.1, '.repeat(200)}2001:DB8::1`, '2001:db8::1'],
    ['unknown', '127.0.0.1'],
  ]) {
    assert.equal(await seenAs(forwarded), address);
  }
});

test('works behind the nginx example, under its prefix', async (t) => {
  const example = readFileSync(join(sourceDir, 'systemd/nginx.conf'), 'utf8');
  const settings = example.match(/(?<=^# {3}).*\n/gm).join('');
  const files = { 'site/index.html': 'own page' };
  const daemon = await startDaemon(t, {
    files,
    config: `${settings}${memory}[challenge own]\ngame = gems\npage = site\n`,
  });
  const dir = tempDir(t, { 'tickd.conf': example.replace(':7400', `:${daemon.port}`) });
  const socketPath = join(dir, 'nginx.sock');
  const folders = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path ${dir};`,
  );
  writeFileSync(
    join(dir, 'nginx.conf'),
    `daemon off; master_process off; pid ${dir}/pid; events {}
     http { access_log off; ${folders.join(' ')} server { listen unix:${socketPath}; include ${dir}/tickd.conf; } }`,
  );
  const nginx = spawn('/usr/sbin/nginx', ['-e', 'stderr', '-c', join(dir, 'nginx.conf')], {
    stdio: 'ignore',
  });
  t.after(() => nginx.kill());
  await waitFor(() => existsSync(join(dir, 'pid')), 'nginx');

  const headers = { Host: 'example.com' };
  const visit = async (url) => {
    const [response] = await once(get({ socketPath, path: url.pathname, headers }), 'response');
    const text = String(Buffer.concat(await response.toArray()));
    assert.ok(response.statusCode < 400, `${url}: ${text}`);
    return response.headers.location ? visit(new URL(response.headers.location, url)) : text;
  };
  assert.equal(await visit(new URL('https://example.com/games/play/own')), 'own page');
  for (const path of ['', 'play/memory', 'host']) {
    const page = new URL(`https://example.com/games/${path}`);
    const links = [...(await visit(page)).matchAll(/(?:src|href)="([^"#]+)"/g)];
    assert.ok(links.length > 0);
    for (const [, link] of links) await visit(new URL(link, page));
  }
  const url = `ws+unix:${socketPath}:/games/v1/play`;
  const client = await Client.open(url, { headers, origin: 'https://example.com' });
  client.send({ type: 'join', challenge: 'memory', name: 'Ada' });
  await client.next('state');
  await client.close();
  await assert.rejects(Client.open(url, { headers, origin: 'https://other.example' }), /403/);
});

// Like systemd, this thread keeps a socket listening and never accepts from it.
async function holdSocket(t) {
  const holder = new Worker(
    `const server = require('net').createServer().listen({ host: '127.0.0.1', backlog: 8192, port: 0 }, () => {
       require('worker_threads').parentPort.postMessage(server._handle.fd);
       Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
     });`,
    { eval: true },
  );
  t.after(() => holder.terminate());
  return (await once(holder, 'message'))[0];
}

test("a restart behind systemd's socket refuses no connection and loses no round", async (t) => {
  const count = Number(process.env.TICKD_RESTART_SESSIONS ?? 400);
  const daemon = await startDaemon(t, {
    config: memory,
    workers: 2,
    stdio: [await holdSocket(t)],
    command: ['sh', '-c', 'LISTEN_PID=$$ LISTEN_FDS=1 exec "$@"', 'sh', tickdPath],
  });
  const players = [];
  while (players.length < count) {
    const batch = await Promise.all(Array.from({ length: 50 }, () => daemon.join('memory')));
    for (const player of batch) player.input({ card: players.push(player) % 16 });
  }
  for (const player of players) await player.until((view) => view.selected.length === 1);

  // Each comes back the moment it is closed, and so may meet the old daemon once more.
  const comeBack = async (last, token) => {
    assert.equal((await last.closed).code, 1001);
    const client = await daemon.connect();
    client.send({ type: 'rejoin', token });
    return client.next('state').then(
      () => client,
      () => comeBack(client, token),
    );
  };
  const returning = Promise.all(players.map((player) => comeBack(player, player.joined.token)));
  const [returned] = await Promise.all([returning, daemon.restart()]);
  returned.forEach((client, i) => {
    assert.equal(client.joined.attempt, players[i].joined.attempt);
    assert.equal(client.joined.seq, 1);
    assert.deepEqual(client.view, players[i].view);
  });
});
