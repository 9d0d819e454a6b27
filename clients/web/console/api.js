// The daemon's HTTP API, with the host's token if this tab has signed in.
import { siteUrl } from '../lib/api.js';
import { el } from '../lib/dom.js';

const TOKEN_KEY = 'tickd.admin';

/** @typedef {Record<string, string | number | undefined>} Fields */

export class Unauthorized extends Error {}

export const adminToken = () => sessionStorage.getItem(TOKEN_KEY) ?? undefined;

/** @param {string} [token] none signs out */
export function keepToken(token) {
  if (token) sessionStorage.setItem(TOKEN_KEY, token);
  else sessionStorage.removeItem(TOKEN_KEY);
}

/**
 * Rejects with the daemon's own sentence if it refuses, and its code as the `cause`.
 * @param {string} path
 * @param {Fields} [body] makes it a POST
 */
async function fetchAsHost(path, body) {
  const token = adminToken();
  const headers = new Headers(body && { 'content-type': 'application/json' });
  if (token) headers.set('authorization', `Bearer ${token}`);
  const method = body ? 'POST' : 'GET';
  const response = await fetch(siteUrl(path), { method, headers, body: JSON.stringify(body) });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => undefined);
  const message = refusal?.error?.message ?? `The server answered with status ${response.status}.`;
  throw response.status === 401
    ? new Unauthorized(message)
    : new Error(message, { cause: refusal?.error?.code });
}

/**
 * @param {string} path
 * @param {Fields} fields
 */
export function withQuery(path, fields) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(fields)) if (value) query.set(name, String(value));
  return `${path}?${query}`;
}

/** @param {string} path */
export const getAsHost = async (path) => (await fetchAsHost(path)).json();

/**
 * Runs an action that only reads. The names are those of `tickd ctl`.
 * @param {string} action
 * @param {Fields} [fields]
 */
export const read = (action, fields = {}) => getAsHost(withQuery(`v1/admin/${action}`, fields));

/**
 * Runs an action that changes something.
 * @param {string} action
 * @param {Fields} [fields]
 */
export const run = async (action, fields = {}) =>
  (await fetchAsHost(`v1/admin/${action}`, fields)).json();

/**
 * A link or an image cannot carry the token, so what they show is fetched first.
 * @param {string} path
 */
export const blobUrl = async (path) => URL.createObjectURL(await (await fetchAsHost(path)).blob());

/**
 * @param {string} path
 * @param {string} fileName
 */
export async function download(path, fileName) {
  const href = await blobUrl(path);
  el('a', { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
