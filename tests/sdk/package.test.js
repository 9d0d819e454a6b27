import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import test from 'node:test';
import { tempDir } from '../e2e/harness.js';

const path = (relative) => fileURLToPath(new URL(`../../${relative}`, import.meta.url));

const PROGRAM = `
import { join, trackValue, type Result } from 'tickd';
export async function play(): Promise<Result> {
  const session = join({ url: 'http://127.0.0.1:7400', challenge: 'gems', name: 'Ada' });
  // @ts-expect-error: there is no such event
  session.on('nonsense', () => {});
  session.on('joined', ({ round }) => round.toFixed());
  return session.next('result');
}
const clocks = { simulationSeconds: 2, activeSeconds: 0, wallSeconds: 0 };
console.log(trackValue({ $track: 'motion', at: 0, start: 1, rate: 3 }, clocks));
`;

test('a strict TypeScript program compiles and runs against the packed SDK', (t) => {
  const cwd = tempDir(t);
  const run = (command, ...args) => execFileSync(command, args, { cwd, encoding: 'utf8' }).trim();
  const archive = run('npm', 'pack', '--silent', '--offline', path('clients/js'));
  mkdirSync(`${cwd}/node_modules/tickd`, { recursive: true });
  run('tar', 'xzf', archive, '--strip-components=1', '-C', 'node_modules/tickd');
  writeFileSync(`${cwd}/program.mts`, PROGRAM);
  run(
    path('node_modules/.bin/tsc'),
    '--strict',
    '--module',
    'nodenext',
    '--skipDefaultLibCheck',
    'program.mts',
  );
  assert.equal(run(process.execPath, 'program.mjs'), '7');
});
