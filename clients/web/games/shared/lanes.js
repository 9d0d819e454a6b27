// How far each seat has come, for games in which players race through the same list.
import { el, setText } from '../../lib/dom.js';

/** @param {import('../../lib/renderer.js').Scene} scene */
export function mountLanes(scene) {
  const node = el('ul', { class: 'lanes', 'aria-label': 'Progress' });
  const lanes = Array.from(scene.view.players ?? [null], (_, seat) => {
    const name = scene.names[seat] ?? `Player ${seat + 1}`;
    const bar = el('progress', { 'aria-label': name, max: scene.view.count });
    const figure = el('span', { class: 'numeric' });
    const mine = !scene.readOnly && seat === scene.seat;
    node.append(el('li', { 'aria-current': mine }, el('bdi', {}, name), bar, figure));
    return { bar, figure };
  });
  node.hidden = lanes.length < 2;
  return {
    node,
    /** @type {(seat: number, steps: number, score: number) => void} */
    set(seat, steps, score) {
      lanes[seat].bar.value = steps;
      setText(lanes[seat].figure, score);
    },
  };
}
