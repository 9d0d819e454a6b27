// tickd beside its peers: one client, one workload.
import { setTimeout as sleep } from 'node:timers/promises';
import { WORKLOAD, endless, residentMib } from './rig.js';
import { atLeast, atMost, cost, figure, markdown, number } from './rows.js';

// The workload's rounds never end, so a few short ones beside them show how late deadlines are.
export const PROBE_CONFIG = '[challenge probe]\ngame = memory\nduration = 500ms\n';
export const HOLDS = {
  probe: 'probe',
  probes: 25,
  max: ['input.p99=25ms', 'deadline.p99=5ms', 'dropped.max=0'],
};
// Those who do not predict are a sample that measures input-to-state. Objects come every 0.5 s, so
// a longer gap is an object that was sent late.
export const PREDICTED = { ...WORKLOAD, predictors: 98 };
export const PREDICTED_HOLDS = { ...HOLDS, max: [...HOLDS.max, 'mispredicted=1', 'gap.p99=550ms'] };
const STEADY_STATES = { min: 'state_rate=19', max: ['gap.p99=75ms', 'input.p99=any'] };

// `rate` is the fewest states a second that do the whole job: two objects, and four answers.
const SERVERS = {
  predicted: {
    label: 'tickd, predicted',
    sends: 'changes',
    rate: 2,
    holds: PREDICTED_HOLDS,
    searchFrom: 5000,
    workload: PREDICTED,
  },
  tickd: { label: 'tickd, answered', sends: 'changes', rate: 6, holds: HOLDS, searchFrom: 4000 },
  plain: {
    label: 'tickd, `plain`',
    sends: '20 states/s',
    rate: 19,
    holds: STEADY_STATES,
    searchFrom: 2000,
    workload: { ...WORKLOAD, plain: true },
  },
  ws: {
    label: 'bare `ws`',
    sends: '20 states/s',
    rate: 19,
    holds: STEADY_STATES,
    searchFrom: 1500,
  },
  'ws-changes': { label: 'bare `ws`, `changes`', sends: 'changes', rate: 6, searchFrom: 3000 },
  colyseus: {
    label: 'Colyseus',
    sends: '20 patches/s',
    rate: 19,
    holds: STEADY_STATES,
    searchFrom: 400,
  },
};
const MODES = ['predicted', 'tickd'];

const findings = Object.fromEntries(Object.keys(SERVERS).map((name) => [name, {}]));

// Gives undefined for a peer when there are none.
function withServer(rig, name, use) {
  if (!SERVERS[name].label.startsWith('tickd')) return rig.options.peers && rig.withPeer(name, use);
  return rig.withTickd({ config: endless('bench') + PROBE_CONFIG }, use);
}

const workload = (name) => SERVERS[name].workload ?? WORKLOAD;

function steady(rig, name, sessions) {
  return rig.once(`${name} ${sessions}`, () =>
    withServer(rig, name, async (server) => {
      const min = `state_rate=${SERVERS[name].rate}`;
      const report = await rig.load(server, { ...workload(name), sessions, min });
      return (findings[name][sessions] = report);
    }),
  );
}

function idle(rig, name) {
  return withServer(rig, name, async (server) => {
    await sleep(1000);
    return Object.assign(findings[name], { ready: server.readyMs, idle: residentMib(server.pid) });
  });
}

export const searchFlags = (rig) => ({
  search: true,
  'up-to': 19800,
  warmup: 3,
  ...(rig.options.quick ? { step: 25, duration: 3 } : { step: 10, duration: 6 }),
});

async function search(rig, name) {
  const { holds, searchFrom } = SERVERS[name];
  const flags = { ...workload(name), ...holds, ...searchFlags(rig) };
  for (let sessions = searchFrom; sessions >= searchFrom / 4; sessions /= 2) {
    const report = await withServer(rig, name, (server) =>
      rig.load(server, { ...flags, sessions }),
    );
    if (!report) return NaN;
    if (!report.passed) continue;
    findings[name].held = number(report.sessions) + (report.tester_limit ? ' †' : '');
    return report.sessions;
  }
  findings[name].held = `under ${searchFrom / 4}`;
  return NaN;
}

export const capacity = (rig, name) => rig.once(`${name} capacity`, () => search(rig, name));

async function cheaper(rig, peer, name, sessions, factor) {
  const own = cost(await steady(rig, name, sessions));
  const theirs = await steady(rig, peer, sessions);
  const ratio = (theirs?.figures.server_cpu_us ?? NaN) / own;
  const whose = `${SERVERS[peer].label} over ${SERVERS[name].label}`;
  const row = atLeast(`CPU at ${number(sessions)} sessions, ${whose}`, ratio, factor, '×');
  if (theirs && !cost(theirs)) row[1] += ' ‡';
  return row;
}

async function inBothModes(measure) {
  const rows = [];
  for (const name of MODES) rows.push(...(await measure(name, SERVERS[name].label)));
  return rows;
}

export const comparisons = {
  cpu: (rig) =>
    inBothModes(async (name) => [
      await cheaper(rig, 'ws', name, 1500, 2.5),
      await cheaper(rig, 'ws-changes', name, 1500, 2),
    ]),
  plain: async (rig) => [await cheaper(rig, 'ws', 'plain', 1500, 1.5)],
  colyseus: (rig) =>
    inBothModes(async (name, label) => {
      const cpu = await cheaper(rig, 'colyseus', name, 350, 7);
      const theirs = (await steady(rig, 'colyseus', 350))?.figures.byte_rate;
      const ratio = cost(await steady(rig, name, 350), 'byte_rate') / theirs;
      return [cpu, atMost(`Bytes down, ${label} over Colyseus`, ratio, 1, '×')];
    }),
  async idle(rig) {
    for (const name of ['ws', 'ws-changes', 'colyseus']) await idle(rig, name);
    const own = await idle(rig, 'predicted');
    const again = await withServer(rig, 'predicted', (daemon) =>
      daemon.restart().then(() => daemon.readyMs),
    );
    return [
      atMost('Idle memory', own.idle, 20, ' MiB'),
      atMost('Time to ready, first start', own.ready, 50, ' ms'),
      atMost('Time to ready, later starts', again, 50, ' ms'),
    ];
  },
  memory: (rig) =>
    inBothModes(async (name, label) => {
      const kib = cost(await steady(rig, name, 1500), 'server_kib');
      return [atMost(`Memory per session at 1,500, ${label}`, kib, 6, ' KiB')];
    }),
  capacity: (rig) =>
    inBothModes(async (name, label) => {
      const own = await capacity(rig, name);
      const over = async (peer, factor) =>
        atLeast(
          `Sessions held, ${label} over ${SERVERS[peer].label}`,
          own / (await capacity(rig, peer)),
          factor,
          '×',
        );
      return [
        atLeast(`Sessions held, ${label}`, own, 6000),
        await over('ws', 3),
        await over('colyseus', 15),
      ];
    }),
  async 'capacity-others'(rig) {
    await capacity(rig, 'plain');
    return inBothModes(async (name, label) => {
      const ratio = (await capacity(rig, name)) / (await capacity(rig, 'ws-changes'));
      return [figure(`Sessions held, ${label} over ${SERVERS['ws-changes'].label}`, ratio, '×')];
    });
  },
};

/** What has been measured of each server; '' if nothing. */
export function serverTable() {
  const cpu = (report) =>
    report ? number(report.figures.server_cpu_us) + (cost(report) ? '' : ' ‡') : '-';
  const measured = Object.entries(findings).filter(([, found]) => Object.keys(found).length);
  const rows = measured.map(([name, found]) => {
    const { figures = {} } = found[1500] ?? found[350] ?? {};
    const { label, sends } = SERVERS[name];
    const rest = [
      figures.state_rate,
      figures.byte_rate,
      figures.server_kib,
      found.idle,
      found.ready,
    ];
    return [
      label,
      sends,
      cpu(found[350]),
      cpu(found[1500]),
      ...rest.map(number),
      found.held ?? '-',
    ];
  });
  const headings = ['server', 'sends', 'CPU µs at 350', 'CPU µs at 1,500', 'messages/s', 'bytes/s'];
  headings.push('KiB per session', 'idle MiB', 'ready ms', 'sessions held');
  return rows.length ? markdown(headings, rows) : '';
}
