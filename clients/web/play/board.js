// The leaderboard: the top places, the player's own with its neighbours, and past windows.
import { getJson } from '../lib/api.js';
import { byId, el, fill, setText } from '../lib/dom.js';
import { CLOCK_LABELS, plural } from '../lib/format.js';
import { memo } from '../lib/memo.js';
import { rankingTable } from './ranking.js';

const POLL_MS = 3000;
const TOP = 10;

/** @typedef {{rank: number, name: string, score: number, seconds: number, attempt: string}} Entry */

export class Board {
  #challenge;
  /** An attempt of this browser's player, by which the daemon finds their place. */
  #attempt;
  /** The token of this tab's seat, with which a class list's names come whole. */
  #token;
  #windows = el('select', { 'aria-label': 'Period', hidden: true, onchange: () => this.#load() });
  #table = el('div');
  #footer = el('p', { class: 'muted small' });
  #drawn = '';
  #timer = 0;
  #requests = 0;

  /** @param {import('../lib/challenge.js').Challenge} challenge */
  constructor(challenge) {
    this.#challenge = challenge;
    this.#attempt = memo('localStorage', `attempt:${challenge.name}`).read();
    this.#token = memo('sessionStorage', `token:${challenge.name}`).read();
    if (!challenge.ranked) return;
    const title = el('div', { class: 'card-title' }, el('h2', {}, 'Leaderboard'), this.#windows);
    fill(byId('board'), title, this.#table, this.#footer).hidden = false;
    document.addEventListener('visibilitychange', () => this.#load());
    this.#load();
  }

  /** @param {string} token that of a seat which has just been taken */
  signIn(token) {
    if (!this.#challenge.ranked || this.#challenge.entry !== 'code') return;
    this.#token = token;
    memo('sessionStorage', `token:${this.#challenge.name}`).write(token);
    this.#load();
  }

  /** @param {string} attempt one that has just ended */
  follow(attempt) {
    if (!this.#challenge.ranked) return;
    this.#attempt = attempt;
    memo('localStorage', `attempt:${this.#challenge.name}`).write(attempt);
    this.#windows.value = '';
    this.#load();
  }

  async #load() {
    clearTimeout(this.#timer);
    if (document.hidden && this.#drawn) return;
    const request = ++this.#requests;
    const query = new URLSearchParams({ limit: String(TOP) });
    if (this.#attempt) query.set('attempt', this.#attempt);
    if (this.#windows.value) query.set('window', this.#windows.value);
    const path = `v1/challenges/${encodeURIComponent(this.#challenge.name)}/leaderboard?${query}`;
    const headers = new Headers(this.#token && { authorization: `Bearer ${this.#token}` });
    // While the daemon is away, the last board stays up.
    const board = await getJson(path, { headers }).catch((error) => {
      if (!this.#drawn) setText(this.#footer, error.message);
    });
    if (request !== this.#requests) return;
    this.#timer = setTimeout(() => this.#load(), POLL_MS);
    if (!board || JSON.stringify(board) === this.#drawn) return;
    this.#drawn = JSON.stringify(board);
    this.#draw(board);
  }

  /**
   * @param {{entries: Entry[], total: number, window: string, windows?: string[],
   *   frozen?: boolean, you?: Entry, around?: Entry[]}} board
   */
  #draw({ entries, total, window, windows = [], frozen, you, around = [] }) {
    const row = (/** @type {Entry} */ entry) => ({
      ...entry,
      mine: entry.attempt === you?.attempt,
    });
    const further = around.filter(({ attempt }) => !entries.some((top) => top.attempt === attempt));
    const empty = el('p', { class: 'muted' }, 'No results yet.');
    fill(this.#table, entries.length ? rankingTable(entries.map(row), further.map(row)) : empty);
    const ties = `Ties go to less ${CLOCK_LABELS[this.#challenge.deadline].toLowerCase()}.`;
    const notes = [
      frozen && 'Frozen by the host.',
      total > 0 && `${plural(total, 'player')}. ${ties}`,
    ];
    setText(this.#footer, notes.filter(Boolean).join(' '));
    if (!this.#windows.value) this.#listWindows(windows.filter((id) => id && id !== window));
  }

  /** @param {string[]} past */
  #listWindows(past) {
    if (past.length + 1 === this.#windows.length) return;
    const week = this.#challenge.every === 'week';
    const present = el('option', { value: '' }, 'Latest');
    const option = (/** @type {string} */ id) =>
      el('option', { value: id }, week ? `Week of ${id}` : id);
    fill(this.#windows, present, ...past.map(option)).hidden = past.length === 0;
  }
}
