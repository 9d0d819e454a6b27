// The typing race. It runs ahead of the daemon by the words that are still on their way.
import { el, fill, setText, stat } from '../lib/dom.js';
import { mountLanes } from './shared/lanes.js';
/** @import { Scene } from '../lib/renderer.js' */

export const help = 'Type each word, then Space or Enter. Ties go to the faster player.';
export const stylesheet = new URL('typing.css', import.meta.url);
export const poster = {
  words: 'quick river silver morning garden rocket window paper thunder velvet'.split(' '),
  count: 10,
  typed: 3,
  mistakes: 0,
  players: [{ typed: 3 }],
};

/** @type {import('../lib/renderer.js').Mount} */
export function mount(root, scene) {
  const figures = { words: stat('Words'), pace: stat('Words a minute'), slips: stat('Mistakes') };
  const text = el('p', { class: 'typing-text' });
  const label = el('label', { for: 'typing-field', 'aria-live': 'polite' });
  const field = el('input', {
    id: 'typing-field',
    autocomplete: 'off',
    autocapitalize: 'none',
    autocorrect: 'off',
    spellcheck: 'false',
    maxlength: 60,
  });
  const form = el('form', { class: 'typing-form field', hidden: scene.readOnly }, label, field);
  const lanes = mountLanes(scene);
  const hud = el('div', { class: 'hud' }, ...Object.values(figures).map(({ node }) => node));
  root.append(el('div', { class: 'typing stack' }, hud, text, form, lanes.node));

  /** @type {string[] | undefined} */
  let shownWords;
  function draw() {
    const { words, count, mistakes } = scene.view;
    const place = placeOf(scene);
    if (words !== shownWords) fill(text, ...(words ?? []).flatMap(makeWord));
    shownWords = words;
    [...text.children].forEach((word, index) => {
      word.className = index < place ? 'typing-done' : index === place ? 'typing-now' : '';
    });
    const now = /** @type {HTMLElement | undefined} */ (text.children[place]);
    if (now) text.scrollTop = now.offsetTop - 1.5 * now.offsetHeight;
    const wanted = words?.[place];
    setText(label, wanted ? `Type: ${wanted}` : place === count ? 'Done' : 'Paused');
    field.ariaInvalid = String(Boolean(wanted) && !wanted.startsWith(field.value.toLowerCase()));
    figures.words.set(`${place} / ${count}`);
    figures.slips.set(mistakes);
  }

  /** @param {string[]} words */
  function send(words) {
    for (const word of words.filter(Boolean)) {
      if (!scene.canPlay) break;
      if (word.toLowerCase() !== scene.view.words?.[placeOf(scene)]) scene.announce('Mistake.');
      scene.input({ word });
    }
    draw();
  }

  field.oninput = () => {
    const words = field.value.split(/\s+/);
    if (words.length > 1) field.value = words.at(-1) ?? '';
    send(words.slice(0, -1));
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    const word = field.value;
    field.value = '';
    send([word]);
  };

  let wantsFocus = true;
  return {
    update(view) {
      for (const [seat, { typed }] of view.players.entries()) lanes.set(seat, typed, typed);
      const minutes = scene.time.activeSeconds / 60;
      if (scene.canPlay || scene.readOnly) {
        figures.pace.set(minutes > 0 ? Math.round(view.typed / minutes) : 0);
      }
      field.readOnly = !scene.canPlay;
      wantsFocus ||= !scene.canPlay;
      draw();
      this.frame?.();
    },
    // The field cannot take the focus until the page has lifted its pause menu.
    frame() {
      if (!wantsFocus || !scene.canPlay) return;
      field.focus();
      wantsFocus = document.activeElement !== field;
    },
  };
}

/** @param {string} word */
function makeWord(word) {
  return [el('span', {}, word), ' '];
}

/**
 * The index of the word to type next.
 * @param {Scene} scene
 */
function placeOf({ view, pending }) {
  let place = view.typed;
  for (const { data } of pending) place += Number(data.word.toLowerCase() === view.words?.[place]);
  return place;
}
