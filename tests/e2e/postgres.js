// A throwaway PostgreSQL server, on a socket in a temporary folder.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sourceDir, waitFor } from './harness.js';

export async function startPostgres() {
  const dir = mkdtempSync(join(tmpdir(), 'tickd-postgres-'));
  let server, exited;
  const postgres = {
    url: `postgresql://postgres@/postgres?host=${dir}`,
    get pid() {
      return server.pid;
    },
    async start() {
      server = spawn(join(sourceDir, 'tests/support/postgres'), [dir], { stdio: 'ignore' });
      exited = once(server, 'exit');
      await waitFor(() => spawnSync('pg_isready', ['-d', postgres.url]).status === 0);
    },
    // As a crash would.
    async stop() {
      server.kill('SIGQUIT');
      await exited;
    },
    async restart() {
      await postgres.stop();
      await postgres.start();
    },
    async close() {
      await postgres.stop();
      rmSync(dir, { recursive: true, force: true });
    },
  };
  await postgres.start();
  return postgres;
}
