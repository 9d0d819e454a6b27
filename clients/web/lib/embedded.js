// The side of an embedded page that talks to <tickd-challenge> (embed.js) in the page around it.

const hostOrigin = parent === window ? null : new URLSearchParams(location.search).get('embed');

/**
 * @param {string} type
 * @param {unknown} detail
 */
function post(type, detail) {
  if (hostOrigin) parent.postMessage({ tickd: type, detail }, hostOrigin);
}

/** Keeps the frame as tall as this page. */
export function reportHeight() {
  if (!hostOrigin) return;
  const root = document.documentElement;
  root.classList.add('embedded');
  new ResizeObserver(() => post('height', root.offsetHeight)).observe(root);
}

/**
 * Passes on results and refusals. The token stays here.
 * @param {import('../../tickd.js').Session} session
 */
export function reportToHost(session) {
  let reported = '';
  session.on('result', (result) => {
    // The daemon repeats a result after each reconnection.
    if (result.attempt !== reported) post('result', result);
    reported = result.attempt;
  });
  session.on('error', ({ code, message }) => session.error && post('refused', { code, message }));
}
