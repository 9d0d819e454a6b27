// Numbers the inputs, and keeps each until the daemon has stored it.
/** @import { SavedSeat } from './storage.js' */
/** @import { Input } from './types.js' */

// Half of the daemon's burst limit, so that sending all of them again is never too fast.
const KEPT_LIMIT = 500;

export class Inputs {
  /** @type {Input[]} those that the daemon has not answered */
  pending = [];
  /** The last seq that will survive a crash. */
  stored = 0;
  /** @type {Input[]} */
  #kept;
  #lastSeq = 0;
  #sentSeq = 0;
  #saved;

  /** @param {SavedSeat} [saved] */
  constructor(saved) {
    this.#saved = saved;
    this.#kept = saved?.inputs ?? [];
  }

  /**
   * @param {Omit<Input, 'seq'>} input
   * @returns {number} its seq, or 0 if too many wait for an answer
   */
  add(input) {
    if (this.pending.length >= KEPT_LIMIT) return 0;
    const numbered = { ...input, seq: ++this.#lastSeq };
    this.pending = [...this.pending, numbered];
    this.#keep([...this.#kept.slice(1 - KEPT_LIMIT), numbered]);
    return numbered.seq;
  }

  /** The inputs that this connection has yet to carry. Each is returned once. */
  takeUnsent() {
    const unsent = this.pending.filter((input) => input.seq > this.#sentSeq);
    this.#sentSeq = this.#lastSeq;
    return unsent;
  }

  /** @param {number} appliedSeq what the daemon says on a new connection */
  reconnected(appliedSeq) {
    const applied = this.#kept.filter((input) => input.seq <= appliedSeq);
    this.#lastSeq = this.#sentSeq = appliedSeq;
    this.pending = this.#kept
      .slice(applied.length)
      .map((input) => ({ ...input, seq: ++this.#lastSeq }));
    this.#keep([...applied, ...this.pending]);
  }

  /**
   * @param {number} appliedSeq
   * @param {number} storedSeq
   */
  confirm(appliedSeq, storedSeq) {
    this.stored = storedSeq;
    if (this.pending[0]?.seq <= appliedSeq) {
      this.pending = this.pending.filter((input) => input.seq > appliedSeq);
    }
    if (this.#kept[0]?.seq <= storedSeq) {
      this.#keep(this.#kept.filter((input) => input.seq > storedSeq));
    }
  }

  /** @param {Input[]} inputs */
  #keep(inputs) {
    this.#kept = inputs;
    this.#saved?.update({ inputs });
  }
}
