// Reconnection, resending and reloads, on a virtual clock.
import assert from 'node:assert/strict';
import test from 'node:test';
import { join, rejoin, watch } from '../../clients/js/src/tickd.js';
import { JOINED, World, clockAt, memoryStorage } from './virtual.js';

const error = (code, more) => ({ type: 'error', code, message: `Because ${code}.`, ...more });
const state = (seq, stored) => ({ type: 'state', view: {}, seq, stored });
const inputsOn = (socket) => socket.all('input').map(({ seq, data }) => [seq, data]);

function reconnect(world) {
  world.socket.drop();
  world.untilReconnected();
  world.socket.open();
}

test('the address may be the site or the socket, and a missing one is explained', (t) => {
  const world = new World(t);
  for (const url of ['https://a.test/x', 'https://a.test/x/', 'wss://a.test/x/v1/play']) {
    world.join({ url });
    assert.equal(world.socket.url, 'wss://a.test/x/v1/play');
  }
  assert.throws(() => join({ challenge: 'c' }), /Give the daemon's address/);
});

test('delays double up to 5 s, with jitter, and start over after a success', (t) => {
  const world = new World(t);
  const session = world.play();
  const delays = Array.from({ length: 16 }, () => (world.socket.drop(), world.untilReconnected()));
  delays.forEach((delay, failures) => {
    const span = Math.min(0.25 * 2 ** failures, 5);
    assert.ok(delay >= span / 2 && delay <= span + 0.011, `${delay} after ${failures} failures`);
  });
  assert.ok(new Set(delays.slice(5)).size > 3);
  assert.equal(session.connection, 'reconnecting');

  world.socket.open();
  assert.deepEqual(world.socket.sent, [{ type: 'rejoin', token: 'T' }]);
  world.socket.tell(JOINED);
  assert.equal(session.connection, 'online');
  world.socket.drop();
  assert.ok(world.untilReconnected() < 0.27);
});

test('a busy daemon is asked again, but not before retryAfter', (t) => {
  const world = new World(t);
  world.join();
  world.socket.tell(error('busy', { retryAfter: 7 }));
  assert.ok(world.untilReconnected() >= 7);
  world.socket.open();
  assert.deepEqual(world.socket.sent, world.sockets[0].sent);
  for (let i = 0; i < 10; i++) {
    world.socket.tell(error('busy', { retryAfter: 0.5 }));
    assert.ok(world.untilReconnected() < 2.52);
  }
});

test('a refused join closes the session with the cause', async (t) => {
  const world = new World(t);
  const session = world.join();
  const joined = session.next('joined');
  world.socket.tell(error('no_attempts_left'));
  assert.equal(world.timerCount, 0);
  await assert.rejects(joined, { code: 'no_attempts_left', message: 'Because no_attempts_left.' });
});

test('a replaced session never fights for the seat', (t) => {
  const world = new World(t);
  for (const replace of [
    (socket) => socket.tell(error('replaced')),
    (socket) => socket.drop(4000),
  ]) {
    const session = world.play();
    session.onFrame(() => {});
    replace(world.socket);
    assert.deepEqual([session.connection, session.error.code], ['closed', 'replaced']);
    assert.equal(world.timerCount, 0);
  }
});

test('`moved` sends the same message to that node at once, but not round and round', (t) => {
  const world = new World(t);
  watch({ ...world.options, heat: 'H' });
  world.socket.open();
  world.socket.tell(error('moved', { node: 'b&c' }));
  assert.equal(world.socket.url, 'ws://daemon.test/games/v1/play?node=b%26c');
  world.socket.open();
  assert.deepEqual(world.socket.sent, [{ type: 'watch', heat: 'H' }]);
  for (let i = 0; i < 20; i++) world.socket.tell(error('moved', { node: 2 }));
  assert.equal(world.sockets.length, 4);

  world.untilReconnected();
  reconnect(world);
  assert.equal(world.socket.url, 'ws://daemon.test/games/v1/play', 'a dead node is forgotten');
});

test('a silent link is given up within 15 s', (t) => {
  const world = new World(t);
  const session = world.play();
  world.pass(14.9);
  assert.equal(session.connection, 'online');
  world.pass(0.1);
  assert.equal(session.connection, 'reconnecting');
});

test('a tab that runs no timers for 10 minutes keeps its link and its deadline', (t) => {
  const world = new World(t);
  const session = world.play();
  world.freeze(600);
  world.pass(0);
  world.socket.tell(clockAt(10));
  world.pass(10);
  assert.equal(world.sockets.length, 1);
  assert.equal(session.connection, 'online');
  assert.equal(Math.round(session.time.deadlineRemaining), 390);
});

test('inputs that a crash lost are sent again, in order, once play resumes', (t) => {
  const world = new World(t);
  const session = world.play();
  for (const data of 'abcd') session.input(data);
  world.socket.tell(state(3, 1));
  assert.deepEqual(
    session.pending.map(({ data }) => data),
    ['d'],
  );
  world.socket.drop();
  session.input('e');
  world.untilReconnected();
  world.socket.open();
  world.socket.tell({ ...JOINED, seq: 2 }, clockAt(1, { paused: true, holders: ['outage'] }));
  assert.deepEqual(inputsOn(world.socket), []);
  world.socket.tell(clockAt(1), clockAt(1));
  assert.deepEqual(inputsOn(world.socket), [
    [3, 'c'],
    [4, 'd'],
    [5, 'e'],
  ]);
});

test('an input that crosses a restart keeps its number and its round', (t) => {
  const world = new World(t);
  const session = world.play();
  session.restart();
  session.input('old');
  world.socket.tell({ ...JOINED, attempt: 'B', round: 2 }, clockAt(0));
  session.input('new');
  assert.deepEqual(
    world.socket.all('input').map(({ seq, round }) => [seq, round]),
    [
      [1, 1],
      [2, 2],
    ],
  );
});

test('inputs that wait for the link are bounded', (t) => {
  const world = new World(t);
  const session = world.play();
  world.socket.drop();
  const numbers = Array.from({ length: 501 }, () => session.input(0));
  assert.deepEqual(numbers.slice(-2), [500, 0]);
});

test('a reload keeps the seat, the unstored inputs and the guest', (t) => {
  const world = new World(t);
  const storage = memoryStorage();
  const before = world.play({ storage });
  const { guest } = world.socket.sent[0];
  assert.match(guest, /^[0-9a-f]{32}$/);
  before.input('a');
  before.close();

  world.join({ storage });
  assert.deepEqual(world.socket.sent, [{ type: 'rejoin', token: 'T' }]);
  world.socket.tell(JOINED, clockAt(1), { type: 'result' });
  assert.deepEqual(inputsOn(world.socket), [[1, 'a']]);

  assert.ok(rejoin({ ...world.options, storage, challenge: 'c' }), 'the result can be seen again');
  assert.equal(rejoin({ ...world.options, storage, challenge: 'other' }), null);
  world.join({ storage });
  assert.deepEqual(world.socket.sent, [{ type: 'join', challenge: 'c', name: 'Ada', guest }]);
});

test("another player's seat is not reused, nor one that the daemon has forgotten", (t) => {
  const world = new World(t);
  const storage = memoryStorage();
  world.play({ storage, code: 'ONE' });
  world.play({ storage, code: 'TWO' }).input('a');
  assert.equal(world.socket.sent[0].type, 'join');

  world.join({ storage, code: 'TWO' });
  world.socket.tell(error('bad_token'), JOINED, clockAt(0));
  assert.deepEqual(
    world.socket.sent.map(({ type }) => type),
    ['rejoin', 'join', 'ping'],
  );
});

test('play goes on where storage is forbidden', (t) => {
  const world = new World(t);
  const forbid = () => assert.fail('forbidden');
  assert.equal(world.play({ storage: { getItem: forbid, setItem: forbid } }).input('a'), 1);
});

test('a lost connection returns to its lobby, or opens another if that is gone', (t) => {
  const world = new World(t);
  world.join({ lobby: 'new' });
  world.socket.tell({ type: 'lobby', lobby: 'ABCD' });
  reconnect(world);
  world.socket.tell(error('unknown_lobby'));
  assert.deepEqual(
    world.socket.sent.map(({ lobby }) => lobby),
    ['ABCD', 'new'],
  );
});

test('a matched player waits out their own dead connection, and takes the next lobby if late', (t) => {
  const world = new World(t);
  world.join();
  world.socket.tell({ type: 'lobby', lobby: 'ABCD' });
  reconnect(world);
  world.socket.tell(error('already_seated'));
  world.untilReconnected();
  world.socket.open();
  world.socket.tell(error('lobby_started'));
  assert.deepEqual(
    world.socket.sent.map(({ lobby }) => lobby),
    ['ABCD', undefined],
  );
});
