// The daemon's HTTP API, wherever a proxy has put it.

/** @param {string} path such as v1/challenges */
export function siteUrl(path) {
  return new URL(`../../${path}`, import.meta.url).href;
}

/**
 * Rejects with the daemon's own sentence if it refuses.
 * @param {string} path
 * @param {RequestInit} [options]
 */
export async function getJson(path, options) {
  const response = await fetch(siteUrl(path), options);
  if (response.ok) return response.json();
  const body = await response.json().catch(() => undefined);
  const cause = body?.error?.message ?? `the server answered with status ${response.status}`;
  throw new Error(cause[0].toUpperCase() + cause.slice(1).replace(/(?<![.?])$/, '.'));
}
