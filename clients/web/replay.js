// The replay viewer at /replay/ATTEMPT.
import { Unauthorized, adminToken, download, getAsHost, keepToken } from './console/api.js';
import { byId, fill, setText, stat } from './lib/dom.js';
import { CLOCK_LABELS, formatClock, formatSeconds } from './lib/format.js';
import { openStage } from './lib/stage.js';
import { Film } from './replay-film.js';
/** @import { Readings } from '../tickd.js' */

const SEEK_KEYS = /** @type {Record<string, number>} */ ({ ArrowLeft: -5, ArrowRight: 5 });
const attemptPath = `v1/attempts/${location.pathname.split('/').pop()}`;
const seek = /** @type {HTMLInputElement} */ (byId('seek'));
const speed = /** @type {HTMLSelectElement} */ (byId('speed'));

/** @param {any} replay */
function describe(replay) {
  const { outcome, score, seconds } = replay.result;
  const title = `${replay.name ?? 'Hidden name'} at ${replay.challenge}`;
  document.title = `${title} · Replay`;
  setText(byId('title'), title);
  const parts = [
    outcome === 'void' ? 'Void: this attempt does not count' : `Outcome: ${outcome}`,
    `score ${score} in ${formatSeconds(seconds)}`,
    new Date(replay.finished).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' }),
  ];
  if (!replay.complete) parts.push(`only the first ${formatClock(replay.length)} can be shown`);
  setText(byId('summary'), parts.join(' · '));
}

/** @param {string} deadline */
function clockPanel(deadline) {
  const left = stat(`${CLOCK_LABELS[deadline]} left`);
  const clocks = Object.entries(CLOCK_LABELS).map(([name, label]) => ({ name, ...stat(label) }));
  const pace = stat('Pace');
  fill(byId('clocks'), left.node, ...clocks.map(({ node }) => node), pace.node);
  return (/** @type {Readings & Record<string, any>} */ time) => {
    left.set(formatClock(time.deadlineRemaining));
    for (const clock of clocks) clock.set(formatSeconds(time[`${clock.name}Seconds`]));
    if (time.ended) pace.set('Ended');
    else pace.set(time.paused ? `Paused (${time.holders.join(', ')})` : `${time.scale}×`);
  };
}

/**
 * Runs the play button, the slider and the speed, and calls `draw` on every frame.
 * @param {number} length
 * @param {(seconds: number) => void} draw
 */
function runTransport(length, draw) {
  let position = 0;
  let playing = true;
  let lastMs = performance.now();
  const moveTo = (/** @type {number} */ seconds) => {
    position = Math.min(Math.max(seconds, 0), length);
    seek.valueAsNumber = position;
  };
  const frame = (/** @type {number} */ nowMs) => {
    // A hidden tab has no frames, and should go on from where it was left.
    const elapsed = Math.min(Math.max(nowMs - lastMs, 0) / 1000, 0.25);
    lastMs = nowMs;
    if (playing) moveTo(position + elapsed * Number(speed.value));
    playing &&= position < length;
    const label = `${formatClock(Math.floor(position))} / ${formatClock(Math.floor(length))}`;
    setText(byId('position'), label);
    seek.ariaValueText = label;
    setText(byId('toggle'), playing ? 'Pause' : position < length ? 'Play' : 'Again');
    draw(position);
    requestAnimationFrame(frame);
  };
  seek.max = String(length);
  seek.oninput = () => moveTo(seek.valueAsNumber > length - 1e-6 ? length : seek.valueAsNumber);
  seek.onkeydown = (event) => {
    if (!SEEK_KEYS[event.key]) return;
    event.preventDefault();
    moveTo(position + SEEK_KEYS[event.key]);
  };
  byId('toggle').onclick = () => {
    playing = !playing;
    if (position === length) moveTo(0);
  };
  requestAnimationFrame(frame);
}

async function main() {
  const replay = await getAsHost(`${attemptPath}/replay`);
  const film = new Film(replay.frames);
  const stage = await openStage(byId('stage'), replay.game);
  /** @type {string[]} */
  const names = [];
  for (const { seat, name } of [replay, ...replay.others]) names[seat] = name ?? 'Hidden name';
  const showClocks = clockPanel(film.at(0).time.deadline);
  byId('viewer').hidden = byId('receipt').hidden = false;
  byId('receipt').onclick = () =>
    download(`${attemptPath}/receipt`, `receipt-${replay.attempt}.json`).catch(showFailure);
  runTransport(replay.length, (seconds) => {
    const { view, time } = film.at(seconds);
    stage.show(view, time, names);
    showClocks(time);
  });
  describe(replay);
}

/** @param {Error} error */
function showFailure(error) {
  byId('summary').className = 'error';
  const locked = error.cause === 'host_only' || error instanceof Unauthorized;
  setText(byId('summary'), locked && adminToken() ? 'That is not the admin token.' : error.message);
  byId('sign-in').hidden = !locked;
  if (locked) keepToken();
}

byId('sign-in').onsubmit = (event) => {
  event.preventDefault();
  // A header cannot carry other characters.
  keepToken(/** @type {HTMLInputElement} */ (byId('token')).value.replace(/[^!-~]/g, ''));
  location.reload();
};

main().catch(showFailure);
