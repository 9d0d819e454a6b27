// A virtual clock and a scripted socket, for the SDK's tests that need exact times.
import assert from 'node:assert/strict';
import { join } from '../../clients/js/src/tickd.js';

export function assertNear(actual, expected, tolerance, label = 'value') {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${label}: ${actual}, not ${expected}`);
}

export function memoryStorage() {
  const items = new Map();
  return { getItem: (key) => items.get(key) ?? null, setItem: (key, text) => items.set(key, text) };
}

export const JOINED = { type: 'joined', token: 'T', attempt: 'A', round: 1, seq: 0, seat: 0 };

/** A clock message `seconds` into an undisturbed round of 1000 s. */
export function clockAt(seconds, changes) {
  return {
    type: 'clock',
    simulationSeconds: seconds,
    activeSeconds: seconds,
    wallSeconds: seconds,
    unscaledSeconds: seconds,
    deadline: 'active',
    deadlineRemaining: 1000 - seconds,
    pauseRemaining: 0,
    paused: false,
    scale: 1,
    ...changes,
  };
}

export class World {
  sockets = [];
  #nowMs = 50_000;
  #timers = new Set();

  constructor(t) {
    t.mock.method(performance, 'now', () => this.#nowMs);
    t.mock.method(Date, 'now', () => assert.fail('the SDK read the date'));
    t.mock.method(globalThis, 'clearTimeout', (timer) => this.#timers.delete(timer));
    t.mock.method(globalThis, 'setTimeout', (run, delayMs) => {
      const timer = { run, dueMs: this.#nowMs + delayMs };
      this.#timers.add(timer);
      return timer;
    });
    const { sockets } = this;
    this.options = {
      url: 'http://daemon.test/games',
      WebSocket: class extends ScriptedSocket {
        constructor(url) {
          super(url);
          sockets.push(this);
        }
      },
    };
  }

  get socket() {
    return this.sockets.at(-1);
  }

  get timerCount() {
    return this.#timers.size;
  }

  /** Time passes, and timers fire when they are due. */
  pass(seconds) {
    const endMs = this.#nowMs + seconds * 1000;
    for (;;) {
      const [next] = [...this.#timers].sort((a, b) => a.dueMs - b.dueMs);
      if (!next || next.dueMs > endMs) break;
      this.#timers.delete(next);
      this.#nowMs = Math.max(this.#nowMs, next.dueMs);
      next.run();
    }
    this.#nowMs = endMs;
  }

  /** Time passes, and no timer fires. */
  freeze(seconds) {
    this.#nowMs += seconds * 1000;
  }

  /** Waits for the SDK's next socket, and returns how long that took. */
  untilReconnected() {
    const [count, startMs] = [this.sockets.length, this.#nowMs];
    while (this.sockets.length === count) {
      assert.ok(this.#nowMs - startMs < 60_000, 'no reconnection');
      this.pass(0.01);
    }
    return (this.#nowMs - startMs) / 1000;
  }

  join(options) {
    const session = join({ ...this.options, challenge: 'c', name: 'Ada', ...options });
    this.socket.open();
    return session;
  }

  /** A session whose round begins now. */
  play(options) {
    const session = this.join(options);
    this.socket.tell(JOINED, clockAt(0), {
      type: 'state',
      view: {},
      full: true,
      seq: 0,
      stored: 0,
    });
    return session;
  }
}

class ScriptedSocket {
  readyState = 0;
  sent = [];

  constructor(url) {
    this.url = url;
  }

  send(text) {
    this.sent.push(JSON.parse(text));
  }

  close() {
    this.readyState = 3;
  }

  open() {
    this.readyState = 1;
    this.onopen();
  }

  tell(...messages) {
    for (const message of messages) this.onmessage?.({ data: JSON.stringify(message) });
  }

  drop(code = 1006) {
    this.close();
    this.onclose?.({ code });
  }

  all(type) {
    return this.sent.filter((message) => message.type === type);
  }
}
