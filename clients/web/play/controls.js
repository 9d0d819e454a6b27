// The player's buttons above the game: speed and pause.
import { hasLobby } from '../lib/challenge.js';
import { byId, el, fill, setText } from '../lib/dom.js';

const SPEEDS = [0.25, 0.5, 0.75, 1, 1.5, 2, 4];

/**
 * @param {import('../../tickd.js').Session} session
 * @param {import('../lib/challenge.js').Challenge} challenge
 * @param {AbortSignal} signal
 * @returns {() => void} brings them up to date
 */
export function mountControls(session, challenge, signal) {
  const mayPause = challenge.pauseBudget !== 0 && !hasLobby(challenge);
  const pausedByMe = () => session.time.holders.includes('player');
  const togglePause = () => (pausedByMe() ? session.resume() : session.pause());
  const pause = el(
    'button',
    { 'aria-keyshortcuts': 'Escape', title: 'Esc', onclick: togglePause },
    'Pause',
  );
  const speed = !challenge.ranked && !hasLobby(challenge) ? speedControl(session) : undefined;
  const root = fill(byId('controls'), speed?.node, mayPause && pause);

  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    if (event.key === 'Escape' && !event.repeat && mayPause && !root.hidden) togglePause();
  };
  addEventListener('keydown', onKey, { signal });

  return () => {
    const { pauseRemaining, ended } = session.time;
    root.hidden = !session.joined || ended || session.connection !== 'online';
    // While the player pauses, the menu has the button that resumes.
    pause.disabled = pauseRemaining === 0 || pausedByMe();
    speed?.update();
  };
}

/**
 * Buttons, since a slider would take the arrow keys from the game.
 * @param {import('../../tickd.js').Session} session
 */
function speedControl(session) {
  // A second click may come before the daemon has answered the first.
  let asked = { scale: 1, untilMs: 0 };
  const scale = () => (performance.now() < asked.untilMs ? asked.scale : session.time.scale);
  const ask = (/** @type {number} */ next) => {
    asked = { scale: next, untilMs: performance.now() + 1000 };
    session.setScale(next);
  };
  const slower = () => ask(SPEEDS.filter((speed) => speed < scale()).at(-1) ?? SPEEDS[0]);
  const faster = () => ask(SPEEDS.find((speed) => speed > scale()) ?? scale());
  const value = el('span', { class: 'numeric' });
  const node = el(
    'div',
    { class: 'speed', role: 'group', 'aria-label': 'Speed' },
    el('button', { 'aria-label': 'Slower', onclick: slower }, '−'),
    value,
    el('button', { 'aria-label': 'Faster', onclick: faster }, '+'),
  );
  return { node, update: () => setText(value, `${Number(session.time.scale.toFixed(2))}×`) };
}
