// Each HTTP route and subcommand, at a usual size and at ten times that.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run, sourceDir, waitFor } from '../e2e/harness.js';
import { WORKLOAD, endless, releaseDir } from './rig.js';
import { markdown, number } from './rows.js';
import { questionBank } from './scenarios.js';

const USUAL = { attempts: 1000, sessions: 100, challenges: 10, questions: 100, codes: 100 };

function configFor({ challenges }) {
  const sections = [
    endless('bench'),
    // Each player has one short attempt, so that the tester comes back as someone new.
    '[challenge board]\ngame = quiz\ngame.questions = bank.csv\ngame.sample = 5\n' +
      'duration = 100ms\nentry = ticket\nattempts = 1\n',
    '[challenge coded]\ngame = gems\nentry = code\n',
    '[challenge race]\ngame = gems\nheat = 10\n',
    endless('practice', 'ranked = false', 'gems', '75s'),
  ];
  while (sections.length < challenges) sections.push(endless(`spare-${sections.length}`));
  return sections.join('');
}

async function medianMs(repeats, act) {
  const times = [];
  for (let i = 0; i < repeats; i++) {
    const started = performance.now();
    try {
      await act(i);
    } catch (error) {
      console.error(`  ${error.message}`);
      process.exitCode = 1;
      return NaN;
    }
    times.push(performance.now() - started);
  }
  return times.sort((a, b) => a - b)[repeats >> 1];
}

// A round of the workload, at 16 times the speed. Gives its attempt.
async function playRound(daemon, simulationSeconds) {
  const player = await daemon.join('practice');
  player.send({ type: 'scale', value: 16 });
  const moves = setInterval(() => player.input({ direction: (player.seq % 3) - 1 }), 250 / 16);
  await waitFor(() => player.seq >= 4 * simulationSeconds, 'the round', 120_000);
  clearInterval(moves);
  player.send({ type: 'restart' });
  return (await player.next('result')).attempt;
}

function routes({ attempt, ranked, session }) {
  const board = '/v1/challenges/board/leaderboard';
  const pages = ['/', '/play/bench', '/host', '/tickd.js', '/embed.js', '/v1/openapi.json'];
  const get = (path, name = path) => [`GET ${name}`, 'GET', path];
  const admin = (action, query = '') => get(`/v1/admin/${action}${query}`, `/v1/admin/${action}`);
  const post = (action, body) => [`POST /v1/admin/${action}`, 'POST', `/v1/admin/${action}`, body];
  return [
    ...[...pages, '/healthz', '/metrics', '/v1/key', '/v1/challenges'].map((path) => get(path)),
    get('/v1/challenges/bench', '/v1/challenges/NAME'),
    get('/v1/challenges/board/windows', '/v1/challenges/NAME/windows'),
    get(board, '/v1/challenges/NAME/leaderboard'),
    get(`${board}?attempt=${ranked}`, '/v1/challenges/NAME/leaderboard?attempt=ID'),
    get(`/v1/attempts/${attempt}/receipt`, '/v1/attempts/ID/receipt'),
    get(`/v1/attempts/${attempt}/replay`, '/v1/attempts/ID/replay'),
    ...['sessions', 'challenges', 'audit', 'lobbies'].map((action) => admin(action)),
    admin('inspect', `?session=${session}`),
    ...['board', 'charts', 'attempts', 'questions', 'export'].map((name) =>
      admin(name, '?challenge=board'),
    ),
    post('pause', { challenge: 'bench' }),
    post('resume', { challenge: 'bench' }),
    post('add-time', { challenge: 'bench', seconds: 1 }),
    post('scale', { challenge: 'bench', value: 1 }),
    post('freeze', { challenge: 'board' }),
    post('unfreeze', { challenge: 'board' }),
    post('hide', { attempt: ranked }),
    post('unhide', { attempt: ranked }),
    post('reload', {}),
  ];
}

function subcommands({ dir, stateDir, configPath }, size, { players }) {
  const state = ['--state', stateDir];
  const fixture = join(sourceDir, 'tests/fixtures/gems.lua');
  return [
    () => ['check', '--config', configPath],
    () => ['ticket', ...state, '--challenge', 'board', '--player', 'ada'],
    () => ['codes', ...state, '--challenge', 'coded', '--count', size.codes],
    () => ['ctl', 'sessions', ...state],
    () => ['export', ...state, '--challenge', 'board'],
    (i) => ['backup', ...state, join(dir, `backup-${i}`)],
    () => ['verify', join(dir, 'receipt.json')],
    (i) => ['erase', ...state, '--player', players[i]],
    (i) => ['new-game', join(dir, `game-${i}.lua`)],
    () => ['test-game', fixture, '--rounds', size.attempts / 100],
  ];
}

async function fill(rig, daemon, size) {
  const flags = { challenge: 'board', sessions: 200, rate: 20, tickets: true, duration: 600 };
  const tester = rig.startLoad(daemon, { ...flags, state: daemon.stateDir });
  const finished = async () => (await daemon.metrics()).tickd_rounds_finished_total;
  await waitFor(async () => (await finished()) >= size.attempts, 'attempts', 300_000);
  tester.interrupt();
  await tester.report;
  const board = await daemon.get(`/v1/challenges/board/leaderboard?offset=${size.attempts / 2}`);
  const attempt = await playRound(daemon, (75 * size.attempts) / USUAL.attempts);
  const receipt = await daemon.get(`/v1/attempts/${attempt}/receipt`);
  writeFileSync(join(daemon.dir, 'receipt.json'), receipt.text);
  const { session } = (await daemon.join('bench')).joined;
  const listed = await daemon.admin('GET', '/v1/admin/attempts?challenge=board');
  const players = listed.body.attempts.filter((row) => row.outcome).map((row) => row.player);
  return { attempt, session, players, ranked: board.body.entries[0].attempt };
}

async function timeAll(rig, daemon, size) {
  const ids = await fill(rig, daemon, size);
  const live = rig.startLoad(daemon, { ...WORKLOAD, sessions: size.sessions, warmup: 600 });
  await live.phase('warm-up');
  const times = new Map();
  for (const [name, method, path, body] of routes(ids)) {
    const call = async () => {
      const headers = { authorization: `Bearer ${daemon.adminToken}` };
      const reply = await daemon.fetch(path, { method, headers, body: JSON.stringify(body) });
      const bytes = await reply.arrayBuffer();
      if (!reply.ok) throw new Error(`${name}: ${Buffer.from(bytes)}`);
    };
    times.set(name, await medianMs(9, call));
  }
  for (const command of subcommands(daemon, size, ids)) {
    const call = async (i) => {
      const { status, stderr } = await run(join(releaseDir, 'tickd'), command(i).map(String));
      if (status) throw new Error(`${command(i).join(' ')}: ${stderr}`);
    };
    times.set(`tickd ${command(0)[0]}`, await medianMs(3, call));
  }
  live.interrupt();
  await live.report;
  return times;
}

/** Gives a table of its own. */
export async function interfaces(rig) {
  const columns = [];
  for (const factor of [1, 10]) {
    const size = Object.fromEntries(Object.entries(USUAL).map(([key, n]) => [key, n * factor]));
    const options = {
      config: configFor(size),
      files: { 'bank.csv': questionBank(size.questions) },
    };
    columns.push(await rig.withTickd(options, (daemon) => timeAll(rig, daemon, size)));
  }
  const rows = [...columns[0].keys()].map((name) => [
    `\`${name}\``,
    ...columns.map((times) => number(times.get(name))),
  ]);
  return markdown(['route or subcommand', 'usual, ms', 'ten times, ms'], rows);
}
