// What the tests of the host's side share.
import assert from 'node:assert/strict';
import { tickd } from './harness.js';

export const QUIZ_CSV = 'question,answer\nCapital of France?,Paris\n2 + 2?,4\n';

/** Runs an action that must work, and gives its reply. */
async function succeed(reply) {
  const { status, text, body } = await reply;
  assert.equal(status, 200, text);
  return body;
}

export const act = (daemon, action, fields = {}) =>
  succeed(daemon.admin('POST', `/v1/admin/${action}`, fields));

export const look = (daemon, action, fields = {}) =>
  succeed(daemon.admin('GET', `/v1/admin/${action}?${new URLSearchParams(fields)}`));

/** Runs `tickd codes` in the daemon's folder, and gives the codes. */
export async function makeCodes(daemon, challenge, ...flags) {
  const args = ['codes', '--state', daemon.stateDir, '--challenge', challenge, ...flags];
  const { status, stdout, stderr } = await tickd(args, { cwd: daemon.dir });
  assert.equal(status, 0, stderr);
  return [...stdout.matchAll(/#code=(.*)/g)].map((match) => match[1]);
}

/** Wins a Memory Match of one pair, and gives the result. */
export async function winMemory(daemon, challenge, fields) {
  const client = await daemon.join(challenge, fields);
  client.input({ card: 0 });
  client.input({ card: 1 });
  return client.next('result');
}

/** Gives the typed answers in order, and then the result. */
export async function answerQuiz(daemon, challenge, name, answers) {
  const client = await daemon.join(challenge, { name });
  for (const [index, text] of answers.entries()) {
    await client.until((view) => view.number === index + 1 && view.question);
    client.input({ question: index + 1, text });
  }
  return client.next('result');
}

/** Puts the named players in one lobby, and gives their clients while it waits. */
export async function gather(daemon, challenge, names, lobby) {
  const clients = [];
  for (const name of names) {
    const client = await daemon.connect();
    client.send({ type: 'join', challenge, name, lobby });
    await client.next(['lobby', 'joined']);
    clients.push(client);
  }
  return clients;
}

/** RFC 8785, written apart from the daemon's. */
export function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
}
