// Building and updating the page. Text only ever becomes text nodes.

/** @typedef {Node | string | number | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} [attributes] `onclick` and the like add listeners. False, null
 *   and undefined leave an attribute out, but `aria-` attributes spell out true and false
 * @param {...Child} children
 */
export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined) continue;
    if (name.startsWith('on')) node.addEventListener(name.slice(2), /** @type {any} */ (value));
    else if (typeof value === 'boolean' && !name.startsWith('aria-')) {
      node.toggleAttribute(name, value);
    } else node.setAttribute(name, String(value));
  }
  return fill(node, ...children);
}

/**
 * Replaces a node's children. False, null and undefined are skipped.
 * @template {Element} Parent
 * @param {Parent} node
 * @param {...Child} children
 */
export function fill(node, ...children) {
  const shown = children.filter((child) => child || child === 0);
  node.replaceChildren(...shown.map((child) => (child instanceof Node ? child : String(child))));
  return node;
}

/**
 * Touches the node only if the text differs, so it is cheap on every frame.
 * @param {Node} node
 * @param {string | number} text
 */
export function setText(node, text) {
  if (node.textContent !== String(text)) node.textContent = String(text);
}

/** @param {string} id */
export function byId(id) {
  const node = document.getElementById(id);
  if (!node) throw new Error(`The page has no #${id}`);
  return node;
}

/**
 * A labelled figure.
 * @param {string} label
 * @param {string | number} [initial]
 */
export function stat(label, initial = '') {
  const value = el('b', {}, initial);
  const node = el('div', { class: 'stat' }, el('span', {}, label), value);
  return { node, set: (/** @type {string | number} */ text) => setText(value, text) };
}

/** @type {HTMLElement | undefined} */
let liveRegion;

/** @param {string} text is read out by screen readers */
export function announce(text) {
  liveRegion ??= document.body.appendChild(el('div', { class: 'sr-only', 'aria-live': 'polite' }));
  const line = liveRegion.appendChild(el('p', {}, text));
  setTimeout(() => line.remove(), 5000);
}
