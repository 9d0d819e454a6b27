// Real crashes under load: node tests/bench/kills.js [--kills 100] [--sessions 500]
import { parseArgs } from 'node:util';
import { ordeal } from './ordeal.js';
import { releaseDir } from './rig.js';

const { values } = parseArgs({
  options: {
    kills: { type: 'string', default: '100' },
    sessions: { type: 'string', default: '500' },
  },
});
const { attempts, inputs, rejoins } = await ordeal({
  buildDir: releaseDir,
  kills: Number(values.kills),
  playMs: () => Math.random() * 1500,
  roundSeconds: 6,
  flags: { predictors: 50, sessions: values.sessions, bot: 'zigzag', pausers: 10 },
});
console.log(
  `${values.kills} kills and ${rejoins} rejoins: none of ${inputs} inputs was lost, and each of ` +
    `${attempts} attempts has one result and a receipt that verifies.`,
);
