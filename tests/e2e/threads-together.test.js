// Heats, shared sessions, spectators and lag, across several workers.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { solveMemory } from './bots.js';
import { startDelayProxy } from './delay-proxy.js';
import { Client, startDaemon } from './harness.js';

const memory = 'game = memory\ngame.pairs = 2';
const heat = `${memory}\nheat = 3\ncountdown = 200ms\npause_budget = 1min`;
const config = `
[challenge solo]\n${memory}
[challenge delayed]\n${memory}\nspectator_delay = 600ms
[challenge daily]\n${memory}\nseed = shared
[challenge race]\n${heat}
[challenge held]\n${heat}
[challenge private]\n${heat}
[challenge impatient]\n${heat}\nlobby_wait = 300ms
[challenge later]\n${heat}\nlobby_wait = 100ms\nstarts = ${new Date().getFullYear() + 2}-01-01 09:00
[challenge judged]\n${heat}
[challenge duel]\n${memory}\nplayers = 2\ncountdown = 200ms
[challenge fair]\ngame = memory\ngame.pairs = 1\nlag_allowance = 250ms
`;

let daemon;
before(async () => (daemon = await startDaemon(null, { config, workers: 3 })));
after(() => daemon.close());

async function ask(message, on = daemon, options = undefined) {
  const client = await on.connect(options);
  client.send(message);
  return client;
}

async function refusal(message) {
  return (await (await ask(message)).next('error')).code;
}

async function gather(challenge, names, on = daemon) {
  const clients = [];
  for (const name of names) {
    clients.push(await ask({ type: 'join', challenge, name }, on));
    await clients.at(-1).next('lobby');
  }
  await Promise.all(clients.map((client) => client.until(() => true)));
  return clients;
}

const facesIn = (client) => client.view.cards.filter((card) => card !== null).length;

describe('together', { concurrency: true }, () => {
  test('a rejoin reaches its session from any worker', async () => {
    let client = await daemon.join('solo');
    for (let seq = 1; seq <= 8; seq++) {
      client = await daemon.rejoin(client.joined.token);
      assert.equal(client.joined.seq, seq - 1);
      client.input({ card: 0 });
      await client.next('state', (state) => state.seq === seq);
    }
  });

  test('a heat starts when full, from one seed, and ends with a podium', async () => {
    const runners = await gather('race', ['Ada', 'Bo', 'Cy']);
    const [ada, bo, cy] = runners;
    const distinct = (field) => new Set(runners.map((client) => client.joined[field])).size;
    assert.deepEqual(['heat', 'seedHash', 'session'].map(distinct), [1, 1, 3]);
    const watcher = await ask({ type: 'watch', heat: ada.joined.heat });
    assert.equal(await refusal({ type: 'watch', session: ada.joined.session }), 'host_only');
    ada.send({ type: 'pause' });
    assert.equal((await ada.next('error')).code, 'pause_refused');

    await solveMemory([bo]);
    await bo.next('result');
    assert.equal((await daemon.get(`/v1/attempts/${bo.joined.attempt}/receipt`)).status, 403);
    await ada.next('standings', ({ entries }) => entries[0].name === 'Bo' && entries[0].outcome);
    await solveMemory([cy]);
    await solveMemory([ada]);
    const podium = await watcher.next('standings', (standings) => standings.final);
    assert.deepEqual(
      podium.entries.map((entry) => entry.name),
      ['Bo', 'Cy', 'Ada'],
    );
    assert.equal((await ada.next('standings', (standings) => standings.final)).you.rank, 3);
    assert.doesNotMatch(JSON.stringify(watcher.messages), /cards|token|seed/);
    for (const other of [bo, cy])
      assert.ok(!JSON.stringify(ada.messages).includes(other.joined.token));
  });

  test("the host's pause stops a whole heat at one instant", async () => {
    const runners = await gather('held', ['Ada', 'Bo', 'Cy']);
    await daemon.admin('POST', '/v1/admin/pause', { session: runners[0].joined.session });
    const clocks = await Promise.all(
      runners.map((one) => one.next('clock', (clock) => clock.paused)),
    );
    // A worker that was kept off the processor has a gap of its own.
    const undisturbed = clocks.filter((clock) => clock.droppedSeconds === 0);
    assert.ok(
      new Set(undisturbed.map((clock) => clock.activeSeconds)).size <= 1,
      JSON.stringify(clocks),
    );
  });

  test('a private lobby takes a code, one seat a player, and nobody once started', async () => {
    const join = { type: 'join', challenge: 'private', name: 'Ada' };
    const guest = 'one-and-the-same-guest';
    const ada = await ask({ ...join, guest, lobby: 'new' });
    const { lobby } = await ada.next('lobby');
    assert.equal(await refusal({ ...join, guest, lobby }), 'already_seated');
    assert.equal(await refusal({ ...join, lobby: 'AAAAAA' }), 'unknown_lobby');
    const stranger = await ask(join);
    assert.notEqual((await stranger.next('lobby')).lobby, lobby);
    const leaver = await ask({ ...join, name: 'Bo', lobby: lobby.toLowerCase() });
    await ada.next('lobby', ({ names }) => names.includes('Bo'));
    await leaver.close();
    await ada.next('lobby', ({ players }) => players === 1);
    await daemon.admin('POST', '/v1/admin/start-lobby', { lobby });
    await ada.next('joined');
    assert.equal(await refusal({ ...join, lobby }), 'lobby_started');
  });

  test('a lobby that does not fill starts after its wait', async () => {
    const [ada] = await gather('impatient', ['Ada']);
    assert.equal((await ada.next('standings')).players, 1);
  });

  test('a lobby with a set time waits for it', async () => {
    const ada = await ask({ type: 'join', challenge: 'later', name: 'Ada' });
    assert.ok((await ada.next('lobby')).startsIn > 86400);
  });

  test('hiding and voiding reach the standings of a player who has gone', async () => {
    const [ada, bo] = await gather('judged', ['Ada', 'Bo', 'Cy']);
    await solveMemory([bo]);
    const { attempt } = await bo.next('result');
    await bo.close();
    await ada.next('standings', ({ entries }) => entries[0].outcome === 'won');
    await daemon.admin('POST', '/v1/admin/void', { attempt });
    await daemon.admin('POST', '/v1/admin/hide', { attempt });
    await ada.next(
      'standings',
      ({ entries }) => entries[2].outcome === 'void' && entries[2].name !== 'Bo',
    );
  });

  test('two seats take turns in one session, and each has a result', async () => {
    const seats = await gather('duel', ['Ada', 'Bo']);
    assert.deepEqual(seats[1].joined.names, ['Ada', 'Bo']);
    assert.equal(seats[0].joined.session, seats[1].joined.session);
    const { lobby } = seats[0].messages[0];
    assert.equal(
      await refusal({ type: 'join', challenge: 'duel', name: 'Cy', lobby }),
      'lobby_full',
    );
    const { turn, players } = seats[0].view;
    assert.deepEqual([players[turn].bank.rate, players[1 - turn].bank.rate], [-1, 0]);
    seats[1 - turn].input({ card: 0 });
    assert.equal((await seats[1 - turn].next('error')).code, 'out_of_turn');
    assert.equal(facesIn(seats[1 - turn]), 0);
    await solveMemory(seats);
    const results = await Promise.all(seats.map((client) => client.next('result')));
    assert.equal(results[0].score + results[1].score, 2);
    assert.notEqual(results[0].attempt, results[1].attempt);
  });

  test('spectators see the play, no secret, and change nothing', async () => {
    const ada = await daemon.join('solo');
    const watch = { type: 'watch', session: ada.joined.session };
    const watchers = await Promise.all([1, 2, 3, 4].map(() => ask(watch)));
    await watchers[0].until(() => true);
    watchers[0].send({ type: 'input', seq: 1, round: 1, data: { card: 1 } });
    assert.equal((await watchers[0].next('error')).code, 'read_only');
    ada.input({ card: 2 });
    for (const watcher of watchers) {
      await watcher.until((view) => view.selected.length > 0);
      assert.deepEqual([watcher.view.selected, facesIn(watcher)], [[2], 1]);
    }
    ada.send({ type: 'restart' });
    assert.equal((await watchers[1].next('result')).outcome, 'abandoned');
    await watchers[1].next('watching', ({ round }) => round === 2);
    await watchers[1].until((view) => view.selected.length === 0);
    assert.doesNotMatch(JSON.stringify(watchers[1].messages), /token|seed|guest/);
  });

  test('spectators wait out the delay', async () => {
    const ada = await daemon.join('delayed');
    const watcher = await ask({ type: 'watch', session: ada.joined.session });
    await watcher.until(() => true);
    const sentAt = performance.now();
    ada.input({ card: 0 });
    await watcher.until((view) => view.selected.length > 0);
    assert.ok(performance.now() - sentAt >= 600);
  });

  test('only the host watches a shared seed', async () => {
    const watch = { type: 'watch', session: (await daemon.join('daily')).joined.session };
    assert.equal(await refusal(watch), 'host_only');
    assert.equal(await refusal({ ...watch, key: 'guess' }), 'unauthorized');
    assert.equal(
      (await (await ask({ ...watch, key: daemon.adminToken })).until(() => true)).moves,
      0,
    );
  });

  async function winAfter(client, ms) {
    await client.until(() => true);
    await sleep(ms);
    client.input({ card: 0 });
    client.input({ card: 1 });
    return client.next('result');
  }

  test('a slow link is credited its round trip, and both times are shown', async (t) => {
    const proxy = await startDelayProxy(t, daemon.port, 200);
    const far = await Client.open(`${proxy.url.replace('http', 'ws')}/v1/play`);
    far.send({ type: 'join', challenge: 'fair', name: 'Far' });
    const result = await winAfter(far, 250);
    assert.ok(result.lagCreditSeconds >= 0.195 && result.lagCreditSeconds <= 0.25);
    assert.ok(Math.abs(result.rawSeconds - result.lagCreditSeconds - result.seconds) < 1e-5);
    assert.equal(result.rawSeconds, result.activeSeconds);
  });

  test('holding back pongs gains the allowance and no more', async () => {
    const join = { type: 'join', challenge: 'fair', name: 'Sly' };
    const sly = await daemon.connect({ autoPong: false });
    sly.socket.on('ping', (bytes) => setTimeout(() => sly.socket.pong(bytes), 400));
    sly.send(join);
    assert.equal((await winAfter(sly, 1300)).lagCreditSeconds, 0.25);
  });

  test('a heat survives a crash', async (t) => {
    const own = await startDaemon(t, { config, workers: 2 });
    const runners = await gather('race', ['Ada', 'Bo', 'Cy'], own);
    await solveMemory([runners[0]]);
    await runners[0].next('result');
    await own.kill();
    await own.start();
    const back = await Promise.all(runners.map((client) => own.rejoin(client.joined.token)));
    await Promise.all(back.slice(1).map((client) => solveMemory([client])));
    const podium = await back[0].next('standings', (standings) => standings.final);
    assert.deepEqual(
      podium.entries.map((entry) => entry.score),
      [2, 2, 2],
    );
  });
});
