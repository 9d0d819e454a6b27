// The shapes of the protocol's messages and of the SDK's values. This module has no code.

/** @typedef {'simulation' | 'active' | 'wall'} ClockName */

/** @typedef {{simulationSeconds: number, activeSeconds: number, wallSeconds: number}} Clocks */

/**
 * @typedef {Clocks & {
 *   unscaledSeconds: number, droppedSeconds: number, outageSeconds: number,
 *   deadline: ClockName, deadlineRemaining: number, pauseRemaining: number | null,
 *   paused: boolean, scale: number, holders?: string[],
 *   closesIn?: number, startsIn?: number, ended?: boolean, id?: number,
 * }} Clock A `clock` message.
 */

/**
 * @typedef {Clock & {holders: string[], startsIn: number, ended: boolean}} Readings
 * A clock, carried forward to some instant.
 */

/**
 * @typedef {Readings & {
 *   effectiveScale: number, dt: number, unscaledDt: number, fixedDt: number,
 *   now: number, unscaledNow: number, frame: number,
 * }} Time The readings, and the values that a game reads on the daemon.
 */

/**
 * @typedef {{$track: 'motion', clock?: ClockName, at: number, start: number, rate: number,
 *   acceleration?: number, min?: number, max?: number}} Motion
 * @typedef {{$track: 'tween', clock?: ClockName, at: number, from: number, to: number,
 *   duration: number, easing?: 'linear' | 'in' | 'out' | 'in-out'}} Tween
 * @typedef {Motion | Tween} Track
 */

/**
 * @typedef {object} Input
 * @property {number} seq
 * @property {number} round
 * @property {any} data
 * @property {number} at the simulation time at which it should take effect
 */

/**
 * @typedef {{session: string, token: string, round: number, seq: number, attempt: string,
 *   challenge: string, game: string, name: string, ranked: boolean, seedHash: string,
 *   seat: number, seats: number, names?: string[], heat?: string, startsIn?: number}} Joined
 * @typedef {{view: any, full?: boolean, seq: number, stored: number, missedBy?: number}} State
 * @typedef {Clocks & {attempt: string, round: number, seat: number,
 *   outcome: 'won' | 'lost' | 'timeout' | 'abandoned' | 'void', score: number,
 *   droppedSeconds: number, outageSeconds: number, deadline: ClockName, deadlineRemaining: number,
 *   seconds: number, rawSeconds: number, lagCreditSeconds: number,
 *   rank?: number, message?: string}} Result
 * @typedef {{code: string, message: string, seq?: number, retryAfter?: number,
 *   node?: string | number}} Refusal
 * @typedef {{lobby: string, challenge: string, players: number, capacity: number,
 *   names: string[], heat?: string, startsIn?: number}} Lobby
 * @typedef {{rank: number, name: string, score: number, session: string,
 *   seconds?: number, outcome?: string}} Standing
 * @typedef {{heat: string, players: number, entries: Standing[], you?: Standing,
 *   final?: boolean}} Standings
 * @typedef {{challenge: string, game: string, delay: number, session?: string, round?: number,
 *   names?: string[], heat?: string}} Watching
 */

/** @typedef {'connecting' | 'online' | 'reconnecting' | 'closed'} Connection */

/**
 * @typedef {{joined: Joined, clock: Clock, state: State, result: Result, error: Refusal,
 *   lobby: Lobby, standings: Standings, watching: Watching, connection: Connection}} Events
 */

/**
 * @typedef {{getItem(key: string): string | null, setItem(key: string, value: string): void}} Store
 */

/**
 * @typedef {object} Options
 * @property {string | URL} [url] the daemon, such as http://127.0.0.1:7400
 * @property {new (url: string) => any} [WebSocket] for Node 20, which has none of its own
 * @property {Store | null} [storage] in place of the browser's storage; null keeps nothing
 * @property {boolean} [plain] asks for numbers in place of tracks
 */

export {};
