// The sessions that are running now.
import { el, setText, stat } from '../lib/dom.js';
import { CLOCK_LABELS, formatClock, formatSeconds } from '../lib/format.js';
import { openStage } from '../lib/stage.js';
import { watch } from '../../tickd.js';
import { adminToken, read } from './api.js';
import { command } from './commands.js';
import { table } from './table.js';
import { button, changes, openDialog, section } from './ui.js';
/** @import { Panel, Scope } from './ui.js' */

const MOST_SHOWN = 100;

/** @type {(session: any, member: string) => string} */
const ofSeats = (session, member) =>
  session.seats.map((/** @type {any} */ s) => s[member]).join(', ');
const namesOf = (/** @type {any} */ session) => ofSeats(session, 'name');
const isAway = (/** @type {any} */ session) =>
  !session.seats.some((/** @type {any} */ s) => s.connected);
const isHeld = (/** @type {any} */ session) => session.holders?.includes('host');

/** @param {any} session */
function stateOf(session) {
  if (session.paused) return `Paused: ${session.holders.join(', ')}`;
  if (isAway(session)) return 'Disconnected';
  return session.scale === 1 ? 'Playing' : `Playing at ${session.scale}×`;
}

/**
 * @param {string} label
 * @param {string} action
 */
function control(label, action) {
  const run = (/** @type {any} */ row) => command(action, { session: row.session }, namesOf(row));
  return { label, run };
}

/**
 * Shows a session as it is played, with its clocks.
 * @param {string} id
 * @param {string} game
 * @param {string} title
 */
export async function watchSession(id, game, title) {
  const root = el('div');
  const status = el('p', { class: 'muted', role: 'status' });
  const clocks = { ...CLOCK_LABELS, dropped: 'Dropped', outage: 'Outage' };
  const stats = Object.entries(clocks).map(([name, label]) => ({ name, ...stat(label) }));
  const stage = await openStage(root, game);
  const dialog = openDialog(
    `Watching ${title}`,
    'card watching',
    el(
      'div',
      { class: 'spread' },
      el('h2', {}, title),
      button('Close', () => dialog.close()),
    ),
    root,
    el('div', { class: 'readings' }, ...stats.map(({ node }) => node)),
    status,
  );
  const session = watch({ session: id, key: adminToken() });
  stage.follow(session);
  session.on('error', ({ message }) => setText(status, message));
  const showClocks = () => {
    const time = /** @type {Record<string, any>} */ (session.time);
    for (const { name, set } of stats) set(formatSeconds(time[`${name}Seconds`]));
  };
  session.onFrame(showClocks, { whilePaused: true });
  dialog.onclose = () => {
    stage.close();
    session.close();
  };
}

/** @param {any} challenge */
function sessionTable(challenge) {
  return table({
    key: (row) => row.session,
    empty: 'Nobody is playing. The Share section has the link.',
    columns: [
      { label: 'Player', kind: 'lead', text: namesOf },
      { label: 'Score', kind: 'numeric', text: (row) => ofSeats(row, 'score') },
      {
        label: `${CLOCK_LABELS[challenge.deadline]} left`,
        kind: 'numeric',
        text: (row) => formatClock(row.deadlineRemaining),
      },
      { label: 'State', text: stateOf, tone: (r) => (r.paused || isAway(r) ? 'warn' : 'good') },
    ],
    actions: [
      { label: 'Watch', run: (row) => watchSession(row.session, row.game, namesOf(row)) },
      { ...control('Pause', 'pause'), when: (row) => !isHeld(row) },
      { ...control('Resume', 'resume'), when: isHeld },
      control('Add time', 'add-time'),
      control('Speed', 'scale'),
      { ...control('End', 'end'), danger: true },
      { ...control('Void', 'void'), danger: true },
    ],
  });
}

/** @type {(scope: Scope) => Panel} */
export function livePanel({ challenge }) {
  const list = sessionTable(challenge);
  const count = el('p', { class: 'muted' });
  const search = el('input', {
    type: 'search',
    class: 'small',
    placeholder: 'Find a player',
    'aria-label': 'Find a player',
    oninput: () => changes.dispatchEvent(new Event('change')),
  });
  return {
    nodes: [section('Live sessions', [search], list.node, count)],
    everyMs: 1000,
    async refresh() {
      const wanted = search.value.trim().toLowerCase();
      const limit = wanted ? 10_000 : MOST_SHOWN;
      const { matched, sessions } = await read('sessions', { challenge: challenge.name, limit });
      const rows = /** @type {any[]} */ (sessions)
        .filter((row) => `${namesOf(row)} ${ofSeats(row, 'player')}`.toLowerCase().includes(wanted))
        .sort((a, b) => namesOf(a).localeCompare(namesOf(b)) || a.session.localeCompare(b.session))
        .slice(0, MOST_SHOWN);
      list.set(rows);
      setText(count, rows.length < matched ? `Showing ${rows.length} of ${matched} sessions.` : '');
    },
  };
}
