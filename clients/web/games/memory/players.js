// With several seats: whose turn it is, and each player's pairs and time bank.
import { el, setText } from '../../lib/dom.js';
import { formatClock, plural } from '../../lib/format.js';

/** @param {import('../../lib/renderer.js').Scene} scene */
export function mountPlayers(scene) {
  const isMine = (/** @type {number} */ seat) => !scene.readOnly && seat === scene.seat;
  const nameOf = (/** @type {number} */ seat) => scene.names[seat] ?? `Player ${seat + 1}`;
  const seats = Array.from(scene.view.players, (_, seat) => {
    const pairs = el('span', { class: 'muted' });
    const bank = el('b', { class: 'numeric', role: 'timer', 'aria-label': 'Time bank' });
    const name = el('bdi', {}, nameOf(seat));
    return { pairs, bank, node: el('li', {}, name, bank, pairs) };
  });
  const turn = el('p', { class: 'memory-turn' });
  const list = el('ul', { class: 'memory-players' }, ...seats.map(({ node }) => node));

  return {
    node: el('div', {}, list, turn),
    /** @param {any} before the view that was shown last */
    update(before) {
      const { view } = scene;
      seats.forEach(({ node, pairs }, seat) => {
        const player = view.players[seat];
        node.ariaCurrent = String(seat === view.turn);
        const note = player.out ? ', out of time' : isMine(seat) ? ' (you)' : '';
        setText(pairs, plural(player.pairs, 'pair') + note);
      });
      const whose = isMine(view.turn) ? 'Your turn' : `${nameOf(view.turn)}’s turn`;
      if (view.turn !== before.turn || !turn.textContent) scene.announce(whose);
      setText(turn, whose);
    },
    frame() {
      seats.forEach(({ bank }, seat) => {
        setText(bank, formatClock(scene.value(scene.view.players[seat].bank)));
      });
    },
  };
}
