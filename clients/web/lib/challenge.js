// A challenge as GET /v1/challenges describes it, and its rules in words.
import { el } from './dom.js';
import { formatSpan, plural } from './format.js';

/**
 * @typedef {object} Challenge
 * @property {string} name
 * @property {string} title
 * @property {string | null} description
 * @property {string} game
 * @property {number} duration
 * @property {import('../../tickd.js').ClockName} deadline
 * @property {number | null} pauseBudget
 * @property {boolean} ranked
 * @property {'open' | 'code' | 'ticket'} entry
 * @property {number} attempts
 * @property {boolean} secret seeing one round gives away another, so only the host may
 * @property {number} players
 * @property {number} heat
 * @property {'day' | 'week' | null} every
 * @property {{state: string, id: string, opens: number | null, closes: number | null}} window
 */

/**
 * The daemon's calendar, since the browser's own date may be wrong.
 * @param {number} nowMs what the daemon just said
 * @returns {(calendarMs: number | null) => number} the seconds until a date; Infinity for none
 */
export function calendar(nowMs) {
  const offsetMs = nowMs - performance.now();
  return (calendarMs) => ((calendarMs ?? Infinity) - offsetMs - performance.now()) / 1000;
}

/** @param {Challenge} challenge */
export function hasLobby(challenge) {
  return challenge.heat > 0 || challenge.players > 1;
}

/** @param {Challenge} challenge */
export function ruleBadges(challenge) {
  const { pauseBudget, attempts, every, heat, players, entry } = challenge;
  const pauses = pauseBudget ? `${formatSpan(pauseBudget)} of pause` : 'No pauses';
  const rules = [
    `${formatSpan(challenge.duration)} of ${challenge.deadline} time`,
    !hasLobby(challenge) && (pauseBudget === null ? 'Pause freely' : pauses),
    attempts > 0 && plural(attempts, 'attempt') + (every ? ` a ${every}` : ''),
    !attempts && every && `New board each ${every}`,
    heat > 0 && `Race of up to ${heat}`,
    players > 1 && `${players} players`,
    entry !== 'open' && `Needs a ${entry}`,
    !challenge.ranked && 'Unranked',
  ];
  const badges = rules.map((rule) => rule && el('span', { class: 'badge' }, rule));
  return el('p', { class: 'row' }, ...badges);
}
