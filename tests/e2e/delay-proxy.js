// A TCP proxy on loopback that makes a slow link.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/**
 * Delays each direction by half of `roundTripMs`. `hold()` stops all traffic until `release()`,
 * and `cut()` breaks every connection.
 */
export async function startDelayProxy(t, port, roundTripMs) {
  const sockets = new Set();
  let gate = Promise.resolve();
  let release;

  function forward(from, to) {
    sockets.add(from.setNoDelay());
    const later = (act) => setTimeout(() => gate.then(act), roundTripMs / 2);
    from.on('data', (bytes) => later(() => to.write(bytes)));
    from.on('close', () => later(() => to.end()));
    from.on('error', () => {});
  }

  const server = createServer((client) => {
    const daemon = connect(port, '127.0.0.1');
    forward(client, daemon);
    forward(daemon, client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cut = () => sockets.forEach((socket) => socket.destroy());
  t.after(() => {
    server.close();
    cut();
  });
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    hold: () => void (gate = new Promise((resolve) => (release = resolve))),
    release: () => release(),
    cut,
  };
}
