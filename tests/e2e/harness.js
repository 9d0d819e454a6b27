// Runs the real tickd for a test: in a folder of its own, on a free loopback port.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import WebSocket from 'ws';

export const sourceDir = fileURLToPath(new URL('../..', import.meta.url));
export const buildDir = resolve(process.env.TICKD_BUILD ?? join(sourceDir, 'build-asan'));
export const tickdPath = join(buildDir, 'tickd');

// Only a failing test waits this long.
const PATIENCE_MS = 30_000;
const SANITIZER_REPORT = /(ERROR|WARNING): \w+Sanitizer|runtime error:|Assertion .* failed/;
const environment = {
  ...process.env,
  TSAN_OPTIONS: `suppressions=${join(sourceDir, 'tests/e2e/tsan-suppressions.txt')}`,
};

/** Polls until `check` gives something truthy, and returns that. */
export async function waitFor(check, what = String(check), timeoutMs = PATIENCE_MS) {
  for (const deadline = performance.now() + timeoutMs; performance.now() < deadline;) {
    const value = await check();
    if (value) return value;
    await sleep(10);
  }
  throw new Error(`Timed out waiting for ${what}`);
}

/** A new folder holding `files`, removed after the test `t` if there is one. */
export function tempDir(t, files = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'tickd-test-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), content);
  }
  t?.after(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Runs a program to its end. Gives {status, stdout, stderr}. */
export async function run(program, args, { input = '', env, ...options } = {}) {
  const child = spawn(program, args, { env: { ...environment, ...env }, ...options });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => (output[stream] += text));
  }
  child.stdin.on('error', () => {}).end(input);
  const [status] = await once(child, 'close');
  assert.doesNotMatch(output.stderr, SANITIZER_REPORT);
  return { status, ...output };
}

/** Runs a subcommand, such as tickd(['check', '--config', path]). */
export const tickd = (args, options) => run(tickdPath, args, options);

// Written apart from the SDK's, so that a fault there cannot hide the same fault in the daemon.
function patched(target, patch) {
  const isObject = (value) => typeof value === 'object' && value && !Array.isArray(value);
  if (!isObject(patch)) return patch;
  const result = isObject(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else result[key] = patched(result[key], value);
  }
  return result;
}

/** One WebSocket. It keeps every message, the merged view, and the last `joined` and `clock`. */
export class Client {
  messages = [];
  view = undefined;
  joined = undefined;
  clock = undefined;
  seq = 0;
  #taken = new Set();
  #listeners = new Set();
  #ending = undefined;

  static async open(url, options) {
    const client = new Client(new WebSocket(url, options));
    await once(client.socket, 'open');
    return client;
  }

  constructor(socket) {
    this.socket = socket;
    socket.on('message', (data) => this.#receive(JSON.parse(data)));
    socket.on('error', () => {}); // 'close' follows
    /** Resolves with {code, reason}. */
    this.closed = new Promise((done) => {
      socket.on('close', (code, reason) => {
        done((this.#ending = { code, reason: String(reason) }));
        for (const listener of this.#listeners) listener();
      });
    });
  }

  #receive(message) {
    this.messages.push(message);
    if (message.type === 'clock') this.clock = message;
    if (message.type === 'joined') [this.joined, this.seq] = [message, message.seq];
    if (message.type === 'state') {
      this.view = message.full ? message.view : patched(this.view, message.view);
    }
    for (const listener of this.#listeners) listener();
  }

  #when(find, what) {
    const timedOut = new Error(); // made here, so that its stack shows the test's line
    return new Promise((done, fail) => {
      const end = (settle, value) => {
        clearTimeout(timer);
        this.#listeners.delete(look);
        settle(value);
      };
      const giveUp = (why) => {
        timedOut.message = `${why} before ${what}, after ${JSON.stringify(this.messages.slice(-5))}`;
        end(fail, timedOut);
      };
      const look = () => {
        const found = find();
        if (found) end(done, found);
        else if (this.#ending) giveUp(`Closed with ${this.#ending.code}`);
      };
      const timer = setTimeout(giveUp, PATIENCE_MS, 'Timed out');
      this.#listeners.add(look);
      look();
    });
  }

  /** The earliest message of `type` (or of one of several) that fits and was not returned before. */
  next(type, fits = () => true) {
    const types = [type].flat();
    let at = 0;
    return this.#when(() => {
      for (; at < this.messages.length; at++) {
        const message = this.messages[at];
        if (types.includes(message.type) && !this.#taken.has(message) && fits(message)) {
          this.#taken.add(message);
          return message;
        }
      }
    }, `a ${type} message`);
  }

  /** The merged view, once it fits. */
  until(fits) {
    return this.#when(() => this.view && fits(this.view) && this.view, `a view with ${fits}`);
  }

  send(message) {
    this.socket.send(typeof message === 'string' ? message : JSON.stringify(message));
  }

  /** Sends the next input of the current round, and returns its seq. */
  input(data) {
    this.send({ type: 'input', seq: ++this.seq, round: this.joined.round, data });
    return this.seq;
  }

  close() {
    this.socket.close();
    return this.closed;
  }
}

export class Daemon {
  /** All that it has printed, over all its runs. */
  log = '';
  port = 0;
  #child = undefined;
  #exit = undefined;
  #clients = [];

  // `command` is what runs `serve ...`: the binary, or a program that starts it.
  constructor({ config, files, workers = 1, args = [], env, command = [tickdPath], stdio = [] }) {
    this.dir = tempDir(null, config === undefined ? files : { ...files, 'tickd.ini': config });
    this.stateDir = join(this.dir, 'state');
    this.configPath = config === undefined ? undefined : join(this.dir, 'tickd.ini');
    this.options = { workers, args, env, command, stdio };
  }

  get pid() {
    return this.#child.pid;
  }

  get wsUrl() {
    return `${this.url.replace('http', 'ws')}/v1/play`;
  }

  get adminToken() {
    return readFileSync(join(this.stateDir, 'admin-token'), 'utf8').trim();
  }

  /** Starts it, on the port and the state of its last run if it had one. */
  async start() {
    const { workers, args, env, command, stdio } = this.options;
    const flags = ['--state', this.stateDir];
    if (workers) flags.push('--workers', String(workers));
    if (!args.includes('--listen')) flags.push('--listen', `127.0.0.1:${this.port}`);
    if (this.configPath) flags.push('--config', this.configPath);
    const child = spawn(command[0], [...command.slice(1), 'serve', ...flags, ...args], {
      cwd: this.dir,
      env: { ...environment, ...env },
      stdio: ['ignore', 'pipe', 'pipe', ...stdio],
    });
    const from = this.log.length;
    this.#child = child;
    this.#exit = once(child, 'close').finally(() => (this.#child = undefined));
    this.url = await new Promise((ready, fail) => {
      for (const stream of [child.stdout, child.stderr]) {
        stream.setEncoding('utf8').on('data', (text) => {
          this.log += text;
          const link = /ready: (\S+)\/\s/.exec(this.log.slice(from));
          if (link) ready(link[1]);
        });
      }
      this.#exit.then(() => fail(new Error(`tickd did not start:\n${this.log.slice(from)}`)), fail);
    });
    this.port = Number(new URL(this.url).port);
    return this;
  }

  signal(name) {
    this.#child.kill(name);
  }

  async #end(signal) {
    const child = this.#child;
    // A daemon may be exiting already, and SIGCONT then hangs LeakSanitizer, which is stopping it.
    const stat = `/proc/${child?.pid}/stat`;
    const stopped = existsSync(stat) && readFileSync(stat, 'utf8').includes(') T ');
    child?.kill(signal);
    if (stopped) child.kill('SIGCONT');
    const timer = setTimeout(() => child?.kill('SIGKILL'), PATIENCE_MS);
    const [status, killedBy] = await this.#exit;
    clearTimeout(timer);
    assert.ok(!SANITIZER_REPORT.test(this.log), this.log);
    return status ?? killedBy;
  }

  /** Stops it cleanly, which must work. */
  async stop(signal = 'SIGTERM') {
    assert.equal(await this.#end(signal), 0, `tickd did not exit cleanly:\n${this.log}`);
  }

  async kill() {
    await this.#end('SIGKILL');
  }

  async restart() {
    await this.stop();
    await this.start();
  }

  /** Sends SIGHUP, after writing `config` if given. Returns the log's entry about it. */
  async reload(config) {
    if (config !== undefined) writeFileSync(this.configPath, config);
    const from = this.log.length;
    this.signal('SIGHUP');
    const entry = () => /^.*"(reloaded|reload_failed)".*\n/m.exec(this.log.slice(from));
    return JSON.parse((await waitFor(entry, 'a reload'))[0]);
  }

  /** Ends it and removes its folder. Fails if it had crashed. */
  async close() {
    for (const client of this.#clients) client.socket.terminate();
    try {
      if (this.#child) await this.stop();
      else assert.ok([0, 1, 'SIGKILL'].includes(await this.#end()), `tickd crashed:\n${this.log}`);
    } finally {
      rmSync(this.dir, { recursive: true, force: true });
    }
  }

  fetch(path, init) {
    return fetch(this.url + path, init);
  }

  /** Gives {status, headers, text, body}; `body` is the parsed JSON, if it is JSON. */
  async get(path, init) {
    const response = await this.fetch(path, init);
    const text = await response.text();
    const isJson = text && response.headers.get('content-type')?.includes('json');
    const { status, headers } = response;
    return { status, headers, text, body: isJson ? JSON.parse(text) : undefined };
  }

  /** Like get, with the admin token and perhaps a JSON body. */
  admin(method, path, body) {
    const headers = { authorization: `Bearer ${this.adminToken}` };
    return this.get(path, { method, headers, body: JSON.stringify(body) });
  }

  /** The samples of /metrics, by name and labels. */
  async metrics() {
    const { text } = await this.admin('GET', '/metrics');
    const samples = text.matchAll(/^([^#\s]+) (\S+)$/gm);
    return Object.fromEntries([...samples].map(([, name, value]) => [name, Number(value)]));
  }

  /** `options` are those of the ws package. */
  async connect(options) {
    const client = await Client.open(this.wsUrl, options);
    this.#clients.push(client);
    return client;
  }

  /** Connects and joins a solo challenge. Resolves once there is a view. */
  async join(challenge, fields = { name: 'Ada' }, options = undefined) {
    const client = await this.connect(options);
    const unnamed = !['name', 'ticket', 'code'].some((field) => field in fields);
    client.send({ type: 'join', challenge, ...(unnamed && { name: 'Ada' }), ...fields });
    return seated(client);
  }

  async rejoin(token, options) {
    const client = await this.connect(options);
    client.send({ type: 'rejoin', token });
    return seated(client);
  }
}

async function seated(client) {
  const answer = await client.next(['joined', 'error']);
  assert.equal(answer.type, 'joined', JSON.stringify(answer));
  await client.until(() => true);
  return client;
}

/**
 * Starts a daemon, and closes it after the test `t` if there is one.
 * options: config (its text; the demo without one), files (beside it), workers, args, env.
 */
export async function startDaemon(t, options = {}) {
  const daemon = new Daemon(options);
  t?.after(() => daemon.close());
  return daemon.start();
}
