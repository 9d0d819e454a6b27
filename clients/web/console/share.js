// Getting players in: a link and its QR code.
import { siteUrl } from '../lib/api.js';
import { el } from '../lib/dom.js';
import { blobUrl, withQuery } from './api.js';
import { button, section, toast } from './ui.js';
/** @import { Panel, Scope } from './ui.js' */

/** @type {Record<string, string>} */
const ENTRY_NOTES = {
  open: 'Anyone with this link can play.',
  code: 'Each player also needs a personal code from “tickd codes”.',
  ticket: 'Each player also needs a ticket, so send them here from your own site.',
};

/**
 * @param {any} challenge
 * @param {string} [lobby]
 */
export function joinLink(challenge, lobby) {
  const link = challenge.link ?? siteUrl(`play/${encodeURIComponent(challenge.name)}`);
  return lobby ? withQuery(link, { lobby }) : link;
}

/** @param {string} link */
export function qrImage(link) {
  const image = el('img', { class: 'qr', alt: `QR code for ${link}` });
  image.onload = () => URL.revokeObjectURL(image.src);
  blobUrl(withQuery('v1/admin/qr', { text: link })).then(
    (url) => (image.src = url),
    (error) => toast(error.message, true),
  );
  return image;
}

/**
 * @param {any} challenge
 * @param {string} [lobby]
 */
export function invitation(challenge, lobby) {
  const link = joinLink(challenge, lobby);
  const field = el('input', { readonly: true, value: link, onfocus: () => field.select() });
  // Without https the clipboard is out of reach, but the link is selected for copying by hand.
  const copy = async () => {
    field.select();
    await navigator.clipboard?.writeText(link).then(() => toast('The link is copied.'));
  };
  const local = /^(localhost|127\..*|\[::1\])$/.test(new URL(link).hostname);
  const warning =
    'This link works on this computer only. For other devices, set “listen = 0.0.0.0:7400” in the config, and open the console at the address that tickd then prints.';
  return el(
    'div',
    { class: 'invitation' },
    qrImage(link),
    el(
      'div',
      { class: 'stack' },
      el('label', { class: 'field' }, 'Join link', field),
      el('div', { class: 'row' }, button('Copy link', copy, 'primary')),
      el('p', { class: 'muted' }, ENTRY_NOTES[challenge.entry]),
      local && el('p', { 'data-tone': 'warn' }, warning),
    ),
  );
}

/** @type {(scope: Scope) => Panel} */
export function sharePanel({ challenge }) {
  return { nodes: [section('Invite players', [], invitation(challenge))] };
}
