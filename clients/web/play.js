// The play page: loads the challenge and its renderer, then watches, rejoins or asks for entry.
import { join, rejoin, watch } from '../tickd.js';
import { getJson, siteUrl } from './lib/api.js';
import { calendar } from './lib/challenge.js';
import { byId, el, setText } from './lib/dom.js';
import { reportToHost, reportHeight } from './lib/embedded.js';
import { openStage } from './lib/stage.js';
import { Board } from './play/board.js';
import { clearLink, guestSecret, hostKey, readCredentials } from './play/credentials.js';
import { entryPanel } from './play/entry.js';
import { showPanel } from './play/overlay.js';
import { noticePanel } from './play/panels.js';
import { SessionScreen } from './play/session.js';

/**
 * What the parts of the page share.
 * @typedef {object} Page
 * @property {import('./lib/challenge.js').Challenge} challenge
 * @property {ReturnType<typeof calendar>} secondsUntil
 * @property {import('./lib/stage.js').Stage} stage
 * @property {Board} board
 * @property {import('./play/credentials.js').Credentials} credentials
 * @property {() => Promise<void>} refresh reads the challenge again, for its present window
 * @property {(problem?: string) => void} askForEntry
 * @property {(lobby?: string) => void} start
 */

const name = decodeURIComponent(location.pathname.split('/').at(-1) ?? '');
const query = new URLSearchParams(location.search);

async function loadChallenge() {
  const challenge = await getJson(`v1/challenges/${encodeURIComponent(name)}`);
  return { challenge, secondsUntil: calendar(challenge.now) };
}

async function main() {
  reportHeight();
  const { credentials, samePlayer } = readCredentials(name);
  const { challenge, secondsUntil } = await loadChallenge();
  setText(byId('title'), challenge.title || name);
  document.title = `${challenge.title || name} · tickd`;

  /** @type {Page} */
  const page = {
    challenge,
    secondsUntil,
    credentials,
    stage: await openStage(byId('stage'), challenge.game),
    board: new Board(challenge),
    refresh: async () => void Object.assign(page, await loadChallenge()),
    askForEntry(problem) {
      showPanel(entryPanel(page, problem));
      page.stage.showPoster();
    },
    start(lobby) {
      const guest = page.challenge.entry === 'open' ? guestSecret(credentials.name) : undefined;
      play(join({ challenge: name, ...credentials, guest, lobby }));
    },
  };
  /** @param {import('../tickd.js').Session} session */
  const play = (session) => {
    reportToHost(session);
    session.on('joined', clearLink);
    session.on('joined', ({ token }) => page.board.signIn(token));
    new SessionScreen(page, session, false);
  };

  const [session, heat] = ['watch', 'heat'].map((key) => query.get(key) ?? undefined);
  if (session || heat) {
    new SessionScreen(page, watch({ session, heat, key: hostKey() }), true);
    return;
  }
  const earlier = samePlayer && !query.has('lobby') && rejoin({ challenge: name });
  if (earlier) play(earlier);
  else page.askForEntry();
}

main().catch((error) => {
  const others = el('a', { href: siteUrl('') }, 'See all challenges');
  showPanel(noticePanel('This challenge cannot be shown', error.message, others));
});
