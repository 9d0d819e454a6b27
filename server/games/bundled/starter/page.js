// The daemon serves this folder at /play/CHALLENGE/, and its SDK at /tickd.js.
import { join, rejoin } from '../../tickd.js';

const $ = (id) => document.getElementById(id);
const challenge = location.pathname.split('/').at(-2);
const targets = [...$('targets').children];
let session;

function draw(time) {
  const { view } = session;
  if (!view) return;
  const left = time.deadlineRemaining.toFixed(1);
  $('figures').textContent = `Score ${view.score} · lives ${view.lives} · ${left} s of active time`;
  $('fuse').value = session.value(view.fuse);
  targets.forEach((button, i) => button.classList.toggle('primary', view.lit === i + 1));
}

function showField(playing) {
  $('field').hidden = !playing;
  $('entry').hidden = playing;
}

function play(next) {
  session?.close();
  session = next;
  session.onFrame(draw);
  session.on('joined', () => showField(true));
  session.on('state', () => ($('status').textContent = `Hit ${session.view.lit}!`));
  session.on('error', ({ message }) => ($('status').textContent = message));
  session.on('result', ({ outcome, score, rank }) => {
    $('status').textContent = `Result: ${outcome}. Score ${score}, rank ${rank ?? 'none'}.`;
    showField(false);
  });
}

$('entry').onsubmit = (event) => {
  event.preventDefault();
  // A personal link ends in #code=… or #ticket=….
  const { code, ticket } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  play(join({ challenge, name: $('name').value, code, ticket }));
};

// A reload returns to the attempt.
const earlier = rejoin({ challenge });
if (earlier) play(earlier);

targets.forEach((button, i) => {
  button.onclick = () => session?.canPlay && session.input({ target: i + 1 });
});
addEventListener('keydown', ({ key, repeat }) => repeat || targets[key - 1]?.click());
