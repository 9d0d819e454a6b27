// Small things that a page remembers. Storage may be forbidden, as in some frames: then it forgets.

/**
 * @param {'localStorage' | 'sessionStorage'} kind
 * @param {string} key
 */
export function memo(kind, key) {
  return {
    read() {
      try {
        return JSON.parse(window[kind].getItem(`tickd:${key}`) ?? 'null') ?? undefined;
      } catch {
        return undefined;
      }
    },
    /** @param {unknown} value */
    write(value) {
      try {
        window[kind].setItem(`tickd:${key}`, JSON.stringify(value));
      } catch {
        // The page works without it.
      }
    },
  };
}
