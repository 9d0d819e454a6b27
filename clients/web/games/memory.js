// Memory Match: a grid of buttons, for pointer, keyboard and screen reader alike.
import { el, stat } from '../lib/dom.js';
import { faceOf } from './memory/faces.js';
import { mountPlayers } from './memory/players.js';
/** @import { Scene } from '../lib/renderer.js' */

export const help =
  'Turn two cards at a time and find all the pairs. Tap a card, or use the arrow keys and Enter.';
export const stylesheet = new URL('memory.css', import.meta.url);

/** @type {import('../lib/renderer.js').Mount} */
export function mount(root, scene) {
  const count = scene.view.cards.length;
  const columns = columnsFor(count);
  const cards = Array.from({ length: count }, (_, index) => makeCard(() => pick(index)));
  const grid = makeGrid(
    cards.map(({ node }) => node),
    columns,
  );
  const pairs = stat('Pairs');
  const moves = stat('Moves');
  const players = scene.view.players && mountPlayers(scene);
  const hud = players?.node ?? el('div', { class: 'hud' }, pairs.node, moves.node);
  root.append(el('div', { class: 'memory stack' }, hud, grid));
  cards[0].node.tabIndex = 0;
  if (!scene.readOnly) cards[0].node.focus({ preventScroll: true });

  let before = scene.view;
  const draw = () => cards.forEach((card, index) => card.show(scene, index));

  /** @param {number} index */
  function pick(index) {
    if (!canPick(scene, index)) return;
    scene.input({ card: index });
    draw();
  }

  let pending = scene.pending;
  return {
    update(view) {
      pairs.set(`${view.pairs} / ${count / 2}`);
      moves.set(view.moves);
      draw();
      const news = describeChange(before, view);
      if (news) scene.announce(news);
      players?.update(before);
      before = view;
    },
    frame() {
      players?.frame();
      if (pending !== scene.pending) draw();
      pending = scene.pending;
    },
    refused: ({ message }) => scene.announce(message),
  };
}

/**
 * The squarest full grid, or a square one with a short last row if that would be a long strip.
 * @param {number} count
 */
function columnsFor(count) {
  const square = Math.ceil(Math.sqrt(count));
  return [square, square + 1, square + 2].find((columns) => count % columns === 0) ?? square;
}

/**
 * @param {Scene} scene
 * @param {number} index
 */
function canPick(scene, index) {
  const { cards, selected, turn = scene.seat } = scene.view;
  const asked = scene.pending.map(({ data }) => data.card);
  // Two cards that are on their way may match, so a third is worth sending.
  const waiting = selected.length === 2;
  const hidden = cards[index] === null && !asked.includes(index);
  return scene.canPlay && turn === scene.seat && hidden && !waiting;
}

/** @param {() => void} pick */
function makeCard(pick) {
  const front = el('span', { class: 'memory-front' });
  const sides = el('span', { class: 'memory-sides', 'aria-hidden': true }, front);
  const node = el(
    'button',
    { type: 'button', class: 'memory-card', tabindex: -1, onclick: pick },
    sides,
  );
  return {
    node,
    /** @type {(scene: Scene, index: number) => void} */
    show(scene, index) {
      const state = stateOf(scene, index);
      const face = scene.view.cards[index] === null ? undefined : faceOf(scene.view.cards[index]);
      // A card that turns back keeps its picture until it has turned.
      if (face) front.dataset.picture = face.picture;
      else if (node.dataset.state !== state) {
        setTimeout(() => scene.view.cards[index] === null && delete front.dataset.picture, 300);
      }
      const label = face ? `${face.name}${state === 'matched' ? ', matched' : ''}` : 'face down';
      node.dataset.state = state;
      node.ariaLabel = `Card ${index + 1}, ${label}`;
      node.ariaDisabled = String(!canPick(scene, index));
    },
  };
}

/**
 * @param {Scene} scene
 * @param {number} index
 */
function stateOf({ view, pending }, index) {
  if (view.cards[index] === null) {
    return pending.some(({ data }) => data.card === index) ? 'asked' : 'hidden';
  }
  if (!view.selected.includes(index)) return 'matched';
  return view.selected.length === 2 ? 'mismatch' : 'selected';
}

/**
 * The grid is one tab stop, and the arrow keys move within it.
 * @param {HTMLElement[]} buttons
 * @param {number} columns
 */
function makeGrid(buttons, columns) {
  /** @type {Record<string, number | undefined>} */
  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    const step = steps[event.key];
    if (!step) return;
    event.preventDefault();
    buttons[buttons.findIndex((button) => button === event.target) + step]?.focus();
  };
  /** @param {FocusEvent} event */
  const onfocusin = (event) => {
    for (const button of buttons) button.tabIndex = button === event.target ? 0 : -1;
  };
  const attributes = { role: 'group', 'aria-label': `Cards, in rows of ${columns}` };
  const grid = el('div', { class: 'memory-grid', ...attributes, onkeydown, onfocusin }, ...buttons);
  grid.style.setProperty('--columns', String(columns));
  grid.style.setProperty('--rows', String(Math.ceil(buttons.length / columns)));
  return grid;
}

/**
 * @param {any} before
 * @param {any} view
 */
function describeChange(before, view) {
  /** @type {(number | null)[]} */
  const cards = view.cards;
  const turned = cards.flatMap((face, index) =>
    face !== null && before.cards[index] === null ? `Card ${index + 1}: ${faceOf(face).name}.` : [],
  );
  if (view.pairs > before.pairs) turned.push(`A pair. ${view.pairs} of ${cards.length / 2} found.`);
  else if (view.moves > before.moves) turned.push('No match.');
  return turned.join(' ');
}
