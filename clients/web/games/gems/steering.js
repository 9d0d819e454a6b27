// Turns keys and touches into directions. Of all that are held, the newest wins.
/** @import { Scene } from '../../lib/renderer.js' */
/** @import { Prediction } from './prediction.js' */

/** @type {Record<string, number | undefined>} */
const KEYS = { ArrowLeft: -1, KeyA: -1, ArrowRight: 1, KeyD: 1 };

/**
 * @param {HTMLElement} surface each half steers to its side
 * @param {HTMLElement[]} pads the left and the right button, which show what is held
 * @param {Scene} scene
 * @param {Prediction} prediction
 */
export function steer(surface, pads, scene, prediction) {
  /** @type {Map<string | number, number>} the direction of each key and pointer that is down */
  const held = new Map();
  let couldPlay = false;

  function send() {
    const direction = [...held.values()].at(-1) ?? 0;
    pads.forEach((pad, index) => pad.classList.toggle('held', direction === 2 * index - 1));
    prediction.steer(direction);
  }

  /** @type {Hold} */
  const hold = (source, direction) => {
    if (direction) held.set(source, direction);
    else held.delete(source);
    send();
  };
  listenToKeys(hold, scene);
  listenToPointers(hold, surface, scene.signal);
  // A key that is let go in another window sends no keyup.
  const letGo = () => [...held.keys()].forEach((source) => hold(source));
  addEventListener('blur', letGo, { signal: scene.signal });

  return {
    // Keys may have changed during a pause or while the link was down.
    update() {
      if (scene.canPlay && !couldPlay) send();
      couldPlay = scene.canPlay;
    },
  };
}

/** @typedef {(source: string | number, direction?: number) => void} Hold */

/**
 * @param {Hold} hold
 * @param {Scene} scene
 */
function listenToKeys(hold, scene) {
  const { signal } = scene;
  /** @param {KeyboardEvent} event */
  const press = (event) => {
    const inField = event.target instanceof Element && event.target.matches('input, select');
    if (!KEYS[event.code] || inField || event.ctrlKey || event.metaKey || event.altKey) return;
    if (scene.canPlay) event.preventDefault();
    hold(event.code, KEYS[event.code]);
  };
  addEventListener('keydown', press, { signal });
  addEventListener('keyup', (event) => hold(event.code), { signal });
}

/**
 * @param {Hold} hold
 * @param {HTMLElement} surface
 * @param {AbortSignal} signal
 */
function listenToPointers(hold, surface, signal) {
  /** @param {PointerEvent} event */
  const point = (event) => {
    if (event.type === 'pointerdown') surface.setPointerCapture(event.pointerId);
    if (!surface.hasPointerCapture(event.pointerId)) return;
    const { left, width } = surface.getBoundingClientRect();
    hold(event.pointerId, event.clientX < left + width / 2 ? -1 : 1);
  };
  surface.addEventListener('pointerdown', point, { signal });
  surface.addEventListener('pointermove', point, { signal });
  surface.addEventListener('lostpointercapture', (event) => hold(event.pointerId), { signal });
  // A long press would open the menu.
  surface.addEventListener('contextmenu', (event) => event.preventDefault(), { signal });
}
