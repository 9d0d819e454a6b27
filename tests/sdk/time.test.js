// The synchronised clock and the frame loop, on a virtual clock.
import assert from 'node:assert/strict';
import test from 'node:test';
import { JOINED, World, assertNear, clockAt } from './virtual.js';

/** Answers the SDK's newest ping, `start` seconds into the round, and returns the time then. */
function answerPing(world, start, up, down) {
  const { id } = world.socket.all('ping').at(-1);
  world.pass(up + down);
  world.socket.tell(clockAt(start + up, { id }));
  return start + up + down;
}

test('the quickest pings set the clock, and slow ones do not move it', (t) => {
  const world = new World(t);
  const session = world.join();
  world.pass(0.075);
  world.socket.tell(JOINED, clockAt(0));
  let now = 0.075;
  for (const [up, down] of [
    [0.4, 0.075],
    [0.075, 0.075],
    [0.075, 0.9],
    [0.3, 0.2],
  ]) {
    now = answerPing(world, now, up, down);
  }
  assertNear(session.roundTripSeconds, 0.15, 1e-9);
  assertNear(session.time.simulationSeconds, now, 0.0005);
  assertNear(session.ahead.simulationSeconds, now + 0.075, 0.0005);
});

test('messages that waited in a frozen tab give the right time at once', (t) => {
  const world = new World(t);
  const session = world.play();
  world.freeze(30);
  assert.equal(session.time.deadlineRemaining, 970);
  const { id } = world.socket.all('ping').at(-1);
  for (const late of [clockAt(0, { id }), clockAt(10), clockAt(20)]) {
    world.socket.tell(late);
    assertNear(session.time.deadlineRemaining, 970, 0.005);
  }
  world.socket.tell(clockAt(30, { paused: true, holders: ['player'] }));
  world.pass(4);
  assert.equal(session.time.deadlineRemaining, 970);
  assertNear(session.time.wallSeconds, 34, 0.005);
});

test('a local clock that stood still in sleep is put right by one message', (t) => {
  const world = new World(t);
  const session = world.play();
  const now = answerPing(world, 0, 0.01, 0.01);
  world.socket.tell(clockAt(now + 600));
  world.pass(1);
  assertNear(session.time.wallSeconds, now + 601, 0.011);
});

test('a local clock that is 80 ppm fast stays within 2 ms for an hour', (t) => {
  const world = new World(t);
  const session = world.join();
  world.pass(0.02);
  world.socket.tell(JOINED, clockAt(0));
  const daemonSeconds = () => (performance.now() / 1000 - 50) * (1 - 80e-6);
  const send = world.socket.send.bind(world.socket);
  world.socket.send = (text) => {
    send(text);
    const answer = () =>
      clockAt(daemonSeconds(), { id: JSON.parse(text).id, deadlineRemaining: 99 });
    const deliver = (message) => setTimeout(() => world.socket.tell(message), 20);
    setTimeout(() => deliver(answer()), 20);
  };
  for (let minute = 0; minute < 60; minute++) {
    world.pass(61);
    assertNear(session.time.wallSeconds, daemonSeconds(), 0.002);
  }
});

test('gaps of 0.016 s and 1 s, then a first frame after a pause, give 0.016, 0.05 and 0', (t) => {
  const world = new World(t);
  const session = world.play();
  const frames = [];
  session.onFrame((time) => frames.push({ ...time }));
  world.pass(0.032);
  world.freeze(1);
  world.pass(0);
  world.socket.tell(clockAt(1.032, { paused: true }));
  world.pass(0.5);
  world.socket.tell(clockAt(1.032, { wallSeconds: 1.532 }));
  world.pass(0.016);
  assert.deepEqual(
    frames.map(({ dt }) => Number(dt.toFixed(6))),
    [0, 0.016, 0.05, 0],
  );
  assert.ok(frames[3].frame > 30, 'paused frames count');
});

test('a callback that runs while paused sees unscaled time go on', (t) => {
  const world = new World(t);
  const session = world.play();
  let last;
  const stop = session.onFrame((time) => (last = { ...time }), { whilePaused: true });
  world.socket.tell(clockAt(0, { scale: 2 }));
  world.pass(0.16);
  assertNear(last.dt, 0.032, 1e-9);
  assertNear(last.now, 0.32, 1e-9);
  assert.deepEqual([last.effectiveScale, last.fixedDt], [2, 1 / 60]);

  world.socket.tell(clockAt(0.16, { simulationSeconds: 0.32, scale: 2, paused: true }));
  world.pass(0.16);
  assert.deepEqual([last.dt, last.effectiveScale, last.scale, last.now], [0, 0, 2, 0.32]);
  assertNear(last.unscaledDt, 0.016, 1e-9);
  assertNear(last.unscaledNow, 0.32, 1e-9);

  stop();
  world.pass(1);
  assert.equal(last.frame, 20);
});

test('a lobby and a common start count down between messages', (t) => {
  const world = new World(t);
  const session = world.join();
  world.socket.tell({ type: 'lobby', lobby: 'ABCD', startsIn: 10 });
  world.pass(4);
  assert.equal(session.lobbyStartsIn, 6);
  world.socket.tell(JOINED, clockAt(0, { startsIn: 3 }));
  world.pass(1);
  assert.deepEqual([session.time.startsIn, session.time.wallSeconds], [2, 0]);
  assert.equal(session.canPlay, false);
  world.pass(3);
  assert.equal(session.time.deadlineRemaining, 999);
});
