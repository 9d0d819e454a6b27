// Codes, windows and the leaderboard on the play page, and a challenge embedded in another site.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import test from 'node:test';
import { startDaemon, tickd, waitFor } from '../e2e/harness.js';
import { makeCodes, winMemory } from '../e2e/hosting.js';
import { assertAccessible, enter, openPage } from './harness.js';
import { countdown, tapWire } from './probes.js';

const onePair = (more) => `[challenge pair]\ngame = memory\ngame.pairs = 1\n${more}\n`;
const inMinutes = (minutes) =>
  new Date(Date.now() + minutes * 60e3).toISOString().slice(0, 19).replace('T', ' ');

async function command(daemon, name, ...args) {
  const { status, stdout, stderr } = await tickd([
    name,
    '--state',
    daemon.stateDir,
    '--challenge',
    'pair',
    ...args,
  ]);
  assert.equal(status, 0, stderr);
  return stdout.trim();
}

const turn = (page, card) => page.getByRole('button', { name: `Card ${card},` }).click();

async function winAs(daemon, name) {
  const client = await daemon.join('pair', { name });
  client.input({ card: 0 });
  client.input({ card: 1 });
  await client.next('result');
}

test('a wrong code is explained, a personal link works, and attempts run out', async (t) => {
  const daemon = await startDaemon(t, { config: onePair('entry = code\nattempts = 1') });
  const link = /\/play\/pair[^\s",]+/.exec(await command(daemon, 'codes', '--count', '1'))[0];
  const page = await openPage(t, `${daemon.url}/play/pair`);
  const wire = tapWire(page);
  const expectRefusal = async (code) => {
    await waitFor(() => wire.error?.code === code);
    await page.locator('form').getByText(wire.error.message).waitFor();
  };
  await page.getByLabel('Your code').fill('WRONG');
  await page.keyboard.press('Enter');
  await expectRefusal('code_invalid');
  await assertAccessible(page);

  await page.goto('about:blank');
  await page.goto(daemon.url + link);
  await page.getByLabel('Name, unless').fill('Zoë');
  await page.getByRole('button', { name: 'Start' }).click();
  await turn(page, 1);
  assert.equal(page.url(), `${daemon.url}/play/pair`, 'the code has left the address bar');
  await turn(page, 2);
  await page.locator('#board').getByText('Zoë').waitFor();
  assert.equal(await page.getByRole('button', { name: 'Play again' }).count(), 0);
  await page.getByRole('button', { name: 'Back' }).click();
  await page.getByRole('button', { name: 'Start' }).click();
  await expectRefusal('no_attempts_left');
});

test("the board has a class list's initials until the pupil has entered", async (t) => {
  const files = { 'class.csv': 'name\nAda King\nBo Li\n' };
  const daemon = await startDaemon(t, { config: onePair('entry = code'), files });
  const [ada, bo] = await makeCodes(daemon, 'pair', '--list', 'class.csv');
  await winMemory(daemon, 'pair', { code: ada });
  const page = await openPage(t, `${daemon.url}/play/pair#code=${bo}`);
  await page.locator('#board').getByText('A. K.').waitFor();
  await page.getByRole('button', { name: 'Start' }).click();
  await page.locator('#board').getByText('Ada King').waitFor();
});

test('guests who share a browser each keep one place on the board', async (t) => {
  const daemon = await startDaemon(t, { config: onePair('') });
  const page = await openPage(t, `${daemon.url}/play/pair`);
  for (const name of ['Ada', 'Bo', 'Ada']) {
    await enter(page, name);
    await turn(page, 1);
    await turn(page, 2);
    await page.getByRole('button', { name: 'Back' }).click();
  }
  const { entries } = (await daemon.get('/v1/challenges/pair/leaderboard')).body;
  assert.deepEqual(entries.map(({ name }) => name).sort(), ['Ada', 'Bo']);
});

test('the page counts down to the opening, and tells a late starter how long they have', async (t) => {
  const daemon = await startDaemon(t, { config: onePair(`opens = ${inMinutes(60)}`) });
  const page = await openPage(t, `${daemon.url}/play/pair`);
  await page.getByText(/^Opens in (1 h|5\d min)/).waitFor();
  assert.equal(await page.getByRole('button', { name: 'Start' }).count(), 0);

  await daemon.reload(onePair(`duration = 30m\ncloses = ${inMinutes(10)}`));
  await page.evaluate(() => {
    const real = performance.now.bind(performance);
    performance.now = () => real() + 3600e3;
  });
  await page.getByText(/you have (10|[89]) min.*, not the full 30 min/).waitFor();
  await enter(page, 'Ada');
  await page.getByText('Wall time until closing').waitFor();
  assert.ok((await countdown(page)) <= 600);
});

test("the board is live, shows one's own place and neighbours, and keeps past days", async (t) => {
  // These zones are 25 hours apart, so they never have the same date.
  const daily = (zone) => onePair(`every = day\ntimezone = Pacific/${zone}`);
  const daemon = await startDaemon(t, { config: daily('Pago_Pago') });
  await winAs(daemon, 'Yesterday');
  await daemon.reload(daily('Kiritimati'));
  await Promise.all(Array.from({ length: 14 }, (_, index) => winAs(daemon, `Player ${index}`)));

  const page = await openPage(t, `${daemon.url}/play/pair`);
  const wire = tapWire(page);
  await enter(page, 'Ada');
  await waitFor(() => wire.view);
  await daemon.admin('POST', '/v1/admin/end', { session: wire.joined.session });
  const lastRows = () => page.locator('#board tbody + tbody td:nth-child(2)').allTextContents();
  await page.locator('#board [aria-current]').waitFor();
  assert.match((await lastRows()).join(), /Player \d+,Ada$/);
  await winAs(daemon, 'Newcomer');
  await page.locator('#board [aria-current] [data-rank="16"]').waitFor();

  await page.getByLabel('Period').selectOption({ index: 1 });
  await page.getByText('Yesterday').waitFor();
});

test('another site embeds a challenge with a ticket, and hears of the result', async (t) => {
  let html;
  const site = createServer((_, response) =>
    response.setHeader('content-type', 'text/html').end(html),
  );
  await once(site.listen(0, '127.0.0.1'), 'listening');
  t.after(() => site.close().closeAllConnections());
  const origin = `http://localhost:${site.address().port}`;
  const config = `[server]\norigins = ${origin}\n${onePair('entry = ticket\nattempts = 1')}`;
  const daemon = await startDaemon(t, { config });
  const serveTicket = async (...more) => {
    const ticket = await command(daemon, 'ticket', '--player', 'p1', ...more);
    html = `<!doctype html><script src="${daemon.url}/embed.js" defer></script>
      <tickd-challenge challenge="pair" ticket="${ticket}"></tickd-challenge>
      <script>addEventListener('result', ({ detail }) => (window.heard = detail))</script>`;
  };

  await serveTicket('--name', 'Žofie');
  const page = await openPage(t, origin);
  const frame = page.frameLocator('iframe');
  await frame.getByText('Playing as Žofie').waitFor();
  await frame.getByRole('button', { name: 'Start' }).click();
  await turn(frame, 1);

  await serveTicket('--name', 'Žofie again');
  await page.reload();
  await turn(frame, 2);
  const result = await waitFor(() => page.evaluate(() => window.heard));
  assert.deepEqual(
    [result.outcome, result.score, result.rank, result.token],
    ['won', 1, 1, undefined],
  );
  await waitFor(() => frame.locator('html').evaluate((root) => root.offsetHeight === innerHeight));

  const imported = await page.evaluate(
    async (url) => typeof (await import(url)).join,
    `${daemon.url}/tickd.js`,
  );
  assert.equal(imported, 'function');
});
