// A table that is refreshed in place, so that focus and a press under way survive each refresh.
import { el, setText } from '../lib/dom.js';

/**
 * @typedef {object} Column
 * @property {string} label
 * @property {(row: any) => string | number} text
 * @property {string} [kind] a class: "numeric", or "lead" for the cell that names the row
 * @property {(row: any) => string | undefined} [tone] "good", "warn" or "bad"
 * @property {(row: any) => number} [bar] from 0 to 1, drawn under the text
 */

/**
 * @typedef {object} RowAction
 * @property {string} label
 * @property {(row: any) => unknown} run
 * @property {(row: any) => unknown} [when] shows the button only for some rows
 * @property {boolean} [danger]
 */

/**
 * @param {object} layout
 * @param {Column[]} layout.columns
 * @param {RowAction[]} [layout.actions]
 * @param {(row: any) => unknown} layout.key
 * @param {string} layout.empty what to say when there are no rows
 */
export function table({ columns, actions = [], key, empty }) {
  const heads = columns.map(({ label, kind }) => el('th', { scope: 'col', class: kind }, label));
  if (actions.length) heads.push(el('th', {}, el('span', { class: 'sr-only' }, 'Actions')));
  const body = el('tbody');
  const head = el('thead', {}, el('tr', {}, ...heads));
  const grid = el('table', { class: 'grid', hidden: true }, head, body);
  const note = el('p', { class: 'empty' }, 'Loading…');
  /** @type {Map<unknown, ReturnType<typeof tableRow>>} */
  let shown = new Map();

  /** @param {any[]} rows */
  function set(rows) {
    const before = shown;
    shown = new Map(rows.map((r) => [key(r), before.get(key(r)) ?? tableRow(columns, actions)]));
    for (const [id, line] of before) if (!shown.has(id)) line.node.remove();
    let next = body.firstChild;
    for (const row of rows) {
      const line = /** @type {ReturnType<typeof tableRow>} */ (shown.get(key(row)));
      line.set(row);
      if (line.node === next) next = next.nextSibling;
      else body.insertBefore(line.node, next);
    }
    grid.hidden = rows.length === 0;
    note.hidden = !grid.hidden;
    setText(note, empty);
  }
  return { node: el('div', {}, grid, note), set };
}

/**
 * @param {Column[]} columns
 * @param {RowAction[]} actions
 */
function tableRow(columns, actions) {
  /** @type {any} */
  let current;
  const cells = columns.map(({ label, kind }) => el('td', { class: kind, 'data-label': label }));
  const buttons = actions.map(({ label, run, danger }) =>
    el('button', { class: danger ? 'small danger' : 'small', onclick: () => run(current) }, label),
  );
  const last = buttons.length > 0 && el('td', { class: 'actions' }, el('div', {}, ...buttons));
  const lead = columns.find(({ kind }) => kind === 'lead');

  /** @param {any} row */
  function set(row) {
    current = row;
    columns.forEach(({ text, tone, bar }, index) => {
      setText(cells[index], text(row));
      if (tone) cells[index].dataset.tone = tone(row) ?? '';
      if (bar) cells[index].style.setProperty('--bar', `${bar(row) * 100}%`);
    });
    actions.forEach(({ label, when }, index) => {
      buttons[index].hidden = when ? !when(row) : false;
      buttons[index].ariaLabel = `${label}: ${lead?.text(row)}`;
    });
  }
  return { node: el('tr', {}, ...cells, last), set };
}
