// tickd-load must notice what a real daemon never does, so here it meets a faulty one.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocketServer } from 'ws';
import { startTester } from '../bench/tester.js';
import { buildDir, run, tempDir } from './harness.js';

const program = join(buildDir, 'tickd-load');
const ID = '0123456789abcdef';
const JOINED = { type: 'joined', session: ID, attempt: ID, token: 't', round: 1, seq: 0, seat: 0 };
Object.assign(JOINED, {
  seats: 1,
  challenge: 'c',
  game: 'gems',
  name: 'n',
  ranked: true,
  seedHash: '',
});
const CLOCK = { type: 'clock', simulationSeconds: 0, activeSeconds: 0, wallSeconds: 0, scale: 1 };
Object.assign(CLOCK, { unscaledSeconds: 0, droppedSeconds: 0, outageSeconds: 0, paused: false });
Object.assign(CLOCK, { deadline: 'active', deadlineRemaining: 60, pauseRemaining: 0 });
const state = (seq, stored = seq, view = {}) => ({ type: 'state', view, seq, stored });

// `faults` replaces the handlers of a sound daemon. Each is given (message, send, socket).
async function testAgainst(t, faults, flags = {}) {
  const seat = (message, send) => send(JOINED, CLOCK, state(0));
  const input = ({ seq }, send) => send(state(seq));
  const handlers = { join: seat, rejoin: seat, input, ping: (_, send) => send(CLOCK), ...faults };
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  t.after(() => server.close());
  server.on('connection', (socket, request) => {
    socket.path = request.url;
    const send = (...messages) => messages.forEach((each) => socket.send(JSON.stringify(each)));
    socket.on('error', () => {});
    socket.on('message', (data) =>
      handlers[JSON.parse(data).type]?.(JSON.parse(data), send, socket),
    );
  });
  await once(server, 'listening');
  const brief = { sessions: 1, ramp: 0, warmup: 0, duration: 0.8, rate: 50, bot: 'zigzag' };
  return startTester([program], `127.0.0.1:${server.address().port}`, { ...brief, ...flags });
}

const reportOf = async (...args) => (await testAgainst(...args)).report;

describe('tickd-load and a faulty daemon', { concurrency: 4 }, () => {
  test('slow answers miss a threshold, and change nothing that is sent', async (t) => {
    const input = ({ seq }, send) => setTimeout(send, 400, state(seq));
    const { passed, timings, figures } = await reportOf(t, { input }, { max: 'input.p50=0.3s' });
    assert.ok(!passed && timings.input.p50 >= 399 && figures.inputs >= 20 && figures.lost === 0);
  });

  test('`moved` is followed, and is an error only if that does not help', async (t) => {
    const moved = { type: 'error', code: 'moved', message: '', node: 'b 2' };
    const join = (_, send, { path }) =>
      path === '/v1/play?node=b%202' ? send(JOINED, CLOCK, state(0)) : send(moved);
    assert.ok((await reportOf(t, { join })).passed);
    const { passed, errors } = await reportOf(t, { join: (_, send) => send(moved) });
    assert.ok(!passed && errors.moved.count === 1);
  });

  test('inputs that are never answered are lost', async (t) => {
    const { passed, figures } = await reportOf(t, { input() {} }, { timeout: 2 });
    assert.ok(!passed && figures.lost > 0 && figures.lost === figures.inputs);
  });

  test('stored inputs that a rejoin forgets are lost', async (t) => {
    const { passed, errors } = await reportOf(t, {}, { storm: 0.6 });
    assert.ok(!passed && errors.stored_input_lost.count > 0);
  });

  test('inputs that were not stored are sent again, in order', async (t) => {
    const seen = [];
    const input = ({ seq }, send) => send(state(seen.push(seq) && seq, 0));
    const { passed, figures } = await reportOf(t, { input }, { storm: 0.6 });
    const again = seen.slice(seen.lastIndexOf(1));
    assert.ok(passed && again.length < seen.length && again.length === figures.inputs);
    assert.ok(again.every((seq, index) => seq === index + 1));
  });

  test('a late deadline is timed by the clock that ends the round', async (t) => {
    const ended = { ...CLOCK, deadlineRemaining: 0, droppedSeconds: 0.25, ended: true };
    function input({ seq }, send) {
      send(state(seq));
      if (seq === 1) send({ ...CLOCK, deadlineRemaining: 0.1 });
      if (seq === 1) setTimeout(send, 900, ended);
    }
    const { timings, errors } = await reportOf(t, { input }, { duration: 2, timeout: 1 });
    assert.ok(timings.deadline.count === 1 && timings.deadline.max > 300);
    assert.deepEqual([timings.dropped.max, errors.no_answer.count], [250, 1]);
  });

  test('large and fragmented messages and pings are understood', async (t) => {
    let pongs = 0;
    function input({ seq }, send, socket) {
      const text = JSON.stringify(state(seq, seq, { pad: 'x'.repeat(seq % 2 ? 200 : 70_000) }));
      socket.send(text.slice(0, 10), { fin: false });
      socket.once('pong', () => pongs++).ping();
      socket.send(text.slice(10));
    }
    const { passed, timings } = await reportOf(t, { input }, { rate: 10 });
    assert.ok(passed && timings.input.count > 1 && pongs > 0);
  });

  test('a tester that falls behind says so', async (t) => {
    const tester = await testAgainst(t, {}, { duration: 3, max: 'input.p99=100ms' });
    await tester.phase('measure');
    process.kill(tester.pid, 'SIGSTOP');
    await sleep(1000);
    process.kill(tester.pid, 'SIGCONT');
    const { status, verdict } = await tester.report;
    assert.equal(status, 3);
    assert.match(verdict, /The tester was itself the limit: it sent inputs \d+\.\d ms late/);
  });

  test("the page stands alone, and the daemon's words stay text", async (t) => {
    const html = join(tempDir(t), 'report.html');
    const error = { type: 'error', code: '<b>', message: '<script>\u001b[2J' };
    const input = ({ seq }, send) => send(error, state(seq));
    const { terminal } = await reportOf(t, { input }, { html, duration: 1.2 });
    const page = readFileSync(html, 'utf8');
    assert.match(page, /&#60;script&#62;/);
    assert.match(page, /Input to state, ms.*<path [^>]*d='M[\d.]+ [\d.]+/);
    assert.doesNotMatch(page, /<script|src=|href=|url\(/);
    assert.ok(!terminal.includes('\u001b'));
  });

  test("a Lua bot's mistake names its line", async (t) => {
    const dir = tempDir(t, { 'bot.lua': 'return function(view)\n  return view.a.b\nend' });
    const { errors } = await reportOf(t, {}, { bot: join(dir, 'bot.lua') });
    assert.match(errors.bot_failed.first, /bot\.lua:2: attempt to index a nil value/);
  });

  test('a mistaken command line is refused before any load', async () => {
    for (const [args, message] of [
      ['--sessions 0', /--sessions: 0 is not from 1 to/],
      ['--max imput.p99=5', /did you mean "input\.p99"/],
      ['--duration soon', /--duration: .*"soon"/],
      ['--tickets', /needs --state/],
      ['--bot missing.lua', /cannot open missing\.lua/],
      ['--html /missing/report.html', /cannot write \/missing/],
    ]) {
      const { status, stderr } = await run(program, args.split(' '));
      assert.equal(status, 2);
      assert.match(stderr, message);
    }
  });
});
