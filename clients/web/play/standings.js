// A heat's live standings and its podium.
import { el, fill } from '../lib/dom.js';
import { plural } from '../lib/format.js';
import { hostKey } from './credentials.js';
import { rankingTable } from './ranking.js';
/** @import { Standing, Standings } from '../../tickd.js' */

/**
 * @param {HTMLElement} root
 * @param {Standings} standings
 * @param {boolean} watcher sees the podium here
 */
export function drawStandings(root, standings, watcher) {
  const { entries, you, players, final, heat } = standings;
  /** @param {Standing} entry */
  const row = (entry) => ({
    ...entry,
    mine: entry.session === you?.session,
    // A player's screen would show the others what is to come, so only the host may follow one.
    href:
      watcher && !final && hostKey() ? `?watch=${encodeURIComponent(entry.session)}` : undefined,
  });
  const top = entries.map(row);
  const focused = root.querySelector(':focus')?.getAttribute('href');
  fill(
    root,
    el(
      'div',
      { class: 'card-title' },
      el('h2', {}, final ? 'Final standings' : 'Live standings'),
      el('span', { class: 'badge' }, plural(players, 'player')),
    ),
    watcher && final && podium(standings),
    rankingTable(top, you && !top.some(({ mine }) => mine) ? [row(you)] : []),
    !watcher &&
      el(
        'a',
        { class: 'small', href: `?heat=${encodeURIComponent(heat)}`, target: '_blank' },
        'Link for spectators',
      ),
  );
  [...root.querySelectorAll('a')].find((link) => link.getAttribute('href') === focused)?.focus();
}

/** @param {Standings} standings */
export function podium({ entries }) {
  const step = (/** @type {Standing} */ { rank, name, score }) =>
    el(
      'li',
      { 'data-rank': rank },
      el('bdi', {}, name),
      el('div', {}, el('b', {}, rank), el('span', {}, plural(score, 'point'))),
    );
  return el('ol', { class: 'podium', 'aria-label': 'Podium' }, ...entries.slice(0, 3).map(step));
}
