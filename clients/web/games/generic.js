// For a game with no page of its own: shows the view as it is, and sends any input.
// A view's `actions`, a list of {label, input}, become buttons.
import { isTrack } from '../../tickd.js';
import { el, fill, setText } from '../lib/dom.js';
/** @import { Scene } from '../lib/renderer.js' */

export const help = 'This game has no page of its own, so you see its view and send its inputs.';
export const stylesheet = new URL('generic.css', import.meta.url);

/** @type {import('../lib/renderer.js').Mount} */
export function mount(root, scene) {
  const tree = el('section', { class: 'generic-view', 'aria-label': 'View', tabindex: 0 });
  const actions = el('div', { class: 'row' });
  const problem = el('p', { class: 'error', role: 'status' });
  /** @param {unknown} data */
  const send = (data) => {
    setText(problem, '');
    scene.input(data);
  };
  const form = makeForm(send, problem);
  const controls = el('fieldset', { class: 'stack', hidden: scene.readOnly }, actions, form);
  root.append(el('div', { class: 'generic stack' }, tree, controls, problem));

  /** @type {(() => void)[]} */
  let painters = [];
  const frame = () => painters.forEach((paint) => paint());
  return {
    update(view) {
      const { actions: offered, ...rest } = view;
      const list = Array.isArray(offered) && offered.every((action) => action?.input);
      painters = [];
      fill(tree, show(list ? rest : view, scene, painters));
      showActions(actions, list ? offered : [], send);
      controls.disabled = !scene.canPlay;
      frame();
    },
    frame,
    refused: ({ message }) => setText(problem, message),
  };
}

/**
 * @param {(data: unknown) => void} send
 * @param {HTMLElement} problem
 */
function makeForm(send, problem) {
  const field = el('input', { placeholder: '{"move": 1}', spellcheck: 'false', required: true });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    try {
      send(JSON.parse(field.value));
    } catch (error) {
      setText(problem, `That is not JSON: ${/** @type {Error} */ (error).message}`);
    }
  };
  const label = el('label', { class: 'field' }, 'Input, as JSON', field);
  return el('form', { onsubmit }, label, el('button', {}, 'Send'));
}

/**
 * Buttons are reused, so that the focus stays where it is.
 * @param {HTMLElement} row
 * @param {{label?: string, input: object}[]} actions
 * @param {(data: unknown) => void} send
 */
function showActions(row, actions, send) {
  while (row.children.length > actions.length) row.lastElementChild?.remove();
  actions.forEach(({ label, input }, index) => {
    const button = row.children[index] ?? row.appendChild(el('button', { class: 'primary' }));
    setText(button, label ?? JSON.stringify(input));
    // An empty Lua table comes as an array, but an input is always an object.
    /** @type {HTMLElement} */ (button).onclick = () => send({ ...input });
  });
}

/**
 * @param {any} value
 * @param {Scene} scene
 * @param {(() => void)[]} painters gets one for each track
 * @returns {HTMLElement}
 */
function show(value, scene, painters) {
  if (isTrack(value)) {
    const node = el('b');
    painters.push(() => setText(node, scene.value(value).toFixed(2)));
    return node;
  }
  if (typeof value !== 'object' || value === null) return el('b', { dir: 'auto' }, String(value));
  if (Array.isArray(value)) {
    return el('ol', {}, ...value.map((item) => el('li', {}, show(item, scene, painters))));
  }
  const keys = Object.keys(value).sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  const members = keys.map((key) =>
    el('div', {}, el('dt', {}, key), el('dd', {}, show(value[key], scene, painters))),
  );
  return el('dl', {}, ...members);
}
