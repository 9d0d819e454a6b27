// Draws a World on a canvas, sharp at any size.
import * as art from './art.js';
/** @import { World } from './prediction.js' */

const { FIELD, GEM_HUES, MINE_HUE } = art;
const SPRITE_SIZE = 100;
const BASKET_Y = 456;
const SPARKS = 14;
const MOST_PIXELS_WIDE = 1800;

export class Painter {
  #canvas;
  #pen;
  /** Canvas pixels for each field unit. */
  #zoom = 1;
  /** @type {World | undefined} */
  #drawn;
  #wantedWidth = FIELD.width;
  #sprites = drawSprites(1);
  #calm = matchMedia('(prefers-reduced-motion: reduce)');

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {AbortSignal} signal
   */
  constructor(canvas, signal) {
    this.#canvas = Object.assign(canvas, FIELD);
    this.#pen = /** @type {art.Pen} */ (canvas.getContext('2d', { alpha: false }));
    const observer = new ResizeObserver(([{ contentRect }]) => {
      this.#wantedWidth = Math.min(contentRect.width * devicePixelRatio, MOST_PIXELS_WIDE);
    });
    observer.observe(canvas);
    signal.addEventListener('abort', () => observer.disconnect());
  }

  /** @param {World} world */
  draw(world) {
    this.#fit();
    if (this.#isDrawn(world)) return;
    const pen = this.#pen;
    pen.resetTransform();
    pen.drawImage(this.#sprites.landscape, 0, 0);
    for (const { id, x, y, bad } of world.objects) {
      const turn = bad ? world.seconds * 1.5 + id : Math.sin(world.seconds * 3 + id) * 0.25;
      this.#stamp(bad ? this.#sprites.mine : this.#sprites.gems[id % GEM_HUES.length], x, y, turn);
    }
    this.#stamp(this.#sprites.basket, world.basketX, BASKET_Y, 0);
    pen.setTransform(this.#zoom, 0, 0, this.#zoom, 0, 0);
    for (const burst of world.bursts) this.#drawBurst(burst);
    this.#tint('#7aa2ff', 0.2 * world.slow);
  }

  /** @param {World} world a paused or finished one stands still, and need not drain a battery */
  #isDrawn(world) {
    const before = this.#drawn;
    this.#drawn = world;
    return world.seconds === before?.seconds && JSON.stringify(world) === JSON.stringify(before);
  }

  // Resizing clears the canvas, so it waits for a frame.
  #fit() {
    const width = Math.round(this.#wantedWidth);
    if (width === this.#canvas.width || width < 8) return;
    this.#zoom = width / FIELD.width;
    this.#sprites = drawSprites(this.#zoom);
    this.#drawn = undefined;
    this.#canvas.width = width;
    this.#canvas.height = this.#sprites.landscape.height;
  }

  /**
   * @param {HTMLCanvasElement} sprite
   * @param {number} x
   * @param {number} y
   * @param {number} turn in radians
   */
  #stamp(sprite, x, y, turn) {
    const [cos, sin] = [Math.cos(turn), Math.sin(turn)];
    this.#pen.setTransform(cos, sin, -sin, cos, x * this.#zoom, y * this.#zoom);
    this.#pen.drawImage(sprite, -sprite.width / 2, -sprite.height / 2);
  }

  /** @param {World['bursts'][number]} burst */
  #drawBurst({ id, x, progress, bad }) {
    const pen = this.#pen;
    if (bad && !this.#calm.matches) this.#tint('#ff2d55', 0.25 * (1 - progress));
    pen.fillStyle = `hsl(${bad ? MINE_HUE : GEM_HUES[id % GEM_HUES.length]} 95% 72%)`;
    pen.globalAlpha = 1 - progress * progress;
    for (let spark = 0; spark < SPARKS; spark++) {
      const angle = Math.PI * (1 + (spark + 0.5) / SPARKS);
      const reach = progress * (35 + 55 * art.scatter(id + spark / SPARKS));
      art.disc(pen, x + Math.cos(angle) * reach, 434 + Math.sin(angle) * reach, 5 - 3.5 * progress);
    }
    pen.font = '700 24px system-ui, sans-serif';
    pen.textAlign = 'center';
    pen.fillText(bad ? '−♥' : '+1', x, 410 - 55 * progress);
    pen.globalAlpha = 1;
  }

  /**
   * @param {string} colour
   * @param {number} strength
   */
  #tint(colour, strength) {
    if (strength <= 0) return;
    Object.assign(this.#pen, { fillStyle: colour, globalAlpha: strength });
    this.#pen.fillRect(0, 0, FIELD.width, FIELD.height);
    this.#pen.globalAlpha = 1;
  }
}

/** @param {number} zoom */
function drawSprites(zoom) {
  /** @type {(size: typeof FIELD, origin: number, draw: (pen: art.Pen) => void) => HTMLCanvasElement} */
  const picture = ({ width, height }, origin, draw) => {
    const canvas = document.createElement('canvas');
    canvas.width = Math.round(width * zoom);
    canvas.height = Math.round(height * zoom);
    const pen = /** @type {art.Pen} */ (canvas.getContext('2d'));
    pen.setTransform(zoom, 0, 0, zoom, origin * canvas.width, origin * canvas.height);
    draw(pen);
    return canvas;
  };
  const square = { width: SPRITE_SIZE, height: SPRITE_SIZE };
  return {
    landscape: picture(FIELD, 0, art.drawLandscape),
    gems: GEM_HUES.map((hue) => picture(square, 0.5, (pen) => art.drawGem(pen, hue))),
    mine: picture(square, 0.5, art.drawMine),
    basket: picture(square, 0.5, art.drawBasket),
  };
}
