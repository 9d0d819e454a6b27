// The countdown, the clocks side by side, and the state of the connection.
import { byId, fill, setText, stat } from '../lib/dom.js';
import { CLOCK_LABELS, formatClock } from '../lib/format.js';
/** @import { Session, Time } from '../../tickd.js' */

const URGENT_SECONDS = 10;

/** @type {[keyof Time, string, string][]} */
const READINGS = [
  ['simulationSeconds', 'Simulation', 'Follows the speed, and stops in a pause'],
  ['activeSeconds', 'Active', 'Real time, stopped in a pause'],
  ['wallSeconds', 'Wall', 'Real time, whatever happens'],
  ['droppedSeconds', 'Dropped', 'Simulation time lost to server stalls'],
];

const CONNECTION_LABELS = {
  connecting: 'Connecting…',
  online: 'Online',
  reconnecting: 'Reconnecting…',
  closed: 'Disconnected',
};

/**
 * @param {number} durationSeconds
 * @returns {(time: Time) => void} draws a frame
 */
export function mountClocks(durationSeconds) {
  const [bar, label, value, fuse, panel] = [
    'bar',
    'countdown-label',
    'countdown-value',
    'fuse',
    'clocks',
  ].map(byId);
  const readings = READINGS.map(([key, name, title]) => {
    const { node, set } = stat(name);
    return { key, set, node: Object.assign(node, { title }) };
  });
  fill(panel, ...readings.map(({ node }) => node));

  return (time) => {
    const left = time.deadlineRemaining;
    // A window that closes first cuts the round short, and it closes by the wall clock.
    const closing = time.closesIn !== undefined && time.closesIn <= left + 0.001;
    setText(label, closing ? 'Wall time until closing' : `${CLOCK_LABELS[time.deadline]} left`);
    setText(value, formatClock(left));
    bar.classList.toggle('urgent', left < URGENT_SECONDS);
    fuse.style.scale = `${Math.min(left / durationSeconds, 1).toFixed(3)} 1`;
    for (const { key, set, node } of readings) {
      set(`${Number(time[key]).toFixed(1)} s`);
      node.classList.toggle('deciding', key === `${time.deadline}Seconds`);
    }
  };
}

/** @param {Session} session */
export function drawConnection({ connection, roundTripSeconds, watching }) {
  const badge = byId('connection');
  const delay = watching?.delay ? `, ${watching.delay} s behind` : '';
  badge.hidden = false;
  badge.dataset.state = connection;
  badge.title = watching ? '' : `Round trip: ${Math.round(roundTripSeconds * 1000)} ms`;
  setText(
    badge,
    watching && connection === 'online' ? `Watching${delay}` : CONNECTION_LABELS[connection],
  );
}
