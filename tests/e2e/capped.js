// Ways to run tickd under a cap on memory and on processor time. Past a cap, the process dies.
import { join } from 'node:path';
import { run, sourceDir, tickdPath } from './harness.js';

export const KIB = 1024;
export const MIB = 1024 * KIB;
const LIMIT_CPU = ['prlimit', '--cpu=60', '--core=0'];

/** Options for startDaemon: the build under test, whose sanitizer would see an overrun. */
export const sanitized = {
  command: [...LIMIT_CPU, tickdPath],
  env: { ASAN_OPTIONS: 'hard_rss_limit_mb=1024' },
};

/** The same for the plain build, for large inputs: it uses the memory that a user would see. */
export const plain = (mebibytes) => ({
  command: [...LIMIT_CPU, `--data=${mebibytes * MIB}`, join(sourceDir, 'build/tickd')],
});

/** Runs a subcommand in `cwd` in one of those ways. */
export const runCapped = ({ command, env }, cwd, args) =>
  run(command[0], [...command.slice(1), ...args], { cwd, env });

/** `[make(0), make(1), ...]` */
export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
