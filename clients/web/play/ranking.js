// The table that the leaderboard and a heat's standings share.
import { el } from '../lib/dom.js';
import { formatSeconds } from '../lib/format.js';

/**
 * @typedef {object} Row
 * @property {number} rank
 * @property {string} name
 * @property {number} score
 * @property {number} [seconds] none while still playing
 * @property {boolean} [mine]
 * @property {string} [href]
 */

/**
 * @param {Row[]} top
 * @param {Row[]} [further] from lower down, after a gap
 */
export function rankingTable(top, further = []) {
  const header = ['#', 'Player', 'Score', 'Time'].map((text, column) =>
    el('th', { scope: 'col', class: column > 1 ? 'numeric' : undefined }, text),
  );
  return el(
    'table',
    { class: 'ranking' },
    el('thead', {}, el('tr', {}, ...header)),
    ...[top, further].map((rows) => rows.length > 0 && el('tbody', {}, ...rows.map(tableRow))),
  );
}

/** @param {Row} row */
function tableRow({ rank, name, score, seconds, mine, href }) {
  const label = el('bdi', { title: name }, name);
  return el(
    'tr',
    { 'aria-current': mine || undefined },
    el('td', { 'data-rank': rank }, rank),
    el('td', {}, href ? el('a', { href }, label) : label),
    el('td', { class: 'numeric' }, score),
    el(
      'td',
      { class: 'numeric muted' },
      seconds === undefined ? 'playing' : formatSeconds(seconds),
    ),
  );
}
