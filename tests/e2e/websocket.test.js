// RFC 6455 framing, with raw frames and with two clients that share no code.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { run, startDaemon, waitFor } from './harness.js';
import { BINARY, CLOSE, PING, PONG, TEXT, exchange, frame, handshake, openFrames } from './raw.js';

const LIMIT = 16 * 1024;
const MORE = { final: false };
const join = (name = 'Ada') => JSON.stringify({ type: 'join', challenge: 'memory', name });
let daemon;

before(async () => {
  daemon = await startDaemon(null, { config: '[challenge memory]\ngame = memory\n' });
});
after(() => daemon.close());

async function send(t, ...frames) {
  const raw = await openFrames(daemon);
  t.after(() => raw.socket.destroy());
  raw.write(Buffer.concat(frames));
  return raw;
}

const joinedName = async (raw) =>
  (await raw.find((f) => f.message?.type === 'joined')).message.name;
const closeCode = async (raw) => (await raw.find((f) => f.opcode === CLOSE)).code;

test('joins fragments, cut within a character and with a ping between them', async (t) => {
  const bytes = Buffer.from(join('Zoë'));
  const cut = bytes.indexOf(0xc3) + 1;
  const raw = await send(
    t,
    frame(TEXT, '', MORE),
    frame(0, bytes.subarray(0, cut), MORE),
    frame(PING, 'p'.repeat(125)),
    frame(0, bytes.subarray(cut), MORE),
    frame(0, ''),
  );
  assert.equal(await joinedName(raw), 'Zoë');
  assert.equal(String((await raw.find((f) => f.opcode === PONG)).payload), 'p'.repeat(125));
});

test('reads a frame that comes a byte at a time', async (t) => {
  const raw = await send(t, frame(PONG, 'unasked!'), frame(PONG));
  for (const byte of frame(TEXT, join())) {
    await new Promise((written) =>
      raw.socket.write(Buffer.from([byte]), () => setTimeout(written)),
    );
  }
  assert.equal(await joinedName(raw), 'Ada');
});

test('takes each encoding of a length, up to exactly 16 KiB', async (t) => {
  for (const size of [125, 126, 255, 256, 257, 4096, LIMIT]) {
    assert.equal(await joinedName(await send(t, frame(TEXT, join().padEnd(size)))), 'Ada');
  }
  const empty = await send(t, frame(TEXT));
  assert.equal((await empty.find((f) => f.message)).message.code, 'malformed');
});

test('one byte more gets too_large and 1009, however it is framed', async (t) => {
  for (const frames of [
    [frame(TEXT, join().padEnd(LIMIT + 1))],
    [frame(TEXT, ' '.repeat(LIMIT), MORE), frame(0, join())],
    [frame(TEXT, 'x', { length: 2 ** 40 })],
  ]) {
    const raw = await send(t, ...frames);
    assert.equal(await closeCode(raw), 1009);
    assert.deepEqual(
      raw.frames().map((f) => f.message?.code),
      ['too_large', undefined],
    );
  }
  const client = await daemon.connect();
  client.send('x'.repeat(2 << 20));
  assert.equal((await client.closed).code, 1009);
});

test('closes on a bad frame, with the code that says why', async (t) => {
  for (const [code, ...frames] of [
    [1003, frame(BINARY, join())],
    [1007, frame(TEXT, [0x22, 0xff, 0x22])],
    [1007, frame(TEXT, [0xc0, 0xaf])],
    [1007, frame(TEXT, [0xed, 0xa0, 0x80])],
    [1007, frame(TEXT, [0xe2, 0x82], MORE), frame(0)],
    [1002, frame(3, 'x')],
    [1002, frame(TEXT, join(), { reserved: 4 })],
    [1002, frame(0, 'x')],
    [1002, frame(TEXT, 'x', MORE), frame(TEXT, 'x')],
    [1002, frame(PING, 'x', MORE)],
    [1002, frame(CLOSE, [0x03, 0xed])],
  ]) {
    assert.equal(await closeCode(await send(t, ...frames)), code, frames[0].toString('hex'));
  }
  const longPing = await send(t, frame(PING, 'p'.repeat(126)));
  await waitFor(() => longPing.ended);
});

// RFC 6455 asks for a close, but libwebsockets does not tell whether a frame was masked.
test('holds an unmasked frame to the same limits', async (t) => {
  const unmasked = (size) =>
    Buffer.concat([
      Buffer.from([0x81, 126, size >> 8, size & 255]),
      Buffer.from(join().padEnd(size)),
    ]);
  assert.equal(await joinedName(await send(t, unmasked(LIMIT))), 'Ada');
  assert.equal(await closeCode(await send(t, unmasked(LIMIT + 1))), 1009);
});

test('answers a close, and reads nothing after it', async (t) => {
  const raw = await send(t, frame(CLOSE, [0x03, 0xe8]), frame(TEXT, join()));
  await waitFor(() => raw.ended);
  assert.deepEqual(
    raw.frames().map((f) => f.code),
    [1000],
  );
});

test('agrees to no extension and to no unknown subprotocol', async () => {
  const deflate = await exchange(
    daemon,
    handshake({ 'Sec-WebSocket-Extensions': 'permessage-deflate' }),
  );
  assert.match(deflate.text, /s3pPLMBiTxaQ9kYGzzhZRbK\+xOo=/);
  assert.doesNotMatch(deflate.text, /deflate/);
  for (const name of ['chat', 'x'.repeat(300)]) {
    assert.notEqual(
      (await exchange(daemon, handshake({ 'Sec-WebSocket-Protocol': name }))).status,
      101,
    );
  }
});

test("plays with Node's ws", async () => {
  const client = await daemon.join('memory');
  client.socket.send('{"type":"input","seq":1,', { fin: false });
  client.socket.send('"round":1,"data":{"card":3}}');
  await client.until((view) => view.selected[0] === 3);
  client.socket.close(4321);
  assert.equal((await client.closed).code, 4321);
});

test("plays with Python's websockets", async () => {
  const program = `
import asyncio, json, sys, websockets
async def play():
    async with websockets.connect(sys.argv[1]) as socket:
        await socket.send([sys.argv[2][:9], sys.argv[2][9:]])
        while json.loads(await socket.recv())['type'] != 'state': pass
        await (await socket.ping())
        await socket.send('{"type":"input","seq":1,"round":1,"data":{"card":3}}')
        while (message := json.loads(await socket.recv())).get('seq') != 1: pass
    print(message['view']['selected'], socket.close_code)
asyncio.run(play())`;
  const { stdout, stderr } = await run('/usr/bin/python3', ['-c', program, daemon.wsUrl, join()]);
  assert.equal(stdout, '[3] 1000\n', stderr);
});
