// One player's or watcher's side of the protocol. Make one with join, rejoin or watch.
import { SyncedClock, localSeconds } from './clock.js';
import { Emitter } from './emitter.js';
import { Frames } from './frames.js';
import { Inputs } from './inputs.js';
import { Link } from './link.js';
import { mergePatch } from './patch.js';
import { trackValue } from './tracks.js';
/** @import { SavedSeat } from './storage.js' */
/** @import * as Types from './types.js' */

// A new connection or round measures this many round trips in a row.
const FIRST_PINGS = 5;
// A predicted input may be this much slower than the quickest, and still be in time.
const LEAD_SECONDS = 0.02;
const WORTH_RETRYING = ['busy', 'storage_failed'];
const REPLACED = { code: 'replaced', message: 'This attempt goes on in another tab or device.' };

export class TickdError extends Error {
  /** @param {Types.Refusal} refusal */
  constructor({ code, message }) {
    super(message);
    this.name = 'TickdError';
    this.code = code;
  }
}

/** @extends {Emitter<Types.Events>} */
export class Session extends Emitter {
  /** @type {Types.Connection} */
  connection = 'connecting';
  /** @type {any} the game's view, with tracks. Each change makes a new object */
  view;
  /** @type {Types.Joined | undefined} */
  joined;
  /** @type {Types.Watching | undefined} */
  watching;
  /** @type {Types.Lobby | undefined} only while waiting in it */
  lobby;
  /** @type {Types.Standings | undefined} */
  standings;
  /** @type {Types.Result | undefined} of the present round */
  result;
  /** @type {Types.Refusal | undefined} why the session closed, unless by close() */
  error;

  #request;
  #plain;
  #saved;
  #link;
  #inputs;
  #clock = new SyncedClock();
  #frames = new Frames(this.#clock);
  /** @type {string | undefined} */
  #token;
  /** Whether this connection has had its `joined` or `watching`. */
  #admitted = false;
  #lobbyStart = Infinity;
  #ping = { id: 0, sent: 0, more: 0 };

  /**
   * @param {string} url
   * @param {{type: string, [field: string]: unknown}} request
   * @param {Types.Options} options
   * @param {SavedSeat} [saved]
   */
  constructor(url, request, options, saved) {
    super();
    this.#request = request;
    this.#plain = options.plain;
    this.#saved = saved;
    this.#token = saved?.token;
    this.#inputs = new Inputs(saved);
    this.#link = new Link(url, options, {
      opened: () => this.#ask(),
      received: (message) => this.#receive(message),
      probe: () => this.#sendPing(),
      lost: () => this.#setConnection('reconnecting'),
      replaced: () => this.#fail(REPLACED),
    });
  }

  /** The clocks now. It is one object that changes in place, and stands still within a frame. */
  get time() {
    return this.#frames.time;
  }

  /** The clocks at the instant when an input sent now would take effect. */
  get ahead() {
    return this.#frames.ahead;
  }

  get roundTripSeconds() {
    return this.#clock.roundTripSeconds;
  }

  /** The seconds until the lobby starts, if it has a time. */
  get lobbyStartsIn() {
    if (!this.lobby || this.#lobbyStart === Infinity) return undefined;
    return Math.max(0, this.#lobbyStart - localSeconds());
  }

  /** The inputs that the view does not reflect yet, oldest first. */
  get pending() {
    return this.#inputs.pending;
  }

  /** The seq of the last input that will survive a crash. */
  get stored() {
    return this.#inputs.stored;
  }

  /** Whether an input sent now would reach the game. */
  get canPlay() {
    if (!this.joined || this.view === undefined || this.connection !== 'online') return false;
    const { paused, ended, deadlineRemaining } = this.time;
    return !paused && !ended && !this.result && deadlineRemaining > 0;
  }

  /** @param {Types.Track | number} track */
  value(track) {
    return trackValue(track, this.time);
  }

  /**
   * Calls back on every frame, until the returned function or close() is called.
   * @param {(time: Types.Time) => void} callback
   * @param {{whilePaused?: boolean}} [options]
   */
  onFrame(callback, { whilePaused = false } = {}) {
    return this.#frames.add(callback, whilePaused);
  }

  /**
   * The next event of a type. Rejects with a TickdError if the session closes first.
   * @template {keyof Types.Events} Type
   * @param {Type} type
   * @returns {Promise<Types.Events[Type]>}
   */
  next(type) {
    return new Promise((resolve, reject) => {
      const rejectIfClosed = () => {
        if (this.connection !== 'closed') return;
        reject(new TickdError(this.error ?? { code: 'left', message: 'The session was closed.' }));
      };
      const stop = this.on(type, (value) => {
        stop();
        stopWatching();
        resolve(value);
      });
      const stopWatching = this.on('connection', rejectIfClosed);
      rejectIfClosed();
    });
  }

  /**
   * Sends an input, now or as soon as the connection is back.
   * @param {unknown} data
   * @returns {number} its seq, or 0 if there is no seat or too many inputs wait
   */
  input(data) {
    if (!this.joined || this.connection === 'closed') return 0;
    const at = Math.round(this.ahead.simulationSeconds * 1e6) / 1e6;
    // A copy, because the caller may change `data` before it is sent again.
    const seq = this.#inputs.add({ round: this.joined.round, data: structuredClone(data), at });
    this.#sendInputs();
    return seq;
  }

  /**
   * Promises that the caller draws `pending` on top of the view. From now on each input takes
   * effect exactly at its `at`, and the view shows it only with its next change.
   */
  predict() {
    this.#frames.leadSeconds = LEAD_SECONDS;
  }

  pause() {
    this.#link.send({ type: 'pause' });
  }

  resume() {
    this.#link.send({ type: 'resume' });
  }

  /** Gives up a running round and starts the next, which spends an attempt. */
  restart() {
    this.#link.send({ type: 'restart' });
  }

  /** @param {number} value */
  setScale(value) {
    this.#link.send({ type: 'scale', value });
  }

  /** Disconnects for good. The attempt goes on by the challenge's rules, and can be rejoined. */
  close() {
    this.#link.close();
    this.#frames.stop();
    this.#setConnection('closed');
  }

  #ask() {
    this.#admitted = false;
    const lobby = this.lobby?.lobby ?? this.#request.lobby;
    const request = this.#token
      ? { type: 'rejoin', token: this.#token }
      : { ...this.#request, lobby };
    this.#link.send({ ...request, plain: this.#plain });
  }

  /** @type {Record<string, (message: any) => void>} */
  #handlers = {
    joined: (message) => this.#onJoined(message),
    watching: (message) => this.#onWatching(message),
    clock: (message) => this.#onClock(message),
    state: (message) => this.#onState(message),
    result: (message) => this.#onResult(message),
    standings: (message) => (this.standings = message),
    lobby: (message) => {
      this.lobby = message;
      this.#lobbyStart = localSeconds() + (message.startsIn ?? Infinity);
      this.#online();
    },
  };

  /** @param {any} message */
  #receive(message) {
    if (message.type === 'error') return this.#onError(message);
    this.#handlers[message.type]?.(message);
    this.emit(message.type, message);
  }

  /** @param {Types.Joined} joined */
  #onJoined(joined) {
    if (joined.attempt !== this.joined?.attempt) this.#newRound();
    this.joined = joined;
    this.lobby = undefined;
    this.#token = joined.token;
    this.#saved?.update({ token: joined.token, finished: Boolean(this.result) });
    // After a restart on the same connection, the inputs on their way keep their numbers.
    if (!this.#admitted) this.#inputs.reconnected(joined.seq);
    this.#admit();
  }

  /** @param {Types.Watching} watching */
  #onWatching(watching) {
    if (watching.round !== this.watching?.round) this.#newRound();
    this.watching = watching;
    this.#admit();
  }

  #newRound() {
    this.view = this.result = undefined;
    this.#frames.newRound();
  }

  #admit() {
    this.#admitted = true;
    this.#clock.forgetOrigin();
    this.#ping.more = FIRST_PINGS - 1;
    this.#sendPing();
    this.#online();
  }

  #online() {
    this.#link.succeeded();
    this.#setConnection('online');
  }

  /** @param {Types.Clock} clock */
  #onClock(clock) {
    // A watcher sends no input, so it follows the messages as they arrive, delay and all.
    const answersPing = this.joined && clock.id === this.#ping.id;
    this.#clock.accept(clock, localSeconds(), answersPing ? this.#ping.sent : undefined);
    if (answersPing && this.#ping.more-- > 0) this.#sendPing();
    // Inputs from before a reconnection would be refused during a pause.
    if (!clock.paused) this.#sendInputs();
  }

  /** @param {Types.State} state */
  #onState({ view, full, seq, stored }) {
    if (full) this.view = view;
    else if (Object.keys(view).length > 0) this.view = mergePatch(this.view, view);
    this.#inputs.confirm(seq, stored);
  }

  /** @param {Types.Result} result */
  #onResult(result) {
    this.result = result;
    this.#saved?.update({ finished: true });
  }

  /** @param {Types.Refusal} refusal */
  #onError(refusal) {
    if (refusal.code === 'replaced') return this.#fail(refusal);
    // That is the answer to a ping where there is no clock, as in a lobby.
    if (refusal.code === 'not_joined') return;
    if (this.#admitted) return this.emit('error', refusal);
    if (refusal.code === 'moved') return this.#link.moveTo(String(refusal.node));
    // The daemon has yet to notice that our last connection to the lobby is dead.
    if (refusal.code === 'already_seated' && this.lobby) return this.#link.retry();
    if (WORTH_RETRYING.includes(refusal.code)) {
      this.#link.retry(refusal.retryAfter);
      return this.emit('error', refusal);
    }
    if (this.#forgetWhatIsGone(refusal.code)) this.#ask();
    else this.#fail(refusal);
  }

  /**
   * @param {string} code
   * @returns {boolean} whether to fall back on the first request
   */
  #forgetWhatIsGone(code) {
    const missedMatch = ['lobby_started', 'lobby_full'].includes(code) && !this.#request.lobby;
    if (this.lobby && (code === 'unknown_lobby' || missedMatch)) {
      this.lobby = undefined;
      return true;
    }
    if (code !== 'bad_token' && code !== 'not_found') return false;
    const wasSavedSeat = Boolean(this.#token) && !this.joined && this.#request.type === 'join';
    this.#token = undefined;
    this.#saved?.forget();
    this.#inputs = new Inputs(this.#saved);
    return wasSavedSeat;
  }

  /** @param {Types.Refusal} refusal */
  #fail(refusal) {
    this.error = refusal;
    this.#link.close();
    this.emit('error', refusal);
    this.close();
  }

  #sendInputs() {
    if (!this.#admitted || this.connection !== 'online') return;
    const predicts = this.#frames.leadSeconds > 0;
    for (const { seq, round, data, at } of this.#inputs.takeUnsent()) {
      this.#link.send({ type: 'input', seq, round, data, at: predicts ? at : undefined });
    }
  }

  #sendPing() {
    this.#ping.sent = localSeconds();
    this.#link.send({ type: 'ping', id: ++this.#ping.id });
  }

  /** @param {Types.Connection} connection */
  #setConnection(connection) {
    if (connection === this.connection) return;
    this.connection = connection;
    this.emit('connection', connection);
  }
}
