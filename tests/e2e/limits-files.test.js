// The limits on what a host brings: configs, CSV files, scripts, receipts and flags.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { MIB, plain, runCapped, sanitized, times } from './capped.js';
import { buildDir, run, sourceDir, tempDir } from './harness.js';

const GEMS = '[challenge c]\ngame = gems\n';
const lines = (count, make) => times(count, make).join('\n') + '\n';

// Each of these gives the files of a folder, and the subcommand to run there.
const config = (text, files) => [{ 'tickd.ini': text, ...files }, 'check tickd.ini'];
const questions = (csv) =>
  config('[challenge c]\ngame = quiz\ngame.questions = q.csv\n', { 'q.csv': csv });
const script = (lua, keys = '') =>
  config(`[challenge c]\ngame = game.lua\n${keys}`, { 'game.lua': lua });
const classList = (csv) => [{ 'l.csv': csv }, 'codes --state state --challenge c --list l.csv'];
const receipt = (json) => [{ 'r.json': json }, 'verify r.json'];
const ticket = (flags) => [{}, `ticket --state state --challenge c ${flags}`];

const game = (members = '') => `return { view = function() return {} end, ${members} }`;
const declared = (count, value) => `{ ${times(count, (i) => `k${i} = ${value}`)} }`;

async function attempt(t, cap, [files, args]) {
  const { status, stdout, stderr } = await runCapped(cap, tempDir(t, files), args.split(' '));
  return { status, output: `${stdout.slice(0, 1000)}${stderr}` };
}

/** What `make` gives for `most` works, and for one more is refused with `cause`. */
function testLimit(what, most, make, cause, cap = sanitized) {
  test(`${what}: ${most}`, async (t) => {
    const [at, past] = await Promise.all([most, most + 1].map((n) => attempt(t, cap, make(n))));
    assert.equal(at.status, 0, at.output);
    assert.equal(past.status, 1, past.output);
    assert.match(past.output, cause);
  });
}

const challenges = (count, keys = '') =>
  lines(count, (i) => `[challenge c${i}]\ngame = typing\n${keys}`);
const FULL_KEYS = `every = day\ntimezone = Europe/Berlin\ndescription = ${'x'.repeat(950)}`;
testLimit(
  'bytes of a config',
  MIB,
  (size) => config(challenges(1000, FULL_KEYS).padEnd(size, ';')),
  /tickd\.ini: the file is over the limit of 1 MiB/,
  plain(128),
);
testLimit(
  'challenges',
  1000,
  (count) => config(lines(count, (i) => `[challenge c${i}]\ngame = gems`)),
  /tickd\.ini:2001: there may be at most 1000 challenges/,
);
testLimit(
  'bytes of a line',
  8000,
  (size) => config(GEMS + 'title = '.padEnd(size, 'x')),
  /tickd\.ini:3: the line is longer than 8000 bytes/,
);
testLimit(
  'keys in a section',
  255,
  (count) =>
    script(
      game(`settings = ${declared(256, 1)}`),
      lines(count - 1, (i) => `game.k${i} = 2`),
    ),
  /tickd\.ini:1: a section may have at most 255 keys/,
);
testLimit(
  "characters of a challenge's name",
  40,
  (size) => config(`[challenge ${'c'.repeat(size)}]\ngame = gems\n`),
  /tickd\.ini:1: .* up to 40 ASCII/,
);

const HOUR_MS = 3600_000;
for (const [heading, key, most, unit = ''] of [
  [`${GEMS}[server]`, 'workers', 256],
  [`${GEMS}[server]`, 'max_sessions', 10_000_000],
  ['[challenge c]\ngame = memory\n', 'game.pairs', 100],
  ['[challenge c]\ngame = game.lua\n', 'players', 16],
  [GEMS, 'heat', 10_000],
  [`${GEMS}entry = code`, 'attempts', 1_000_000],
  [GEMS, 'duration', 30 * 24 * HOUR_MS, 'ms'],
  [GEMS, 'lag_allowance', 5000, 'ms'],
  [GEMS, 'spectator_delay', HOUR_MS, 'ms'],
  [`${GEMS}heat = 2`, 'countdown', HOUR_MS, 'ms'],
  [`${GEMS}heat = 2`, 'lobby_wait', 24 * HOUR_MS, 'ms'],
]) {
  testLimit(
    key,
    most,
    (value) =>
      config(`${heading}\n${key} = ${value}${unit}\n`, { 'game.lua': game('max_seats = 16') }),
    new RegExp(`tickd\\.ini:4: ${key}: \\w+ is out of range; it may be from`),
  );
}

const pupil = (i) => `Pupil ${i},${'e'.repeat(800)}@example.org`;
testLimit(
  'bytes of a class list',
  16 * MIB,
  (size) => classList(`name,email\n${lines(20_000, pupil)}`.padEnd(size, '\n')),
  /l\.csv: the file is over the limit of 16 MiB/,
  plain(256),
);
testLimit(
  'people in a class list',
  100_000,
  (count) => classList(`name\n${lines(count, (i) => `Pupil ${i}`)}`),
  /from 1 to 100000 people, and this has 100001/,
  plain(128),
);
testLimit(
  "bytes of a person's id",
  239,
  (size) => classList(`name,id\nAda,${'i'.repeat(size)}\n`),
  /row 2, column B \(id\): this is longer than 239 bytes/,
);
testLimit(
  'the row of the headings',
  50,
  (row) => questions(`${'a remark\n\n'.repeat(row - 1)}question,answer\nq,a\n`),
  /no column has the heading "question" in the first 50 rows/,
);
const question = (i) => `What comes after ${i}?,B,one,two,three,four`;
testLimit(
  'bytes of a question file',
  8 * MIB,
  (size) => questions(`question,answer,A,B,C,D\n${lines(180_000, question)}`.padEnd(size, '\n')),
  /q\.csv: the file is over the limit of 8 MiB/,
  plain(192),
);
testLimit(
  'bytes of a cell',
  8000,
  (size) => questions(`question,answer\n${'q'.repeat(size)},a\n`),
  /row 2, column A \(question\): this cell is longer than 8000 bytes/,
);
testLimit(
  'choices',
  10,
  (count) => questions(`question,answer,choices\nq,c9,${times(count, (i) => `c${i}`).join('|')}\n`),
  /row 2, column C \(choices\): a question may have 10 choices at most/,
);
testLimit(
  'points',
  1_000_000,
  (points) => questions(`question,answer,points\nq,a,${points}\n`),
  /row 2, column C \(points\): points must be from 0 to 1000000/,
);

const WORDS = `local words = {\n${lines(80_000, (i) => `"word${i}",`)}}\n`;
testLimit(
  'bytes of a script',
  MIB,
  (size) => script((WORDS + game()).padEnd(size)),
  /tickd\.ini:2: game\.lua is larger than 1 MiB/,
  plain(64),
);
for (const [member, value] of [
  ['settings', 1],
  ['inputs', '"integer"'],
]) {
  testLimit(
    `a script's ${member}`,
    256,
    (count) => script(game(`${member} = ${declared(count, value)}`)),
    new RegExp(`game\\.${member} must be a table of at most 256 names`),
  );
}

testLimit(
  'bytes of --player',
  240,
  (size) => ticket(`--name Ada --player ${'p'.repeat(size)}`),
  /--player must be 1 to 240 bytes/,
);
testLimit(
  'days of --expires',
  3650,
  (days) => ticket(`--player ada --expires ${days}d`),
  /--expires may be at most/,
);

const golden = readFileSync(join(sourceDir, 'tests/golden/receipts/gems.json'), 'utf8');
testLimit(
  'bytes of a receipt',
  96 * MIB,
  (size) => receipt(Buffer.alloc(size, ' ').fill(golden, 0, Buffer.byteLength(golden))),
  /r\.json: the file is over the limit of 96 MiB/,
  plain(384),
);

// Comparing each member with each other would take many times the cap.
test('a receipt with half a million members is refused', async (t) => {
  const members = times(500_000, (i) => `"k${i}":""`);
  const padded = `{${members},"checksums":{${members}},${golden.slice(1)}`;
  const { status, output } = await attempt(t, plain(384), receipt(padded));
  assert.equal(status, 1, output);
  assert.match(output, /the signature does not match/);
});

test('tickd-load takes each flag up to its limit', async () => {
  // It reads its flags in order, so it gets to --help only if it took those before.
  const answer = async (...flags) => {
    const { stdout, stderr } = await run(join(buildDir, 'tickd-load'), [...flags, '--help']);
    return stdout + stderr;
  };
  for (const [flag, most] of Object.entries({ sessions: 1_000_000, threads: 256, watched: 1024 })) {
    assert.match(await answer(`--${flag}=${most}`), /^usage/);
    assert.match(await answer(`--${flag}=${most + 1}`), new RegExp(`is not from 1 to ${most}`));
  }
  const thresholds = ['join', 'rejoin', 'input', 'result']
    .flatMap((timing) => ['p50', 'p90', 'p99', 'max'].map((part) => `${timing}.${part}=1`))
    .flatMap((threshold) => [`--min=${threshold}`, `--max=${threshold}`]);
  assert.match(await answer(...thresholds), /^usage/);
  assert.match(await answer(...thresholds, '--max=busy=1'), /at most 32 thresholds/);
});
