// Lobbies that wait, and the heats that they have become.
import { el, setText } from '../lib/dom.js';
import { formatClock, plural } from '../lib/format.js';
import { watch } from '../../tickd.js';
import { adminToken, read } from './api.js';
import { command } from './commands.js';
import { watchSession } from './live.js';
import { openProjector } from './projector.js';
import { RANK_COLUMN, SCORE_COLUMNS } from './results.js';
import { invitation } from './share.js';
import { table } from './table.js';
import { button, openDialog, section } from './ui.js';
/** @import { Panel, Scope } from './ui.js' */

// Each heat that is shown takes a connection.
const MOST_HEATS = 8;

/** @type {(challenge: any, lobby: string) => void} */
function invite(challenge, lobby) {
  const close = button('Close', () => dialog.close());
  const dialog = openDialog(
    `Lobby ${lobby}`,
    'card watching',
    el('div', { class: 'spread' }, el('h2', {}, `Lobby ${lobby}`), close),
    invitation(challenge, lobby),
  );
}

/** @param {any} challenge */
function lobbyTable(challenge) {
  return table({
    key: (row) => row.lobby,
    empty: 'No lobby is waiting.',
    columns: [
      { label: 'Lobby', kind: 'lead', text: (row) => row.lobby },
      { label: 'Players', kind: 'numeric', text: (row) => `${row.players} of ${row.capacity}` },
      {
        label: 'Starts',
        text: ({ startsIn }) =>
          startsIn ? `In ${formatClock(startsIn)}` : 'When full, or started',
      },
      { label: 'Waiting', kind: 'wide', text: (row) => row.names.join(', ') || '–' },
    ],
    actions: [
      { label: 'Invite', run: ({ lobby }) => invite(challenge, lobby) },
      {
        label: 'Start',
        when: (row) => row.players > 0,
        run: ({ lobby }) => command('start-lobby', { lobby }),
      },
    ],
  });
}

/**
 * @param {Scope} scope
 * @param {string} heat
 */
function heatCard(scope, heat) {
  const standings = table({
    key: (row) => `${row.session} ${row.name}`,
    empty: 'Standings come when it starts.',
    columns: [
      RANK_COLUMN,
      { label: 'Player', kind: 'lead', text: (row) => row.name },
      { label: 'State', text: (row) => row.outcome ?? 'playing' },
      ...SCORE_COLUMNS,
    ],
    actions: [
      {
        label: 'Watch',
        when: (row) => !row.outcome,
        run: (row) => watchSession(row.session, scope.challenge.game, row.name),
      },
    ],
  });
  const controls = Object.entries({ Pause: 'pause', Resume: 'resume', 'Add time': 'add-time' }).map(
    ([label, action]) => button(label, () => command(action, { heat }, 'the whole heat')),
  );
  const note = el('span', { class: 'muted' });
  const session = watch({ heat, key: adminToken() });
  session.on('error', ({ message }) => setText(note, message));
  session.on('standings', ({ entries, players, final }) => {
    standings.set(entries);
    setText(note, `${plural(players, 'player')}${final ? ', final' : ''}`);
    for (const control of controls) control.hidden = Boolean(final);
  });
  const tools = [note, ...controls, button('Project', () => openProjector(scope, heat))];
  return { node: section(`Heat ${heat.slice(0, 6)}`, tools, standings.node), session };
}

/** @type {(scope: Scope) => Panel} */
export function lobbiesPanel(scope) {
  const fields = { challenge: scope.challenge.name };
  const lobbies = lobbyTable(scope.challenge);
  const open = button('Open a lobby', () => command('open-lobby', fields), 'small primary');
  const heats = el('div', { class: 'stack' });
  /** @type {Map<string, ReturnType<typeof heatCard>>} */
  const cards = new Map();
  let closed = false;

  /** A finished heat stays, with its final standings, until its place is needed. */
  function showHeats(/** @type {Set<string>} */ running) {
    for (const heat of running) {
      const done = [...cards.keys()].find((shown) => !running.has(shown));
      if (!cards.has(heat) && cards.size === MOST_HEATS && done) drop(done);
      if (cards.has(heat) || cards.size === MOST_HEATS) continue;
      const card = heatCard(scope, heat);
      cards.set(heat, card);
      heats.prepend(card.node);
    }
  }
  function drop(/** @type {string} */ heat) {
    cards.get(heat)?.session.close();
    cards.get(heat)?.node.remove();
    cards.delete(heat);
  }
  return {
    nodes: [section('Lobbies', [open], lobbies.node), heats],
    everyMs: 1000,
    async refresh() {
      const [waiting, { sessions }] = await Promise.all([
        read('lobbies', fields),
        read('sessions', { ...fields, limit: 200 }),
      ]);
      lobbies.set(waiting.lobbies);
      if (!closed) showHeats(new Set(/** @type {any[]} */ (sessions).flatMap((s) => s.heat ?? [])));
    },
    close() {
      closed = true;
      [...cards.keys()].forEach(drop);
    },
  };
}
