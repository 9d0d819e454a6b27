// What hosts have done, to any challenge.
import { read } from './api.js';
import { table } from './table.js';
import { formatDate, pager, section } from './ui.js';
/** @import { Panel } from './ui.js' */

/** @param {any} entry */
function describe(entry) {
  return Object.entries(entry.details)
    .map(([name, value]) => `${name}: ${value}`)
    .join(', ');
}

/** @returns {Panel} */
export function auditPanel() {
  const pages = pager();
  const list = table({
    key: (row) => row.number,
    empty: 'No host has changed anything yet.',
    columns: [
      { label: 'Action', kind: 'lead', text: (row) => row.action },
      { label: 'When', text: (row) => formatDate(row.date) },
      { label: 'From', text: (row) => row.source },
      { label: 'Details', kind: 'wide', text: (row) => describe(row) || '–' },
    ],
  });
  return {
    nodes: [section('Audit log of all challenges', [], list.node, pages.node)],
    everyMs: 5000,
    async refresh() {
      const page = await read('audit', { before: pages.before() });
      list.set(page.entries);
      pages.set(page);
    },
  };
}
