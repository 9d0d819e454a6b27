// The board for a whole room. It asks for the public one, so a freeze and hidden names hold.
import { el, fill, setText } from '../lib/dom.js';
import { formatSeconds, plural } from '../lib/format.js';
import { watch } from '../../tickd.js';
import { adminToken, getAsHost, withQuery } from './api.js';
import { joinLink, qrImage } from './share.js';
import { button, openDialog } from './ui.js';
/** @import { Scope } from './ui.js' */

const REFRESH_MS = 2000;

/** @param {{rank: number, name: string, score: number, seconds?: number}} entry */
function place({ rank, name, score, seconds }) {
  return el(
    'li',
    { 'data-rank': rank },
    el('b', {}, rank),
    el('bdi', {}, name),
    el('small', {}, seconds !== undefined && formatSeconds(seconds)),
    el('strong', {}, score),
  );
}

const describeTotal = (/** @type {number} */ total) =>
  total ? plural(total, 'player') : 'No results yet';

/** @typedef {(entries: any[] | undefined, note: string) => void} Show */

/** @type {(scope: Scope, show: Show) => () => void} */
function followBoard({ challenge, window }, show) {
  const path = `v1/challenges/${encodeURIComponent(challenge.name)}/leaderboard`;
  const refresh = () =>
    getAsHost(withQuery(path, { window, limit: 10 })).then(
      ({ entries, total, frozen }) =>
        show(entries, frozen ? 'The board is frozen' : describeTotal(total)),
      () => show(undefined, 'Reconnecting…'),
    );
  const timer = setInterval(refresh, REFRESH_MS);
  refresh();
  return () => clearInterval(timer);
}

/** @type {(heat: string, show: Show) => () => void} */
function followHeat(heat, show) {
  const session = watch({ heat, key: adminToken() });
  session.on('standings', ({ entries, players, final }) =>
    show(entries, final ? 'Final standings' : `${plural(players, 'player')}, live`),
  );
  session.on('error', ({ message }) => show(undefined, message));
  return () => session.close();
}

/**
 * @param {Scope} scope
 * @param {string} [heat] shows its standings in place of the board
 */
export function openProjector(scope, heat) {
  const { challenge } = scope;
  const link = joinLink(challenge);
  const places = el('ol', { class: 'places' });
  const note = el('p', { class: 'muted' });
  const screen = el(
    'div',
    { class: 'screen' },
    el(
      'div',
      { class: 'spread' },
      el('div', {}, el('h2', {}, challenge.title), note),
      button('Close', () => dialog.close()),
    ),
    places,
    el(
      'div',
      { class: 'join' },
      qrImage(link),
      el('p', {}, link.replace(/^https?:\/\//, '')),
      challenge.entry === 'code' && el('p', { class: 'muted' }, 'Have your code ready'),
    ),
  );
  const dialog = openDialog('Projector board', 'projector', screen);
  // A phone may not allow it, and the dialog fills the window anyway.
  screen.requestFullscreen?.().catch(() => {});
  /** @type {Show} */
  const show = (entries, text) => {
    if (entries) fill(places, ...entries.map(place));
    setText(note, text);
  };
  dialog.onclose = heat ? followHeat(heat, show) : followBoard(scope, show);
}
