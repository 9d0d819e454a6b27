// A picture and a spoken name for each face.
import { hasEmoji } from '../../lib/emoji.js';

const FACES = [
  ['🦊', 'fox'],
  ['🐳', 'whale'],
  ['🍉', 'watermelon'],
  ['🚀', 'rocket'],
  ['🌵', 'cactus'],
  ['🐙', 'octopus'],
  ['🍋', 'lemon'],
  ['🎸', 'guitar'],
  ['🐼', 'panda'],
  ['🍄', 'mushroom'],
  ['🌈', 'rainbow'],
  ['🐝', 'bee'],
  ['🍇', 'grapes'],
  ['⛵', 'boat'],
  ['🐸', 'frog'],
  ['🎈', 'balloon'],
  ['🔑', 'key'],
  ['🍕', 'pizza'],
  ['🐧', 'penguin'],
  ['🌻', 'sunflower'],
];

/**
 * A large board uses each picture again, with a number.
 * @param {number} face
 */
export function faceOf(face) {
  if (!hasEmoji) return { picture: `${face + 1}`, name: `number ${face + 1}` };
  const [picture, name] = FACES[face % FACES.length];
  const series = Math.floor(face / FACES.length);
  if (series === 0) return { picture, name };
  return { picture: picture + '²³⁴⁵'[series - 1], name: `${name} ${series + 1}` };
}
