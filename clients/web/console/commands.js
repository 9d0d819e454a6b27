// The host's commands: what each asks first, and what it says afterwards.
import { siteUrl } from '../lib/api.js';
import { plural } from '../lib/format.js';
import { download, run } from './api.js';
import { ask, report } from './ui.js';
/** @import { Fields } from './api.js' */
/** @import { RowAction } from './table.js' */

const sessions = (/** @type {any} */ reply) => plural(reply.matched, 'session');

/**
 * @type {Record<string, {done(reply: any): string, answers?: string,
 *   question?: Omit<Parameters<typeof ask>[0], 'title'>}>}
 */
const COMMANDS = {
  pause: { done: (reply) => `Paused ${sessions(reply)}.` },
  resume: { done: (reply) => `Resumed ${sessions(reply)}.` },
  'add-time': {
    question: {
      verb: 'Add time',
      text: "It is added on the deadline's clock. No attempt runs past the window's close.",
      field: 'Seconds',
      input: { value: 30, min: 0.001 },
    },
    answers: 'seconds',
    done: (reply) => `Added time to ${sessions(reply)}.`,
  },
  scale: {
    question: {
      verb: 'Set speed',
      text: '1 is normal speed, 0.5 is half, and 0 stops the game.',
      field: 'Speed',
      input: { value: 1, min: 0, max: 16 },
    },
    answers: 'value',
    done: (reply) => `Set the speed of ${sessions(reply)}.`,
  },
  end: {
    question: { verb: 'End', text: 'Play stops now, and counts with the score so far.' },
    done: (reply) => `Ended ${sessions(reply)}.`,
  },
  void: {
    question: {
      verb: 'Void',
      text: 'The attempt will not count, and the player gets it back. This cannot be undone.',
    },
    done: () => 'The attempt is void.',
  },
  hide: { done: () => 'The name is hidden from the public.' },
  unhide: { done: () => 'The name is shown again.' },
  freeze: { done: () => 'The public board is frozen.' },
  unfreeze: { done: () => 'The public board is live again.' },
  reload: { done: () => 'The config is reloaded.' },
  'open-lobby': { done: (reply) => `Opened lobby ${reply.lobbies[0].lobby}.` },
  'start-lobby': { done: () => 'The countdown has begun.' },
};

/**
 * @param {string} action
 * @param {Fields} [fields]
 * @param {string} [whom] names the target in the question
 */
export async function command(action, fields = {}, whom = '') {
  const { question, answers, done } = COMMANDS[action];
  const answer = !question || (await ask({ ...question, title: `${question.verb}: ${whom}` }));
  if (answer === false) return;
  await report(run(action, answers ? { ...fields, [answers]: Number(answer) } : fields), done);
}

/**
 * @param {string} path
 * @param {string} fileName
 */
export const save = (path, fileName) =>
  report(download(path, fileName), () => `Saved ${fileName}.`);

const finished = (/** @type {any} */ row) => row.outcome !== null;

/** @type {RowAction[]} for rows with `attempt`, `name` and `hidden` */
export const ATTEMPT_ACTIONS = [
  // Opened this way, the new tab inherits the token.
  { label: 'Replay', when: finished, run: (row) => open(siteUrl(`replay/${row.attempt}`)) },
  {
    label: 'Receipt',
    when: finished,
    run: ({ attempt }) => save(`v1/attempts/${attempt}/receipt`, `receipt-${attempt}.json`),
  },
  {
    label: 'Hide name',
    when: (r) => !r.hidden,
    run: ({ attempt }) => command('hide', { attempt }),
  },
  {
    label: 'Show name',
    when: (row) => row.hidden,
    run: ({ attempt }) => command('unhide', { attempt }),
  },
  {
    label: 'Void',
    danger: true,
    when: (row) => row.outcome !== 'void',
    run: ({ attempt, name }) => command('void', { attempt }, name),
  },
  {
    label: 'Give back',
    when: (row) => row.charged,
    run: ({ attempt, name }) => command('void', { attempt }, name),
  },
];

/** @param {{name: string, hidden?: boolean}} row */
export const hostsName = ({ name, hidden }) => (hidden ? `${name} (hidden)` : name);
