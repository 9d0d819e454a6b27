// tickd as installed, away from the checkout: by cmake, and from the .deb.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { rm } from 'node:fs/promises';
import { buildDir, run, startDaemon, tempDir, tickd } from './harness.js';

const prefix = tempDir(null);
const installed = { env: { PATH: `${prefix}/bin:${process.env.PATH}` } };

async function succeed(program, args, options) {
  const { status, stdout, stderr } = await run(program, args, options);
  assert.equal(status, 0, stdout + stderr);
  return stdout + stderr;
}

async function playDemo(t, path) {
  const daemon = await startDaemon(t, { command: [path] });
  assert.equal((await daemon.get('/play/gems')).status, 200);
  assert.equal((await daemon.join('gems')).view.lives, 3);
}

before(() => succeed('cmake', ['--install', buildDir, '--prefix', prefix]));
after(() => rm(prefix, { recursive: true }));

test('the installed binary serves the demo', (t) => playDemo(t, `${prefix}/bin/tickd`));

test('the man pages have every command and flag, and no fault', async () => {
  const read = (name) =>
    succeed('man', ['--warnings', '-l', `${prefix}/share/man/man1/${name}.1.gz`], {
      env: { MANWIDTH: '200', LC_ALL: 'C' },
    });
  const [page, loadPage] = [await read('tickd'), await read('tickd-load')];
  assert.doesNotMatch(page + loadPage, /warning:/);
  for (const [, command] of (await tickd(['--help'])).stdout.matchAll(/^ {2}(\S+)/gm)) {
    assert.ok(page.includes(`tickd ${command} [FLAGS]`), command);
  }
  assert.match(page, /--listen HOST:PORT\s+where to listen/);
  assert.match(loadPage, /--sessions/);
});

test('the shell completes commands, flags and actions', async () => {
  const script = `. ${prefix}/share/bash-completion/completions/tickd
    COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
    _tickd "$1" "\${COMP_WORDS[-1]}" "\${COMP_WORDS[-2]}"; printf %s "\${COMPREPLY[*]}"`;
  for (const [typed, offered] of [
    ['tickd ser', 'serve'],
    ['tickd serve --li', '--listen'],
    ['tickd serve --config ', ''],
    ['tickd ctl relo', 'reload'],
    ['tickd-load --sess', '--sessions'],
  ]) {
    assert.equal(
      await succeed('bash', ['-c', script, '-', ...typed.split(' ')], installed),
      offered,
    );
  }
});

test('the units are clean and locked down', async (t) => {
  const read = (name) => readFileSync(`${prefix}/lib/systemd/system/${name}`, 'utf8');
  const dir = tempDir(t, {
    'tickd.service': read('tickd.service').replaceAll('=tickd ', `=${prefix}/bin/tickd `),
    'tickd.socket': read('tickd.socket'),
  });
  const units = readdirSync(dir).map((name) => join(dir, name));
  assert.equal(
    await succeed('systemd-analyze', ['verify', '--man=no', '--recursive-errors=no', ...units]),
    '',
  );
  await succeed('systemd-analyze', ['security', '--offline=true', '--threshold=15', units[0]]);
});

test('the .deb names what it needs, keeps the config, and serves the demo', async (t) => {
  const dir = tempDir(t);
  await succeed('cpack', ['--config', join(buildDir, 'CPackConfig.cmake'), '-B', dir]);
  const deb = join(
    dir,
    readdirSync(dir).find((name) => name.endsWith('.deb')),
  );
  const depends = await succeed('dpkg-deb', ['--field', deb, 'Depends']);
  for (const name of ['libwebsockets-evlib-uv', 'libuv1', 'libsqlite3-0', 'liblua5.4-0']) {
    assert.ok(depends.includes(name), name);
  }
  assert.equal(await succeed('dpkg-deb', ['--info', deb, 'conffiles']), '/etc/tickd/tickd.ini\n');
  await succeed('dpkg-deb', ['--extract', deb, `${dir}/root`]);
  await succeed(`${dir}/root/usr/bin/tickd`, [
    'check',
    '--config',
    `${dir}/root/etc/tickd/tickd.ini`,
  ]);
  await playDemo(t, `${dir}/root/usr/bin/tickd`);
});
