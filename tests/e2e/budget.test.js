// What a stranger who pads their inputs can do to the storage budget.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { startDaemon, waitFor } from './harness.js';
import { look, winMemory } from './hosting.js';

const config = `[server]
storage_budget_mb = 1
trusted_proxies = 127.0.0.1
[challenge pair]
game = memory
game.pairs = 1
`;
const from = (address) => ({ headers: { 'x-forwarded-for': address } });
const PADDING = 'x'.repeat(15_000);

// Adds about 200 KB to its journal, which is within a connection's burst, and then wins.
async function winPadded(daemon, options) {
  const client = await daemon.join('pair', { name: 'Padder' }, options);
  return finishPadded(client);
}

async function finishPadded(client) {
  for (let count = 0; count < 14; count++) client.input({ PADDING });
  client.input({ card: 0 });
  client.input({ card: 1 });
  return client.next('result');
}

const receiptStatus = async (daemon, { attempt }) =>
  (await daemon.get(`/v1/attempts/${attempt}/receipt`)).status;

describe('the storage budget', { concurrency: true }, () => {
  test('a network that has used its share is stopped, and no other', async (t) => {
    const daemon = await startDaemon(t, { config });
    const lurker = await daemon.join('pair', { name: 'Lurker' }, from('2001:db8:1:99::1'));
    for (const subnet of [1, 2, 3]) {
      assert.equal((await winPadded(daemon, from(`2001:db8:1:${subnet}::1`))).outcome, 'won');
    }
    // A join without a name starts nothing, and is refused for storage first.
    const probe = await daemon.connect(from('2001:db8:1:4::1'));
    await waitFor(async () => {
      probe.send({ type: 'join', challenge: 'pair' });
      return /your network/.test((await probe.next('error')).message);
    }, 'a refusal');

    assert.equal((await finishPadded(lurker)).outcome, 'abandoned');
    const back = await daemon.rejoin(lurker.joined.token, from('2001:db8:1:99::1'));
    back.send({ type: 'restart' });
    assert.equal((await back.next('error')).code, 'storage_failed');
    for (const other of ['2001:db8:2::1', '192.0.2.1', '127.0.0.1']) {
      await daemon.join('pair', { name: 'Other' }, from(other));
    }
  });

  test('padded journals go though they are on the board, and guests get in again', async (t) => {
    const daemon = await startDaemon(t, { config });
    const honest = await winMemory(daemon, 'pair');
    const padded = [];
    for (let count = 0; count < 6; count++) padded.push(await winPadded(daemon));
    await waitFor(async () => (await receiptStatus(daemon, padded[0])) === 404, 'the trimming');
    assert.equal(await receiptStatus(daemon, honest), 200);
    await winMemory(daemon, 'pair');
    assert.equal((await look(daemon, 'board', { challenge: 'pair' })).total, 8);
  });
});
