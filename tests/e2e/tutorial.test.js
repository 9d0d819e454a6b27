// The commands of docs/tutorial.md, and the two subcommands that it teaches.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { buildDir, run, sourceDir, startDaemon, tempDir, tickd } from './harness.js';

const read = (path) => readFileSync(join(sourceDir, path), 'utf8');
const blocks = (kind) =>
  Array.from(read('docs/tutorial.md').matchAll(/^```(\w+)\n(.*?)^```/gms))
    .filter((match) => match[1] === kind)
    .map((match) => match[2]);

test("the tutorial's commands run, and its code is the typing race's", async (t) => {
  const cwd = tempDir(t);
  symlinkSync(buildDir, join(cwd, 'build'));
  symlinkSync(join(sourceDir, 'server'), join(cwd, 'server'));
  // `serve` does not return, so the harness runs those lines.
  const serve = /^tickd serve --config (\S+)$/gm;
  const commands = blocks('sh').join('');
  const shell = await run('bash', ['-ec', commands.replace(serve, '')], { cwd });
  assert.equal(shell.status, 0, shell.stderr);
  assert.ok(shell.stdout.includes(blocks('text')[0]), shell.stdout);

  const served = [];
  for (const [, config] of commands.matchAll(serve)) {
    const daemon = await startDaemon(t, { args: ['--config', join(cwd, 'my-games', config)] });
    served.push((await daemon.get('/v1/challenges')).body.challenges[0].game);
  }
  assert.deepEqual(served, ['mine', 'typing']);

  const typing = read('server/games/bundled/typing.lua');
  assert.ok(typing.split('\n').length < 100);
  for (const code of blocks('lua')) assert.ok(typing.includes(code), code);
});

test('the annotations and the reference have the whole API', async (t) => {
  const cwd = tempDir(t, {
    'list.lua': `local function list() for name in pairs(tickd) do print(name) end end
      return { start = list, view = function() return {} end }`,
  });
  await tickd(['new-game', 'mine.lua'], { cwd });
  const annotations = readFileSync(join(cwd, 'tickd.d.lua'), 'utf8');
  const { stdout, stderr } = await tickd(['test-game', 'list.lua', '--rounds', '1'], { cwd });
  assert.match(stderr, /need the admin token.*`secret = false`/);
  const names = stdout.match(/^\w+$/gm);
  assert.ok(names.length > 20);
  for (const name of names) {
    assert.match(annotations, new RegExp(`function tickd\\.${name}\\(|@field ${name} `));
    assert.match(read('docs/lua.md'), new RegExp(`\`${name}[({.]`));
  }
});

test('new-game overwrites nothing', async (t) => {
  const cwd = tempDir(t, { 'a.ini': 'mine', 'tickd.d.lua': 'edited' });
  const refused = await tickd(['new-game', 'a.lua'], { cwd });
  assert.deepEqual([refused.status, existsSync(join(cwd, 'a.lua'))], [1, false]);
  assert.match(refused.stderr, /a\.ini exists already/);
  assert.equal((await tickd(['new-game', 'My Game é.lua'], { cwd })).status, 0);
  assert.equal((await tickd(['check', '--config', 'My Game é.ini'], { cwd })).status, 0);
  assert.equal(readFileSync(join(cwd, 'tickd.d.lua'), 'utf8'), 'edited');
});

test('test-game names the cause of a failure', async (t) => {
  const cwd = tempDir(t, {
    'a.lua': `return { inputs = { card = "integer" }, view = function() return {} end,
      input = function(data) tickd.add_score(({ 5, 6, 7 })[data.card] + 1) end }`,
    'c.lua': 'return { view = function() return { tickd.motion { start = 0, speed = 1 } } end }',
    'moves.jsonl': '{"at": 2, "data": {"card": 1}}\r\n\r\n{"at": 1, "type": "pause"}\r\n',
  });
  for (const [args, cause] of [
    [['a.lua'], /a\.lua:2: attempt to perform arithmetic.*stack traceback.*--seed 1 /s],
    [['a.lua', '--inputs', 'moves.jsonl'], /moves\.jsonl:3: "at" must be/],
    [['a.lua', 'speed=2'], /^tickd: game\.speed: this game has no such setting/],
    [['c.lua'], /c\.lua:1: a motion takes only start, rate/],
    [['b.lua'], /^tickd: b\.lua: No such file/],
  ]) {
    const { status, stderr } = await tickd(['test-game', ...args], { cwd });
    assert.equal(status, 1);
    assert.match(stderr, cause);
  }
});
