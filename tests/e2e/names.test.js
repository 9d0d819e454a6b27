// Who is shown the names of a class list.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startDaemon, tickd } from './harness.js';
import { makeCodes, winMemory } from './hosting.js';

const PUPILS = 'name,id\nAda (Addie) King,#1\nÉmile Zola,2\n';
const WHOLE = ['Ada (Addie) King', 'Émile Zola'];
const INITIALS = ['A. A. K.', 'É. Z.'];
const section = (name, ...lines) =>
  [`[challenge ${name}]`, 'game = memory', 'game.pairs = 1', ...lines, ''].join('\n');

async function startClass(t, ...lines) {
  const config = section('class', 'entry = code', ...lines) + section('other', 'entry = code');
  const daemon = await startDaemon(t, { config, files: { 'pupils.csv': PUPILS }, workers: 2 });
  return { daemon, codes: await makeCodes(daemon, 'class', '--list', 'pupils.csv') };
}

async function seatAll(daemon, codes) {
  const clients = [];
  for (const code of codes) {
    clients.push(await daemon.connect());
    clients.at(-1).send({ type: 'join', challenge: 'class', code });
    await clients.at(-1).next('lobby');
  }
  await Promise.all(clients.map((client) => client.next('joined')));
  return clients;
}

async function watch(daemon, fields) {
  const client = await daemon.connect();
  client.send({ type: 'watch', ...fields });
  return client;
}

const namesOf = (entries) => entries.map(({ name }) => name).sort();

test('boards, receipts and replays give strangers initials', async (t) => {
  const { daemon, codes } = await startClass(t);
  const { attempt } = await winMemory(daemon, 'class', { code: codes[0] });
  await winMemory(daemon, 'class', { code: codes[1] });
  const assertShown = async (token, names) => {
    const get = (path) =>
      daemon.get(path, token && { headers: { authorization: `Bearer ${token}` } });
    const { body } = await get(`/v1/challenges/class/leaderboard?attempt=${attempt}`);
    assert.deepEqual([namesOf(body.entries), namesOf(body.around)], [names, names]);
    assert.equal(body.you.name, names[0]);
    for (const part of ['receipt', 'replay']) {
      const proof = await get(`/v1/attempts/${attempt}/${part}`);
      assert.equal(proof.body.name, names[0]);
      assert.equal(/king/i.test(proof.text.replace(/"journal":".*?"/, '')), names === WHOLE);
      writeFileSync(join(daemon.dir, part), proof.text);
    }
  };
  await assertShown(undefined, INITIALS);
  assert.equal((await tickd(['verify', join(daemon.dir, 'receipt')])).status, 0);
  await assertShown(daemon.adminToken, WHOLE);
  const { token } = (await daemon.join('class', { code: codes[1] })).joined;
  await assertShown(token, WHOLE);
  await assertShown(token.slice(0, -1) + (token.endsWith('0') ? '1' : '0'), INITIALS);

  const [code] = await makeCodes(daemon, 'other', '--count', '1');
  await winMemory(daemon, 'other', { code, name: 'Typed Name' });
  const { body } = await daemon.get('/v1/challenges/other/leaderboard');
  assert.deepEqual(namesOf(body.entries), ['Typed Name']);
  await assertShown((await daemon.join('other', { code })).joined.token, INITIALS);

  await daemon.reload(section('class'));
  await assertShown((await daemon.join('class')).joined.token, INITIALS);
  await daemon.reload(section('class', 'entry = code', 'public_names = true'));
  await assertShown(undefined, WHOLE);
});

test("another class with the same ids does not get this one's codes", async (t) => {
  const { daemon, codes } = await startClass(t);
  writeFileSync(join(daemon.dir, 'new.csv'), PUPILS.replace('Zola', 'Roux'));
  const nameOfSecond = async () => {
    const client = await daemon.join('class', { code: codes[1] });
    client.input({ card: 0 });
    client.input({ card: 1 });
    await client.next('result');
    return client.joined.name;
  };
  await assert.rejects(
    makeCodes(daemon, 'class', '--list', 'new.csv'),
    /id 2 was "Émile Zola" and is now "Émile Roux".*--rename/,
  );
  assert.equal(await nameOfSecond(), 'Émile Zola');
  writeFileSync(join(daemon.dir, 'recased.csv'), PUPILS.replace('Zola', 'ZOLA'));
  assert.deepEqual(await makeCodes(daemon, 'class', '--list', 'recased.csv'), codes);
  await makeCodes(daemon, 'other', '--list', 'new.csv');
  assert.deepEqual(await makeCodes(daemon, 'class', '--list', 'new.csv', '--rename'), codes);
  assert.equal(await nameOfSecond(), 'Émile Roux');
});

test('a shared session names its seats to each other and the host, not to spectators', async (t) => {
  const { daemon, codes } = await startClass(t, 'players = 2', 'countdown = 0');
  const [ada] = await seatAll(daemon, codes);
  const { session, names } = ada.joined;
  assert.deepEqual(names, WHOLE);
  for (const key of [daemon.adminToken, undefined, daemon.adminToken]) {
    const spectator = await watch(daemon, { session, key });
    assert.deepEqual((await spectator.next('watching')).names, key ? WHOLE : INITIALS);
  }
});

test("a heat's standings name its players to each other and the host, not to watchers", async (t) => {
  const { daemon, codes } = await startClass(t, 'heat = 2', 'countdown = 0');
  const [ada] = await seatAll(daemon, codes);
  const { heat } = ada.joined;
  const host = await watch(daemon, { heat, key: daemon.adminToken });
  const stranger = await watch(daemon, { heat });
  const shownTo = async (client) => namesOf((await client.next('standings')).entries);
  assert.deepEqual(await Promise.all([ada, host, stranger].map(shownTo)), [WHOLE, WHOLE, INITIALS]);
  assert.deepEqual(await shownTo(await watch(daemon, { heat })), INITIALS);
});
