// The Time values, and the loop that calls frame callbacks with them.
import { localSeconds } from './clock.js';
/** @import { SyncedClock } from './clock.js' */
/** @import { Readings, Time } from './types.js' */

const FIXED_DT = 1 / 60;
const GAP_CAP_SECONDS = 0.05;

export class Frames {
  /** How far `ahead` lies beyond the daemon's reading of an input. */
  leadSeconds = 0;
  #clock;
  #time = /** @type {Time} */ ({ dt: 0, unscaledDt: 0, fixedDt: FIXED_DT, frame: 0 });
  #ahead = /** @type {Readings} */ ({});
  /** @type {Set<{callback: (time: Time) => void, whilePaused: boolean}>} */
  #callbacks = new Set();
  /** @type {(() => void) | undefined} */
  #cancel;
  /** @type {number | undefined} */
  #lastFrame;
  #wasPaused = false;
  // All that one frame reads is from one instant.
  #inFrame = false;

  /** @param {SyncedClock} clock */
  constructor(clock) {
    this.#clock = clock;
  }

  get time() {
    if (!this.#inFrame) this.#read(localSeconds());
    return this.#time;
  }

  get ahead() {
    if (!this.#inFrame) this.#read(localSeconds());
    return this.#ahead;
  }

  /**
   * @param {(time: Time) => void} callback
   * @param {boolean} whilePaused
   */
  add(callback, whilePaused) {
    const entry = { callback, whilePaused };
    this.#callbacks.add(entry);
    if (!this.#cancel) this.#schedule();
    return () => {
      this.#callbacks.delete(entry);
      if (this.#callbacks.size === 0) this.stop();
    };
  }

  newRound() {
    this.#time.frame = 0;
    this.#lastFrame = undefined;
  }

  stop() {
    this.#callbacks.clear();
    this.#cancel?.();
    this.#cancel = this.#lastFrame = undefined;
  }

  /** @param {number} local */
  #read(local) {
    const time = this.#time;
    this.#clock.read(local, time);
    this.#clock.read(local + this.#clock.roundTripSeconds / 2 + this.leadSeconds, this.#ahead);
    time.effectiveScale = time.paused ? 0 : time.scale;
    time.now = time.simulationSeconds;
    time.unscaledNow = time.unscaledSeconds;
  }

  #schedule() {
    if (typeof requestAnimationFrame === 'function') {
      const id = requestAnimationFrame(this.#run);
      this.#cancel = () => cancelAnimationFrame(id);
    } else {
      const id = setTimeout(this.#run, Math.floor(FIXED_DT * 1000));
      this.#cancel = () => clearTimeout(id);
    }
  }

  #run = () => {
    this.#schedule();
    const local = localSeconds();
    const time = this.#time;
    this.#read(local);
    const still = this.#wasPaused || time.ended || time.startsIn > 0;
    time.unscaledDt = Math.min(local - (this.#lastFrame ?? local), GAP_CAP_SECONDS);
    time.dt = still ? 0 : time.unscaledDt * time.effectiveScale;
    time.frame++;
    this.#lastFrame = local;
    this.#wasPaused = time.paused;
    this.#inFrame = true;
    try {
      for (const { callback, whilePaused } of this.#callbacks) {
        if (whilePaused || !time.paused) callback(time);
      }
    } finally {
      this.#inFrame = false;
    }
  };
}
