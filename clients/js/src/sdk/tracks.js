// Tracks: numbers given as functions of a clock. The formulas are those of server/core/track.c.
/** @import { ClockName, Clocks, Track } from './types.js' */

/** @type {Record<string, (progress: number) => number>} */
const EASINGS = {
  linear: (p) => p,
  in: (p) => p * p,
  out: (p) => 1 - (1 - p) * (1 - p),
  'in-out': (p) => p * p * (3 - 2 * p),
};

/**
 * @param {any} value
 * @returns {value is Track}
 */
export function isTrack(value) {
  return value?.$track === 'motion' || value?.$track === 'tween';
}

/**
 * A track's value at the given readings. A number stands for itself.
 * @param {Track | number} track
 * @param {Clocks} clocks
 */
export function trackValue(track, clocks) {
  if (typeof track === 'number') return track;
  const t = Math.max(0, reading(clocks, track.clock) - track.at);
  if (track.$track === 'motion') {
    const free = track.start + track.rate * t + ((track.acceleration ?? 0) * t * t) / 2;
    return Math.min(Math.max(free, track.min ?? -Infinity), track.max ?? Infinity);
  }
  if (t >= track.duration) return track.to;
  const ease = EASINGS[track.easing ?? 'linear'];
  return track.from + (track.to - track.from) * ease(t / track.duration);
}

/**
 * A copy of a view, or of a part of one, with numbers in place of its tracks.
 * @param {any} view
 * @param {Clocks} clocks
 * @returns {any}
 */
export function evaluate(view, clocks) {
  if (typeof view !== 'object' || view === null) return view;
  if (isTrack(view)) return trackValue(view, clocks);
  if (Array.isArray(view)) return view.map((item) => evaluate(item, clocks));
  const copy = { ...view };
  for (const key of Object.keys(copy)) copy[key] = evaluate(copy[key], clocks);
  return copy;
}

/**
 * @param {Clocks} clocks
 * @param {ClockName} [name]
 */
function reading(clocks, name) {
  if (name === 'active') return clocks.activeSeconds;
  return name === 'wall' ? clocks.wallSeconds : clocks.simulationSeconds;
}
