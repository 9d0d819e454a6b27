// The host's console at /host: signing in, choosing a challenge, and keeping one panel fresh.
import { Unauthorized, adminToken, keepToken, read } from './console/api.js';
import { auditPanel } from './console/audit.js';
import { command } from './console/commands.js';
import { livePanel } from './console/live.js';
import { lobbiesPanel } from './console/lobbies.js';
import { openProjector } from './console/projector.js';
import { attemptsPanel, boardPanel, questionsPanel } from './console/results.js';
import { sharePanel } from './console/share.js';
import { button, changes } from './console/ui.js';
import { getJson } from './lib/api.js';
import { byId, el, fill, setText } from './lib/dom.js';
import { CLOCK_LABELS, formatSpan } from './lib/format.js';
/** @import { Panel, Scope } from './console/ui.js' */

const HEADER_EVERY_MS = 3000;
/** @type {Record<string, string>} */
const WINDOW_STATES = { open: 'Open', not_yet: 'Not open yet', closed: 'Closed' };

/** @type {{label: string, open(scope: Scope): Panel, when?(challenge: any): boolean}[]} */
const TABS = [
  { label: 'Live', open: livePanel },
  { label: 'Lobbies', open: lobbiesPanel, when: ({ heat, players }) => heat > 0 || players > 1 },
  { label: 'Board', open: boardPanel },
  { label: 'Attempts', open: attemptsPanel },
  { label: 'Questions', open: questionsPanel, when: ({ game }) => game === 'quiz' },
  { label: 'Share', open: sharePanel },
  { label: 'Audit', open: auditPanel },
];

const challengePicker = /** @type {HTMLSelectElement} */ (byId('challenge'));
const windowPicker = /** @type {HTMLSelectElement} */ (byId('window'));
/** @type {any[]} */
let challenges = [];
/** @type {{key: string, scope: Scope, panel: Panel, stop(): void} | undefined} */
let shown;
let stopHeader = () => {};

/** The address holds what is on show, so that a reload and the back button work. */
const chosen = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const addressOf = (/** @type {object} */ change) =>
  `#${new URLSearchParams({ ...chosen(), ...change })}`;

/**
 * Calls `refresh` now, every so often and after each command, but never twice at once.
 * @param {() => Promise<unknown> | undefined} refresh
 * @param {number} everyMs
 */
function keepFresh(refresh, everyMs) {
  let queue = Promise.resolve();
  let waiting = 0;
  let stopped = false;
  const turn = async () => {
    try {
      if (!stopped) await refresh();
      setText(byId('trouble'), '');
    } catch (error) {
      if (!stopped) showTrouble(/** @type {Error} */ (error));
    }
    waiting--;
  };
  const request = () => {
    if (waiting >= 2) return;
    waiting++;
    queue = queue.then(turn);
  };
  const timer = setInterval(() => document.hidden || waiting || request(), everyMs);
  changes.addEventListener('change', request);
  request();
  return () => {
    stopped = true;
    clearInterval(timer);
    changes.removeEventListener('change', request);
  };
}

/** @param {Error} error */
function showTrouble(error) {
  if (error instanceof Unauthorized) return signOut('That is not the admin token.');
  const unreachable = error instanceof TypeError;
  byId('console').hidden = false;
  setText(
    byId('trouble'),
    unreachable ? 'The daemon does not answer. Trying again…' : error.message,
  );
}

/**
 * Rebuilds a picker only when it must, as that closes its open list.
 * @param {HTMLSelectElement} picker
 * @param {[value: string, label: string][]} options
 * @param {string} value
 */
function setOptions(picker, options, value) {
  if (picker.dataset.options !== String(options)) {
    picker.dataset.options = String(options);
    fill(picker, ...options.map(([id, label]) => el('option', { value: id }, label)));
  }
  if (picker.value !== value) picker.value = value;
}

/** @param {Scope} scope */
function showHeader({ challenge, window }) {
  const clock = CLOCK_LABELS[challenge.deadline].toLowerCase();
  const badge = (/** @type {string} */ text, tone = '') =>
    el('span', { class: 'badge', 'data-tone': tone }, text);
  setText(byId('title'), challenge.title);
  fill(
    byId('badges'),
    badge(WINDOW_STATES[challenge.window.state], challenge.window.state === 'open' ? 'good' : ''),
    challenge.paused && badge('Paused by the host', 'warn'),
    challenge.frozen && badge('Public board frozen', 'warn'),
    badge(`${formatSpan(challenge.duration)} of ${clock}`),
    badge(`${challenge.entry} entry`),
  );
  setOptions(
    challengePicker,
    challenges.map(({ name, title }) => [name, title]),
    challenge.name,
  );
  const windows = [...new Set([challenge.window.id, ...challenge.windows])];
  setOptions(
    windowPicker,
    windows.map((id) => [id, id || 'Undated']),
    window,
  );
  byId('window-field').hidden = windows.length < 2;
  setText(byId('hold'), challenge.paused ? 'Resume everyone' : 'Pause everyone');
  setText(byId('freeze'), challenge.frozen ? 'Unfreeze board' : 'Freeze board');
}

function closePanel() {
  shown?.stop();
  shown?.panel.close?.();
  shown = undefined;
  fill(byId('panel'));
}

function show() {
  const choice = chosen();
  const challenge = challenges.find(({ name }) => name === choice.challenge) ?? challenges[0];
  if (!challenge || !adminToken()) return;
  const scope = { challenge, window: choice.window || challenge.window.id };
  showHeader(scope);
  const tabs = TABS.filter(({ when }) => when?.(challenge) ?? true);
  const tab = tabs.find(({ label }) => label === choice.tab) ?? tabs[0];
  const key = JSON.stringify([
    challenge.name,
    challenge.link,
    scope.window,
    tab.label,
    tabs.length,
  ]);
  if (shown?.key === key) return void (shown.scope = scope);
  closePanel();
  const hadFocus = byId('tabs').contains(document.activeElement);
  const links = tabs.map(({ label }) =>
    el(
      'a',
      { href: addressOf({ tab: label }), 'aria-current': label === tab.label ? 'page' : null },
      label,
    ),
  );
  fill(byId('tabs'), ...links);
  if (hadFocus) links[tabs.indexOf(tab)].focus();
  const panel = tab.open(scope);
  fill(byId('panel'), ...panel.nodes);
  shown = { key, scope, panel, stop: keepFresh(() => panel.refresh?.(), panel.everyMs ?? 60_000) };
}

async function refreshHeader() {
  const [states, described] = await Promise.all([read('challenges'), getJson('v1/challenges')]);
  if (!adminToken()) return;
  challenges = /** @type {any[]} */ (described.challenges).flatMap((challenge) => {
    const state = /** @type {any[]} */ (states.challenges).find((c) => c.name === challenge.name);
    return state ? { ...state, ...challenge } : [];
  });
  byId('sign-in').hidden = true;
  byId('console').hidden = byId('account').hidden = false;
  show();
}

function signIn() {
  stopHeader();
  stopHeader = keepFresh(refreshHeader, HEADER_EVERY_MS);
}

function signOut(cause = '') {
  keepToken();
  stopHeader();
  closePanel();
  byId('console').hidden = byId('account').hidden = true;
  byId('sign-in').hidden = false;
  setText(byId('sign-in-error'), cause);
  byId('token').focus();
}

function addControls() {
  /** @type {(label: string, action: (challenge: any) => string, kind?: string) => HTMLElement} */
  const forAll = (label, action, kind = '') => {
    const run = () => {
      const challenge = shown?.scope.challenge;
      if (challenge) command(action(challenge), { challenge: challenge.name }, 'everyone playing');
    };
    return button(label, run, kind);
  };
  const hold = forAll('Pause everyone', ({ paused }) => (paused ? 'resume' : 'pause'), 'primary');
  const freeze = forAll('Freeze board', ({ frozen }) => (frozen ? 'unfreeze' : 'freeze'));
  fill(
    byId('controls'),
    Object.assign(hold, { id: 'hold' }),
    forAll('Add time', () => 'add-time'),
    forAll('Set speed', () => 'scale'),
    Object.assign(freeze, { id: 'freeze' }),
    button('Projector', () => shown && openProjector(shown.scope), ''),
    forAll('End all', () => 'end', 'danger'),
  );
}

addControls();
byId('reload').onclick = () => command('reload');
byId('sign-out').onclick = () => signOut();
byId('sign-in').onsubmit = (event) => {
  event.preventDefault();
  const field = /** @type {HTMLInputElement} */ (byId('token'));
  const token = field.value.trim();
  field.value = '';
  if (!/^[!-~]+$/.test(token)) return signOut('That is not the admin token.');
  keepToken(token);
  signIn();
};
challengePicker.onchange = () => {
  location.hash = addressOf({ challenge: challengePicker.value, window: '' });
};
windowPicker.onchange = () => (location.hash = addressOf({ window: windowPicker.value }));
addEventListener('hashchange', show);
if (adminToken()) signIn();
else signOut();
