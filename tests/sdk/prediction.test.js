// Gem Collector's prediction over the SDK, on a virtual link with a round trip of 150 ms.
import assert from 'node:assert/strict';
import test from 'node:test';
import { trackValue } from '../../clients/js/src/tickd.js';
import { Prediction } from '../../clients/web/games/gems/prediction.js';
import { JOINED, World, assertNear, clockAt } from './virtual.js';

const motion = (at, start, rate) => ({ $track: 'motion', at, start, rate });

/** It is 0.15 s into the round, so an input sent now is read at 0.225 s and placed at 0.245 s. */
function play(t, objects = {}) {
  const world = new World(t);
  const session = world.join();
  const view = { score: 0, lives: 3, basket: motion(0, 400, 0), objects, particles: {} };
  world.socket.tell(JOINED);
  world.pass(0.15);
  world.socket.tell(clockAt(0.075, { id: 1 }), { type: 'state', view, full: true, seq: 0 });
  session.value = (track, clocks = session.time) => trackValue(track, clocks);
  const prediction = new Prediction(session);
  session.onFrame(() => prediction.advance());
  const tell = (patch, seq) => world.socket.tell({ type: 'state', view: patch, seq });
  return { world, prediction, tell, drawn: () => prediction.advance() };
}

test('the basket moves at once, and does not jump when the daemon agrees', (t) => {
  const { world, prediction, tell, drawn } = play(t);
  prediction.steer(1);
  world.pass(0.1);
  assertNear(drawn().basketX, 450, 0.01);
  prediction.steer(-1);
  world.pass(0.05);
  assert.deepEqual(
    world.socket.all('input').map(({ at }) => at),
    [0.245, 0.345],
  );
  tell({ basket: motion(0.245, 400, 500) }, 1);
  assertNear(drawn().basketX, 425, 0.01);
  world.pass(0.1);
  tell({ basket: motion(0.345, 450, -500) }, 2);
  assertNear(drawn().basketX, 375, 0.01);
});

test('an input that was read late is corrected by a glide', (t) => {
  const { world, prediction, tell, drawn } = play(t);
  prediction.steer(1);
  world.pass(0.2);
  tell({ basket: motion(0.295, 400, 500) }, 1);
  assertNear(drawn().basketX, 500, 3, "one frame's way to the corrected 475");
  world.pass(0.4);
  assertNear(drawn().basketX, 675, 0.5);
});

test('news of a pause takes the basket back by a glide', (t) => {
  const { world, prediction, tell, drawn } = play(t);
  prediction.steer(1);
  world.pass(0.3);
  assertNear(drawn().basketX, 550, 0.01);
  world.socket.tell(clockAt(0.375, { paused: true }));
  tell({ basket: motion(0.245, 400, 500) }, 1);
  assertNear(drawn().basketX, 550, 0.01, 'not at 465 yet');
  world.pass(1);
  assertNear(drawn().basketX, 465, 0.01);
});

test('a catch shows before the daemon reports it, and counts once', (t) => {
  const { world, tell, drawn } = play(t, { 7: { x: 420, y: motion(0.225, 400, 200) } });
  assert.equal(drawn().score, 0);
  world.pass(0.2);
  const before = drawn();
  assert.deepEqual([before.score, before.objects.length, before.bursts.length], [1, 0, 1]);
  const progress = { $track: 'tween', at: 0.35, from: 0, to: 1, duration: 0.6 };
  tell({ score: 1, objects: { 7: null }, particles: { 7: { x: 420, progress } } }, 0);
  assert.deepEqual(drawn(), before);
});

test('a catch that the daemon never reports is taken back', (t) => {
  const { world, drawn } = play(t, { 7: { x: 420, bad: true, y: motion(0.225, 420, 150) } });
  world.pass(0.1);
  assert.equal(drawn().lives, 2);
  world.pass(0.4);
  assert.deepEqual([drawn().lives, drawn().objects.length], [3, 1]);
});
