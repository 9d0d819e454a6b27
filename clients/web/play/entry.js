// The panel before play: the rules, who is playing, and when the challenge opens or closes.
import { hasLobby, ruleBadges } from '../lib/challenge.js';
import { el, setText } from '../lib/dom.js';
import { formatSpan } from '../lib/format.js';
import { rememberCredentials, ticketClaims } from './credentials.js';
/** @import { Page } from '../play.js' */
/** @import { Panel } from './overlay.js' */

const FIELDS = /** @type {const} */ ({
  open: { key: 'name', label: 'Your name', autocomplete: 'nickname' },
  code: { key: 'code', label: 'Your code', autocomplete: 'off' },
  ticket: { key: 'ticket', label: 'Your ticket', autocomplete: 'off' },
});
/** @type {Record<string, string>} */
const HEADINGS = { open: 'Ready?', not_yet: 'Not open yet', closed: 'Closed' };
const REFRESH_MS = 2000;

/**
 * @param {Page} page
 * @param {string} [problem] why the last try failed
 * @returns {Panel}
 */
export function entryPanel(page, problem) {
  const { challenge, credentials, stage } = page;
  const { key, label, autocomplete } = FIELDS[challenge.entry];
  const value = credentials[key] ?? '';
  const hasTicket = key === 'ticket' && value !== '';
  const input = el('input', {
    value,
    autocomplete,
    required: true,
    spellcheck: 'false',
    'data-focus': true,
  });
  // Codes that were made by count have no name, and only the daemon knows which those are.
  const nickname = el('input', { autocomplete: 'off', placeholder: 'Optional' });
  const claims = ticketClaims(value);
  const player = claims.name ?? claims.sub;
  const actions = hasLobby(challenge) ? lobbyActions() : soloActions();
  const heading = el('h2');
  const timing = el('p', { class: 'notice' });

  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    for (const field of Object.values(FIELDS)) delete credentials[field.key];
    credentials[key] = input.value.trim();
    if (nickname.value.trim()) credentials.name = nickname.value.trim();
    rememberCredentials(challenge.name, credentials);
    page.start(actions.lobbyFor(event.submitter));
  }

  const node = el(
    'form',
    { class: 'panel stack', onsubmit },
    heading,
    challenge.description && el('p', {}, challenge.description),
    stage.help && el('p', { class: 'muted small' }, stage.help),
    ruleBadges(challenge),
    timing,
    hasTicket && player && el('p', {}, 'Playing as ', el('bdi', {}, player)),
    !(hasTicket && player) && el('label', { class: 'field' }, label, input),
    key === 'code' &&
      el('label', { class: 'field' }, 'Name, unless the host has listed it', nickname),
    problem && el('p', { class: 'error', role: 'alert' }, problem),
    actions.node,
  );
  actions.node.querySelector('button')?.toggleAttribute('data-focus');
  const refreshAtTurn = windowWatcher(page);
  return {
    node,
    frame() {
      refreshAtTurn();
      setText(heading, HEADINGS[page.challenge.window.state]);
      setText(timing, describeWindow(page));
      actions.node.hidden = page.challenge.window.state !== 'open';
    },
  };
}

/** @typedef {{node: HTMLElement, lobbyFor: (button: Element | null) => string | undefined}} Actions */

/** @returns {Actions} */
function soloActions() {
  const node = el('div', { class: 'stack' }, el('button', { class: 'primary' }, 'Start'));
  return { node, lobbyFor: () => undefined };
}

/** @returns {Actions} */
function lobbyActions() {
  const invitation = new URLSearchParams(location.search).get('lobby') ?? '';
  const code = el('input', { value: invitation, autocomplete: 'off', placeholder: 'Optional' });
  const join = el('button', { class: 'primary' });
  const create = el('button', {}, 'New private lobby');
  const relabel = () => setText(join, code.value.trim() ? 'Join this lobby' : 'Play with anyone');
  code.addEventListener('input', relabel);
  relabel();
  const field = el('label', { class: 'field' }, 'Lobby code', code);
  return {
    node: el('div', { class: 'stack' }, field, el('div', { class: 'actions' }, join, create)),
    lobbyFor: (button) => (button === create ? 'new' : code.value.trim() || undefined),
  };
}

/**
 * Returns a function that reads the challenge again once its window has opened or closed.
 * @param {Page} page
 */
function windowWatcher(page) {
  let notBeforeMs = 0;
  return () => {
    const { state, opens, closes } = page.challenge.window;
    const passed = state !== 'closed' && page.secondsUntil(state === 'open' ? closes : opens) <= 0;
    if (!passed || performance.now() < notBeforeMs) return;
    notBeforeMs = performance.now() + REFRESH_MS;
    // If it fails, the next try is a moment away.
    page.refresh().catch(() => {});
  };
}

/** @param {Page} page */
function describeWindow({ challenge, secondsUntil }) {
  const { state, opens, closes } = challenge.window;
  if (state === 'closed') return 'This challenge has closed.';
  if (state === 'not_yet') return `Opens in ${formatSpan(secondsUntil(opens))}.`;
  const left = secondsUntil(closes);
  if (left === Infinity) return '';
  if (left >= challenge.duration) return `Closes in ${formatSpan(left)}.`;
  return `It closes soon: you have ${formatSpan(left)}, not the full ${formatSpan(challenge.duration)}.`;
}
