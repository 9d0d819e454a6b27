// Small parts that the console's panels share.
import { byId, el, setText } from '../lib/dom.js';
/** @import { Child } from '../lib/dom.js' */

/**
 * What a panel is about. `challenge` joins /v1/challenges and /v1/admin/challenges.
 * @typedef {{challenge: any, window: string}} Scope
 */
/**
 * `refresh` is called once at first, then every `everyMs` and after each command.
 * @typedef {{nodes: Node[], refresh?(): Promise<unknown>, everyMs?: number, close?(): void}} Panel
 */

/** Fires "change" when the host has changed something. */
export const changes = new EventTarget();

/**
 * @param {string} title
 * @param {Child[]} tools go beside the title
 * @param {...Child} children
 */
export function section(title, tools, ...children) {
  const head = el('div', { class: 'spread' }, el('h2', {}, title));
  if (tools.length) head.append(el('div', { class: 'row' }, ...tools));
  return el('section', { class: 'card stack' }, head, ...children);
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {string} [kind] a class
 */
export function button(label, onclick, kind = 'small') {
  return el('button', { type: 'button', class: kind, onclick }, label);
}

let toastTimer = 0;

/**
 * @param {string} text
 * @param {boolean} [failed]
 */
export function toast(text, failed = false) {
  const node = byId('toast');
  node.className = failed ? 'failed' : '';
  setText(node, text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => setText(node, ''), failed ? 15_000 : 4000);
}

/**
 * Waits for something that the host asked for, and says how it went.
 * @template Reply
 * @param {Promise<Reply>} work
 * @param {(reply: Reply) => string} describe
 */
export async function report(work, describe) {
  try {
    toast(describe(await work));
  } catch (error) {
    toast(/** @type {Error} */ (error).message, true);
  }
  changes.dispatchEvent(new Event('change'));
}

/**
 * Shows a dialog, which is removed when it closes.
 * @param {string} label
 * @param {string} kind a class
 * @param {...Child} children
 */
export function openDialog(label, kind, ...children) {
  const dialog = el('dialog', { class: kind, 'aria-label': label }, ...children);
  dialog.addEventListener('close', () => dialog.remove());
  document.body.appendChild(dialog).showModal();
  return dialog;
}

/**
 * Asks before a command. Gives the number typed, or true if there is no `field`; false if cancelled.
 * @param {{title: string, text: string, verb: string, field?: string, input?: object}} question
 * @returns {Promise<number | boolean>}
 */
export function ask({ title, text, verb, field, input }) {
  const number = el('input', { type: 'number', step: 'any', required: true, ...input });
  const form = el(
    'form',
    { method: 'dialog', class: 'stack' },
    el('h2', {}, title),
    el('p', { class: 'muted' }, text),
    field && el('label', { class: 'field' }, field, number),
    el(
      'div',
      { class: 'row end' },
      button('Cancel', () => dialog.close(), ''),
      el('button', { value: 'yes', class: field ? 'primary' : 'danger' }, verb),
    ),
  );
  const dialog = openDialog(title, 'card', form);
  return new Promise((resolve) => {
    dialog.onclose = () =>
      resolve(dialog.returnValue === 'yes' && (!field || number.valueAsNumber));
  });
}

/**
 * "Newer" and "Older" buttons for a list that comes newest first, with `next` for the page after.
 */
export function pager() {
  /** @type {(string | number)[]} */
  const trail = [];
  /** @type {string | number | undefined} */
  let next;
  const turn = (/** @type {() => unknown} */ move) => () => {
    move();
    older.disabled = true;
    changes.dispatchEvent(new Event('change'));
  };
  const newer = button(
    'Newer',
    turn(() => trail.pop()),
  );
  const older = button(
    'Older',
    turn(() => next && trail.push(next)),
  );
  const node = el('div', { class: 'row end', hidden: true }, newer, older);
  return {
    node,
    before: () => trail.at(-1),
    /** @param {{next?: string | number}} page */
    set(page) {
      next = page.next;
      newer.disabled = trail.length === 0;
      older.disabled = !next;
      node.hidden = newer.disabled && older.disabled;
    },
  };
}

/** @param {string} date */
export function formatDate(date) {
  return new Date(date).toLocaleString([], { dateStyle: 'short', timeStyle: 'medium' });
}
