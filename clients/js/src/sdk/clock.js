// The daemon's clocks as seen from here. Only the monotonic clock is read, never the date.
/** @import { Clock, Readings } from './types.js' */

const ROUND_TRIPS_KEPT = 5;
// A slower answer has waited somewhere, such as in a frozen tab, and says nothing about the link.
const LONGEST_ROUND_TRIP_SECONDS = 2;
// How fast two quartz clocks may part: what is known of the origin fades at this rate.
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
 * Finds the origin: the local instant at which the round's wall clock read 0. The daemon reads its
 * clock after a ping leaves and before the answer comes, so each message bounds the origin, and the
 * quickest bound it best. A message is then placed by its own wall reading, not by its arrival:
 * one that waited in a frozen tab is as good as any.
 */
export class SyncedClock {
  /** The least of the recent round trips. */
  roundTripSeconds = 0;
  /** @type {number[]} */
  #roundTrips = [];
  #clock = STOPPED;
  #origin = 0;
  #earliest = -Infinity;
  #latest = Infinity;
  #boundedAt = 0;

  /** For a new round or connection. The present readings last until the next message. */
  forgetOrigin() {
    this.#earliest = -Infinity;
    this.#latest = Infinity;
  }

  /**
   * @param {Clock} clock
   * @param {number} received
   * @param {number} [sent] of the ping that it answers
   */
  accept(clock, received, sent = -Infinity) {
    this.#clock = clock;
    if (received - sent <= LONGEST_ROUND_TRIP_SECONDS) {
      this.#roundTrips = [...this.#roundTrips.slice(1 - ROUND_TRIPS_KEPT), received - sent];
      this.roundTripSeconds = Math.min(...this.#roundTrips);
    }
    if (clock.ended) return;

    const drift = (received - this.#boundedAt) * DRIFT_PER_SECOND;
    const [earliest, latest] = [sent - instantOf(clock), received - instantOf(clock)];
    // A contradiction means that one clock has jumped, as the local one does when a device sleeps.
    if (earliest > this.#latest + drift || latest < this.#earliest - drift) this.forgetOrigin();
    this.#earliest = Math.max(this.#earliest - drift, earliest);
    this.#latest = Math.min(this.#latest + drift, latest);
    this.#boundedAt = received;
    const doubt = Math.min(this.#latest - this.#earliest, this.roundTripSeconds);
    this.#origin = this.#latest - doubt / 2;
  }

  /**
   * @param {number} local
   * @param {object} into
   */
  read(local, into) {
    const elapsed = local - this.#origin - instantOf(this.#clock);
    return extrapolate(this.#clock, Math.max(0, elapsed), into);
  }
}

/** @param {Clock} clock */
function instantOf(clock) {
  return clock.wallSeconds - (clock.startsIn ?? 0);
}
