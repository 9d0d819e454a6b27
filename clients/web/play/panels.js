// The small panels: notices, the countdown to the start, and the pause menu.
import { el, setText } from '../lib/dom.js';
import { formatSpan } from '../lib/format.js';
/** @import { Session } from '../../tickd.js' */
/** @import { Child } from '../lib/dom.js' */
/** @import { Challenge } from '../lib/challenge.js' */
/** @import { Panel } from './overlay.js' */

/** @param {string} text takes the focus, so that a screen reader starts there */
function heading(text) {
  return el('h2', { tabindex: -1, 'data-focus': true }, text);
}

/**
 * @param {string} title
 * @param {string} [text]
 * @param {...Child} more
 * @returns {Panel}
 */
export function noticePanel(title, text, ...more) {
  const sentence = text && el('p', { class: 'muted' }, text);
  return { node: el('div', { class: 'panel stack' }, heading(title), sentence, ...more) };
}

/**
 * @param {Session} session
 * @param {string} [help]
 * @returns {Panel}
 */
export function countdownPanel(session, help) {
  const count = el('p', { class: 'count', 'aria-live': 'assertive' });
  const { node } = noticePanel('Get ready', help, count);
  return { node, frame: () => setText(count, Math.ceil(session.time.startsIn) || 'Go') };
}

/**
 * @param {Session} session
 * @param {Challenge} challenge
 * @returns {Panel}
 */
export function pausePanel(session, challenge) {
  const { holders, deadline } = session.time;
  const mine = Boolean(session.joined) && holders.includes('player');
  const dial = el('div', { class: 'dial', 'aria-hidden': true }, el('i'));
  const budget = el('p', { class: 'notice' });
  const resume = el(
    'button',
    { class: 'primary', 'data-focus': true, onclick: () => session.resume() },
    'Resume',
  );
  const restart = el(
    'button',
    { onclick: () => session.restart() },
    challenge.attempts ? 'Restart (spends an attempt)' : 'Restart',
  );
  const effect = deadline === 'wall' ? 'keeps running' : 'has stopped';
  const node = el(
    'div',
    { class: 'panel stack' },
    dial,
    mine ? el('h2', {}, pauseTitle(holders)) : heading(pauseTitle(holders)),
    el('p', { class: 'muted' }, `The countdown is on ${deadline} time, so it ${effect}.`),
    budget,
    mine && el('div', { class: 'actions' }, resume, challenge.attempts !== 1 && restart),
  );
  return {
    node,
    animated: true,
    frame() {
      // Unscaled time runs on while the game stands still.
      const { unscaledNow, pauseRemaining } = session.time;
      dial.style.setProperty('--turn', `${(unscaledNow / 3) % 1}turn`);
      const limited = mine && pauseRemaining !== null;
      setText(budget, limited ? `${formatSpan(pauseRemaining)} of pause left` : '');
    },
  };
}

/** @param {string[]} holders */
function pauseTitle(holders) {
  if (holders.includes('host')) return 'Paused by the host';
  if (holders.includes('outage')) return 'Waiting for everyone to reconnect';
  return holders.includes('away') ? 'Paused until the player is back' : 'Paused';
}
