// The SDK against the real daemon.
import assert from 'node:assert/strict';
import test from 'node:test';
import WebSocket from 'ws';
import { evaluate, join, watch } from '../../clients/js/src/tickd.js';
import { startDelayProxy } from '../e2e/delay-proxy.js';
import { startDaemon, waitFor } from '../e2e/harness.js';

const config = `
[challenge gems]
game = gems
game.difficulty = 6
game.lives = 1000
game.goal = 0
duration = 10m
pause_budget = unlimited
ranked = false

[challenge memory]
game = memory
game.pairs = 1
`;

function closing(t, session) {
  t.after(() => session.close());
  return session;
}

async function play(t, url, challenge) {
  const session = closing(t, join({ url, WebSocket, challenge, name: 'Ada' }));
  await session.next('state');
  return session;
}

test('a round is played, watched, won and started again', async (t) => {
  const { url } = await startDaemon(t, { config });
  const session = await play(t, url, 'memory');
  const watcher = closing(t, watch({ url, WebSocket, session: session.joined.session }));
  await watcher.next('state');
  session.input({ card: 0 });
  await waitFor(() => watcher.view.selected.length === 1);
  session.input({ card: 0 });
  assert.equal((await session.next('error')).seq, 2);
  session.input({ card: 1 });
  const result = await session.next('result');
  assert.deepEqual([result.outcome, result.score, result.rank], ['won', 1, 1]);
  await waitFor(() => session.time.activeSeconds === result.activeSeconds);

  session.restart();
  await waitFor(() => session.joined.round === 2 && session.canPlay);
  session.input({ card: 1 });
  await waitFor(() => session.stored === 4);
  assert.deepEqual([session.view.selected, session.pending], [[1], []]);
});

test('pause and speed reach the Time values', async (t) => {
  const session = await play(t, (await startDaemon(t, { config })).url, 'gems');
  session.setScale(2);
  session.pause();
  await waitFor(() => session.time.paused);
  const { now, wallSeconds } = session.time;
  await waitFor(() => session.time.wallSeconds > wallSeconds + 0.1);
  assert.deepEqual([session.time.now, session.time.effectiveScale], [now, 0]);
  session.resume();
  await waitFor(() => session.time.effectiveScale === 2 && session.time.now > now);
});

test('after kill -9 every input is applied once, stored or not', async (t) => {
  const daemon = await startDaemon(t, { config });
  const session = await play(t, daemon.url, 'gems');
  const errors = [];
  session.on('error', (error) => errors.push(error));
  session.input({ direction: 1 });
  await waitFor(() => session.stored === 1);
  session.input({ direction: 0 });
  await daemon.kill();
  session.input({ direction: -1 });
  await daemon.start();
  await waitFor(() => session.stored === 3);
  assert.deepEqual([session.view.basket.rate, session.joined.round, errors], [-500, 1, []]);
  assert.ok(session.time.outageSeconds > 0);
});

test('predicted inputs take effect at the instants that were drawn, unless told otherwise', async (t) => {
  const daemon = await startDaemon(t, { config });
  const proxy = await startDelayProxy(t, daemon.port, 150);
  const session = await play(t, proxy.url, 'gems');
  session.predict();
  await waitFor(() => session.roundTripSeconds > 0);
  let onTime = 0;
  for (let direction = 1; onTime < 3; direction = -direction) {
    const seq = session.input({ direction });
    assert.ok(seq < 40, 'nearly every prediction missed');
    const [{ at }] = session.pending;
    let state;
    do state = await session.next('state');
    while (state.seq < seq);
    const missedBy = state.missedBy ?? 0;
    assert.ok(Math.abs(session.view.basket.at - at - missedBy) < 2e-6, `${at} ${missedBy}`);
    onTime += missedBy === 0;
  }
  const last = session.input({ direction: 0 });
  await waitFor(() => session.stored === last);
});

test("on a 150 ms link, the SDK's numbers are within 1 px of the daemon's", async (t) => {
  const daemon = await startDaemon(t, { config });
  const proxy = await startDelayProxy(t, daemon.port, 150);
  const session = await play(t, proxy.url, 'gems');
  const direct = await daemon.connect();
  await waitFor(() => Object.keys(session.view.objects).length >= 3);
  session.input({ direction: 1 });
  await waitFor(() => session.pending.length === 0);

  // A plain rejoin is answered with the daemon's own numbers, from an instant between these two.
  const early = evaluate(session.view, session.time);
  const { view: tracks, roundTripSeconds } = session;
  const state = direct.next('state');
  direct.send({ type: 'rejoin', token: session.joined.token, plain: true });
  const { view } = await state;
  const late = evaluate(tracks, session.time);
  // If a busy machine slowed every ping, no client can know how the extra was split.
  const unknownSeconds = Math.max(0, roundTripSeconds - 0.154) / 2;
  const tolerance = 1 + 500 * unknownSeconds;

  const ids = Object.keys(early.objects).filter((id) => id in view.objects);
  assert.ok(ids.length > 0);
  for (const read of [(v) => v.basket, ...ids.map((id) => (v) => v.objects[id].y)]) {
    const [least, actual, most] = [early, view, late].map(read);
    assert.ok(
      actual >= least - tolerance && actual <= most + tolerance,
      `${least} ${actual} ${most}`,
    );
  }
  t.diagnostic(`basket ${[early, view, late].map((v) => v.basket.toFixed(2)).join(' <= ')}`);
});
