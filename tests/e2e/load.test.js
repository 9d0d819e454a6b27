// tickd-load against the real daemon. Runs end when the daemon has seen enough, not after a time.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { endless } from '../bench/rig.js';
import { makeCertificate, questionBank } from '../bench/scenarios.js';
import { startTester } from '../bench/tester.js';
import { buildDir, sourceDir, startDaemon, tempDir, waitFor } from './harness.js';

const BRIEF = { challenge: 'c', sessions: 4, ramp: 0, warmup: 0, timeout: 30 };
const start = (daemon, flags) =>
  startTester([join(buildDir, 'tickd-load')], daemon.url, { ...BRIEF, ...flags });

async function playUntil(daemon, flags, enough) {
  const tester = start(daemon, { duration: 60, ...flags });
  await waitFor(async () => enough(await daemon.metrics()), String(enough)).finally(
    tester.interrupt,
  );
  const report = await tester.report;
  assert.equal(report.status, 0, report.terminal);
  return report;
}

const rounds = (count) => (metrics) => metrics.tickd_rounds_finished_total >= count;

async function playRounds(t, section, flags = {}, files = {}) {
  const daemon = await startDaemon(t, { config: `[challenge c]\n${section}\n`, files });
  return playUntil(daemon, { rate: 50, ...flags }, rounds(2 * (flags.sessions ?? 4)));
}

describe('tickd-load', { concurrency: 4 }, () => {
  test('wins Gem Collector', async (t) => {
    const section = 'game = gems\ngame.goal = 2\ngame.lives = 100';
    const { outcomes, figures } = await playRounds(t, section, { rate: 10 });
    assert.deepEqual(Object.keys(outcomes), ['won']);
    assert.ok(figures.score >= 2 && figures.inputs > 0);
  });

  test('predicts, and counts the predictions that the daemon corrects', async (t) => {
    const daemon = await startDaemon(t, { config: endless('c') });
    const flags = { bot: 'zigzag', rate: 20, predictors: 100 };
    const applied = (count) => (metrics) => metrics.tickd_inputs_predicted_total >= count;
    const early = await playUntil(daemon, { ...flags, lead: '90ms' }, applied(200));
    assert.ok(early.figures.mispredicted < 100 && early.timings.confirm.count > 0);
    assert.equal(early.timings.input.count, 0);
    const before = await daemon.metrics();
    assert.ok(before.tickd_inputs_mispredicted_total < before.tickd_inputs_predicted_total);
    const enough = applied(before.tickd_inputs_predicted_total + 200);
    const late = await playUntil(daemon, { ...flags, lead: 0 }, enough);
    assert.ok(late.figures.mispredicted > 0);
  });

  test('wins Memory Match with no move refused, and restarts', async (t) => {
    const { outcomes, figures } = await playRounds(t, 'game = memory\ngame.pairs = 3');
    assert.deepEqual(Object.keys(outcomes), ['won']);
    assert.deepEqual([figures.score, figures.refused, figures.joins], [3, 0, 4]);
  });

  test('takes turns at Memory Match, and comes back for another', async (t) => {
    const section = 'game = memory\ngame.pairs = 3\nplayers = 2\ncountdown = 0';
    const { outcomes, figures } = await playRounds(t, section);
    assert.deepEqual(Object.keys(outcomes).sort(), ['lost', 'won']);
    assert.ok(figures.refused === 0 && figures.joins >= 8);
  });

  test('answers each kind of quiz question', async (t) => {
    const files = { 'q.csv': `${questionBank(1)}Which?,A|B,w,x,y,z\nSay it,a guess\n` };
    const { outcomes, figures } = await playRounds(
      t,
      'game = quiz\ngame.questions = q.csv',
      {},
      files,
    );
    assert.ok(!outcomes.timeout && figures.score >= 1 && figures.refused === 0);
  });

  test('wins the typing race', async (t) => {
    const { outcomes, figures } = await playRounds(t, 'game = typing\ngame.words = 5');
    assert.deepEqual([Object.keys(outcomes), figures.score], [['won'], 5]);
  });

  test("plays with the manual's Lua bot", async (t) => {
    const manual = readFileSync(join(sourceDir, 'docs/load-testing.md'), 'utf8');
    const dir = tempDir(t, { 'bot.lua': /```lua\n([^]*?)```/.exec(manual)[1] });
    const flags = { bot: join(dir, 'bot.lua'), threads: 2 };
    const { outcomes } = await playRounds(t, 'game = typing\ngame.words = 5', flags);
    assert.deepEqual(Object.keys(outcomes), ['won']);
  });

  test('enters with tickets over wss, as someone new once the attempts are spent', async (t) => {
    const { ca, section } = makeCertificate(tempDir(t));
    const config = `${section}[challenge c]\ngame = gems\nduration = 200ms\nentry = ticket\nattempts = 1\n`;
    const daemon = await startDaemon(t, { config });
    const log = join(daemon.dir, 'log');
    const tester = start(daemon, { ca, tickets: true, state: daemon.stateDir, duration: 60, log });
    await tester.phase('measure');
    await waitFor(() => readFileSync(log, 'utf8').split('"result"').length > 8);
    tester.interrupt();
    const { status, figures, timings, terminal } = await tester.report;
    assert.equal(status, 0, terminal);
    assert.ok(figures.joins >= 8 && timings.deadline.count > 0 && timings.result.count > 0);

    const distrustful = await start(daemon, {}).report;
    assert.match(distrustful.errors.connect_failed.first, /self.signed certificate/);
  });

  test('makes every kind of trouble at once, and loses nothing', async (t) => {
    const config = endless('c', 'pause_budget = unlimited');
    const daemon = await startDaemon(t, { config, workers: 2 });
    const trouble = { spike: 10, churn: 3, storm: 1.2, pausers: 30, 'slow-readers': 20 };
    const flags = { ...trouble, sessions: 40, spectators: 5, threads: 3, rate: 20, duration: 3 };
    const { status, figures, terminal } = await start(daemon, { ...flags, bot: 'zigzag' }).report;
    assert.equal(status, 0, terminal);
    assert.ok(figures.joins > 55 && figures.rejoins > 0 && figures.pauses > 0, terminal);
    assert.ok(figures.spectator_rate > 0, terminal);
  });

  test("times a heat's start for every member", async (t) => {
    const config = endless('c', 'heat = 6\ncountdown = 300ms', 'gems', '300ms');
    const daemon = await startDaemon(t, { config });
    const { timings, outcomes } = await playUntil(
      daemon,
      { sessions: 6, spectators: 2, state: daemon.stateDir },
      rounds(6),
    );
    assert.ok(timings.start.count >= 6 && outcomes.timeout >= 6);
  });

  test('keeps sending to a frozen daemon, and shows the stall', async (t) => {
    const daemon = await startDaemon(t, { config: endless('c') });
    const tester = start(daemon, {
      bot: 'zigzag',
      rate: 50,
      duration: 60,
      max: 'dropped.max=100ms',
    });
    await tester.phase('measure');
    daemon.signal('SIGSTOP');
    await sleep(700);
    daemon.signal('SIGCONT');
    tester.interrupt();
    const { passed, timings, figures, verdict } = await tester.report;
    assert.equal(passed, false);
    assert.match(verdict, /dropped\.max is [\d.]+, over 100/);
    assert.ok(timings.input.p90 > 100, 'a tester that waits for answers has only four slow ones');
    assert.equal(figures.inputs, (await daemon.metrics()).tickd_inputs_total);
  });

  test('searches up to what the daemon admits', async (t) => {
    const daemon = await startDaemon(t, { config: `[server]\nmax_sessions = 9\n${endless('c')}` });
    const max = ['input.p99=any', 'dropped.max=any'];
    const flags = { search: true, step: 100, 'up-to': 16, duration: 0.1, timeout: 2, rate: 0, max };
    const { status, sessions, steps } = await start(daemon, flags).report;
    assert.deepEqual(
      [status, sessions, steps.map((step) => step.passed)],
      [0, 8, [true, true, false]],
    );
    assert.ok(steps[2].figures.busy > 0 && steps[2].figures.missing === 7);
  });

  test('gives the cause when nobody gets in', async (t) => {
    const daemon = await startDaemon(t, { config: endless('other') });
    const { status, errors, terminal } = await start(daemon, {}).report;
    assert.deepEqual([status, errors.unknown_challenge.count], [1, 4]);
    assert.match(terminal, /nobody was seated/);
  });
});
