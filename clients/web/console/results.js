// What has been played: the board with its charts, every attempt, and a quiz's questions.
import { el, setText } from '../lib/dom.js';
import { formatSeconds, plural } from '../lib/format.js';
import { read, withQuery } from './api.js';
import { histogram } from './chart.js';
import { ATTEMPT_ACTIONS, hostsName, save } from './commands.js';
import { table } from './table.js';
import { button, formatDate, pager, section } from './ui.js';
/** @import { Column } from './table.js' */
/** @import { Panel, Scope } from './ui.js' */

/** @type {Record<string, string>} */
const OUTCOME_TONES = { won: 'good', void: 'bad' };

/** @type {Column[]} */
export const SCORE_COLUMNS = [
  { label: 'Score', kind: 'numeric', text: (row) => row.score ?? '–' },
  {
    label: 'Time',
    kind: 'numeric',
    text: ({ seconds }) => (typeof seconds === 'number' ? formatSeconds(seconds) : '–'),
  },
];
/** @type {Column} */
export const RANK_COLUMN = { label: 'Rank', kind: 'rank', text: (row) => row.rank };

/** @type {(scope: Scope) => Panel} */
export function boardPanel({ challenge, window }) {
  const fields = { challenge: challenge.name, window };
  const board = table({
    key: (row) => row.attempt,
    empty: challenge.ranked ? 'Nobody has finished yet.' : 'This challenge is not ranked.',
    columns: [RANK_COLUMN, { label: 'Player', kind: 'lead', text: hostsName }, ...SCORE_COLUMNS],
    actions: ATTEMPT_ACTIONS,
  });
  const scores = histogram('Attempts by score');
  const times = histogram('Attempts by time, in seconds');
  const players = el('span', { class: 'muted' });
  const sample = el('span', { class: 'muted' });
  const charts = section(
    'Charts',
    [sample],
    el('div', { class: 'charts' }, scores.node, times.node),
  );
  charts.hidden = true;
  return {
    nodes: [charts, section('Board', [players], board.node)],
    everyMs: 3000,
    async refresh() {
      const [{ entries, total }, spread] = await Promise.all([
        read('board', { ...fields, limit: 100 }),
        read('charts', fields),
      ]);
      board.set(entries);
      const shown = total > entries.length ? `The top ${entries.length} of ` : '';
      setText(players, shown + plural(total, 'player'));
      scores.set(spread.scores);
      times.set(spread.seconds);
      setText(sample, `From ${plural(spread.attempts, 'finished attempt')}`);
      charts.hidden = spread.attempts === 0;
    },
  };
}

/** @type {(scope: Scope) => Panel} */
export function attemptsPanel({ challenge, window }) {
  const fields = { challenge: challenge.name, window };
  const pages = pager();
  const list = table({
    key: (row) => row.attempt,
    empty: 'Nobody has played yet.',
    columns: [
      { label: 'Player', kind: 'lead', text: hostsName },
      { label: 'Started', text: (row) => formatDate(row.started) },
      {
        label: 'Outcome',
        text: (r) => r.outcome ?? 'playing',
        tone: (r) => OUTCOME_TONES[r.outcome],
      },
      ...SCORE_COLUMNS,
    ],
    actions: ATTEMPT_ACTIONS,
  });
  const stem = [challenge.name, window].filter(Boolean).join('-');
  const exports = Object.entries({ csv: 'CSV', jsonl: 'JSON Lines' }).map(([format, label]) =>
    button(`Export ${label}`, () =>
      save(withQuery('v1/admin/export', { ...fields, format }), `${stem}.${format}`),
    ),
  );
  return {
    nodes: [section('Attempts', exports, list.node, pages.node)],
    everyMs: 3000,
    async refresh() {
      const page = await read('attempts', { ...fields, before: pages.before() });
      list.set(page.attempts);
      pages.set(page);
    },
  };
}

/** @type {(scope: Scope) => Panel} */
export function questionsPanel({ challenge, window }) {
  const share = (/** @type {any} */ row) => row.right / row.shown;
  const list = table({
    key: (row) => `${row.row} ${row.question}`,
    empty: 'Figures appear once someone has finished.',
    columns: [
      { label: 'Question', kind: 'lead', text: (row) => row.question },
      { label: 'Right', kind: 'share', bar: share, text: (r) => `${Math.round(share(r) * 100)}%` },
      { label: 'Shown', kind: 'numeric', text: (row) => row.shown },
      { label: 'Wrong', kind: 'numeric', text: (row) => row.wrong },
      { label: 'No answer', kind: 'numeric', text: (row) => row.unanswered },
      { label: 'Mean time', kind: 'numeric', text: (row) => formatSeconds(row.meanSeconds) },
    ],
  });
  const sample = el('span', { class: 'muted' });
  return {
    nodes: [section('Questions, hardest first', [sample], list.node)],
    everyMs: 10_000,
    async refresh() {
      const reply = await read('questions', { challenge: challenge.name, window });
      list.set(/** @type {any[]} */ (reply.questions).sort((a, b) => share(a) - share(b)));
      setText(sample, `From ${plural(reply.attempts, 'attempt')}`);
    },
  };
}
