// Playing alone over real sockets: joining, inputs, pauses, restarts and bad messages.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { solveMemory } from './bots.js';
import { startDaemon, waitFor } from './harness.js';

const config = `
[challenge gems]
game = gems
game.lives = 1000
[challenge memory]
game = memory
game.pairs = 3
pause_budget = 30s
[challenge brief]
game = memory
duration = 400ms
[challenge short-pause]
game = gems
pause_budget = 200ms
[challenge practice]
game = gems
ranked = false
game.goal = 0
game.lives = 1
[challenge forsaken]
game = memory
abandon_after = 100ms
`;

let daemon;
before(async () => (daemon = await startDaemon(null, { config })));
after(() => daemon.close());

test('a join is answered with the seat, the clock and the whole view', async () => {
  const ada = await daemon.join('gems');
  const [joined, clock, state] = ada.messages;
  assert.deepEqual([joined.type, joined.round, joined.seq], ['joined', 1, 0]);
  assert.deepEqual([clock.deadline, clock.deadlineRemaining, clock.paused], ['active', 75, false]);
  assert.deepEqual([state.full, state.view.score, state.view.basket.start], [true, 0, 400]);
});

test('an input is answered with a patch, is stored, and counts once', async () => {
  const ada = await daemon.join('gems');
  ada.input({ direction: 1 });
  const state = await ada.next('state', (message) => message.seq === 1);
  assert.equal(state.view.basket.rate, 500);
  assert.equal(state.view.score, undefined);
  ada.send({ type: 'input', seq: 1, round: 1, data: { direction: -1 } });
  await ada.next('state', (message) => message.stored === 1);
  assert.equal(ada.view.basket.rate, 500);
});

test('plain mode sends numbers that move, and no tracks', async () => {
  const ada = await daemon.join('gems', { plain: true });
  ada.input({ direction: 1 });
  await ada.until((view) => view.basket === 755);
  await ada.until((view) => Object.values(view.objects).some((object) => object.y > 0));
  const again = await daemon.rejoin(ada.joined.token);
  assert.doesNotMatch(JSON.stringify([ada.messages, again.messages]), /\$track/);
});

test('Memory Match is won, with no hidden face on the wire', async () => {
  const ada = await daemon.join('memory');
  assert.deepEqual(ada.view, { moves: 0, pairs: 0, selected: [], cards: Array(6).fill(null) });
  await solveMemory([ada]);
  const result = await ada.next('result');
  assert.deepEqual([result.outcome, result.score, result.rank], ['won', 3, 1]);
  assert.equal(result.seconds, result.activeSeconds);
});

test('a round times out at its deadline exactly, once, and says so again on rejoin', async () => {
  const ada = await daemon.join('brief');
  const result = await ada.next('result');
  assert.deepEqual(
    [result.outcome, result.activeSeconds, result.deadlineRemaining],
    ['timeout', 0.4, 0],
  );
  ada.input({ card: 0 });
  assert.equal((await ada.next('error')).code, 'round_over');
  assert.equal(ada.messages.filter((message) => message.type === 'result').length, 1);
  await ada.close();
  const again = await daemon.rejoin(ada.joined.token);
  assert.deepEqual(await again.next('result'), result);
  again.send({ type: 'restart' });
  assert.equal((await again.next('joined')).round, 2);
});

test('a pause stops play, refuses input, and is not allowed by default', async () => {
  const strict = await daemon.join('gems');
  strict.send({ type: 'pause' });
  assert.equal((await strict.next('error')).code, 'pause_refused');
  strict.send({ type: 'scale', value: 0.5 });
  assert.equal((await strict.next('error')).code, 'scale_refused');

  const ada = await daemon.join('memory');
  ada.send({ type: 'pause' });
  const paused = await ada.next('clock', (clock) => clock.paused);
  ada.input({ card: 0 });
  const { code, seq } = await ada.next('error');
  assert.deepEqual([code, seq], ['paused', 1]);
  await sleep(20);
  ada.send({ type: 'ping', id: 'later' });
  const later = await ada.next('clock', (clock) => clock.id === 'later');
  assert.equal(later.deadlineRemaining, paused.deadlineRemaining);
  assert.ok(later.wallSeconds > paused.wallSeconds && later.pauseRemaining < 30);
});

test('play resumes by itself when the pause budget is spent', async () => {
  const ada = await daemon.join('short-pause');
  ada.send({ type: 'pause' });
  const clock = await ada.next('clock', (message) => message.pauseRemaining === 0);
  assert.equal(clock.paused, false);
  assert.ok(Math.abs(clock.wallSeconds - clock.activeSeconds - 0.2) < 2e-6);
});

test('practice can be sped up and played to its end', async () => {
  const ada = await daemon.join('practice');
  ada.send({ type: 'scale', value: 100 });
  await ada.next('clock', (clock) => clock.scale === 16);
  const result = await ada.next('result');
  assert.ok(result.simulationSeconds > result.activeSeconds);
  assert.equal(result.rank, undefined);
});

test('a restart ends the round once, and nothing of it reaches the next', async () => {
  const ada = await daemon.join('memory');
  ada.input({ card: 0 });
  ada.input({ card: 1 });
  ada.send({ type: 'restart' });
  assert.equal((await ada.next('result')).outcome, 'abandoned');
  const joined = await ada.next('joined');
  assert.deepEqual([joined.round, joined.seq, joined.session], [2, 2, ada.messages[0].session]);
  ada.send({ type: 'input', seq: ++ada.seq, round: 1, data: { card: 2 } });
  assert.equal((await ada.next('error')).code, 'stale_round');
  assert.deepEqual([ada.view.moves, ada.view.pairs, ada.view.selected], [0, 0, []]);
  ada.input({ card: 3 });
  await sleep(950); // past the old round's timer, had it a mismatch
  assert.deepEqual((await ada.until((view) => view.selected.length > 0)).selected, [3]);
});

test('the newest connection takes the seat; a wrong token disturbs nobody', async () => {
  const ada = await daemon.join('memory');
  const { token } = ada.joined;
  const thief = await daemon.connect();
  for (const wrong of ['', token.slice(0, -1) + (token.endsWith('0') ? '1' : '0'), token + '0']) {
    thief.send({ type: 'rejoin', token: wrong });
    assert.equal((await thief.next('error')).code, 'bad_token');
  }
  ada.input({ card: 0 });
  await ada.until((view) => view.selected.length === 1);
  const again = await daemon.rejoin(token);
  assert.deepEqual([again.joined.seq, again.view.selected], [1, [0]]);
  assert.equal((await ada.next('error')).code, 'replaced');
  assert.equal((await ada.closed).code, 4000);
});

test('a session left without a player is abandoned', async () => {
  const ada = await daemon.join('forsaken');
  await ada.close();
  const receipt = `/v1/attempts/${ada.joined.attempt}/receipt`;
  await waitFor(async () => (await daemon.get(receipt)).status === 200);
  const again = await daemon.rejoin(ada.joined.token);
  assert.equal((await again.next('result')).outcome, 'abandoned');
});

test('a token does not outlive the entry rules, and a full server says busy', async (t) => {
  const open = '[server]\nmax_sessions = 2\n[challenge a]\ngame = memory\n';
  const own = await startDaemon(t, { config: open });
  const [ada] = [await own.join('a'), await own.join('a')];
  const third = await own.connect();
  third.send({ type: 'join', challenge: 'a', name: 'Cy' });
  const { code, retryAfter } = await third.next('error');
  assert.ok(code === 'busy' && retryAfter > 0);
  await own.reload(`${open}entry = code\n`);
  ada.send({ type: 'restart' });
  assert.equal((await ada.next('error')).code, 'restart_refused');
  ada.input({ card: 0 });
  await ada.until((view) => view.selected.length === 1);
});

test('bad messages get a stable code, and other sessions play on', async () => {
  const bystander = await daemon.join('gems');
  const client = await daemon.connect();
  const expect = async (message, code) => {
    client.send(message);
    assert.equal((await client.next('error')).code, code, JSON.stringify(message));
  };
  await expect('{"type":', 'malformed');
  await expect('['.repeat(100), 'too_deep');
  await expect({ type: 'dance' }, 'unknown_type');
  await expect({ type: 'input', seq: 1, round: 1, data: {} }, 'not_joined');
  await expect({ type: 'join', challenge: 7 }, 'bad_field');
  await expect({ type: 'join', challenge: 'chess', name: 'Bo' }, 'unknown_challenge');
  client.send({ type: 'join', challenge: 'gems', name: 'Bo' });
  await expect({ type: 'join', challenge: 'gems', name: 'Bo' }, 'already_joined');
  await client.next('joined');
  await expect({ type: 'input', seq: 1, round: 1, data: { direction: 9 } }, 'bad_input');
  for (let i = 0; i < 20000; i++) client.send({ type: 'resume' });
  assert.equal((await client.next('error')).code, 'too_fast');
  assert.equal((await client.closed).code, 1008);
  bystander.input({ direction: -1 });
  await bystander.until((view) => view.basket.rate === -500);
});
