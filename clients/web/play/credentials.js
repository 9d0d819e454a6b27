// The name, code or ticket that the player enters with: from the link, or from last time.
import { memo } from '../lib/memo.js';

/** @typedef {{name?: string, code?: string, ticket?: string}} Credentials */

const KEYS = /** @type {const} */ (['name', 'code', 'ticket']);
const lastName = memo('localStorage', 'name');
const lastEntry = (/** @type {string} */ challenge) => memo('sessionStorage', `entry:${challenge}`);

/**
 * `samePlayer` is false if the link is for someone other than who last played in this tab.
 * @param {string} challenge
 * @returns {{credentials: Credentials, samePlayer: boolean}}
 */
export function readCredentials(challenge) {
  const linked = readLink();
  const earlier = lastEntry(challenge).read() ?? {};
  const credentials = { name: lastName.read(), ...(playerOf(linked) ? linked : earlier) };
  const samePlayer = !playerOf(linked) || playerOf(linked) === playerOf(earlier);
  if (samePlayer) lastEntry(challenge).write(credentials);
  return { credentials, samePlayer };
}

/**
 * @param {string} challenge
 * @param {Credentials} credentials
 */
export function rememberCredentials(challenge, credentials) {
  lastEntry(challenge).write(credentials);
  if (credentials.name) lastName.write(credentials.name);
}

/**
 * A secret for each name, so that of two people at one computer neither replaces the other's result.
 * @param {string} [name]
 * @returns {string}
 */
export function guestSecret(name = '') {
  const kept = memo('localStorage', `guest:${name.toLowerCase()}`);
  const secret = kept.read() ?? crypto.getRandomValues(new Uint32Array(4)).join('-');
  kept.write(secret);
  return secret;
}

/**
 * What a ticket says, unchecked: that is the daemon's job.
 * @param {string} [ticket]
 * @returns {{sub?: string, name?: string}}
 */
export function ticketClaims(ticket = '') {
  try {
    const bytes = atob(ticket.split('.')[1].replaceAll('-', '+').replaceAll('_', '/'));
    const text = new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
    return { ...JSON.parse(text) };
  } catch {
    return {};
  }
}

/** @param {Credentials} credentials a site may sign a new ticket each time its page loads */
function playerOf({ name, code, ticket }) {
  return ticketClaims(ticket).sub ?? ticket ?? code ?? name;
}

function readLink() {
  const [query, fragment] = [location.search, location.hash].map(
    (part) => new URLSearchParams(part.slice(1)),
  );
  /** @type {Credentials} */
  const linked = {};
  for (const key of KEYS) {
    const value = fragment.get(key) ?? query.get(key);
    if (value) linked[key] = value;
  }
  // A link to this page that differs only in its fragment would not load it again.
  addEventListener('hashchange', () => location.reload());
  return linked;
}

/** Once seated, a reload must rejoin, and sharing the page must not share the player's place. */
export function clearLink() {
  const url = new URL(location.href);
  for (const key of [...KEYS, 'lobby']) url.searchParams.delete(key);
  url.hash = '';
  history.replaceState(null, '', url);
}

/** The admin token, in a tab that the host's console opened. */
export function hostKey() {
  return sessionStorage.getItem('tickd.admin') ?? undefined;
}
