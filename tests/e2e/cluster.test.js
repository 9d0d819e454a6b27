// Three nodes on one PostgreSQL, behind the HAProxy config that is shipped.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { after, before, beforeEach, test } from 'node:test';
import WebSocket from 'ws';
import { join as play } from '../../clients/js/src/tickd.js';
import { Client, Daemon, freePort, sourceDir, tickd, waitFor } from './harness.js';
import { act, look, winMemory } from './hosting.js';
import { startPostgres } from './postgres.js';

const challenges = `
[challenge long]
game = gems
game.goal = 0
game.lives = 100000
duration = 1h
[challenge once]
game = memory
game.pairs = 1
entry = ticket
attempts = 1
[challenge quick]
game = memory
game.pairs = 1
[challenge race]
game = memory
heat = 3
countdown = 0s
`;

let postgres, haproxy, front;
const nodes = {};
const down = new Set();

before(async () => {
  postgres = await startPostgres();
  const config = `[server]\nstore = ${postgres.url}\ntrusted_proxies = 127.0.0.1\n${challenges}`;
  const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
  for (const name of ['a', 'b', 'c']) {
    nodes[name] = await new Daemon({ config, workers: 2, args: ['--node', name] }).start();
    env[`TICKD_NODE_${name.toUpperCase()}`] = `127.0.0.1:${nodes[name].port}`;
  }
  env.TICKD_FRONT = `127.0.0.1:${await freePort()}`;
  front = `http://${env.TICKD_FRONT}`;
  haproxy = spawn('haproxy', ['-db', '-f', join(sourceDir, 'systemd/haproxy.cfg')], {
    env,
    stdio: 'ignore',
  });
});

const connectVia = (node) => Client.open(`${front.replace('http', 'ws')}/v1/play?node=${node}`);

// Every test begins with all three nodes up, and known to HAProxy to be.
beforeEach(async () => {
  for (const name of down) await nodes[name].start();
  down.clear();
  for (const [name, node] of Object.entries(nodes)) {
    await waitFor(async () => {
      const before = (await node.metrics()).tickd_connections;
      const client = await connectVia(name).catch(() => undefined);
      const reached = (await node.metrics()).tickd_connections > before;
      await client?.close();
      return reached && (await node.get('/healthz')).status === 200;
    }, `node ${name}`);
  }
});

after(async () => {
  haproxy?.kill();
  try {
    await Promise.all(Object.values(nodes).map((node) => node.close()));
  } finally {
    await postgres?.close();
  }
});

/** SDK players who steer all the time, through HAProxy, and note what would be a fault. */
async function crowd(t, count) {
  const players = Array.from({ length: count }, (_, i) => {
    const session = play({
      url: front,
      challenge: 'long',
      name: `P${i}`,
      WebSocket,
      storage: null,
    });
    const player = { session, stored: 0, joins: [], lost: false };
    session.on('state', (state) => (player.stored = Math.max(player.stored, state.stored)));
    session.on('joined', (message) => {
      player.lost ||= message.seq < player.stored;
      player.joins.push(message);
    });
    return player;
  });
  const timer = setInterval(() => {
    for (const { session, joins, stored } of players) {
      if (joins.length > 0) session.input({ direction: (stored % 3) - 1 });
    }
  }, 100);
  t.after(async () => {
    clearInterval(timer);
    for (const { session } of players) session.close();
  });
  await allGoOn(players);
  return players;
}

/** Waits until each player has had a further input stored, in the attempt that it began with. */
async function allGoOn(players) {
  const marks = players.map((player) => player.stored + 10);
  await waitFor(() => players.every((player, i) => player.stored > marks[i]), 'play to go on');
  for (const { joins, lost } of players) {
    assert.equal(new Set(joins.map((joined) => joined.attempt)).size, 1);
    assert.ok(!lost, 'a stored input was lost');
  }
}

async function endWithOneResultEach(players, node) {
  const results = players.map(() => new Set());
  players.forEach(({ session }, i) =>
    session.on('result', ({ score, activeSeconds }) => results[i].add(`${score} ${activeSeconds}`)),
  );
  await act(node, 'end', { challenge: 'long' });
  await waitFor(() => results.every((seen) => seen.size > 0), 'results');
  assert.ok(results.every((seen) => seen.size === 1));
}

const runningOn = async (node) => (await node.metrics()).tickd_running_rounds;

test('nodes share secrets, boards, the audit log and host commands', async () => {
  const { a, b, c } = nodes;
  assert.equal(a.adminToken, c.adminToken);
  await winMemory(a, 'quick', { name: 'Ada' });
  assert.equal((await b.get('/v1/challenges/quick/leaderboard')).body.entries[0].name, 'Ada');
  const bo = await b.join('quick', { name: 'Bo' });
  await act(c, 'pause', { session: bo.joined.session });
  await bo.next('clock', (clock) => clock.paused);
  assert.match(JSON.stringify(await look(a, 'sessions')), new RegExp(bo.joined.session));
  assert.match(JSON.stringify(await look(a, 'audit')), /pause/);
});

test('a rejoin, a spectator and a heat member are sent to the right node', async () => {
  async function follow(node, message, answer) {
    for (;;) {
      const client = await connectVia(node);
      client.send(message);
      const reply = await client.next([answer, 'error']);
      if (reply.type === answer) return Object.assign(client, { node });
      assert.equal(reply.code, 'moved');
      await client.close();
      node = reply.node;
    }
  }
  const { token, session } = (await nodes.a.join('quick')).joined;
  const clients = [
    await follow('b', { type: 'rejoin', token }, 'joined'),
    await follow('c', { type: 'watch', session }, 'watching'),
  ];
  assert.deepEqual(
    clients.map((client) => client.node),
    ['a', 'a'],
  );
  const runners = [];
  for (const node of ['c', 'a', 'b']) {
    runners.push(await follow(node, { type: 'join', challenge: 'race', name: node }, 'lobby'));
  }
  const heats = await Promise.all(runners.map(async (one) => (await one.next('joined')).heat));
  assert.equal(new Set(heats).size, 1);
  const watcher = await follow('a', { type: 'watch', heat: heats[0] }, 'standings');
  assert.equal(watcher.node, 'c');
  await Promise.all([...clients, ...runners, watcher].map((client) => client.close()));
});

test("a player's last attempt, raced on two nodes, is spent once", async () => {
  for (let player = 0; player < 5; player++) {
    const flags = ['--state', nodes.a.stateDir, '--challenge', 'once', '--player', `p${player}`];
    const ticket = (await tickd(['ticket', ...flags])).stdout.trim();
    const clients = await Promise.all([nodes.a.connect(), nodes.b.connect()]);
    for (const client of clients) client.send({ type: 'join', challenge: 'once', ticket });
    const answers = await Promise.all(clients.map((client) => client.next(['joined', 'error'])));
    assert.deepEqual(answers.map((answer) => answer.code ?? answer.type).sort(), [
      'joined',
      'moved',
    ]);
  }
  assert.equal((await look(nodes.c, 'attempts', { challenge: 'once' })).attempts.length, 5);
});

test("a killed node's rounds go on elsewhere", async (t) => {
  const players = await crowd(t, 30);
  assert.ok((await runningOn(nodes.b)) > 0);
  down.add('b');
  await nodes.b.kill();
  await allGoOn(players);
  assert.ok(players.some((player) => player.joins.length > 1));
  await endWithOneResultEach(players, nodes.a);
});

test('a node frozen past its lease loses its rounds, writes nothing and stops', async (t) => {
  const players = await crowd(t, 12);
  const direct = await nodes.c.join('long');
  down.add('c');
  nodes.c.signal('SIGSTOP');
  await allGoOn(players);
  direct.input({ direction: 1 });
  nodes.c.signal('SIGCONT');
  assert.equal((await direct.closed).code, 1001);
  assert.ok(direct.messages.every((message) => !message.stored));
  await waitFor(() => /another has taken over/.test(nodes.c.log));
  await nodes.c.kill();
  await allGoOn(players);
  await endWithOneResultEach(players, nodes.a);
});

test('a drained node hands its rounds over', async (t) => {
  const players = await crowd(t, 12);
  assert.ok((await runningOn(nodes.a)) > 0);
  down.add('a');
  assert.equal((await tickd(['ctl', 'drain', '--state', nodes.a.stateDir])).status, 0);
  await waitFor(() =>
    nodes.a.get('/healthz').then(
      () => false,
      () => true,
    ),
  );
  await nodes.a.stop();
  await allGoOn(players);
  await endWithOneResultEach(players, nodes.b);
});

test('rounds go on through a restart of PostgreSQL', async (t) => {
  const players = await crowd(t, 12);
  await postgres.restart();
  await allGoOn(players);
  await endWithOneResultEach(players, nodes.c);
});
