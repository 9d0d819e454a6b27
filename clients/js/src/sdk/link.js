// A WebSocket that comes back by itself. It knows nothing of what the messages mean.
/** @import { Options } from './types.js' */

const FIRST_RETRY_SECONDS = 0.25;
const LONGEST_RETRY_SECONDS = 5;
// A daemon that answers is about to take us, as when one node takes over from another.
const LONGEST_RETRY_IF_ANSWERED_SECONDS = 2;
const BEAT_SECONDS = 5;
// Silence is counted in beats of our own timer, not in seconds: a hidden or frozen tab beats seldom
// or never, and must not blame the link for that.
const SILENT_BEATS_LIMIT = 3;
const MOVES_AT_ONCE = 3;
const CLOSE_REPLACED = 4000;
const OPEN = 1;

/**
 * @typedef {object} Owner
 * @property {() => void} opened
 * @property {(message: any) => void} received
 * @property {() => void} probe must send something that the daemon answers
 * @property {() => void} lost the link will try again
 * @property {() => void} replaced
 */

export class Link {
  #url;
  #WebSocket;
  #owner;
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #failures = 0;
  #moves = 0;
  #silentBeats = 0;
  #listening = new AbortController();

  /**
   * @param {string} url
   * @param {Options} options
   * @param {Owner} owner
   */
  constructor(url, options, owner) {
    this.#url = new URL(url);
    this.#owner = owner;
    this.#WebSocket = options.WebSocket ?? globalThis.WebSocket;
    if (!this.#WebSocket) {
      throw new TypeError('There is no global WebSocket: pass one as the `WebSocket` option');
    }
    const { signal } = this.#listening;
    globalThis.document?.addEventListener('visibilitychange', this.#wake, { signal });
    globalThis.addEventListener?.('online', this.#wake, { signal });
    this.#connect();
  }

  /** @param {object} message is dropped unless the link is open */
  send(message) {
    if (this.#socket?.readyState === OPEN) this.#socket.send(JSON.stringify(message));
  }

  /** The daemon has taken us, so the next loss starts again from the shortest delay. */
  succeeded() {
    this.#failures = this.#moves = 0;
  }

  /** @param {number} [atLeastSeconds] as the daemon asked when it put us off */
  retry(atLeastSeconds = 0) {
    this.#backOff(atLeastSeconds, LONGEST_RETRY_IF_ANSWERED_SECONDS);
  }

  /**
   * @param {number} atLeastSeconds
   * @param {number} longestSeconds
   */
  #backOff(atLeastSeconds, longestSeconds) {
    this.#drop();
    const span = Math.min(FIRST_RETRY_SECONDS * 2 ** this.#failures++, longestSeconds);
    // The jitter spreads out the crowd that lost one daemon at one instant.
    const seconds = atLeastSeconds + (span * (1 + Math.random())) / 2;
    this.#timer = setTimeout(() => this.#connect(), seconds * 1000);
    this.#owner.lost();
  }

  /** @param {string} node the node of a cluster that has the session */
  moveTo(node) {
    this.#url.searchParams.set('node', node);
    if (++this.#moves > MOVES_AT_ONCE) this.retry();
    else this.#connect();
  }

  close() {
    this.#listening.abort();
    this.#drop();
  }

  #connect() {
    this.#drop();
    /** @type {WebSocket} */
    const socket = (this.#socket = new this.#WebSocket(this.#url.href));
    socket.onopen = () => this.#owner.opened();
    socket.onmessage = (event) => {
      this.#silentBeats = 0;
      this.#owner.received(JSON.parse(event.data));
    };
    socket.onclose = ({ code }) =>
      code === CLOSE_REPLACED ? this.#owner.replaced() : this.#fail();
    // A close follows, but `ws` throws an error that has no listener.
    socket.onerror = () => {};
    this.#silentBeats = 0;
    this.#timer = setTimeout(this.#beat, BEAT_SECONDS * 1000);
  }

  #fail() {
    // That node may be gone, and any other knows who has the session now.
    this.#url.searchParams.delete('node');
    this.#backOff(0, LONGEST_RETRY_SECONDS);
  }

  #drop() {
    clearTimeout(this.#timer);
    const socket = this.#socket;
    this.#socket = undefined;
    if (!socket) return;
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
  }

  #beat = () => {
    if (++this.#silentBeats >= SILENT_BEATS_LIMIT) return this.#fail();
    this.#timer = setTimeout(this.#beat, BEAT_SECONDS * 1000);
    this.#owner.probe();
  };

  // The local clock may have stood still while the device slept.
  #wake = () => this.#owner.probe();
}
