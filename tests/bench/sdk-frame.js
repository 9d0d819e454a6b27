// What one frame and one state message cost in the SDK: node tests/bench/sdk-frame.js
import { join } from '../../clients/js/src/tickd.js';

const REPEATS = 50_000;

let socket, runFrame;
globalThis.requestAnimationFrame = (callback) => (runFrame = callback);
globalThis.cancelAnimationFrame = () => {};
class Socket {
  constructor() {
    socket = this;
  }
  close() {}
}
const tell = (message) => socket.onmessage({ data: JSON.stringify(message) });
const falling = (id) => ({ x: id, y: { $track: 'motion', at: 0, start: -25, rate: 175 } });

function microsecondsEach(work) {
  const start = performance.now();
  for (let i = 0; i < REPEATS; i++) work();
  return Number((((performance.now() - start) * 1000) / REPEATS).toFixed(2));
}

function measure(tracks) {
  const session = join({ url: 'http://127.0.0.1', WebSocket: Socket, challenge: 'gems' });
  const objects = Object.fromEntries(Array.from({ length: tracks }, (_, id) => [id, falling(id)]));
  const clocks = { simulationSeconds: 0, activeSeconds: 0, wallSeconds: 0, unscaledSeconds: 0 };
  tell({ type: 'joined', attempt: 'a', seq: 0 });
  tell({ type: 'clock', ...clocks, deadline: 'active', deadlineRemaining: 75, scale: 1 });
  tell({ type: 'state', view: { objects }, full: true });

  const heights = new Float64Array(tracks);
  session.onFrame(() => {
    const { objects } = session.view;
    for (const id in objects) heights[id] = session.value(objects[id].y);
  });
  const data = JSON.stringify({ type: 'state', view: { objects: { 1: falling(2) } } });
  const frameMicroseconds = microsecondsEach(() => runFrame());
  const stateMicroseconds = microsecondsEach(() => socket.onmessage({ data }));
  session.close();
  return { tracks, frameMicroseconds, stateMicroseconds };
}

measure(10); // lets the compiler warm up
console.table([10, 100, 1000].map(measure));
