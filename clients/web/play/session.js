// Shows one session, a player's or a watcher's, from its first message until it is left.
import { hasLobby } from '../lib/challenge.js';
import { byId, el } from '../lib/dom.js';
import { drawConnection, mountClocks } from './clocks.js';
import { mountControls } from './controls.js';
import { lobbyPanel } from './lobby.js';
import { showPanel, toast } from './overlay.js';
import { countdownPanel, noticePanel, pausePanel } from './panels.js';
import { resultPanel } from './result.js';
import { drawStandings } from './standings.js';
/** @import { Refusal, Session } from '../../tickd.js' */
/** @import { Page } from '../play.js' */
/** @import { Panel } from './overlay.js' */

// An input that crossed a pause or the round's end on its way is nobody's fault.
const NOT_WORTH_SAYING = ['paused', 'round_over', 'stale_round'];
const EVENTS = /** @type {const} */ ([
  'connection',
  'lobby',
  'joined',
  'watching',
  'clock',
  'state',
  'result',
]);

export class SessionScreen {
  #page;
  #session;
  #watcher;
  #life = new AbortController();
  #updateControls;
  /** Names what the overlay shows, so that it is built once. */
  #panelKey = '';

  /**
   * @param {Page} page
   * @param {Session} session
   * @param {boolean} watcher
   */
  constructor(page, session, watcher) {
    this.#page = page;
    this.#session = session;
    this.#watcher = watcher;
    this.#updateControls = mountControls(session, page.challenge, this.#life.signal);
    for (const type of EVENTS) session.on(type, () => this.#update());
    session.on('error', (refusal) => refusal.seq === undefined && this.#refused(refusal));
    session.on('result', ({ attempt }) => watcher || page.board.follow(attempt));
    session.on('standings', (standings) => {
      byId('standings').hidden = false;
      drawStandings(byId('standings'), standings, watcher);
    });
    session.onFrame(mountClocks(page.challenge.duration), { whilePaused: true });
    // After #update, which uncovers the stage before a renderer moves the focus there.
    page.stage.follow(
      session,
      ({ code, message }) => NOT_WORTH_SAYING.includes(code) || toast(message),
    );
    this.#update();
  }

  #update() {
    if (this.#life.signal.aborted) return;
    const session = this.#session;
    const round = Boolean(session.joined ?? session.watching?.session);
    byId('bar').hidden = byId('clocks').hidden = !round;
    byId('game').hidden = Boolean(session.watching) && !round && !session.error;
    const { joined, result } = session;
    byId('spectate').hidden = !joined?.names || Boolean(result) || this.#page.challenge.secret;
    byId('spectate').setAttribute('href', `?watch=${joined?.session}`);
    drawConnection(session);
    const [key, build] = this.#choosePanel();
    if (key !== this.#panelKey) showPanel(build());
    this.#panelKey = key;
    this.#updateControls();
  }

  /** @returns {[string, () => Panel | undefined]} */
  #choosePanel() {
    const session = this.#session;
    const { challenge, stage } = this.#page;
    const { error, result, lobby, time, view } = session;
    const leave = () => this.#leave();
    if (error) return ['closed', () => this.#closedPanel(error)];
    if (result) {
      const again = () => this.#playAgain();
      return [
        result.attempt + result.outcome,
        () => resultPanel(this.#page, session, result, { again, leave }),
      ];
    }
    if (session.connection === 'reconnecting') {
      return [
        'lost',
        () =>
          noticePanel('Reconnecting…', 'This page carries on by itself when the server answers.'),
      ];
    }
    if (lobby) return [lobby.lobby, () => lobbyPanel(session, lobby, leave)];
    if (time.paused && !time.ended)
      return [`paused ${time.holders}`, () => pausePanel(session, challenge)];
    if (view !== undefined) return ['playing', () => undefined];
    if (time.startsIn > 0) return ['countdown', () => countdownPanel(session, stage.help)];
    return ['waiting', () => noticePanel('One moment…')];
  }

  /** @param {Refusal} error */
  #closedPanel(error) {
    if (this.#watcher) return noticePanel('This cannot be watched', error.message);
    const back = el(
      'button',
      { class: 'primary', onclick: () => location.reload() },
      'Play here instead',
    );
    return noticePanel('Disconnected', error.message, back);
  }

  /** @param {Refusal} refusal */
  #refused({ code, message }) {
    const { error, result, joined } = this.#session;
    if (!error && !(result && joined)) toast(message);
    else if (this.#watcher || code === 'replaced') this.#update();
    else if (code === 'restart_refused') this.#startAnew();
    // A seat from an earlier visit that the daemon no longer knows is not worth an error.
    else this.#leave(code === 'bad_token' && !joined ? undefined : message);
  }

  #playAgain() {
    if (hasLobby(this.#page.challenge)) this.#leave();
    else if (this.#session.connection === 'online') this.#session.restart();
    else this.#startAnew();
  }

  #startAnew() {
    this.#close();
    this.#page.start();
  }

  /** @param {string} [problem] */
  #leave(problem) {
    this.#close();
    for (const id of ['bar', 'clocks', 'connection', 'standings', 'spectate'])
      byId(id).hidden = true;
    this.#page.askForEntry(problem);
  }

  #close() {
    this.#life.abort();
    this.#page.stage.close();
    this.#session.close();
  }
}
