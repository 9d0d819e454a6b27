// Starting, listening, reloading and stopping.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { run, startDaemon, tempDir, tickd, tickdPath } from './harness.js';
import { CLOSE, openFrames, openRaw } from './raw.js';

const config = '[challenge memory]\ngame = memory\n';

// The local addresses of the daemon's listening sockets, as the kernel has them.
function boundAddresses({ pid }) {
  const links = readdirSync(`/proc/${pid}/fd`).map((fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      return 'closed meanwhile';
    }
  });
  return ['tcp', 'tcp6']
    .filter((table) => existsSync(`/proc/net/${table}`))
    .flatMap((table) => readFileSync(`/proc/net/${table}`, 'utf8').split('\n'))
    .map((line) => line.trim().split(/\s+/))
    .filter((row) => row[3] === '0A' && links.includes(`socket:[${row[9]}]`))
    .map((row) => row[1].split(':')[0]);
}

test('binds loopback alone, and says where the token is on each start', async (t) => {
  const daemon = await startDaemon(t, { args: ['--listen', 'localhost:0'] });
  assert.deepEqual(boundAddresses(daemon), ['0100007F']);
  assert.equal(readFileSync(join(daemon.stateDir, 'address'), 'utf8'), `${daemon.url}\n`);
  await daemon.restart();
  assert.equal(daemon.log.match(/\/host, and its token is in .*admin-token/g).length, 2);
  assert.ok(!daemon.log.includes(daemon.adminToken));
  await daemon.stop('SIGINT');
  assert.ok(!existsSync(join(daemon.stateDir, 'address')));
});

test('the state stays with its config, from whatever folder a command is run', async (t) => {
  const dir = tempDir(t, { 'class.ini': `${config}entry = code\n` });
  const codes = [
    'codes',
    '--config',
    join(dir, 'class.ini'),
    '--challenge',
    'memory',
    '--count',
    '1',
  ];
  const [first, second] = [
    await tickd(codes, { cwd: tempDir(t) }),
    await tickd(codes, { cwd: tempDir(t) }),
  ];
  assert.match(first.stdout, /#code=/);
  assert.equal(second.stdout, first.stdout);
  assert.ok(existsSync(join(dir, 'tickd-state/tickd.db')));
});

test('says why it cannot start', async (t) => {
  const daemon = await startDaemon(t, { config });
  const state = ['--state', tempDir(t)];
  for (const [flags, cause] of [
    [[...state, '--listen', `127.0.0.1:${daemon.port}`], /Address already in use/],
    [[...state, '--listen', '7400'], /write HOST:PORT/],
    [[...state, '--listen', '127.0.0.1:70000'], /write HOST:PORT/],
    [[...state, '--listen', '127.0.0.1:0', '--workers', '0'], /--workers must be/],
    [['--state', daemon.stateDir, '--listen', '127.0.0.1:0'], /state/],
  ]) {
    const { status, stderr } = await tickd(['serve', ...flags]);
    assert.equal(status, 1);
    assert.match(stderr, cause);
  }
  assert.ok(existsSync(join(daemon.stateDir, 'address')));
});

test('has one worker for each core that it may use', async (t) => {
  const core = /Cpus_allowed_list:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1];
  const command = ['taskset', '-c', core, tickdPath];
  const daemon = await startDaemon(t, { config, workers: null, command });
  assert.equal((await daemon.metrics()).tickd_workers, 1);
});

test('SIGHUP reloads, and a bad file changes nothing', async (t) => {
  const daemon = await startDaemon(t, { config });
  const client = await daemon.join('memory');
  const names = async () => (await daemon.get('/v1/challenges')).body.challenges.map((c) => c.name);
  assert.match((await daemon.reload('[challenge x]\ngame = nothing\n')).cause, /tickd.ini:2/);
  assert.deepEqual(await names(), ['memory']);
  assert.equal((await daemon.reload('[challenge gems]\ngame = gems\n')).event, 'reloaded');
  assert.deepEqual(await names(), ['gems']);
  client.input({ card: 0 });
  await client.until((view) => view.selected.length === 1);
});

test('SIGTERM closes with 1001 and exits, whatever peers are doing', async (t) => {
  const daemon = await startDaemon(t, { config, workers: 2 });
  const players = [await daemon.join('memory'), await daemon.join('memory')];
  const mute = await openFrames(daemon);
  const silent = await openRaw(daemon);
  silent.write('GET / HT');
  await daemon.stop();
  for (const player of players) assert.equal((await player.closed).code, 1001);
  assert.equal((await mute.find((frame) => frame.opcode === CLOSE)).code, 1001);
  await daemon.start();
  assert.equal((await daemon.rejoin(players[0].joined.token)).joined.round, 1);
});

test('/metrics needs the token, passes promtool and sums the workers', async (t) => {
  const daemon = await startDaemon(t, { config, workers: 2 });
  for (const client of [await daemon.join('memory'), await daemon.join('memory')]) {
    const seq = client.input({ card: 0 });
    await client.next('state', (state) => state.seq === seq);
  }
  assert.equal((await daemon.get('/metrics')).status, 401);
  const { text } = await daemon.admin('GET', '/metrics');
  const checked = await run('promtool', ['check', 'metrics'], { input: text });
  assert.deepEqual(checked, { status: 0, stdout: '', stderr: '' });
  const metrics = await daemon.metrics();
  for (const name of ['connections', 'running_rounds', 'inputs_total', 'join_seconds_count']) {
    assert.equal(metrics[`tickd_${name}`], 2, name);
  }
  assert.equal(metrics['tickd_join_seconds_bucket{le="+Inf"}'], 2);
  assert.ok(metrics.process_resident_memory_bytes > 1e6);
});
