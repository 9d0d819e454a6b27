// Some systems have no emoji font, and draw every emoji as the same empty box.

const pen = /** @type {CanvasRenderingContext2D} */ (
  document.createElement('canvas').getContext('2d', { willReadFrequently: true })
);

/** @param {string} emoji is drawn in black, so any colour is the font's own */
function isDrawnInColour(emoji) {
  pen.font = '16px system-ui, sans-serif';
  pen.fillText(emoji, 0, 16);
  const { data } = pen.getImageData(0, 0, 20, 20);
  return data.some((value, index) => index % 4 < 3 && value > 64);
}

export const hasEmoji = isDrawnInColour('🦊');
