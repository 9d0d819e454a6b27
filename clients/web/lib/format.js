// Times and counts, as players read them.

/** @type {Record<string, string>} */
export const CLOCK_LABELS = {
  simulation: 'Simulation time',
  active: 'Active time',
  wall: 'Wall time',
};

/**
 * A countdown such as 1:05. It rounds up, so 0:00 means that no time is left.
 * @param {number} seconds
 */
export function formatClock(seconds) {
  const whole = Math.max(0, Math.ceil(seconds));
  const hours = Math.floor(whole / 3600);
  const minutes = Math.floor(whole / 60) % 60;
  const pad = (/** @type {number} */ part) => String(part).padStart(2, '0');
  return `${hours ? `${hours}:${pad(minutes)}` : minutes}:${pad(whole % 60)}`;
}

/** @param {number} seconds */
export function formatSeconds(seconds) {
  return `${seconds.toFixed(2)} s`;
}

/** @type {[string, number][]} */
const UNITS = [
  ['d', 86400],
  ['h', 3600],
  ['min', 60],
  ['s', 1],
];

/**
 * A length of time in its two largest units, such as 2 h 5 min.
 * @param {number} seconds
 */
export function formatSpan(seconds) {
  const whole = Math.max(0, Math.ceil(seconds));
  if (whole < 120) return `${whole} s`;
  const index = UNITS.findIndex(([, size]) => whole >= size);
  const [[large, largeSize], [small, smallSize]] = UNITS.slice(index);
  const rest = Math.floor((whole % largeSize) / smallSize);
  return `${Math.floor(whole / largeSize)} ${large}${rest ? ` ${rest} ${small}` : ''}`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function plural(count, noun) {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
