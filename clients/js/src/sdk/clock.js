// The daemon's clocks as seen from here. Only the monotonic clock is read, never the date.
/** @import { Clock, Readings } from './types.js' */

const SAMPLES_KEPT = 12;
// A slower answer has waited somewhere, such as in a frozen tab, and says nothing about the link.
const LONGEST_ROUND_TRIP_SECONDS = 2;
// How fast two quartz clocks may part: an old sample counts as that much less exact.
const DRIFT_PER_SECOND = 1e-4;
/** @type {string[]} */
const NO_HOLDERS = [];

/** @type {Clock} */
const STOPPED = {
  simulationSeconds: 0,
  activeSeconds: 0,
  wallSeconds: 0,
  unscaledSeconds: 0,
  droppedSeconds: 0,
  outageSeconds: 0,
  deadline: 'active',
  deadlineRemaining: 0,
  pauseRemaining: 0,
  paused: false,
  scale: 1,
  ended: true,
};

export function localSeconds() {
  return performance.now() / 1000;
}

/**
 * What the clocks read `elapsedSeconds` after a `clock` message, if the pace has not changed.
 * They stop at the deadline.
 * @param {Clock} clock
 * @param {number} elapsedSeconds
 * @param {object} [into] is filled and returned, so that a frame allocates nothing
 * @returns {Readings}
 */
export function extrapolate(clock, elapsedSeconds, into = {}) {
  const { paused, startsIn = 0, closesIn = Infinity, holders = NO_HOLDERS } = clock;
  const activeRate = paused ? 0 : 1;
  const simulationRate = activeRate * clock.scale;
  const deadlineRate =
    clock.deadline === 'wall' ? 1 : clock.deadline === 'active' ? activeRate : simulationRate;
  const untilDeadline = deadlineRate > 0 ? clock.deadlineRemaining / deadlineRate : Infinity;
  const sinceStart = clock.ended ? 0 : Math.max(0, elapsedSeconds - startsIn);
  const ran = Math.min(sinceStart, untilDeadline, closesIn);
  const drawsOnBudget = paused && !holders.includes('host') && !holders.includes('outage');

  const out = /** @type {Readings} */ (into);
  out.simulationSeconds = clock.simulationSeconds + ran * simulationRate;
  out.activeSeconds = clock.activeSeconds + ran * activeRate;
  out.wallSeconds = clock.wallSeconds + ran;
  out.unscaledSeconds = clock.unscaledSeconds + ran;
  out.droppedSeconds = clock.droppedSeconds;
  out.outageSeconds = clock.outageSeconds;
  out.deadline = clock.deadline;
  out.deadlineRemaining =
    ran === untilDeadline
      ? 0
      : Math.min(clock.deadlineRemaining - ran * deadlineRate, closesIn - ran);
  out.pauseRemaining =
    clock.pauseRemaining && Math.max(0, clock.pauseRemaining - (drawsOnBudget ? ran : 0));
  out.paused = paused;
  out.scale = clock.scale;
  out.holders = holders;
  out.closesIn = closesIn === Infinity ? undefined : closesIn - ran;
  out.startsIn = Math.max(0, startsIn - elapsedSeconds);
  out.ended = clock.ended ?? false;
  return out;
}

/**
 * Finds the local instant at which the round's wall clock read 0. A message is then placed by its
 * own wall reading, not by its arrival, so one that waited in a frozen tab is as good as any.
 */
export class SyncedClock {
  /** The least of the recent round trips. */
  roundTripSeconds = 0;
  #clock = STOPPED;
  #origin = 0;
  #stale = true;
  /** @type {{origin: number, roundTrip: number, taken: number}[]} */
  #samples = [];

  /** For a new round or connection. The present readings last until the next message. */
  forgetOrigin() {
    this.#stale = true;
  }

  /**
   * @param {Clock} clock
   * @param {number} received
   * @param {number} [sent] of the ping that it answers
   */
  accept(clock, received, sent) {
    this.#clock = clock;
    if (clock.ended) return;
    // The daemon read its clock before the message came, and after the ping left.
    const latest = received - instantOf(clock);
    const earliest = (sent ?? -Infinity) - instantOf(clock);
    if (this.#stale || this.#origin > latest) {
      this.#startOver(latest - this.roundTripSeconds / 2);
    } else if (this.#origin < earliest) {
      this.#startOver(earliest);
    }
    if (sent === undefined || received - sent > LONGEST_ROUND_TRIP_SECONDS) return;
    this.#addSample({
      origin: (earliest + latest) / 2,
      roundTrip: received - sent,
      taken: received,
    });
  }

  /**
   * @param {number} local
   * @param {object} into
   */
  read(local, into) {
    const elapsed = local - this.#origin - instantOf(this.#clock);
    return extrapolate(this.#clock, Math.max(0, elapsed), into);
  }

  /** @param {number} origin */
  #startOver(origin) {
    this.#origin = origin;
    this.#samples = [];
    this.#stale = false;
  }

  /** @param {{origin: number, roundTrip: number, taken: number}} newest */
  #addSample(newest) {
    this.#samples = [...this.#samples.slice(1 - SAMPLES_KEPT), newest];
    const doubt = (/** @type {typeof newest} */ sample) =>
      sample.roundTrip / 2 + (newest.taken - sample.taken) * DRIFT_PER_SECOND;
    const best = this.#samples.reduce((a, b) => (doubt(a) < doubt(b) ? a : b));
    this.#origin = best.origin;
    this.roundTripSeconds = best.roundTrip;
  }
}

/** @param {Clock} clock */
function instantOf(clock) {
  return clock.wallSeconds - (clock.startsIn ?? 0);
}
