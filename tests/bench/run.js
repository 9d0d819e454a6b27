// Measures the figures of docs/speed.md, and prints its tables as Markdown.
import { readFileSync, writeFileSync } from 'node:fs';
import { cpus, loadavg, release } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { sourceDir } from '../e2e/harness.js';
import { comparisons, serverTable } from './compare.js';
import { interfaces } from './interfaces.js';
import { Rig } from './rig.js';
import { markdown } from './rows.js';
import { scenarios } from './scenarios.js';

const benchmarks = { ...comparisons, ...scenarios, interfaces };
const USAGE = `usage: node tests/bench/run.js [FLAGS] [NAME...]

Runs the named benchmarks, or all: ${Object.keys(benchmarks).join(' ')}

  --peers DIR    also measure the servers in this folder
  --node FILE    the Node 22 that runs them (default: this one, or conda-forge's by micromamba)
  --quick        shorter runs and coarser searches
  --capacity N   take this as the sessions held, for \`rounds\`, \`wss\` and \`stall\`
  --perf         print the top of a profile of each of tickd's runs
  --write        put the tables in docs/speed.md`;

const [text, flag] = [{ type: 'string' }, { type: 'boolean' }];
const { values: options, positionals: names } = parseArgs({
  options: {
    peers: text,
    node: text,
    capacity: text,
    quick: flag,
    perf: flag,
    write: flag,
    help: flag,
  },
  allowPositionals: true,
});
if (options.help || names.some((name) => !Object.hasOwn(benchmarks, name))) {
  console.error(USAGE);
  process.exit(options.help ? 0 : 2);
}
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

const machine =
  `Measured on ${cpus().length} CPUs (${cpus()[0].model.trim()}) with Linux ${release().split('-')[0]}` +
  `${options.quick ? ', with `--quick`' : ''}. The load average beforehand was ${loadavg()[0]}.`;
// In hundredths of a second, summed over the CPUs.
const stolen = () => Number(readFileSync('/proc/stat', 'utf8').split(/\s+/)[8]);
const stolenBefore = stolen();
const rig = new Rig(options);
const [rows, tables] = [[], []];
for (const name of names.length ? names : Object.keys(benchmarks)) {
  console.error(name);
  try {
    const found = await benchmarks[name](rig);
    if (typeof found === 'string') tables.push(found);
    else rows.push(...found.map((row) => [...row, `\`${name}\``]));
  } catch (error) {
    console.error(error);
    rows.push(['The benchmark failed', '-', '', '**no**', `\`${name}\``]);
    process.exitCode = 1;
  }
}

const targets = rows.length && markdown(['figure', 'measured', 'target', 'met', 'benchmark'], rows);
const stolenShare = (stolen() - stolenBefore) / process.uptime() / cpus().length;
const steal = `The hypervisor took ${stolenShare.toFixed(1)}% of the CPUs' time during the run.`;
const output = [`${machine}\n${steal}`, serverTable(), targets, ...tables]
  .filter(Boolean)
  .join('\n\n');
console.log(output);
if (options.write) {
  const page = join(sourceDir, 'docs/speed.md');
  const between = /(?<=<!-- measured -->\n)[^]*(?=<!-- end -->)/;
  writeFileSync(
    page,
    readFileSync(page, 'utf8').replace(between, () => `\n${output}\n\n`),
  );
}
