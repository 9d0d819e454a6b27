// A daemon that is frozen, killed or restarted.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { startDaemon } from './harness.js';

const challenge = (name, more = '') => `[challenge ${name}]\ngame = memory\n${more}\n`;
const config = ['simulation', 'active', 'wall']
  .map((clock) => challenge(clock, `deadline = ${clock}`))
  .concat(challenge('brief', 'deadline = wall\nduration = 1500ms'))
  .join('');

let pings = 0;
function clockOf(client) {
  const id = ++pings;
  client.send({ type: 'ping', id });
  return client.next('clock', (clock) => clock.id === id);
}

const assertClose = (a, b) => assert.ok(Math.abs(a - b) < 1e-5, `${a} is not ${b}`);

async function freeze(daemon, ms) {
  daemon.signal('SIGSTOP');
  await sleep(ms);
  daemon.signal('SIGCONT');
}

describe('outages', { concurrency: true }, () => {
  test('a stall of a second is dropped from the simulation alone', async (t) => {
    const daemon = await startDaemon(t, { config });
    const [simulated, active] = [await daemon.join('simulation'), await daemon.join('active')];
    await freeze(daemon, 1000);
    const clock = await simulated.next(
      'clock',
      (now) => now.droppedSeconds + now.outageSeconds > 0.9,
    );
    assertClose(clock.simulationSeconds + clock.droppedSeconds, clock.activeSeconds);
    assertClose(clock.activeSeconds + clock.outageSeconds, clock.wallSeconds);
    assertClose(clock.deadlineRemaining, 75 - clock.simulationSeconds);
    const other = await clockOf(active);
    assertClose(other.deadlineRemaining, 75 - other.activeSeconds);
  });

  test('a stall of over two seconds is an outage', async (t) => {
    const daemon = await startDaemon(t, { config });
    const ada = await daemon.join('active');
    await freeze(daemon, 2200);
    const clock = await clockOf(ada);
    assert.ok(clock.outageSeconds >= 2.1 && !clock.paused);
    assertClose(clock.activeSeconds + clock.outageSeconds, clock.wallSeconds);
  });

  for (const end of ['kill', 'stop']) {
    test(`rounds, inputs and clocks survive a ${end}, whatever the config becomes`, async (t) => {
      const daemon = await startDaemon(t, { config, workers: 2 });
      const clients = await Promise.all(
        ['active', 'wall', 'brief'].map((name) => daemon.join(name)),
      );
      const [active, wall, brief] = clients;
      await sleep(500); // quiet sessions must have their time recorded too
      const before = await clockOf(active);
      wall.input({ card: 4 });
      await wall.next('state', (state) => state.stored === 1);
      await daemon[end]();
      await sleep(1500);
      writeFileSync(daemon.configPath, challenge('active', 'game.pairs = 2\nduration = 1s'));
      daemon.options.workers = 3;
      await daemon.start();

      const back = await daemon.rejoin(active.joined.token);
      assert.equal(back.view.cards.length, 16);
      assert.ok(!back.clock.paused && back.clock.outageSeconds >= 1.5);
      assert.ok(back.clock.activeSeconds >= before.activeSeconds);
      assertClose(back.clock.activeSeconds + back.clock.outageSeconds, back.clock.wallSeconds);
      assertClose(back.clock.deadlineRemaining, 75 - back.clock.activeSeconds);

      const wallBack = await daemon.rejoin(wall.joined.token);
      assert.deepEqual([wallBack.joined.seq, wallBack.view], [1, wall.view]);
      assert.ok(wallBack.clock.deadlineRemaining <= 75 - 2);

      const result = await (await daemon.rejoin(brief.joined.token)).next('result');
      assert.deepEqual([result.outcome, result.wallSeconds], ['timeout', 1.5]);
    });
  }

  test('a result that was sent is the same after a kill', async (t) => {
    const daemon = await startDaemon(t, { config });
    const ada = await daemon.join('brief');
    const result = await ada.next('result');
    await daemon.kill();
    await daemon.start();
    assert.deepEqual(await (await daemon.rejoin(ada.joined.token)).next('result'), result);
  });
});
