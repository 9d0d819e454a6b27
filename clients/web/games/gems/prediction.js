// What to draw: the daemon's view, carried forward by the inputs that it has not answered yet.
// The numbers are those of server/games/gems.c. A wrong guess only changes the picture.
/** @import { Scene } from '../../lib/renderer.js' */
/** @import { Input, Track } from '../../../tickd.js' */

const BASKET_SPEED = 500;
const BASKET_MIN = 45;
const BASKET_MAX = 755;
const CATCH_FROM_Y = 422;
const CATCH_TO_Y = 475;
const GONE_Y = 530;
// The daemon's reach is 52. A catch by the very rim is left for it to call.
const SURE_REACH = 49;
const BURST_SECONDS = 0.6;
const BLEND_SECONDS = 0.08;
const SETTLED_SECONDS = 0.001;
// How long past the round trip a predicted catch waits for the daemon to agree.
const PATIENCE_SECONDS = 0.25;

/**
 * @typedef {object} World
 * @property {number} basketX
 * @property {number} score
 * @property {number} lives
 * @property {number} slow from 1 to 0 during a slow moment
 * @property {number} seconds simulation time
 * @property {{id: number, x: number, y: number, bad: boolean}[]} objects
 * @property {{id: number, x: number, progress: number, bad: boolean}[]} bursts
 */

export class Prediction {
  #scene;
  /** @type {Track | number} */
  #basket;
  /** @type {Input[]} */
  #pending = [];
  /** How far the drawn basket still is from the predicted one, after a correction. */
  #offset = 0;
  /** The clocks that the world is drawn at: `ahead`, with its jumps spread over a few frames. */
  #drawn;
  #drawnAtMs = performance.now();
  /** @type {Map<string, number>} the simulation time of each predicted catch, by object */
  #catches = new Map();

  /** @param {Scene} scene */
  constructor(scene) {
    this.#scene = scene;
    this.#basket = scene.view.basket;
    if (!scene.readOnly) scene.predict();
    this.#drawn = { ...scene.ahead };
  }

  /** @param {number} direction is sent unless the basket has it once the pending inputs are read */
  steer(direction) {
    const { pending, view, canPlay } = this.#scene;
    const present = pending.at(-1)?.data.direction ?? Math.sign(view.basket.rate ?? 0);
    if (!canPlay || direction === present) return;
    this.#scene.input({ direction });
    this.reconcile();
  }

  /** Call on each change of the view. It turns any jump of the basket into a glide. */
  reconcile() {
    const { view, pending, readOnly } = this.#scene;
    if (readOnly) this.#basket = view.basket;
    if (view.basket === this.#basket && pending === this.#pending) return;
    const seconds = this.#drawn.simulationSeconds;
    const before = this.#basketAt(seconds);
    this.#basket = view.basket;
    this.#pending = pending;
    if (!readOnly) this.#offset += before - this.#basketAt(seconds);
  }

  /** @returns {World} */
  advance() {
    const { view, value } = this.#scene;
    this.reconcile();
    const seconds = this.#glide();
    const basketX = this.#basketAt(seconds);
    /** @type {World} */
    const world = {
      basketX: basketX + this.#offset,
      score: view.score,
      lives: view.lives,
      slow: value(view.slow ?? 0),
      seconds,
      objects: [],
      bursts: [],
    };
    for (const id in view.objects) this.#addObject(world, id, basketX);
    for (const id in view.particles) this.#addBurst(world, id, view.particles[id]);
    for (const id of this.#catches.keys()) {
      if (!view.objects[id] && !view.particles[id]) this.#catches.delete(id);
    }
    return world;
  }

  /**
   * News of a pause or of another speed comes a round trip after `ahead` has passed its instant,
   * so `ahead` jumps, and everything that moves would jump with it.
   */
  #glide() {
    const { ahead, time, readOnly } = this.#scene;
    const nowMs = performance.now();
    const elapsed = (nowMs - this.#drawnAtMs) / 1000;
    const fade = readOnly ? 0 : Math.exp(-elapsed / BLEND_SECONDS);
    const pace = time.ended ? 0 : time.effectiveScale;
    const before = this.#drawn.simulationSeconds;
    const error = (before + elapsed * pace - ahead.simulationSeconds) * fade;
    let seconds = ahead.simulationSeconds + (Math.abs(error) > SETTLED_SECONDS ? error : 0);
    // While play goes on, the picture waits for the clock and never runs backwards.
    if (pace > 0 && !readOnly) seconds = Math.max(seconds, before);
    this.#offset *= fade;
    this.#drawn = { ...ahead, simulationSeconds: seconds };
    this.#drawnAtMs = nowMs;
    return seconds;
  }

  /** @param {number} seconds */
  #basketAt(seconds) {
    const until = (/** @type {number} */ index) =>
      Math.min(this.#pending[index]?.at ?? seconds, seconds);
    const clocks = { simulationSeconds: until(0), activeSeconds: 0, wallSeconds: 0 };
    let x = this.#scene.value(this.#basket, clocks);
    this.#pending.forEach(({ data }, index) => {
      x += data.direction * BASKET_SPEED * (until(index + 1) - until(index));
      x = Math.min(Math.max(x, BASKET_MIN), BASKET_MAX);
    });
    return x;
  }

  /**
   * @param {World} world
   * @param {string} id
   * @param {number} basketX
   */
  #addObject(world, id, basketX) {
    const { view, time, value, canPlay } = this.#scene;
    const { x, y: fall, bad = false } = view.objects[id];
    const y = value(fall, this.#drawn);
    const touches = y > CATCH_FROM_Y && y < CATCH_TO_Y && Math.abs(x - basketX) < SURE_REACH;
    if (touches && canPlay && !this.#catches.has(id)) this.#catches.set(id, world.seconds);

    const roundTrip = 2 * (world.seconds - time.simulationSeconds);
    const sinceCatch = world.seconds - (this.#catches.get(id) ?? -Infinity);
    if (!time.ended && sinceCatch <= roundTrip + PATIENCE_SECONDS * time.scale) {
      this.#addBurst(world, id, { x, bad, progress: 0 });
      if (bad) world.lives = Math.max(0, world.lives - 1);
      else world.score++;
    } else if (y < GONE_Y) {
      world.objects.push({ id: Number(id), x, y, bad });
    }
  }

  /**
   * @param {World} world
   * @param {string} id
   * @param {{x: number, bad?: boolean, progress: Track | number}} burst
   */
  #addBurst(world, id, { x, bad = false, progress: tween }) {
    const caught = this.#catches.get(id);
    // A predicted burst keeps its own start when the daemon's arrives.
    const track = caught === undefined ? tween : burstFrom(caught);
    const progress = this.#scene.value(track, this.#drawn);
    if (progress < 1) world.bursts.push({ id: Number(id), x, progress, bad });
  }
}

/**
 * @param {number} at
 * @returns {Track}
 */
function burstFrom(at) {
  return { $track: 'tween', at, from: 0, to: 1, duration: BURST_SECONDS, easing: 'out' };
}
