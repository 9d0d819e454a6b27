// The tickd SDK: everything that a page or a Node program imports.
import { Session } from './sdk/session.js';
import { SavedSeat, guestSecret } from './sdk/storage.js';

export { extrapolate } from './sdk/clock.js';
export { mergePatch } from './sdk/patch.js';
export { Session, TickdError } from './sdk/session.js';
export { evaluate, isTrack, trackValue } from './sdk/tracks.js';

/** @typedef {import('./sdk/types.js').Clock} Clock */
/** @typedef {import('./sdk/types.js').ClockName} ClockName */
/** @typedef {import('./sdk/types.js').Clocks} Clocks */
/** @typedef {import('./sdk/types.js').Connection} Connection */
/** @typedef {import('./sdk/types.js').Input} Input */
/** @typedef {import('./sdk/types.js').Joined} Joined */
/** @typedef {import('./sdk/types.js').Lobby} Lobby */
/** @typedef {import('./sdk/types.js').Options} Options */
/** @typedef {import('./sdk/types.js').Readings} Readings */
/** @typedef {import('./sdk/types.js').Refusal} Refusal */
/** @typedef {import('./sdk/types.js').Result} Result */
/** @typedef {import('./sdk/types.js').Standing} Standing */
/** @typedef {import('./sdk/types.js').Standings} Standings */
/** @typedef {import('./sdk/types.js').Time} Time */
/** @typedef {import('./sdk/types.js').Track} Track */

/**
 * @typedef {object} Entry
 * @property {string} challenge
 * @property {string} [name] for open entry
 * @property {string} [ticket]
 * @property {string} [code]
 * @property {string} [lobby] a lobby's code, or "new" for a private one
 * @property {string} [guest] the player's identity; by default one is kept in localStorage
 */

/**
 * Starts an attempt. After a reload, the same call returns to the attempt while it runs.
 * @param {Entry & Options} options
 */
export function join(options) {
  const { challenge, name, ticket, code, lobby, guest = guestSecret(options) } = options;
  const url = socketUrl(options.url);
  const saved = new SavedSeat(url, challenge, options);
  saved.claim(JSON.stringify([name, ticket, code, options.guest]));
  const request = { type: 'join', challenge, name, ticket, code, lobby, guest };
  return new Session(url, request, options, saved);
}

/**
 * Returns to a running or finished attempt, and never starts one. Without a `token`, it is the one
 * that this tab last played at the challenge, and the result is null if there is none.
 * @param {{challenge: string, token?: string} & Options} options
 */
export function rejoin(options) {
  const url = socketUrl(options.url);
  const saved = new SavedSeat(url, options.challenge, options);
  if (options.token && options.token !== saved.token) saved.forget();
  const token = options.token ?? saved.token;
  return token ? new Session(url, { type: 'rejoin', token }, options, saved) : null;
}

/**
 * Watches a session or a heat. `key` is the admin token, for what only the host may see.
 * @param {{session?: string, heat?: string, key?: string} & Options} options
 */
export function watch(options) {
  const { session, heat, key } = options;
  return new Session(socketUrl(options.url), { type: 'watch', session, heat, key }, options);
}

/** @param {string | URL} [daemon] by default, the daemon that served this module */
function socketUrl(daemon = new URL('.', import.meta.url)) {
  const url = new URL(daemon, globalThis.location?.href);
  if (!/^(http|ws)s?:$/.test(url.protocol)) {
    throw new TypeError("Give the daemon's address as `url`, such as http://127.0.0.1:7400");
  }
  url.protocol = url.protocol.replace('http', 'ws');
  url.pathname = url.pathname.replace(/(\/v1\/play)?\/?$/, '/v1/play');
  url.hash = '';
  return url.href;
}
