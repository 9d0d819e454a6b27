// What outlives the page: the guest's identity (for the browser) and the seat (for the tab).
/** @import { Input, Options } from './types.js' */

const GUEST_KEY = 'tickd:guest';

/**
 * The secret that makes a guest the same player next time, or a new one if it cannot be kept.
 * @param {Options} options
 * @returns {string}
 */
export function guestSecret(options) {
  const kept = withStore('localStorage', options, (store) => store.getItem(GUEST_KEY));
  if (kept) return kept;
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  const secret = Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
  withStore('localStorage', options, (store) => store.setItem(GUEST_KEY, secret));
  return secret;
}

export class SavedSeat {
  /** @type {string | undefined} */
  token;
  /** @type {Input[]} those not yet stored by the daemon */
  inputs = [];
  finished = false;
  /** The entry that the seat was taken with. */
  holder = '';
  #key;
  #options;

  /**
   * @param {string} url
   * @param {string} challenge
   * @param {Options} options
   */
  constructor(url, challenge, options) {
    this.#key = `tickd:seat:${url}:${challenge}`;
    this.#options = options;
    withStore('sessionStorage', options, (store) =>
      Object.assign(this, JSON.parse(store.getItem(this.#key) ?? '{}')),
    );
  }

  /** @param {string} holder keeps the seat only if it is theirs and still in play */
  claim(holder) {
    if (this.finished || holder !== this.holder) this.forget();
    this.holder = holder;
  }

  forget() {
    this.update({ token: undefined, inputs: [], finished: false });
  }

  /** @param {{token?: string, inputs?: Input[], finished?: boolean}} changes */
  update(changes) {
    Object.assign(this, changes);
    withStore('sessionStorage', this.#options, (store) =>
      store.setItem(this.#key, JSON.stringify(this)),
    );
  }
}

/**
 * Storage throws where it is full or forbidden, as in some frames. Play goes on without it.
 * @template T
 * @param {'localStorage' | 'sessionStorage'} kind
 * @param {Options} options
 * @param {(store: import('./types.js').Store) => T} use
 */
function withStore(kind, { storage }, use) {
  try {
    // Newer Node has these globals too, but there all the players of a process would share them.
    const store = storage === undefined ? globalThis.window?.[kind] : storage;
    return store ? use(store) : undefined;
  } catch {
    return undefined;
  }
}
