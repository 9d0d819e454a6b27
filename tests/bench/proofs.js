// Times receipts, replays, `tickd verify`, the host's actions and webhooks.
// usage: TICKD_BUILD=build node tests/bench/proofs.js [SESSIONS]
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { sourceDir, startDaemon, tickd, waitFor } from '../e2e/harness.js';
import { act, look } from '../e2e/hosting.js';

const SESSIONS = Number(process.argv[2] ?? 2000);
const COPIES = 100;
const SCALE = 16;

let delivered = 0;
const receiver = createServer((request, response) => response.end(() => delivered++));
await once(receiver.listen(0, '127.0.0.1'), 'listening');

const endless = 'game.lives = 999\ngame.goal = 0\ndeadline = simulation\n';
const daemon = await startDaemon(null, {
  files: { 'gems.lua': readFileSync(join(sourceDir, 'tests/fixtures/gems.lua')) },
  env: { no_proxy: '127.0.0.1' },
  config: `[challenge gems]\ngame = gems\n${endless}
[challenge lua]\ngame = ./gems.lua\n${endless}
[challenge crowd]\ngame = memory\nduration = 1h
webhook = http://127.0.0.1:${receiver.address().port}/\n`,
});

async function bestMs(work, tries = 5) {
  let best = Infinity;
  while (tries--) {
    const start = performance.now();
    await work();
    best = Math.min(best, performance.now() - start);
  }
  return best;
}

const show = (what, ms, more = '') => console.log(`${what}: ${ms.toFixed(1)} ms ${more}`);

/** A 75 s round with four inputs in each of its seconds, played fast. */
async function play(challenge) {
  const client = await daemon.join(challenge);
  await act(daemon, 'scale', { challenge, value: SCALE });
  const steer = setInterval(() => client.input({ direction: (client.seq % 3) - 1 }), 250 / SCALE);
  return { challenge, ...(await client.next('result').finally(() => clearInterval(steer))) };
}

async function timeProofs({ challenge, attempt, simulationSeconds }) {
  const path = join(daemon.dir, 'receipt.json');
  for (const kind of ['replay', 'receipt']) {
    const get = async () => (await daemon.fetch(`/v1/attempts/${attempt}/${kind}`)).text();
    writeFileSync(path, await get());
    show(`${challenge} ${kind}`, await bestMs(get), `(${readFileSync(path).length} bytes)`);
  }
  for (const count of [1, COPIES]) {
    const verify = async () =>
      assert.equal((await tickd(['verify', ...Array(count).fill(path)])).status, 0);
    const ms = await bestMs(verify);
    show(
      `${challenge} verify x${count}`,
      ms,
      `(${Math.round((count * simulationSeconds * 1000) / ms)} times real time)`,
    );
  }
}

async function timeActions() {
  const challenge = 'crowd';
  for (let joined = 0; joined < SESSIONS; joined += 100) {
    await Promise.all(Array.from({ length: 100 }, () => daemon.join(challenge)));
  }
  for (const limit of [100, 10_000]) {
    show(`sessions, limit ${limit}`, await bestMs(() => look(daemon, 'sessions', { limit })));
  }
  for (const action of ['pause', 'resume']) {
    show(`${action} ${SESSIONS}`, await bestMs(() => act(daemon, action, { challenge }), 1));
  }
  const drain = async () => {
    await act(daemon, 'end', { challenge });
    await waitFor(() => delivered >= SESSIONS);
  };
  show(`end ${SESSIONS} and deliver their webhooks`, await bestMs(drain, 1));
  for (const action of ['board', 'charts', 'attempts', 'challenges', 'audit']) {
    const fields = ['challenges', 'audit'].includes(action) ? {} : { challenge };
    show(action, await bestMs(() => look(daemon, action, fields)));
  }
  show('ctl audit', await bestMs(() => tickd(['ctl', 'audit', '--state', daemon.stateDir])));
}

try {
  for (const result of await Promise.all(['gems', 'lua'].map(play))) await timeProofs(result);
  await timeActions();
} finally {
  await daemon.close();
  receiver.close();
}
