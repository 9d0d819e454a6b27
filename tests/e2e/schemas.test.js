// Holds the daemon's real replies against the OpenAPI document and the wire schema that it serves.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import Ajv from 'ajv/dist/2020.js';
import { sourceDir, startDaemon, tickd } from './harness.js';
import { QUIZ_CSV, answerQuiz, gather } from './hosting.js';

const CONFIG = `
[server]
public_url = https://play.example
[challenge pair]
game = memory
game.pairs = 1
pause_budget = unlimited
opens = 2020-01-01 00:00
closes = 2999-01-01 00:00
[challenge race]
game = memory
game.pairs = 1
heat = 3
countdown = 50ms
[challenge duel]
game = memory
players = 2
countdown = 0s
[challenge quiz]
game = quiz
game.questions = q.csv
game.shuffle = off
[challenge later]
game = gems
opens = 2999-01-01 00:00
every = day
`;

let daemon, openapi, wire, ajv;

// The published schemas let members be added; here, one that is not described is a fault.
function closed(name, value) {
  return value?.type === 'object' && value.properties
    ? { additionalProperties: false, ...value }
    : value;
}

before(async () => {
  daemon = await startDaemon(null, { config: CONFIG, files: { 'q.csv': QUIZ_CSV } });
  openapi = JSON.parse((await daemon.get('/v1/openapi.json')).text, closed);
  wire = JSON.parse((await daemon.get('/v1/wire.schema.json')).text, closed);
  ajv = new Ajv({ allowUnionTypes: true, formats: { 'date-time': /^\d{4}(-\d\d){2}T[\d:.]+Z$/ } });
  ajv.addVocabulary(Object.keys(openapi));
  ajv.addSchema(wire, 'wire.schema.json').addSchema(openapi, 'openapi.json');
});
after(() => daemon.close());

function assertFits(ref, value) {
  const validate = ajv.getSchema(ref);
  assert.ok(validate(value), `${ref}: ${JSON.stringify([validate.errors, value])}`);
}

const source = (path) => readFileSync(join(sourceDir, path), 'utf8');
const found = (text, pattern) => [...text.matchAll(pattern)].map(([, ...parts]) => parts.join(' '));
const operations = () =>
  Object.entries(openapi.paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );

test('every route, action, message and error code is described, and no other', async () => {
  const net = readdirSync(join(sourceDir, 'server/net')).map((name) =>
    source(`server/net/${name}`),
  );
  const routes = found(net.join(), /\{"(GET|POST|PUT|PATCH|DELETE)", "(\/[^"]*)"/g)
    .map((route) => route.replace('**', '*'))
    .filter((route) => !route.endsWith(' /v1/admin/*'));
  const described = operations().map((operation) => operation.replace(/\{\w+\}/g, '*'));
  assert.deepEqual(
    routes.filter((route) => !described.includes(route)),
    [],
  );
  const actions = found((await tickd(['ctl'])).stdout, /^ {2}([a-z-]+) /gm);
  assert.deepEqual(
    described
      .filter((route) => !routes.includes(route))
      .map((route) => route.split(' ')[1])
      .sort(),
    actions.map((action) => `/v1/admin/${action}`).sort(),
  );

  assert.deepEqual(
    wire.$defs.errorCode.enum,
    found(source('proto/errors.h'), /X\(ERROR_\w+, "(\w+)"/g),
  );
  const messages = [...wire.$defs.fromClient.oneOf, ...wire.$defs.fromDaemon.oneOf];
  const rows = source('proto/messages.c')
    .split(/\[MESSAGE_\w+\] =\s*\{(?=")/)
    .slice(1);
  assert.deepEqual(
    messages.map(({ $ref }) => $ref.split('/').pop()),
    rows.map((row) => row.split('"')[1]),
  );
  for (const row of rows) {
    const type = row.split('"')[1];
    for (const field of found(row, /(?:MUST|MAY)\("(\w+)"/g)) {
      assert.ok(wire.$defs[type].properties[field], `${type}.${field}`);
    }
  }
});

test('real replies and messages fit', async () => {
  const untried = new Set(operations());
  /** `fields` fill the path's parameters first; the rest are the query or the body. */
  async function call(operation, fields = {}, status = 200) {
    const [method, template] = operation.split(' ');
    const described = openapi.paths[template][method.toLowerCase()];
    const pointer = `openapi.json#/paths/${template.replaceAll('/', '~1')}/${method.toLowerCase()}`;
    const rest = { ...fields };
    const path = template.replace(/\{(\w+)\}/g, (_, name) => (delete rest[name], fields[name]));
    const reply = await (method === 'GET'
      ? daemon.admin(method, `${path}?${new URLSearchParams(rest)}`)
      : daemon.admin(method, path, rest));
    assert.equal(reply.status, status, `${operation}: ${reply.text}`);
    if (status !== 200) return assertFits('openapi.json#/components/schemas/Error', reply.body);

    const json = 'content/application~1json/schema';
    const known = (described.parameters ?? []).map(({ $ref }) => $ref.split('/').pop());
    if (described.requestBody) assertFits(`${pointer}/requestBody/${json}`, rest);
    else
      for (const name of Object.keys(rest)) assert.ok(known.includes(name), `${operation} ${name}`);
    const type = reply.headers.get('content-type').split(';')[0];
    assert.ok(described.responses[200].content[type], `${operation} gave ${type}`);
    if (type === 'application/json') assertFits(`${pointer}/responses/200/${json}`, reply.body);
    untried.delete(operation);
    return reply.body;
  }
  const read = (action, fields) => call(`GET /v1/admin/${action}`, fields);
  const change = (action, fields) => call(`POST /v1/admin/${action}`, fields);

  const solo = await daemon.join('pair');
  const { session, attempt } = solo.joined;
  const watcher = await daemon.connect();
  watcher.send({ type: 'watch', session });
  await watcher.next('watching');
  solo.input('nonsense');
  const [{ lobby }] = (await change('open-lobby', { challenge: 'race' })).lobbies;
  const racers = await gather(daemon, 'race', ['Ada', 'Bo'], lobby);
  const duellists = await gather(daemon, 'duel', ['Cy', 'Di']);
  await read('lobbies', { challenge: 'race' });
  await change('start-lobby', { lobby });
  for (const client of [...racers, ...duellists]) await client.until(() => true);
  await change('pause', { session });
  await read('sessions', { limit: 5 });
  await read('inspect', { session });
  await read('attempts');
  await change('resume', { challenge: 'pair' });
  await change('add-time', { session, seconds: 5 });
  await change('scale', { session, value: 2 });
  for (const challenge of ['pair', 'race', 'duel']) await change('end', { challenge });
  for (const client of [solo, ...racers, ...duellists]) await client.next('result');
  await racers[0].next('standings', ({ final }) => final);
  await answerQuiz(daemon, 'quiz', 'Ada', ['Paris', '5']);

  for (const action of ['hide', 'unhide']) {
    await change(action, { attempt });
    await call('GET /v1/challenges/{name}/leaderboard', { name: 'pair', attempt, limit: 5 });
    for (const id of [attempt, duellists[1].joined.attempt]) {
      await call('GET /v1/attempts/{id}/receipt', { id });
      await call('GET /v1/attempts/{id}/replay', { id });
    }
  }
  for (const action of ['freeze', 'unfreeze']) await change(action, { challenge: 'pair' });
  for (const action of ['board', 'charts', 'attempts', 'questions', 'export'])
    await read(action, { challenge: 'quiz' });
  await change('void', { attempt });
  await change('reload');
  await read('audit', { limit: 10 });
  await read('qr', { text: 'https://play.example' });
  await call('GET /v1/challenges/{name}', { name: 'later' });
  await call('GET /v1/challenges/{name}', { name: 'none' }, 404);
  await call('GET /v1/challenges/{name}/windows', { name: 'pair' });
  await call('POST /v1/admin/drain', {}, 422);
  await call('GET /v1/play', {}, 400);
  for (const operation of untried) {
    if (!/\{|POST|v1\/play/.test(operation)) await call(operation);
  }
  assert.deepEqual(
    [...untried].filter((operation) => / \/v1\/(?!play|admin\/drain)/.test(operation)),
    [],
  );

  const messages = [solo, watcher, ...racers, ...duellists].flatMap((client) => client.messages);
  for (const message of messages) assertFits('wire.schema.json#/$defs/fromDaemon', message);
  assert.equal(new Set(messages.map(({ type }) => type)).size, wire.$defs.fromDaemon.oneOf.length);
  assertFits('wire.schema.json', { type: 'input', seq: 1, round: 1, data: { card: 0 } });
  assertFits('wire.schema.json#/$defs/track', duellists[0].view.players[0].bank);
});
