// A few seconds of tests/bench/kills.js and tests/bench/soak.js.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { auditMemory, auditResults, ordeal } from '../bench/ordeal.js';
import { buildDir } from './harness.js';

test('kills, reloads, churn and storms break no promise', async () => {
  const { attempts, inputs, rejoins } = await ordeal({
    buildDir,
    kills: 3,
    playMs: () => 400,
    calmSeconds: 2,
    roundSeconds: 1,
    deadline: 'wall', // or each round left behind would wait 30 s for its player
    flags: {
      predictors: 50,
      sessions: 20,
      bot: 'zigzag',
      rate: 20,
      churn: 3,
      storm: 1.5,
      pausers: 20,
      ramp: 0,
    },
  });
  assert.ok(attempts >= 20 && inputs > 0 && rejoins > 0);
});

test('the audits can fail', () => {
  const row = { attempt: 'a', outcome: 'won', score: 1, seconds: 2 };
  assert.deepEqual(auditResults([{ ...row, type: 'result' }], [row]), ['a']);
  assert.throws(() => auditResults([], [row, row]), /two results/);
  assert.throws(() => auditResults([{ type: 'joined', attempt: 'b' }], [row]), /no result/);
  assert.throws(() => auditResults([{ ...row, type: 'result', score: 2 }], [row]), /score/);
  assert.equal(auditMemory([10, 40, 50, 51]), '50 MiB, then 51 MiB');
  assert.throws(() => auditMemory([10, 40, 50, 60]), /grew/);
});
