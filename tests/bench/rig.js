// The benchmark's machinery: each server pinned to one core, and everything else to another.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Daemon, freePort, sourceDir, tempDir } from '../e2e/harness.js';
import { held, number } from './rows.js';
import { startTester } from './tester.js';

export const releaseDir = resolve(process.env.TICKD_BUILD ?? join(sourceDir, 'build'));

/** Gem Collector that nobody wins or loses. */
export const endless = (name, extra = '', game = 'gems', duration = '1h') =>
  `[challenge ${name}]\ngame = ${game}\ngame.goal = 0\ngame.lives = 1000000\nduration = ${duration}\n${extra}\n`;
export const WORKLOAD = { challenge: 'bench', bot: 'zigzag', rate: 4 };

const PEERS = {
  ws: { script: 'ws-server.mjs', joinsPerSecond: 1000 },
  'ws-changes': { script: 'ws-server.mjs', args: ['changes'], joinsPerSecond: 1000 },
  colyseus: { script: 'colyseus-server.mjs', joinsPerSecond: 100 },
};

function statusField(pid, name) {
  return new RegExp(`^${name}:\\s*(\\S+)`, 'm').exec(
    readFileSync(`/proc/${pid}/status`, 'utf8'),
  )[1];
}

export const residentMib = (pid) => Number(statusField(pid, 'VmRSS')) / 1024;

function usableCores() {
  return statusField('self', 'Cpus_allowed_list')
    .split(',')
    .flatMap((range) => {
      const [first, last = first] = range.split('-').map(Number);
      return Array.from({ length: last - first + 1 }, (_, i) => first + i);
    });
}

function accepts(port) {
  return new Promise((done) => {
    const socket = connect(port, '127.0.0.1', () => done(socket.destroy()));
    socket.on('error', () => done(false));
  });
}

export class Rig {
  #known = new Map();
  #running = new Set();
  #testers = [];

  /** options: peers, node, quick, perf, capacity. */
  constructor(options) {
    this.options = options;
    const cores = usableCores();
    if (cores.length < 2) throw new Error('The benchmark needs two cores.');
    // On many machines neighbouring numbers are two threads of one core.
    this.serverCore = String(cores[0]);
    execFileSync('taskset', ['-apc', String(cores.at(-1)), String(process.pid)]);
    this.dir = tempDir(null);
    process.on('exit', () => {
      for (const pid of this.#running) process.kill(pid, 'SIGKILL');
      rmSync(this.dir, { recursive: true, force: true });
    });
  }

  /** Measures once, however many figures need it. */
  once(key, measure) {
    if (!this.#known.has(key)) this.#known.set(key, measure());
    return this.#known.get(key);
  }

  #installPeers() {
    const folder = join(this.dir, 'peers');
    cpSync(this.options.peers, folder, { recursive: true });
    let node = this.options.node ?? process.execPath;
    if (parseInt(execFileSync(node, ['-p', 'process.versions.node'])) < 22) {
      const prefix = join(this.dir, 'node');
      const from = ['--override-channels', '-c', 'conda-forge'];
      execFileSync('micromamba', ['create', '-qy', '-p', prefix, ...from, 'nodejs=22']);
      node = join(prefix, 'bin/node');
    }
    const env = { ...process.env, PATH: `${dirname(node)}:${process.env.PATH}` };
    execFileSync('npm', ['install', '--legacy-peer-deps', '--silent'], { cwd: folder, env });
    return { folder, node };
  }

  /** Calls `use` with a fresh tickd: default settings, one worker. `options` are the harness's. */
  async withTickd(options, use) {
    const command = ['taskset', '-c', this.serverCore, join(releaseDir, 'tickd')];
    const daemon = new Daemon({ ...options, command });
    const start = daemon.start.bind(daemon);
    let pid;
    daemon.start = async () => {
      const started = performance.now();
      this.#running.delete(pid);
      await start();
      daemon.readyMs = performance.now() - started;
      this.#running.add((pid = daemon.pid));
    };
    try {
      await daemon.start();
      return await use(daemon);
    } finally {
      for (const tester of this.#testers.splice(0)) tester.abandon();
      this.#running.delete(pid);
      await daemon.kill();
      await daemon.close();
    }
  }

  async withPeer(protocol, use) {
    const { script, args = [], joinsPerSecond } = PEERS[protocol];
    const { folder, node } = this.once('peers', () => this.#installPeers());
    const port = await freePort();
    const started = performance.now();
    const child = spawn('taskset', ['-c', this.serverCore, node, script, port, ...args], {
      cwd: folder,
      env: { ...process.env, NODE_ENV: 'production' },
      stdio: 'ignore',
    });
    const closed = once(child, 'close').then(() => this.#running.delete(child.pid));
    this.#running.add(child.pid);
    try {
      while (!(await accepts(port))) {
        if (child.exitCode !== null) throw new Error(`${script} did not start.`);
        await sleep(2);
      }
      const readyMs = performance.now() - started;
      const url = `ws://127.0.0.1:${port}`;
      return await use({ url, pid: child.pid, readyMs, protocol, joinsPerSecond });
    } finally {
      child.kill('SIGKILL');
      await closed;
    }
  }

  startLoad(server, flags) {
    const { pid, protocol = 'tickd', joinsPerSecond = 1500 } = server;
    const ramp = Math.max(1, flags.sessions / joinsPerSecond).toFixed(2);
    const [warmup, duration] = this.options.quick ? [3, 4] : [4, 10];
    const all = {
      pid,
      protocol,
      ramp,
      warmup,
      duration,
      timeout: flags.search ? 10 : 60,
      ...flags,
    };
    this.#testers.push(startTester([join(releaseDir, 'tickd-load')], server.url, all));
    return this.#testers.at(-1);
  }

  /** Gives tickd-load's report, and prints its gist as progress. */
  async load(server, flags) {
    const tester = this.startLoad(server, flags);
    if (this.options.perf && !server.protocol && !flags.search) await this.#profile(server, tester);
    const report = await tester.report;
    const { server_cpu: cpu, tester_cpu: own } = report.figures;
    const name =
      server.protocol ??
      `tickd ${flags.challenge}${flags.plain ? ' plain' : flags.predictors ? ' predicted' : ''}`;
    console.error(`  ${name}: ${report.verdict} CPU: server ${cpu}%, tester ${own}%.`);
    for (const step of report.steps?.slice(-4) ?? []) {
      const [name, measured] = held(number(step.sessions), step);
      console.error(`    ${name} ${step.passed ? 'held' : 'missed'}: ${measured}`);
    }
    for (const [code, { count, first }] of Object.entries(report.errors)) {
      console.error(`    ${count} ${code}: ${first}`);
    }
    return report;
  }

  async #profile({ pid }, tester) {
    const data = join(this.dir, 'perf.data');
    await tester.phase('measure');
    const record = ['record', '-q', '-F', '2000', '-o', data, '-p', pid, '--', 'sleep', '2.5'];
    await once(spawn('perf', record, { stdio: 'ignore' }), 'close');
    await tester.report;
    for (const [keys, lines] of [
      ['comm,dso', 8],
      ['dso,symbol', 25],
    ]) {
      const text = execFileSync('perf', ['report', '-q', '-i', data, '--sort', keys], {
        encoding: 'utf8',
        stdio: ['ignore', 'pipe', 'ignore'],
      });
      console.error(text.replace(/ +/g, ' ').split('\n').slice(0, lines).join('\n'));
    }
  }
}
