// tickd alone, under every other kind of load.
import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sourceDir, waitFor } from '../e2e/harness.js';
import { startPostgres } from '../e2e/postgres.js';
import {
  HOLDS,
  PREDICTED,
  PREDICTED_HOLDS,
  PROBE_CONFIG,
  capacity,
  searchFlags,
} from './compare.js';
import { WORKLOAD, endless } from './rig.js';
import { atLeast, atMost, cost, figure, held, number } from './rows.js';

/** A CSV of `count` questions. */
export const questionBank = (count) =>
  'question,answer,A,B,C,D\n' +
  Array.from({ length: count }, (_, n) => `What follows ${n}?,${n + 1},${n + 1},x,y,z\n`).join('');

/** Writes a self-signed pair for 127.0.0.1. Gives the config section that serves it, and `ca`. */
export function makeCertificate(dir) {
  const [key, ca] = [join(dir, 'key.pem'), join(dir, 'certificate.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=tickd';
  const names = ['-addext', 'subjectAltName=IP:127.0.0.1', '-keyout', key, '-out', ca];
  execFileSync('openssl', [...request.split(' '), ...names], { stdio: 'ignore' });
  return { ca, section: `[server]\ntls_certificate = ${ca}\ntls_key = ${key}\n` };
}

function play(rig, config, flags, files) {
  return rig.withTickd({ config: config + PROBE_CONFIG, files }, (daemon) =>
    rig.load(daemon, { challenge: 'bench', state: daemon.stateDir, ...flags }),
  );
}

function threadCpuNs(pid) {
  const used = { worker: 0, other: 0 };
  for (const id of readdirSync(`/proc/${pid}/task`)) {
    const read = (name) => readFileSync(`/proc/${pid}/task/${id}/${name}`, 'utf8');
    used[read('comm').includes('worker') ? 'worker' : 'other'] += parseInt(read('schedstat'));
  }
  return used;
}

async function fullCapacity(rig) {
  const full = Number(rig.options.capacity) || (await capacity(rig, 'predicted'));
  if (!full) throw new Error('No capacity was found; give one with --capacity.');
  return full;
}

// The same search as for the full capacity, from two steps below three quarters of it.
async function shareHeld(rig, name, config, flagsFor) {
  const [full, search] = [await fullCapacity(rig), searchFlags(rig)];
  const sessions = Math.ceil((0.75 * full) / (1 + search.step / 100) ** 2);
  const flags = { ...PREDICTED, ...search, sessions, ...flagsFor(sessions) };
  const report = await play(rig, config, flags);
  const share = report.passed ? (100 * report.sessions) / full : NaN;
  return [
    held(`${name}, ${number(report.sessions)} sessions`, report),
    atLeast('That, over the sessions held otherwise', share, 75, '%'),
  ];
}

const quiz = (extra) =>
  `[challenge bench]\ngame = quiz\ngame.questions = bank.csv\nduration = 1h\n${extra}\n`;

async function playCost(rig, name, config, files) {
  const report = await play(rig, config, { sessions: 1500 }, files);
  return figure(`${name}: CPU per session-second at 1,500`, cost(report), ' µs');
}

export const scenarios = {
  hold: (rig) =>
    rig.withTickd({ config: endless('bench') + PROBE_CONFIG }, async (daemon) => {
      const tester = rig.load(daemon, { ...WORKLOAD, ...HOLDS, sessions: 4000 });
      await waitFor(async () => (await daemon.metrics()).tickd_inputs_total > 50_000);
      const before = threadCpuNs(daemon.pid);
      const report = await tester;
      const { worker, other } = threadCpuNs(daemon.pid);
      const share = (100 * (other - before.other)) / (worker - before.worker);
      return [
        held('4,000 sessions', report),
        atMost('Memory per session at 4,000', report.figures.server_kib, 6, ' KiB'),
        atMost("The storage threads' CPU over the worker's, at 4,000", share, 15, '%'),
      ];
    }),

  async overload(rig) {
    const flags = { ...WORKLOAD, sessions: 19000, ramp: 20, timeout: 5 };
    const { figures, timings } = await play(rig, endless('bench'), flags);
    return [
      figure('With 19,000 answered sessions offered: those who got in', figures.seated),
      figure('Joins turned away as `busy`', figures.busy),
      figure('The p99 input-to-state of those who got in', timings.input.p99, ' ms'),
      atMost('The most simulation time that one of them lost', timings.dropped.max, 0, ' ms'),
    ];
  },

  async paused(rig) {
    const flags = {
      ...WORKLOAD,
      sessions: 15000,
      pausers: 100,
      pause: '1h',
      rate: 0,
      duration: 10,
    };
    const report = await play(rig, endless('bench', 'pause_budget = unlimited'), flags);
    return [atMost('15,000 paused sessions', cost(report, 'server_cpu'), 10, '% of a core')];
  },

  async waiting(rig) {
    const flags = { sessions: 15000, rate: 0, duration: 10 };
    const files = { 'bank.csv': questionBank(10_000) };
    const report = await play(rig, quiz('game.sample = 20'), flags, files);
    return [
      atMost('15,000 waiting quiz sessions', cost(report, 'server_cpu'), 10, '% of a core'),
      atMost('A waiting quiz session, each second', cost(report), 20, ' µs'),
      figure('Its memory, with 10,000 questions', cost(report, 'server_kib'), ' KiB'),
    ];
  },

  // Arrivals take one round's length, so that rounds then end at a steady rate.
  rounds(rig) {
    const seconds = rig.options.quick ? 7.5 : 75;
    const config = endless('bench', '', 'gems', `${seconds}s`);
    const flags = { max: PREDICTED_HOLDS.max, ramp: seconds };
    return shareHeld(rig, `${seconds} s rounds restarting`, config, () => flags);
  },

  // Handshakes get the time that play leaves over, on both cores, so arrivals are slow.
  wss(rig) {
    const { ca, section } = makeCertificate(rig.dir);
    return shareHeld(rig, '`wss`', section + endless('bench'), (sessions) => ({
      ...PREDICTED_HOLDS,
      ca,
      ramp: Math.ceil(sessions / (rig.options.quick ? 80 : 40)),
      timeout: 30,
    }));
  },

  // Corrections cost more than right predictions, so a worker that fell behind could stay behind.
  async stall(rig) {
    const sessions = Math.ceil(0.75 * (await fullCapacity(rig)));
    return rig.withTickd({ config: endless('bench') }, async (daemon) => {
      const flags = { ...PREDICTED, sessions, max: ['input.p99=25ms', 'mispredicted=1'] };
      const tester = rig.startLoad(daemon, flags);
      await tester.phase('warm-up');
      daemon.signal('SIGSTOP');
      await sleep(200);
      daemon.signal('SIGCONT');
      const name = `3 s after a stall of 200 ms, 75% of capacity (${number(sessions)})`;
      return [held(name, await tester.report)];
    });
  },

  recovery: (rig) =>
    rig.withTickd({ config: endless('bench') }, async (daemon) => {
      const age = rig.options.quick ? 5 : 40;
      const tester = rig.startLoad(daemon, { ...WORKLOAD, sessions: 5000, warmup: age });
      await tester.phase('measure');
      const running = (await daemon.metrics()).tickd_running_rounds;
      await daemon.kill();
      tester.interrupt();
      await tester.report;
      const started = performance.now();
      await daemon.start();
      await waitFor(async () => (await daemon.metrics()).tickd_rounds_recovered_total >= running);
      const name = `Recovering ${number(running)} rounds, ${age} s old, after \`kill -9\``;
      return [atMost(name, (performance.now() - started) / 1000, 2, ' s')];
    }),

  async takeover(rig) {
    const postgres = await startPostgres();
    const node = (name, use) =>
      rig.withTickd(
        { config: `[server]\nstore = ${postgres.url}\nnode = ${name}\n${endless('bench')}` },
        use,
      );
    const seconds = await node('a', (heir) =>
      node('b', async (victim) => {
        const tester = rig.startLoad(victim, { ...WORKLOAD, sessions: 2000, warmup: 15 });
        await tester.phase('measure');
        const started = performance.now();
        await victim.kill();
        tester.interrupt();
        await waitFor(async () => (await heir.metrics()).tickd_rounds_recovered_total >= 2000);
        return (performance.now() - started) / 1000;
      }),
    ).finally(() => postgres.close());
    return [atMost("A killed node's 2,000 rounds, running on another", seconds, 10, ' s')];
  },

  async tickets(rig) {
    const flags = { sessions: 4000, tickets: true, rate: 0, ramp: 0, warmup: 0, duration: 1 };
    const report = await play(rig, endless('bench', 'entry = ticket\nattempts = 3'), flags);
    const rate = report.passed ? report.figures.join_rate : NaN;
    return [atLeast('Ticketed joins a second, 4,000 at once', rate, 3000)];
  },

  async games(rig) {
    const game = (name, setting) =>
      `[challenge bench]\ngame = ${name}\n${setting}\nduration = 1h\n`;
    const bank = { 'bank.csv': questionBank(10_000) };
    return [
      await playCost(rig, 'Memory Match, 8 pairs', game('memory', 'game.pairs = 8')),
      await playCost(rig, 'Memory Match, 80 pairs', game('memory', 'game.pairs = 80')),
      await playCost(rig, 'Quiz, 20 questions', quiz('game.sample = 20'), bank),
      await playCost(rig, 'Quiz, 200 questions', quiz('game.sample = 200'), bank),
      await playCost(rig, 'Typing, 20 words', game('typing', 'game.words = 20')),
      await playCost(rig, 'Typing, 200 words', game('typing', 'game.words = 200')),
    ];
  },

  async lua(rig) {
    const config = endless('bench', '', join(sourceDir, 'tests/fixtures/gems.lua'));
    const report = await play(rig, config, { ...WORKLOAD, ...HOLDS, sessions: 2500, ramp: 4 });
    return [
      held('2,500 sessions of Gem Collector in Lua', report),
      atMost('Their memory per session', report.figures.server_kib, 48, ' KiB'),
    ];
  },

  async heat(rig) {
    const race = (size) =>
      play(rig, endless('bench', `heat = ${size}\ncountdown = 2s`), {
        ...WORKLOAD,
        sessions: size,
      });
    const [small, large] = [await race(200), await race(2000)];
    const bytes = [small, large].map((report) => cost(report, 'byte_rate'));
    return [
      atMost('A heat of 2,000: first to last first state', large.timings.start.max, 50, ' ms'),
      figure('Bytes a second per player in a heat of 200', bytes[0]),
      atMost('The same in a heat of 2,000, over that', bytes[1] / bytes[0], 1.05, '×'),
    ];
  },

  async spectators(rig) {
    const flags = { ...WORKLOAD, ...HOLDS, sessions: 1, spectators: 3000, ramp: 2 };
    return [held('3,000 spectators of one session', await play(rig, endless('bench'), flags))];
  },
};
