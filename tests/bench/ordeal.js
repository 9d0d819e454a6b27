// Plays against a daemon while killing and reloading it, and then audits what it promised.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { run, startDaemon, waitFor } from '../e2e/harness.js';
import { residentMib } from './rig.js';
import { startTester } from './tester.js';

const RECEIPTS_AT_ONCE = 200;

const configOf = ({ roundSeconds, deadline = 'active' }, difficulty) =>
  `[challenge gems]\ngame = gems\ngame.difficulty = ${difficulty}\nduration = ${roundSeconds}s\n` +
  `deadline = ${deadline}\npause_budget = 1s\nabandon_after = ${roundSeconds}s\n`;

const jsonLines = (text) => text.split('\n').filter(Boolean).map(JSON.parse);

/** `told` is what the players were sent, and `stored` is the export. Gives the attempts. */
export function auditResults(told, stored) {
  const results = new Map();
  for (const row of stored) {
    assert.ok(!results.has(row.attempt), `attempt ${row.attempt} has two results`);
    assert.notEqual(row.outcome, 'void', `attempt ${row.attempt} is void`);
    results.set(row.attempt, row);
  }
  const gist = ({ attempt, outcome, score, seconds }) => ({ attempt, outcome, score, seconds });
  for (const message of told) {
    const row = results.get(message.attempt);
    assert.ok(row?.outcome, `attempt ${message.attempt} has no result`);
    if (message.type === 'result') assert.deepEqual(gist(row), gist(message));
  }
  return [...results.keys()];
}

/** Memory is flat if the last quarter of the samples is within 5% and 2 MiB of the third. */
export function auditMemory(samplesMib) {
  const [third, last] = [2, 3].map((quarter) => {
    const part = samplesMib.slice(
      ...[quarter, quarter + 1].map((n) => (n * samplesMib.length) / 4),
    );
    return Math.round((10 * part.reduce((sum, mib) => sum + mib, 0)) / part.length) / 10;
  });
  assert.ok(last <= third * 1.05 + 2, `memory grew from ${third} to ${last} MiB`);
  return `${third} MiB, then ${last} MiB`;
}

async function verifyReceipts(daemon, tickd, attempts) {
  for (let at = 0; at < attempts.length; at += RECEIPTS_AT_ONCE) {
    const files = [];
    for (const attempt of attempts.slice(at, at + RECEIPTS_AT_ONCE)) {
      const reply = await daemon.admin('GET', `/v1/attempts/${attempt}/receipt`);
      assert.equal(reply.status, 200, reply.text);
      files.push(join(daemon.dir, `receipt-${files.length}.json`));
      writeFileSync(files.at(-1), reply.text);
    }
    const { status, stdout, stderr } = await run(tickd, ['verify', ...files]);
    assert.equal(status, 0, stdout + stderr);
  }
}

async function audit(daemon, tickd, report, log) {
  assert.equal(report.figures.lost, 0, `inputs were lost: ${JSON.stringify(report.errors)}`);
  // Kills break connections, and pausers and absences use up the pause budget.
  const expected = ['connect_failed', 'disconnected', 'pause_refused'];
  const unexpected = Object.entries(report.errors).filter(([code]) => !expected.includes(code));
  assert.deepEqual(unexpected, []);
  const allStored = async () => {
    const { body } = await daemon.admin('GET', '/v1/admin/attempts?challenge=gems&limit=1000');
    return !(await daemon.metrics()).tickd_running_rounds && body.attempts.every((a) => a.outcome);
  };
  await waitFor(allStored, 'the last rounds to end', 120_000);
  const exported = await run(tickd, ['export', '--state', daemon.stateDir, '--format', 'jsonl']);
  assert.equal(exported.status, 0, exported.stderr);
  const attempts = auditResults(jsonLines(readFileSync(log, 'utf8')), jsonLines(exported.stdout));
  await verifyReceipts(daemon, tickd, attempts);
  return {
    attempts: attempts.length,
    inputs: report.figures.inputs,
    rejoins: report.figures.rejoins,
  };
}

/**
 * Kills the daemon `kills` times, each after `playMs()` of play, and then lets it run for
 * `calmSeconds` with a reload every `reloadSeconds`. `flags` go to tickd-load. Throws if any promise
 * was broken. Gives counts, and a sample of the daemon's memory for each calm second.
 */
export async function ordeal(plan) {
  const { buildDir, kills, playMs, calmSeconds = 0, reloadSeconds = 1, flags } = plan;
  const tickd = join(buildDir, 'tickd');
  const config = configOf(plan, 1);
  const daemon = await startDaemon(null, { config, workers: 2, command: [tickd] });
  const log = join(daemon.dir, 'told.jsonl');
  const all = { ramp: 1, warmup: 0, duration: '720h', timeout: 30, log, ...flags };
  const tester = startTester([join(buildDir, 'tickd-load')], daemon.url, all);
  const playing = () => waitFor(async () => (await daemon.metrics()).tickd_inputs_total > 0);
  try {
    for (let kill = 0; kill < kills; kill++) {
      await playing();
      await sleep(playMs());
      await daemon.kill();
      await daemon.start();
    }
    await playing();
    const memoryMib = [];
    for (let second = 0; second < calmSeconds; second++) {
      if (second % reloadSeconds === 0) {
        const entry = await daemon.reload(configOf(plan, 1 + ((second / reloadSeconds) % 3)));
        assert.match(JSON.stringify(entry), /"reloaded"/);
      }
      await sleep(1000);
      memoryMib.push(residentMib(daemon.pid));
    }
    tester.interrupt();
    return { ...(await audit(daemon, tickd, await tester.report, log)), memoryMib };
  } finally {
    tester.interrupt();
    await daemon.close();
  }
}
