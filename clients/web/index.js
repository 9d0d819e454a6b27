// The list of challenges.
import { getJson, siteUrl } from './lib/api.js';
import { calendar, ruleBadges } from './lib/challenge.js';
import { byId, el, fill, setText } from './lib/dom.js';
import { hasEmoji } from './lib/emoji.js';
import { formatSpan } from './lib/format.js';
/** @import { Challenge } from './lib/challenge.js' */

/** @type {Record<string, string | undefined>} */
const EMBLEMS = { gems: '💎', memory: '🦊', quiz: '💡', typing: '⌨️' };

/**
 * @param {Challenge} challenge
 * @param {ReturnType<typeof calendar>} secondsUntil
 */
function card(challenge, secondsUntil) {
  const { name, title, description, game, heat, window } = challenge;
  const emblem = heat > 0 ? '🏁' : (EMBLEMS[game] ?? '🎲');
  return el(
    'li',
    { class: 'card stack' },
    el(
      'div',
      { class: 'heading' },
      hasEmoji && el('span', { class: 'emblem', 'aria-hidden': true }, emblem),
      el('h2', {}, el('a', { href: siteUrl(`play/${encodeURIComponent(name)}`) }, title || name)),
    ),
    description && el('p', { class: 'muted' }, description),
    window.state === 'not_yet' &&
      el('p', { class: 'notice' }, `Opens in ${formatSpan(secondsUntil(window.opens))}`),
    window.state === 'closed' && el('p', { class: 'notice' }, 'Closed. See the results'),
    ruleBadges(challenge),
  );
}

try {
  /** @type {{now: number, challenges: Challenge[]}} */
  const { now, challenges } = await getJson('v1/challenges');
  fill(byId('challenges'), ...challenges.map((challenge) => card(challenge, calendar(now))));
  if (challenges.length === 0) setText(byId('problem'), 'There are no challenges yet.');
} catch (error) {
  setText(byId('problem'), /** @type {Error} */ (error).message);
}
