// The game's pictures, in field units. The painter draws each once, and then copies it.
/** @typedef {CanvasRenderingContext2D} Pen */

export const FIELD = { width: 800, height: 500 };
export const GEM_HUES = [168, 200, 48, 275];
export const MINE_HUE = 352;

/**
 * A number from 0 to 1 that looks random, and is always the same for one `index`.
 * @param {number} index
 */
export function scatter(index) {
  return Math.abs(Math.sin(index * 127.1 + 3) * 43758.5453) % 1;
}

/** @param {Pen} pen */
export function drawLandscape(pen) {
  const sky = pen.createLinearGradient(0, 0, 0, FIELD.height);
  sky.addColorStop(0, '#0c1130');
  sky.addColorStop(0.6, '#232463');
  sky.addColorStop(1, '#6b3f8c');
  pen.fillStyle = sky;
  pen.fillRect(0, 0, FIELD.width, FIELD.height);
  for (let star = 0; star < 110; star++) {
    pen.fillStyle = `rgb(220 228 255 / ${0.15 + 0.5 * scatter(star + 0.3)})`;
    disc(pen, scatter(star) * 800, scatter(star + 0.1) * 360, 0.5 + scatter(star + 0.2));
  }
  ['#34296e', '#231e55', '#16153c'].forEach((colour, layer) => {
    const ridge = Array.from({ length: 13 }, (_, peak) => [
      (peak * FIELD.width) / 12,
      385 +
        layer * 36 -
        (peak % 2 === layer % 2 ? 70 - layer * 22 : 18) * scatter(peak + layer * 20),
    ]);
    polygon(pen, colour, [0, FIELD.height, ...ridge.flat(), FIELD.width, FIELD.height]);
  });
  pen.fillStyle = '#0d0e29';
  pen.fillRect(0, 478, FIELD.width, 22);
}

/**
 * @param {Pen} pen
 * @param {number} hue
 */
export function drawGem(pen, hue) {
  const shade = (/** @type {number} */ lightness) => `hsl(${hue} 90% ${lightness}%)`;
  glow(pen, hue, 36);
  polygon(pen, shade(60), [-11, -15, 11, -15, 20, -4, 0, 19, -20, -4]);
  polygon(pen, shade(86), [-11, -15, 0, -15, -8, -4, -20, -4]);
  polygon(pen, shade(76), [0, -15, 8, -4, -8, -4]);
  polygon(pen, shade(68), [-20, -4, -8, -4, 0, 19]);
  polygon(pen, shade(40), [20, -4, 8, -4, 0, 19]);
}

/**
 * A mine differs from a gem in shape too, not only in colour.
 * @param {Pen} pen
 */
export function drawMine(pen) {
  glow(pen, MINE_HUE, 40);
  const spikes = Array.from({ length: 16 }, (_, corner) => {
    const [angle, radius] = [(corner * Math.PI) / 8, corner % 2 ? 13 : 23];
    return [Math.cos(angle) * radius, Math.sin(angle) * radius];
  });
  polygon(pen, '#ff5470', spikes.flat());
  pen.fillStyle = '#24081a';
  disc(pen, 0, 0, 13);
  pen.fillStyle = '#ff5470';
  disc(pen, 0, 0, 4.5);
}

/** @param {Pen} pen */
export function drawBasket(pen) {
  polygon(pen, '#c9812f', [-43, -14, 43, -14, 33, 22, -33, 22]);
  pen.save();
  pen.clip();
  for (let row = 0; row < 4; row++) {
    pen.fillStyle = `hsl(36 80% ${62 - row * 5}%)`;
    for (let x = -50 + (row % 2) * 8; x < 45; x += 16) pen.fillRect(x, -11 + row * 8.5, 12, 6);
  }
  pen.restore();
  pen.fillStyle = '#fde3a7';
  pen.beginPath();
  pen.roundRect(-47, -21, 94, 9, 4.5);
  pen.fill();
}

/**
 * @param {Pen} pen
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
export function disc(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

/**
 * @param {Pen} pen
 * @param {string} colour
 * @param {number[]} corners x, y, x, y, ...
 */
function polygon(pen, colour, corners) {
  pen.fillStyle = colour;
  pen.beginPath();
  for (let i = 0; i < corners.length; i += 2) pen.lineTo(corners[i], corners[i + 1]);
  pen.fill();
}

/**
 * @param {Pen} pen
 * @param {number} hue
 * @param {number} radius
 */
function glow(pen, hue, radius) {
  const light = pen.createRadialGradient(0, 0, 6, 0, 0, radius);
  light.addColorStop(0, `hsl(${hue} 100% 65% / 0.45)`);
  light.addColorStop(1, `hsl(${hue} 100% 65% / 0)`);
  pen.fillStyle = light;
  disc(pen, 0, 0, radius);
}
