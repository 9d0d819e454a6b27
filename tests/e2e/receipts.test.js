import assert from 'node:assert/strict';
import { createPublicKey, generateKeyPairSync, sign, verify } from 'node:crypto';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { mergePatch } from '../../clients/js/src/tickd.js';
import { startDaemon, tempDir, tickd } from './harness.js';
import { QUIZ_CSV, act, answerQuiz, canonical, gather, winMemory } from './hosting.js';

const CONFIG = `
[challenge pair]
game = memory
game.pairs = 1
[challenge gems]
game = gems
game.difficulty = 1.2345678901234567
game.lives = 50
duration = 1.2s
[challenge shared]
game = memory
game.pairs = 1
seed = shared
[challenge race]
game = memory
game.pairs = 1
heat = 2
countdown = 0s
[challenge quiz]
game = quiz
game.questions = q.csv
game.shuffle = off
[challenge typing]
game = typing
game.words = 2
`;

let daemon;
before(async () => {
  daemon = await startDaemon(null, { config: CONFIG, files: { 'q.csv': QUIZ_CSV } });
});
after(() => daemon.close());

const proof = (attempt, kind = 'receipt') => daemon.get(`/v1/attempts/${attempt}/${kind}`);

/** Runs `tickd verify` on each text or value, and gives its findings for each. */
async function check(t, receipts, flags = []) {
  const texts = receipts.map((r) => (typeof r === 'string' ? r : JSON.stringify(r)));
  const cwd = tempDir(t, Object.fromEntries(texts.map((text, i) => [`r${i}`, text])));
  const { status, stdout } = await tickd(['verify', ...flags, ...texts.map((_, i) => `r${i}`)], {
    cwd,
  });
  return { status, findings: stdout.split(/^(?=r\d+:)/m) };
}

test('a receipt says what the player was told, and any Ed25519 library accepts it', async (t) => {
  const client = await daemon.join('gems', { name: 'Zoë "☃" \\ 李', guest: 'g'.repeat(20) });
  client.input({ direction: 1 });
  const result = await client.next('result');
  const { body: receipt, text } = await proof(result.attempt);
  for (const [field, value] of Object.entries(receipt.result)) assert.equal(value, result[field]);
  assert.equal(receipt.seedHash, client.joined.seedHash);
  assert.equal(receipt.name, 'Zoë "☃" \\ 李');
  assert.doesNotMatch(text, /guest|player/);

  const { key } = (await daemon.get('/v1/key')).body;
  const x = Buffer.from(key, 'hex').toString('base64url');
  const publicKey = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x } });
  const { signature, ...signed } = receipt;
  assert.ok(verify(null, Buffer.from(canonical(signed)), publicKey, Buffer.from(signature, 'hex')));

  const pretty = JSON.stringify(JSON.parse(canonical(receipt)), null, '\t');
  const saved = `\ufeff${pretty.replaceAll('\n', '\r\n').replace('ë', '\\u00EB')}\r\n`;
  const { status, findings } = await check(t, [text, saved], ['--key', key]);
  assert.equal(status, 0, findings.join(''));
  assert.match(findings[1], new RegExp(`verified[^]*signed by the given key, ${key}`));
});

test('verify says what was changed', async (t) => {
  const { body: receipt } = await proof((await winMemory(daemon, 'pair')).attempt);
  const journal = Buffer.from(receipt.journal, 'base64');
  const changes = [
    [{ result: { ...receipt.result, score: 9 } }, /score is 9 in the receipt, but 1 in the replay/],
    [{ result: { ...receipt.result, outcome: 'void' } }, /"result" was changed/],
    [{ name: 'Eve\nverified' }, /"name" was changed[^]*"Eve\\nverified"/],
    [{ prize: true }, /"prize" was added/],
    [{ window: undefined }, /"window" was removed/],
    [{ seed: '0'.repeat(64) }, /seedHash is not the hash of the seed/],
    [{ seat: 3 }, /there is no seat 3/],
    [{ others: Array(20).fill({}) }, /does not have 21 seats/],
    [{ rules: { ...receipt.rules, duration: 76 } }, /deadlineRemaining is/],
    [{ rules: { ...receipt.rules, version: 99 } }, /does not have version 99/],
    [{ journal: '' }, /stops before the round's end/],
    [{ journal: journal.subarray(0, -3).toString('base64') }, /journal is damaged/],
    [{ journal: '?' }, /not base64/],
    [{ signature: 7 }, /signature is missing or malformed/],
    [{ receipt: 2 }, /does not read receipt format 2/],
  ].map(([change, expected]) => [{ ...receipt, ...change }, expected]);
  changes.push(
    [JSON.stringify(receipt).replace(/}$/, ',"name":"Eve"}'), /signature does not match/],
    ['[]', /not a receipt/],
    ['', /not a receipt/],
    [(await proof('0123456789abcdef')).text, /but an error: "There is no such attempt/],
  );
  const { status, findings } = await check(
    t,
    changes.map(([changed]) => changed),
  );
  assert.equal(status, 1);
  changes.forEach(([, expected], i) => {
    assert.match(findings[i], /^r\d+: FAILED/);
    assert.match(findings[i], expected);
  });
});

test("a receipt signed again names the other key, and fails against the host's", async (t) => {
  const { body: receipt } = await proof((await winMemory(daemon, 'pair')).attempt);
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const key = Buffer.from(publicKey.export({ format: 'jwk' }).x, 'base64url').toString('hex');
  const resign = (change) => {
    const copy = { ...receipt, key, ...change };
    delete copy.signature;
    return {
      ...copy,
      signature: sign(null, Buffer.from(canonical(copy)), privateKey).toString('hex'),
    };
  };
  const numbers = [1e21, 1e-7, 1.5e300, 0.000001, 123456789012345680000, -0.1 - 0.2, 5e-324, -0];
  const copies = [
    resign({ name: 'Eve', odd: { numbers, '\ufb33': '\b\f\t\u001f\u007f', '😀': 1, a: null } }),
    resign({ result: { ...receipt.result, seconds: 0 } }),
  ];
  const unchecked = await check(t, copies);
  assert.match(unchecked.findings[0], new RegExp(`verified[^]*signed by key ${key}\n.*--key`));
  assert.match(unchecked.findings[1], /FAILED\n.*seconds is 0 in the receipt/);

  const keyFile = join(tempDir(t, { 'key.json': (await daemon.get('/v1/key')).text }), 'key.json');
  const checked = await check(t, [copies[0], receipt], ['--key', keyFile]);
  assert.match(checked.findings[0], /FAILED\n.*not by the given key/);
  assert.match(checked.findings[1], /verified/);
});

test('a hidden name stays out, and a void attempt says so', async (t) => {
  const { attempt } = await winMemory(daemon, 'pair', { name: 'Rude' });
  await act(daemon, 'hide', { attempt });
  for (const kind of ['receipt', 'replay'])
    assert.doesNotMatch((await proof(attempt, kind)).text, /Rude/);
  await act(daemon, 'void', { attempt });
  const { body } = await proof(attempt);
  assert.equal(body.result.outcome, 'void');
  assert.match((await check(t, [body])).findings[0], /verified[^]*a hidden name[^]*is VOID/);
});

test('what others have yet to play is for the host only', async (t) => {
  const [first, second] = await gather(daemon, 'race', ['Ada', 'Bo']);
  const finish = async (client) => {
    await client.until(() => true);
    client.input({ card: 0 });
    client.input({ card: 1 });
    return client.next('result');
  };
  const raced = await finish(first);
  const secret = [
    raced,
    await winMemory(daemon, 'shared'),
    await answerQuiz(daemon, 'quiz', 'Cy', ['Paris', '5']),
  ];
  const receipts = [];
  for (const { attempt } of secret) {
    for (const kind of ['replay', 'receipt']) {
      assert.equal((await proof(attempt, kind)).body.error.code, 'host_only');
      const { status, body } = await daemon.admin('GET', `/v1/attempts/${attempt}/${kind}`);
      assert.equal(status, 200);
      if (kind === 'receipt') receipts.push(body);
    }
  }
  assert.equal((await check(t, receipts)).status, 0);

  const running = await daemon.admin('GET', `/v1/attempts/${second.joined.attempt}/receipt`);
  assert.match(running.body.error.message, /not finished/);
  await finish(second);
  assert.equal((await proof(raced.attempt)).status, 200);
});

test('a shared seed stays secret while any round of it runs, whatever the config says', async (t) => {
  const section = '[challenge c]\ngame = memory\ngame.pairs = 1\n';
  const own = await startDaemon(t, { config: `${section}seed = shared\n` });
  const slow = await own.join('c');
  const { attempt } = await winMemory(own, 'c');
  await own.reload(section);
  await own.join('c');
  assert.equal((await own.get(`/v1/attempts/${attempt}/receipt`)).body.error?.code, 'host_only');
  await act(own, 'end', { session: slow.joined.session });
  await slow.next('result');
  assert.equal((await own.get(`/v1/attempts/${attempt}/receipt`)).status, 200);
});

/** Every view that the patches lead through. */
function viewsOf(patches) {
  const views = [];
  for (const patch of patches) views.push(mergePatch(views.at(-1) ?? {}, patch));
  return views;
}

test('a replay has the views that the player saw, and the clocks', async () => {
  const gems = await daemon.join('gems');
  gems.input({ direction: -1 });
  await gems.until((view) => Object.keys(view.objects).length > 0);
  await act(daemon, 'pause', { session: gems.joined.session });
  await act(daemon, 'resume', { session: gems.joined.session });
  const typing = await daemon.join('typing');
  for (const word of ['?', ...typing.view.words]) typing.input({ word });

  const replays = [];
  for (const client of [gems, typing]) {
    const result = await client.next('result');
    const { body: replay } = await proof(result.attempt, 'replay');
    assert.equal(replay.complete, true);
    assert.equal(replay.length, result.wallSeconds);
    assert.ok(replay.frames.every(({ at }, i) => at >= (replay.frames[i - 1]?.at ?? 0)));
    const replayed = viewsOf(replay.frames.flatMap(({ view }) => view ?? []));
    const live = viewsOf(client.messages.flatMap(({ view }) => view ?? []));
    assert.deepEqual([replayed[0], replayed.at(-1)], [live[0], live.at(-1)]);
    replays.push(replay);
  }
  const clocks = replays[0].frames.flatMap(({ clock }) => clock ?? []);
  assert.ok(clocks.some(({ holders }) => holders?.includes('host')));
  assert.equal(replays[1].game, 'typing');
});
