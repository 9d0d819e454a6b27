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
  abandoned: 'Ended early',
  void: 'Attempt cancelled',
};

/**
 * @param {import('../play.js').Page} page
 * @param {Session} session
 * @param {Result} result
 * @param {{again: () => void, leave: () => void}} actions
 * @returns {import('./overlay.js').Panel}
 */
export function resultPanel({ challenge, stage }, session, result, { again, leave }) {
  const { joined } = session;
  const heat = el('div', { class: 'stack', hidden: !joined?.heat });
  const won = result.outcome === 'won';
  const ending = won && session.view ? stage.ending?.(session.view) : undefined;
  const title = won && (!joined || joined.heat) ? 'Finished!' : TITLES[result.outcome];
  const mayRetry = challenge.attempts !== 1 || result.outcome === 'void';
  const proof = proofLinks(challenge, result);
  // A heat's seed is secret until its last round is over.
  proof.hidden = Boolean(joined?.heat);
  const { node } = noticePanel(
    ending?.title ?? title,
    ending?.text ?? result.message,
    el('div', { class: 'figures' }, ...figures(result)),
    ...notes(result).map((note) => el('p', { class: 'muted small' }, note)),
    heat,
    joined &&
      el(
        'div',
        { class: 'actions' },
        mayRetry && el('button', { class: 'primary', onclick: again }, 'Play again'),
        el('button', { onclick: leave }, 'Back'),
      ),
    result.outcome !== 'void' && proof,
  );
  node.classList.add('result', result.outcome);

  /** @type {Standings | undefined} */
  let shown;
  function frame() {
    if (!session.standings || session.standings === shown) return;
    shown = session.standings;
    const { final, you, players } = shown;
    proof.hidden = !final;
    const place =
      you &&
      `${final ? 'You finished' : 'Others are still playing. You are'} #${you.rank} of ${players}.`;
    fill(heat, final && podium(shown), el('p', { role: 'status' }, place));
  }
  return { node, frame };
}

/**
 * @param {import('../lib/challenge.js').Challenge} challenge
 * @param {Result} result
 */
function proofLinks(challenge, { attempt }) {
  const link = (/** @type {string} */ text, /** @type {string} */ path) =>
    el('a', { href: siteUrl(path), target: '_blank' }, text);
  if (challenge.secret) {
    const replay = link('replay and receipt', `replay/${attempt}`);
    return el(
      'p',
      { class: 'muted small' },
      'The ',
      replay,
      ' are for the host only while this can still be played.',
    );
  }
  return el(
    'p',
    { class: 'row links' },
    link('Watch the replay', `replay/${attempt}`),
    link('Signed receipt', `v1/attempts/${attempt}/receipt`),
  );
}

/** @param {Result} result */
function figures({ score, deadline, seconds, rank }) {
  const stats = [stat('Score', score), stat(CLOCK_LABELS[deadline], formatSeconds(seconds))];
  if (rank) stats.push(stat('Best rank', `#${rank}`));
  return stats.map(({ node }) => node);
}

/** @param {Result} result */
function notes({ rawSeconds, lagCreditSeconds, outageSeconds }) {
  return [
    lagCreditSeconds > 0 &&
      `Raw time ${formatSeconds(rawSeconds)}, less ${Math.round(lagCreditSeconds * 1000)} ms credited for the connection.`,
    outageSeconds > 0 && `The server was away for ${formatSeconds(outageSeconds)}.`,
  ].filter(Boolean);
}
