// A histogram, as a list that reads as well as it looks.
import { el, fill } from '../lib/dom.js';
import { plural } from '../lib/format.js';

/** @param {string} title */
export function histogram(title) {
  const bars = el('ol', { class: 'bars' });
  const caption = el('figcaption', {}, title);
  /** @param {{from: number, count: number}[]} counts */
  function set(counts) {
    const labelEvery = Math.ceil(counts.length / 7);
    const tallest = Math.max(...counts.map(({ count }) => count));
    const items = counts.map(({ from, count }, index) => {
      const bar = el('span', { class: 'bar', 'aria-hidden': true }, count || '');
      bar.style.setProperty('--height', String(count / tallest));
      const spoken = el('span', { class: 'sr-only' }, `${plural(count, 'attempt')} from `);
      return el(
        'li',
        {},
        bar,
        spoken,
        el('span', { class: index % labelEvery ? 'tick unseen' : 'tick' }, from),
      );
    });
    fill(bars, ...items);
  }
  return { node: el('figure', { class: 'chart' }, caption, bars), set };
}
