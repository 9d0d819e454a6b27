// Ways to look at a play page from outside.
import { mergePatch } from '../../clients/js/src/tickd.js';

/** Follows what the daemon tells the page: `view`, `seq`, and the last message of each type. */
export function tapWire(page) {
  const wire = { sockets: 0 };
  page.on('websocket', (socket) => {
    wire.sockets++;
    socket.on('framereceived', ({ payload }) => {
      const message = JSON.parse(payload);
      wire[message.type] = message;
      if (message.type !== 'state') return;
      wire.view = message.full ? message.view : mergePatch(wire.view, message.view);
      wire.seq = message.seq;
    });
  });
  return wire;
}

/** Where the basket is drawn, in field units, from the pixels of its rim. */
export function basketX(page) {
  return page.locator('canvas').evaluate((canvas) => {
    const zoom = canvas.width / 800;
    const { data } = canvas.getContext('2d').getImageData(0, 439.5 * zoom, canvas.width, 1);
    const rim = [...Array(canvas.width).keys()].filter(
      (x) => data[4 * x] === 0xfd && data[4 * x + 1] === 0xe3,
    );
    return (rim[0] + rim.at(-1) + 1) / 2 / zoom;
  });
}

/** A handle to a list that gets `{ms, x}` each time the basket is drawn. */
export function traceBasket(page) {
  return page.locator('canvas').evaluateHandle((canvas) => {
    const steps = [];
    const pen = canvas.getContext('2d');
    const setTransform = pen.setTransform.bind(pen);
    pen.setTransform = (...matrix) => {
      const [x, y] = matrix.slice(4).map((pixels) => (pixels * 800) / canvas.width);
      if (matrix[1] === 0 && Math.round(y) === 456) steps.push({ ms: performance.now(), x });
      setTransform(...matrix);
    };
    return steps;
  });
}

/** The countdown, in seconds. */
export async function countdown(page) {
  const [minutes, seconds] = (await page.locator('#countdown-value').textContent()).split(':');
  return minutes * 60 + Number(seconds);
}
