// The result: score, time, rank, and where to check it.
import { siteUrl } from '../lib/api.js';
import { el, fill, stat } from '../lib/dom.js';
import { CLOCK_LABELS, formatSeconds } from '../lib/format.js';
import { noticePanel } from './panels.js';
import { podium } from './standings.js';
/** @import { Result, Session, Standings } from '../../tickd.js' */

const TITLES = {
  won: 'You won!',
  lost: 'Game over',
  timeout: 'Time is up',
  abandoned: 'Attempt abandoned',
  void: 'This attempt does not count',
};

/**
 * @param {Session} session
 * @param {Result} result
 * @param {{again: () => void, leave: () => void}} actions
 * @returns {import('./overlay.js').Panel}
 */
export function resultPanel(session, result, { again, leave }) {
  const { joined } = session;
  const heat = el('div', { class: 'stack', hidden: !joined?.heat });
  const link = (/** @type {string} */ text, /** @type {string} */ path) =>
    el('a', { href: siteUrl(path), target: '_blank' }, text);
  const { node } = noticePanel(
    result.outcome === 'won' && (!joined || joined.heat) ? 'Finished!' : TITLES[result.outcome],
    result.message,
    el('div', { class: 'figures' }, ...figures(result)),
    ...notes(result).map((note) => el('p', { class: 'muted small' }, note)),
    heat,
    joined &&
      el(
        'div',
        { class: 'actions' },
        el('button', { class: 'primary', onclick: again }, 'Play again'),
        el('button', { onclick: leave }, 'Back'),
      ),
    result.outcome !== 'void' &&
      el(
        'p',
        { class: 'row links' },
        link('Watch the replay', `replay/${result.attempt}`),
        link('Signed receipt', `v1/attempts/${result.attempt}/receipt`),
      ),
  );
  node.classList.add('result', result.outcome);

  /** @type {Standings | undefined} */
  let shown;
  function frame() {
    if (!session.standings || session.standings === shown) return;
    shown = session.standings;
    const { final, you, players } = shown;
    const place =
      you &&
      `${final ? 'You finished' : 'Others are still playing. You are'} #${you.rank} of ${players}.`;
    fill(heat, final && podium(shown), el('p', { role: 'status' }, place));
  }
  return { node, frame };
}

/** @param {Result} result */
function figures({ score, deadline, seconds, rank }) {
  const stats = [stat('Score', score), stat(CLOCK_LABELS[deadline], formatSeconds(seconds))];
  if (rank) stats.push(stat('Best rank', `#${rank}`));
  return stats.map(({ node }) => node);
}

/** @param {Result} result */
function notes({ rawSeconds, lagCreditSeconds, outageSeconds, outcome }) {
  return [
    lagCreditSeconds > 0 &&
      `Raw time ${formatSeconds(rawSeconds)}, less ${Math.round(lagCreditSeconds * 1000)} ms credited for the connection.`,
    outageSeconds > 0 && `The server was away for ${formatSeconds(outageSeconds)}.`,
    outcome === 'void' && 'The attempt has been given back.',
  ].filter(Boolean);
}
