// The lobby: its code and link to share, who is there, and when it starts.
import { siteUrl } from '../lib/api.js';
import { el, fill, setText } from '../lib/dom.js';
import { formatSpan } from '../lib/format.js';
import { noticePanel } from './panels.js';
/** @import { Lobby, Session } from '../../tickd.js' */

/**
 * @param {Session} session
 * @param {Lobby} first
 * @param {() => void} leave
 * @returns {import('./overlay.js').Panel}
 */
export function lobbyPanel(session, first, leave) {
  const link = siteUrl(
    `play/${encodeURIComponent(first.challenge)}?${new URLSearchParams({ lobby: first.lobby })}`,
  );
  const field = el('input', { value: link, readonly: true, 'aria-label': 'Link to this lobby' });
  const copy = el('button', { class: 'primary', onclick: copyLink }, 'Copy link');
  const count = el('p', { role: 'status' });
  const names = el('p', { class: 'row' });
  const start = el('p', { class: 'notice' });

  // The clipboard needs HTTPS. On a local network, the selected link is ready for Ctrl+C.
  function copyLink() {
    field.select();
    navigator.clipboard?.writeText(link).then(
      () => setText(copy, 'Copied'),
      () => {},
    );
  }

  /** @type {Lobby | undefined} */
  let shown;
  function frame() {
    const { lobby, lobbyStartsIn } = session;
    if (!lobby) return;
    const when =
      lobbyStartsIn === undefined ? 'when it is full' : `in ${formatSpan(lobbyStartsIn)}`;
    setText(start, `Starts ${when}`);
    if (lobby === shown) return;
    shown = lobby;
    setText(count, `${lobby.players} of ${lobby.capacity} players`);
    const unnamed = lobby.players - lobby.names.length;
    const labels = [...lobby.names, ...(unnamed > 0 ? [`and ${unnamed} more`] : [])];
    fill(names, ...labels.map((label) => el('bdi', { class: 'badge' }, label)));
  }

  const { node } = noticePanel(
    'Waiting for players',
    'Send friends this code, or the link.',
    el('p', { class: 'lobby-code' }, first.lobby),
    el('div', { class: 'share' }, field, copy),
    count,
    names,
    start,
    el('button', { onclick: leave }, 'Leave'),
  );
  return { node, frame };
}
