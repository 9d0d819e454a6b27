// The quiz: one question at a time, as buttons, checkboxes or a text field.
import { el, fill, setText, stat } from '../lib/dom.js';
import { plural } from '../lib/format.js';
import { mountLanes } from './shared/lanes.js';
/** @import { Scene } from '../lib/renderer.js' */

export const help = 'Answer each question in turn. You cannot go back to one.';
export const stylesheet = new URL('quiz.css', import.meta.url);
/** Getting through is `won`, whatever the score. @param {any} view */
export const ending = ({ last }) => ({ title: 'Quiz complete', text: last && describe(last) });

const WARNING_SECONDS = 5;
const LETTERS = [...'ABCDEFGHIJ'];
/** @type {Record<string, string>} */
const VERDICTS = { right: 'Right', wrong: 'Wrong', unanswered: 'Not answered' };
/** @type {Record<string, string>} */
const HINTS = { single: 'Choose one', multiple: 'Choose all that apply', text: 'Type the answer' };

/** @typedef {(reply: object) => void} Answer */

/** @type {import('../lib/renderer.js').Mount} */
export function mount(root, scene) {
  const progress = stat('Question');
  const score = stat('Score');
  const timer = mountTimer(scene);
  const verdict = el('p', { class: 'quiz-verdict', role: 'status' });
  const sheet = el('div', { class: 'quiz-sheet' });
  const lanes = mountLanes(scene);
  const hud = el('div', { class: 'hud' }, progress.node, timer.figure, score.node);
  root.append(el('div', { class: 'quiz stack' }, hud, timer.bar, sheet, verdict, lanes.node));

  /** @type {ReturnType<typeof makeForm> | undefined} kept through a pause, with what was typed */
  let form;
  let couldPlay = false;
  addEventListener('keydown', (event) => form?.press(event), { signal: scene.signal });
  return {
    update(view) {
      progress.set(`${view.number} / ${view.count}`);
      score.set(view.score);
      verdict.dataset.result = view.last?.result ?? '';
      setText(verdict, view.last ? describe(view.last) : '');
      for (const [seat, player] of (view.players ?? []).entries()) {
        lanes.set(seat, player.answered, player.score);
      }
      if (!view.question) {
        const text = view.done ? 'No more questions.' : 'The question is hidden during a pause.';
        fill(sheet, el('p', { class: 'quiz-blank muted' }, text));
        return;
      }
      if (!form || form.number !== view.number) form = makeForm(scene);
      const isNew = !form.node.isConnected;
      if (isNew) fill(sheet, form.node);
      form.fields.disabled = !scene.canPlay;
      // The page may lift its pause menu only on the next frame.
      if (scene.canPlay && (isNew || !couldPlay)) focusSoon(form.first);
      couldPlay = scene.canPlay;
    },
    frame: timer.frame,
  };
}

/** @param {HTMLElement} node */
function focusSoon(node) {
  node.focus();
  if (document.activeElement !== node) requestAnimationFrame(() => node.focus());
}

/** @param {{number: number, result: string, points: number}} last */
function describe({ number, result, points }) {
  const gain = result === 'right' ? `, ${plural(points, 'point')}` : '';
  return `Question ${number}: ${VERDICTS[result]}${gain}.`;
}

/** @param {Scene} scene */
function mountTimer(scene) {
  const left = stat('For this question (active time)');
  const bar = el('div', { class: 'quiz-fuse' });
  left.node.role = 'timer';
  let warnedAt = 0;
  const frame = () => {
    const { question, number } = scene.view;
    const seconds = question?.seconds ? scene.value(question.remaining) : undefined;
    left.node.style.visibility = seconds === undefined ? 'hidden' : '';
    bar.style.scale = `${seconds === undefined ? 0 : seconds / question.seconds} 1`;
    if (seconds === undefined) return;
    left.set(`${Math.ceil(seconds)} s`);
    bar.classList.toggle('quiz-late', seconds <= WARNING_SECONDS);
    if (seconds > WARNING_SECONDS || warnedAt === number || !scene.canPlay) return;
    warnedAt = number;
    scene.announce(`${plural(Math.ceil(seconds), 'second')} left for this question.`);
  };
  return { figure: left.node, bar, frame };
}

/** @param {Scene} scene */
function makeForm(scene) {
  const { number, count, question } = scene.view;
  /** @type {Answer} */
  const answer = (reply) => {
    if (!scene.canPlay || scene.pending.some(({ data }) => data.question === number)) return;
    scene.input({ question: number, ...reply });
  };
  const limit = question.seconds ? ` · ${plural(question.seconds, 'second')}` : '';
  const title = el(
    'h2',
    { id: 'quiz-title', tabindex: -1, dir: 'auto', 'aria-describedby': 'quiz-hint' },
    el('span', { class: 'sr-only' }, `Question ${number} of ${count}: `),
    question.text,
  );
  const hint = el('p', { id: 'quiz-hint', class: 'muted' }, HINTS[question.kind] + limit);
  const controls = CONTROLS[question.kind](question.choices, answer);
  const actions = el(
    'div',
    { class: 'row' },
    controls.read && el('button', { class: 'primary' }, 'Answer'),
    el('button', { type: 'button', onclick: onSingleClick(() => answer({ skip: true })) }, 'Skip'),
  );
  actions.hidden = scene.readOnly;
  const fields = el(
    'fieldset',
    { class: 'stack', 'aria-labelledby': 'quiz-title' },
    controls.node,
    actions,
  );
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const reply = controls.read?.();
    if (reply) answer(reply);
    else scene.announce(`${HINTS[question.kind]} first, or skip the question.`);
  };
  const node = el('form', { class: 'stack', onsubmit }, title, hint, fields);
  /** @param {KeyboardEvent} event */
  const press = ({ key, repeat, ctrlKey, metaKey, altKey }) => {
    if (repeat || ctrlKey || metaKey || altKey || !node.isConnected) return;
    const choice = controls.choices[LETTERS.indexOf(key?.toUpperCase())];
    choice?.focus();
    choice?.click();
  };
  return { number, node, fields, press, first: controls.first ?? title };
}

/**
 * The second half of a double click would land on the next question.
 * @param {() => void} act
 */
function onSingleClick(act) {
  return (/** @type {MouseEvent} */ event) => event.detail < 2 && act();
}

/** @type {(text: string, index: number) => Node[]} */
const captionOf = (text, index) => [
  el('kbd', {}, LETTERS[index]),
  el('span', { dir: 'auto' }, text),
];

/**
 * @typedef {object} Controls
 * @property {HTMLElement} node
 * @property {HTMLElement[]} choices what the letter keys press
 * @property {HTMLElement} [first] takes the focus, in place of the question
 * @property {() => object | false} [read] the reply so far, where a button sends it
 */

/** @type {Record<string, (texts: string[], answer: Answer) => Controls>} */
const CONTROLS = {
  single(texts, answer) {
    const choices = texts.map((text, choice) => {
      const onclick = onSingleClick(() => answer({ choice }));
      const attributes = { type: 'button', class: 'quiz-choice', onclick };
      return el('button', attributes, ...captionOf(text, choice));
    });
    return { node: el('div', { class: 'quiz-choices' }, ...choices), choices };
  },
  multiple(texts) {
    const choices = texts.map(() => el('input', { type: 'checkbox' }));
    const labels = texts.map((text, index) =>
      el('label', { class: 'quiz-choice' }, ...captionOf(text, index), choices[index]),
    );
    const read = () => {
      const checked = choices.flatMap((box, index) => (box.checked ? index : []));
      return checked.length > 0 && { choices: checked };
    };
    return { node: el('div', { class: 'quiz-choices' }, ...labels), choices, read };
  },
  text() {
    const node = el('input', {
      class: 'quiz-typed',
      'aria-labelledby': 'quiz-title',
      'aria-describedby': 'quiz-hint',
      autocomplete: 'off',
      spellcheck: 'false',
      dir: 'auto',
      maxlength: 2000,
    });
    const read = () => node.value.trim() !== '' && { text: node.value };
    return { node, choices: [], first: node, read };
  },
};
