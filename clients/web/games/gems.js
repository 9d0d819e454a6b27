// Gem Collector. The world is drawn at the instant when an input sent now takes effect, so the
// basket answers at once and what looks like a catch is one.
import { el, stat } from '../lib/dom.js';
import { Painter } from './gems/painter.js';
import { Prediction } from './gems/prediction.js';
import { steer } from './gems/steering.js';

export const help =
  'Steer with ← → or A D, or hold either side of the field. A red mine costs a life.';
export const stylesheet = new URL('gems.css', import.meta.url);

export const poster = {
  score: 0,
  lives: 3,
  basket: 130,
  objects: [
    { x: 70, y: 130 },
    { x: 140, y: 330 },
    { x: 730, y: 250 },
    { x: 660, y: 90 },
    { x: 670, y: 370, bad: true },
  ],
  particles: {},
};

const MOST_HEARTS = 5;

/** @type {import('../lib/renderer.js').Mount} */
export function mount(root, scene) {
  const score = stat('Gems');
  const lives = stat('Lives');
  lives.node.classList.add('gems-lives');
  const canvas = el('canvas', { role: 'img', 'aria-label': 'Falling gems, and the basket' });
  const pads = [
    el('button', { type: 'button', 'aria-label': 'Move left' }, '←'),
    el('button', { type: 'button', 'aria-label': 'Move right' }, '→'),
  ];
  const controls = el(
    'div',
    { class: 'gems' },
    el('div', { class: 'gems-field' }, canvas, el('div', { class: 'hud' }, score.node, lives.node)),
    !scene.readOnly && el('div', { class: 'gems-pads' }, ...pads),
  );
  root.append(controls);

  const painter = new Painter(canvas, scene.signal);
  const prediction = new Prediction(scene);
  const steering = scene.readOnly ? undefined : steer(controls, pads, scene, prediction);
  let livesBefore = scene.view.lives;

  return {
    update(view) {
      prediction.reconcile();
      steering?.update();
      if (view.lives < livesBefore) scene.announce(`Hit by a mine. Lives left: ${view.lives}.`);
      livesBefore = view.lives;
    },
    frame() {
      const world = prediction.advance();
      painter.draw(world);
      score.set(scene.view.goal ? `${world.score} / ${scene.view.goal}` : world.score);
      lives.set(world.lives > MOST_HEARTS ? `${world.lives}` : '♥'.repeat(world.lives) || '0');
    },
  };
}
