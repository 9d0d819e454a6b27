// A long run with churn, reconnects, reloads and kills:
//   node tests/bench/soak.js [--minutes 60] [--sessions 1000]
import { parseArgs } from 'node:util';
import { auditMemory, ordeal } from './ordeal.js';
import { releaseDir } from './rig.js';

const { values } = parseArgs({
  options: {
    minutes: { type: 'string', default: '60' },
    sessions: { type: 'string', default: '1000' },
  },
});
const seconds = 60 * Number(values.minutes);
// A kill resets the daemon's memory, so they all come in the first quarter.
const kills = Math.ceil(seconds / 4 / 20);
const { attempts, inputs, rejoins, memoryMib } = await ordeal({
  buildDir: releaseDir,
  kills,
  playMs: () => (Math.random() * 2 * 1000 * seconds) / 4 / kills,
  calmSeconds: (3 * seconds) / 4,
  reloadSeconds: 10,
  roundSeconds: 20,
  flags: {
    predictors: 50,
    sessions: values.sessions,
    churn: 45,
    storm: 25,
    pausers: 10,
    'slow-readers': 2,
  },
});
console.log(
  `${kills} kills and ${rejoins} rejoins: none of ${inputs} inputs was lost, and each of ` +
    `${attempts} attempts has one result and a receipt that verifies.`,
);
console.log(`Memory is flat: ${auditMemory(memoryMib)}.`);
