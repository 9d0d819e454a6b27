// A replay's frames, as something that can be asked for any instant.
import { extrapolate, mergePatch } from '../tickd.js';
/** @import { Clock } from '../tickd.js' */

/** @typedef {{at: number, clock?: Clock, view?: any}} Frame */

export class Film {
  /** @type {{at: number, clock: Clock}[]} */
  #clocks = [];
  /** @type {{at: number, view: any}[]} */
  #views = [];

  /** @param {Frame[]} frames */
  constructor(frames) {
    // A patched view shares what did not change with the one before, so keeping all is cheap.
    for (const { at, clock, view } of frames) {
      const last = this.#views.at(-1);
      if (clock) this.#clocks.push({ at, clock });
      else this.#views.push({ at, view: last ? mergePatch(last.view, view) : view });
    }
  }

  /** @param {number} wallSeconds since the round began */
  at(wallSeconds) {
    const { at, clock } = latest(this.#clocks, wallSeconds);
    return {
      view: latest(this.#views, wallSeconds)?.view,
      time: extrapolate(clock, wallSeconds - at),
    };
  }
}

/**
 * The last item at or before an instant, or else the first.
 * @template {{at: number}} Item
 * @param {Item[]} items
 * @param {number} seconds
 */
function latest(items, seconds) {
  let low = 0;
  let high = items.length;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (items[middle].at <= seconds) low = middle;
    else high = middle;
  }
  return items[low];
}
