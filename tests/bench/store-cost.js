// What the store costs a daemon under load, on SQLite and on PostgreSQL, and what it costs PostgreSQL.
// usage: node tests/bench/store-cost.js [SESSIONS]
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildDir, run, startDaemon } from '../e2e/harness.js';
import { startPostgres } from '../e2e/postgres.js';

const sessions = Number(process.argv[2] ?? 4000);
const SECONDS = 20;
const read = (path) => readFileSync(`/proc/${path}`, 'utf8');
const cpuOf = (paths) =>
  paths.reduce((sum, path) => sum + parseInt(read(`${path}/schedstat`)), 0) / 1e7 / SECONDS;

async function measure(postgres) {
  const server = postgres ? `[server]\nstore = ${postgres.url}\n` : '';
  const daemon = await startDaemon(null, { config: `${server}[challenge gems]\ngame = gems\n` });
  const flags = ['--sessions', sessions, '--ramp', 4, '--duration', SECONDS + 1];
  const load = run(join(buildDir, 'tickd-load'), [
    ...flags.map(String),
    `ws://127.0.0.1:${daemon.port}`,
  ]);
  await sleep(5500);
  const threads = readdirSync(`/proc/${daemon.pid}/task`).map((id) => `${daemon.pid}/task/${id}`);
  const groups = {
    daemon: threads,
    'its store threads': threads.filter((thread) => read(`${thread}/comm`).startsWith('store')),
    PostgreSQL: postgres
      ? read(`${postgres.pid}/task/${postgres.pid}/children`).trim().split(' ')
      : [],
  };
  const before = Object.values(groups).map(cpuOf);
  await sleep(SECONDS * 1000);
  const shares = Object.entries(groups).map(
    ([name, paths], i) => `${name} ${(cpuOf(paths) - before[i]).toFixed(1)}%`,
  );
  console.log(
    `${sessions} sessions on ${postgres ? 'PostgreSQL' : 'SQLite'}: ${shares.join(', ')}`,
  );
  const { status, stdout } = await load;
  if (status !== 0) console.log(stdout);
  await daemon.close();
}

await measure(null);
const postgres = await startPostgres();
await measure(postgres).finally(() => postgres.close());
