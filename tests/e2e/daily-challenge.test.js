// Follows docs/daily-challenge.md: its commands in one shell, and its code as a module.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { freePort, buildDir, Client, run, sourceDir, tempDir, waitFor } from './harness.js';

// Gives a function that runs commands in one bash, and returns what they printed.
function openShell(t, cwd) {
  const env = { ...process.env, PATH: `${buildDir}:${process.env.PATH}` };
  const shell = spawn('bash', ['-e'], { cwd, env });
  let [output, errors, step] = ['', '', 0];
  shell.stdout.on('data', (text) => (output += text));
  shell.stderr.on('data', (text) => (errors += text));
  shell.stdin.write("trap 'kill $(jobs -p) 2>/dev/null' EXIT\n");
  t.after(() => shell.stdin.end());
  return async (commands) => {
    const [from, mark] = [output.length, `step ${++step} is done`];
    shell.stdin.write(`${commands}echo ${mark}\n`);
    await waitFor(() => output.includes(mark) || shell.exitCode !== null, commands);
    assert.equal(shell.exitCode, null, `${commands}\n${errors}`);
    return output.slice(from);
  };
}

async function playOnce(link) {
  const { host, hash } = new URL(link);
  const client = await Client.open(`ws://${host}/v1/play`);
  client.send({ type: 'join', challenge: 'daily', ticket: hash.replace('#ticket=', '') });
  const joined = await client.next('joined');
  client.send({ type: 'restart' });
  await client.next('result');
  await client.close();
  return joined;
}

test('the guide to a daily challenge works as written', async (t) => {
  const port = await freePort();
  const page = readFileSync(join(sourceDir, 'docs/daily-challenge.md'), 'utf8');
  const blocks = [...page.replaceAll(':7400', `:${port}`).matchAll(/^```\w+\n(.*?)^```/gms)];
  const [describe, start, ticket, site, board, exportAll, change, stop, ...more] = blocks.map(
    (block) => block[1],
  );
  assert.deepEqual(more, []);
  const dir = tempDir(t, {
    'site.mjs': `${site}console.log(await playLink({ id: 42, name: 'Zoë' }));`,
  });
  symlinkSync(join(sourceDir, 'node_modules'), join(dir, 'node_modules'));
  const shell = openShell(t, dir);

  assert.match(await shell(describe), /^attempts = 3$/m);
  await shell(start);
  const own = await playOnce(/http\S+#ticket=\S+/.exec(await shell(ticket))[0]);
  const users = await playOnce((await run('node', ['site.mjs'], { cwd: dir })).stdout.trim());
  assert.deepEqual([own.name, users.name], ['Ada', 'Zoë']);

  assert.match(await shell(board), /"entries"/);
  await shell(exportAll);
  const results = readFileSync(join(dir, 'results.csv'), 'utf8');
  assert.match(results, /test-1/);
  assert.match(results, /Zoë/);

  await shell(change);
  const challenge = await fetch(`http://127.0.0.1:${port}/v1/challenges/daily`);
  assert.equal((await challenge.json()).pauseBudget, 20);
  await shell(stop);
  await assert.rejects(fetch(`http://127.0.0.1:${port}/healthz`));
});
