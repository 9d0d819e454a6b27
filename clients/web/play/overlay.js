// The one panel that covers the game: entry, lobby, countdown, pause menu or result.
import { byId, fill, setText } from '../lib/dom.js';

/**
 * @typedef {object} Panel
 * @property {HTMLElement} node
 * @property {() => void} [frame] runs ten times a second while the panel shows
 * @property {boolean} [animated] makes that every frame
 */

const TOAST_MS = 4000;

/** @type {Panel | undefined} */
let shown;
/** @type {Element | null} */
let focusBefore = null;
let toastTimer = 0;

/** @param {Panel} [panel] none uncovers the game */
export function showPanel(panel) {
  const overlay = byId('overlay');
  if (!shown) focusBefore = document.activeElement;
  shown = panel;
  overlay.hidden = !panel;
  byId('stage').inert = Boolean(panel);
  fill(overlay, panel?.node);
  // An embedded page that takes the focus unasked would take it from the page around it.
  const focus = panel ? overlay.querySelector('[data-focus]') : focusBefore;
  if (focus instanceof HTMLElement && (parent === window || document.hasFocus())) {
    focus.focus({ preventScroll: true });
  }
  // A phone's keyboard may have scrolled the page away from the game.
  if (!panel) scrollTo(0, 0);
  if (panel?.frame) animate(panel);
}

/** @param {Panel} panel */
function animate(panel) {
  if (panel !== shown) return;
  panel.frame?.();
  if (panel.animated) requestAnimationFrame(() => animate(panel));
  else setTimeout(animate, 100, panel);
}

/** @param {string} text */
export function toast(text) {
  setText(byId('toast'), text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => setText(byId('toast'), ''), TOAST_MS);
}
