// Who gets in, and when: guests, tickets, codes, attempts and windows.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { SignJWT, UnsecuredJWT, jwtVerify } from 'jose';
import { startDaemon, tempDir, tickd } from './harness.js';

const section = (name, ...lines) =>
  [`[challenge ${name}]`, 'game = memory', ...lines, ''].join('\n');
const config = [
  section('open'),
  section('prize', 'entry = ticket', 'attempts = 2'),
  section('quick', 'entry = ticket', 'attempts = 2', 'duration = 50ms'),
  section('class', 'entry = code', 'attempts = 1'),
  section('roll', 'entry = code'),
  section('leaks', 'entry = code'),
  section('guessed', 'entry = code'),
  section('future', `opens = ${new Date(Date.now() + 2 * 86400_000).toISOString()}`),
  section('past', 'closes = 2001-01-01 09:00'),
].join('');

let daemon, secret;
before(async () => {
  daemon = await startDaemon(null, { config, workers: 2 });
  secret = Buffer.from(readFileSync(join(daemon.stateDir, 'ticket-secret'), 'utf8').trim());
});
after(() => daemon.close());

const inAnHour = () => Math.floor(Date.now() / 1000) + 3600;
const claimsWith = (claims) => ({ name: 'Ada', challenge: 'prize', exp: inAnHour(), ...claims });
const sign = (claims, alg = 'HS256', key = secret) =>
  new SignJWT(claimsWith(claims)).setProtectedHeader({ alg }).sign(key);

// The first answer to a join.
async function tryJoin(challenge, fields) {
  const client = await daemon.connect();
  client.send({ type: 'join', challenge, ...fields });
  const answer = await client.next(['joined', 'error']);
  if (answer.type === 'error') await client.close();
  return answer;
}

async function makeCodes(challenge, ...flags) {
  const where = ['--config', daemon.configPath, '--state', daemon.stateDir];
  const output = await tickd(['codes', ...where, '--challenge', challenge, ...flags]);
  return { ...output, codes: [...output.stdout.matchAll(/#code=(.*)/g)].map((match) => match[1]) };
}

test('a guest is known by their secret, and their name is cleaned', async () => {
  const guest = 'a-secret-of-my-own';
  const first = await tryJoin('open', { name: ' Zoe\u0308 \u202e李\n', guest });
  assert.equal(first.name, 'Zoë 李');
  assert.equal((await tryJoin('open', { name: 'Zoë 李', guest })).attempt, first.attempt);
  assert.notEqual((await tryJoin('open', { name: 'Zoë 李' })).attempt, first.attempt);
  assert.equal((await tryJoin('open', { name: '\u200b' })).code, 'bad_name');
  assert.equal((await tryJoin('open', { name: 'Bo', guest: '1' })).code, 'bad_field');
});

test('a ticket from a JWT library gives its name and extra time', async () => {
  const ticket = await sign({ player: 7, name: 'علی', extra_time: 30 });
  const client = await daemon.join('prize', { ticket, name: 'Impostor' });
  assert.equal(client.joined.name, 'علی');
  assert.ok(Math.abs(client.clock.deadlineRemaining + client.clock.activeSeconds - 105) < 0.001);

  const nameless = await sign({ sub: 'bo@example.org', name: undefined });
  assert.match((await tryJoin('prize', { ticket: nameless })).name, /^Player \w{4}$/);
});

test('a JWT library accepts what `tickd ticket` signs', async () => {
  const flags = ['--state', daemon.stateDir, '--challenge', 'prize', '--player', 'cy'];
  const { stdout } = await tickd(['ticket', ...flags, '--extra-time', '1m']);
  const { payload } = await jwtVerify(stdout.trim(), secret, { algorithms: ['HS256'] });
  const { exp, ...claims } = payload;
  assert.deepEqual(claims, { sub: 'cy', name: 'cy', challenge: 'prize', extra_time: 60 });
  assert.ok(exp > inAnHour());
  assert.equal((await tryJoin('prize', { ticket: stdout })).name, 'cy');
});

test('each bad ticket gets its own code and cause', async () => {
  const sub = 'refused';
  const good = await sign({ sub });
  const [header, , signature] = good.split('.');
  const otherClaims = (await sign({ sub: 'someone else' })).split('.')[1];
  const cases = [
    [undefined, 'ticket_required', /needs a ticket/],
    ['nonsense', 'ticket_invalid', /damaged/],
    [good.slice(0, -5), 'ticket_invalid', /cut short/],
    [[header, otherClaims, signature].join('.'), 'ticket_invalid', /was changed/],
    [await sign({ sub }, 'HS256', Buffer.alloc(32)), 'ticket_invalid', /secret/],
    [await sign({ sub }, 'HS512'), 'ticket_invalid', /HS256/],
    [new UnsecuredJWT(claimsWith({ sub })).encode(), 'ticket_invalid', /HS256/],
    [await sign({}), 'ticket_invalid', /"sub"/],
    [await sign({ sub, exp: undefined }), 'ticket_invalid', /"exp"/],
    [await sign({ sub, exp: Date.now() }), 'ticket_invalid', /in seconds/],
    [await sign({ sub, nbf: inAnHour() }), 'ticket_invalid', /later/],
    [await sign({ sub, extra_time: -1 }), 'ticket_invalid', /"extra_time"/],
    [await sign({ sub, challenge: undefined }), 'ticket_invalid', /"challenge"/],
    [await sign({ sub, exp: inAnHour() - 3601 }), 'ticket_expired', /expired/],
    [await sign({ sub, challenge: 'quick' }), 'ticket_wrong_challenge', /another challenge/],
  ];
  for (const [ticket, code, cause] of cases) {
    const answer = await tryJoin('prize', { ticket, name: 'Ada' });
    assert.equal(answer.code, code, String(cause));
    assert.match(answer.message, cause);
  }
  assert.equal((await tryJoin('prize', { ticket: good })).type, 'joined');
});

test('a player who comes back on another device gets the running attempt', async () => {
  const laptop = await daemon.join('prize', { ticket: await sign({ sub: 'mover' }) });
  laptop.input({ card: 3 });
  await laptop.until((view) => view.selected.length);
  const phone = await daemon.join('prize', { ticket: await sign({ sub: 'mover', iat: 1 }) });
  assert.equal(phone.joined.attempt, laptop.joined.attempt);
  assert.deepEqual(phone.view.selected, [3]);
  assert.equal((await laptop.next('error')).code, 'replaced');
});

test('attempts hold under concurrent joins', async () => {
  const ticket = await sign({ sub: 'eager', challenge: 'quick' });
  const attempts = new Set();
  for (let refused = 0; refused < 12;) {
    const joins = Array.from({ length: 12 }, () => tryJoin('quick', { ticket }));
    const answers = await Promise.all(joins);
    for (const { attempt } of answers) if (attempt) attempts.add(attempt);
    assert.ok(attempts.size <= 2);
    refused = answers.filter(({ code }) => code === 'no_attempts_left').length;
  }
  assert.equal(attempts.size, 2);
});

test('nobody starts before it opens or after it closes', async () => {
  const early = await tryJoin('future', { name: 'Ada' });
  assert.equal(early.code, 'not_open_yet');
  assert.ok(early.retryAfter > 86400);
  assert.equal((await tryJoin('past', { name: 'Ada' })).code, 'closed');
});

test('an attempt is cut short at `closes`, paused or not', async () => {
  // A slow machine may miss a near closing time.
  for (let leadMs = 700; ; leadMs *= 2) {
    const closes = `closes = ${new Date(Date.now() + leadMs).toISOString()}`;
    await daemon.reload(config + section(`late${leadMs}`, closes, 'pause_budget = unlimited'));
    const client = await daemon.connect();
    client.send({ type: 'join', challenge: `late${leadMs}`, name: 'Ada' });
    if ((await client.next(['joined', 'error'])).code === 'closed') continue;
    const clock = await client.next('clock');
    assert.ok(clock.deadlineRemaining <= leadMs / 1000);
    client.send({ type: 'pause' });
    const result = await client.next('result');
    assert.equal(result.outcome, 'timeout');
    assert.ok(Math.abs(result.wallSeconds - clock.wallSeconds - clock.closesIn) < 0.001);
    return;
  }
});

test('a class list gives codes that last, and can be replaced', async () => {
  const list = join(daemon.dir, 'class.csv');
  writeFileSync(list, 'Class 5b;\r\nName;Extra time\r\nZoë Li;1 min\r\n=1+1;\r\n');
  const first = await makeCodes('class', '--list', list);
  assert.ok(first.stdout.includes(`2,"'=1+1",${first.codes[1]},${daemon.url}/play/class#code=`));
  const typed = first.codes[0].toLowerCase().replaceAll('-', ' ').replaceAll('0', 'o');
  const zoe = await daemon.join('class', { code: typed, name: 'Impostor' });
  assert.equal(zoe.joined.name, 'Zoë Li');
  assert.ok(Math.abs(zoe.clock.deadlineRemaining + zoe.clock.activeSeconds - 135) < 0.001);

  writeFileSync(list, 'name\nNew Pupil\nZOË LI\n=1+1\n');
  const second = await makeCodes('class', '--list', list);
  assert.deepEqual(second.codes.slice(1), first.codes);
  assert.match(second.stderr, /1 new, 2 as before/);

  const third = await makeCodes('class', '--list', list, '--replace', '2');
  assert.deepEqual((await makeCodes('class', '--list', list)).codes, third.codes);
  assert.equal((await tryJoin('class', { code: first.codes[0] })).code, 'code_invalid');
  assert.equal((await tryJoin('class', { code: third.codes[1] })).attempt, zoe.joined.attempt);
  assert.equal((await tryJoin('guessed', { code: third.codes[1] })).code, 'code_invalid');
  assert.equal((await tryJoin('class', { name: 'Ada' })).code, 'code_required');
});

test('a code that is replaced or cancelled starts no more attempts by restarting', async () => {
  const list = join(daemon.dir, 'leaks.csv');
  writeFileSync(list, 'name\nAda\nBo\nCy\n');
  const { codes } = await makeCodes('leaks', '--list', list);
  const [thief, leaver, stayer] = await Promise.all(
    codes.map((code) => daemon.join('leaks', { code })),
  );
  const [fresh] = (await makeCodes('leaks', '--list', list, '--replace', '1')).codes;
  writeFileSync(list, 'name\nAda\nCy\n');
  await makeCodes('leaks', '--list', list);

  for (const client of [thief, leaver]) {
    client.send({ type: 'restart' });
    assert.equal((await client.next('error')).code, 'restart_refused');
  }
  for (const client of [stayer, await daemon.join('leaks', { code: fresh })]) {
    client.send({ type: 'restart' });
    await client.next('joined', ({ round }) => round === 2);
  }
});

test('a list cancels the codes of those who left it, until they are back', async () => {
  const list = join(daemon.dir, 'roll.csv');
  const codesFor = (names, ...flags) => {
    writeFileSync(list, `name\n${names.join('\n')}\n`);
    return makeCodes('roll', '--list', list, ...flags);
  };
  const admits = async (code) => (await tryJoin('roll', { code })).type === 'joined';
  const crowd = Array.from({ length: 600 }, (_, i) => `Pupil ${i}`);
  const [numbered] = (await makeCodes('roll', '--count', '1')).codes;
  const [ada, bo] = (await codesFor(['Ada', 'Bo', ...crowd])).codes;
  await codesFor(['Cy']);
  await codesFor(['Cy'], '--add');
  assert.ok(await admits(bo));

  const { stderr } = await codesFor(['Cy', 'Ada']);
  assert.match(stderr, /Cancelled the code of Bo,/);
  assert.equal(stderr.match(/Cancelled/g).length, 601);
  assert.deepEqual(await Promise.all([ada, bo, numbered].map(admits)), [true, false, true]);
  assert.doesNotMatch((await codesFor(['Cy', 'Ada'])).stderr, /Cancelled/);

  const twins = await codesFor(['Bo', 'BO']);
  assert.match(twins.stderr, /row 3, .* row 2 is also "BO"\. Add an initial/);
  assert.deepEqual([twins.status, await admits(ada), await admits(bo)], [1, true, false]);
  assert.equal((await codesFor(['Ada', 'Bo'])).codes[1], bo);
  assert.ok(await admits(bo));

  const [di] = (await codesFor(['Di'])).codes;
  await tickd(['erase', '--state', daemon.stateDir, '--player', 'code:di']);
  assert.notEqual((await codesFor(['Di'])).codes[0], di);
  assert.ok(!(await admits(di)));
});

test("links made before the daemon starts lead to the config's address", async (t) => {
  const outward = Object.values(networkInterfaces())
    .flat()
    .find(({ family, internal }) => family === 'IPv4' && !internal);
  for (const [listen, host] of [
    ['0.0.0.0:7411', `${outward?.address ?? '127.0.0.1'}:7411`],
    ['[::1]:7412', '[::1]:7412'],
  ]) {
    const text = `[server]\nlisten = ${listen}\n${section('class', 'entry = code')}`;
    const cwd = tempDir(t, { 'c.ini': text });
    const flags = ['--config', 'c.ini', '--challenge', 'class', '--count', '1'];
    const { stdout } = await tickd(['codes', ...flags], { cwd });
    assert.ok(stdout.includes(`,http://${host}/play/class#code=`), stdout);
  }
});

test('codes are not made for a challenge that cannot use them', async () => {
  assert.match((await makeCodes('clas', '--count', '1')).stderr, /did you mean "class"/);
  const open = await makeCodes('open', '--count', '1');
  assert.deepEqual([open.status, open.stdout], [1, '']);
  assert.match(open.stderr, /needs "entry = code"/);
});

test('guessing is throttled while the class behind the same address gets in', async () => {
  const { codes } = await makeCodes('guessed', '--count', '20');
  const target = codes[0].slice(0, 3);
  const answers = await Promise.all(
    Array.from({ length: 100 }, (_, i) =>
      tryJoin('guessed', { code: target + String(i).padStart(9, '0') }),
    ),
  );
  const slowed = answers.filter(({ code, retryAfter }) => code === 'too_fast' && retryAfter > 0);
  assert.ok(slowed.length >= 50, `${slowed.length} were slowed`);

  for (const code of codes.filter((code) => !code.startsWith(target))) {
    assert.equal((await tryJoin('guessed', { code, name: 'Pupil' })).name, 'Pupil');
  }
});

test('`tickd check` fails with file, line and cause', async () => {
  const path = join(daemon.dir, 'bad.ini');
  writeFileSync(path, section('a', 'duraton = 5s'));
  assert.deepEqual(await tickd(['check', '--config', path]), {
    status: 1,
    stdout: '',
    stderr: `tickd: ${path}:3: unknown key "duraton"; did you mean "duration"?\n`,
  });
});
