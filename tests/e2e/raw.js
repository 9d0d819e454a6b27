// HTTP and WebSocket by hand, for what no well-behaved client would send.
import { once } from 'node:events';
import { readFileSync, readdirSync } from 'node:fs';
import { connect } from 'node:net';
import { waitFor } from './harness.js';

export const TEXT = 1;
export const BINARY = 2;
export const CLOSE = 8;
export const PING = 9;
export const PONG = 10;

export async function openRaw(daemon, options) {
  const socket = connect({ host: '127.0.0.1', port: daemon.port, noDelay: true, ...options });
  const raw = { socket, bytes: Buffer.alloc(0), ended: false, write: (data) => socket.write(data) };
  socket.on('data', (data) => (raw.bytes = Buffer.concat([raw.bytes, data])));
  socket.on('error', () => {}).on('close', () => (raw.ended = true));
  await once(socket, 'connect');
  return raw;
}

/** A request's head. A header whose value is undefined is left out. */
export function head(line, headers = {}) {
  const lines = Object.entries({ Host: 'localhost', ...headers })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}: ${value}\r\n`);
  return `${line}${line.includes(' HTTP/') ? '' : ' HTTP/1.1'}\r\n${lines.join('')}\r\n`;
}

export function handshake(headers, path = '/v1/play') {
  return head(`GET ${path}`, {
    Upgrade: 'websocket',
    Connection: 'Upgrade',
    'Sec-WebSocket-Key': 'dGhlIHNhbXBsZSBub25jZQ==',
    'Sec-WebSocket-Version': 13,
    ...headers,
  });
}

/** Sends `request`, and gives {status, text, body} once the daemon has closed or upgraded. */
export async function exchange(daemon, request) {
  const raw = await openRaw(daemon);
  raw.write(request);
  await waitFor(() => raw.ended || raw.bytes.includes('HTTP/1.1 101'), 'the connection to close');
  raw.socket.destroy();
  const text = String(raw.bytes);
  return { status: Number(text.split(' ')[1]), text, body: text.split('\r\n\r\n').at(-1) };
}

export function frame(opcode, payload = '', { final = true, reserved = 0, length } = {}) {
  const data = Buffer.from(
    typeof payload === 'object' && payload.type ? JSON.stringify(payload) : payload,
  );
  const size = length ?? data.length;
  const extended = Buffer.alloc(8);
  extended.writeBigUInt64BE(BigInt(size));
  const [marker, bytes] = size < 126 ? [size, 0] : size < 65536 ? [126, 2] : [127, 8];
  const mask = Buffer.from([0x12, 0x34, 0x56, 0x78]);
  return Buffer.concat([
    Buffer.from([(final ? 0x80 : 0) | (reserved << 4) | opcode, 0x80 | marker]),
    extended.subarray(8 - bytes),
    mask,
    data.map((byte, i) => byte ^ mask[i % 4]),
  ]);
}

function parseFrames(bytes) {
  const frames = [];
  for (let at = bytes.indexOf('\r\n\r\n') + 4; at + 2 <= bytes.length;) {
    const extended = { 126: 2, 127: 8 }[bytes[at + 1]] ?? 0;
    const start = at + 2 + extended;
    if (start > bytes.length) break;
    const size = extended
      ? bytes.readUIntBE(start - Math.min(extended, 6), Math.min(extended, 6))
      : bytes[at + 1];
    if (start + size > bytes.length) break;
    const [opcode, payload] = [bytes[at] & 15, bytes.subarray(start, start + size)];
    const code = opcode === CLOSE && size ? payload.readUInt16BE() : undefined;
    frames.push({
      opcode,
      payload,
      code,
      ...(opcode === TEXT && { message: JSON.parse(payload) }),
    });
    at = start + size;
  }
  return frames;
}

/** A WebSocket that answers nothing by itself. `find` waits for a frame that fits. */
export async function openFrames(daemon, options) {
  const raw = await openRaw(daemon, options);
  raw.write(handshake());
  await waitFor(() => raw.bytes.includes('\r\n\r\n'), 'the handshake');
  raw.frames = () => parseFrames(raw.bytes);
  raw.find = (fits) => waitFor(() => raw.frames().find(fits), `a frame with ${fits}`);
  return raw;
}

function readStat(path) {
  const [, name, rest] = /\((.*)\) (.*)/.exec(readFileSync(`${path}/stat`, 'utf8'));
  const fields = rest.split(' ');
  return { name, seconds: (Number(fields[11]) + Number(fields[12])) / 100 };
}

/** The CPU time that the daemon has used, in seconds. */
export const cpuSeconds = (daemon) => readStat(`/proc/${daemon.pid}`).seconds;

/** The part of it that the workers have used. */
export function workerSeconds({ pid }) {
  return readdirSync(`/proc/${pid}/task`)
    .map((thread) => readStat(`/proc/${pid}/task/${thread}`))
    .filter(({ name }) => name === 'tickd-worker')
    .reduce((sum, { seconds }) => sum + seconds, 0);
}
