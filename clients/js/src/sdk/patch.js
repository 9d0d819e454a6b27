/**
 * Applies a JSON Merge Patch (RFC 7386). Neither argument changes, and the members that the patch
 * leaves alone keep their identity.
 * @param {any} target
 * @param {any} patch
 * @returns {any}
 */
export function mergePatch(target, patch) {
  if (!isObject(patch)) return patch;
  const merged = isObject(target) ? { ...target } : {};
  for (const key of Object.keys(patch)) {
    if (patch[key] === null) {
      delete merged[key];
      continue;
    }
    const value = mergePatch(Object.hasOwn(merged, key) ? merged[key] : undefined, patch[key]);
    // Assigning to __proto__ would set the prototype, and a view's keys can be a player's text.
    if (key === '__proto__') Object.defineProperty(merged, key, { value, ...ORDINARY_MEMBER });
    else merged[key] = value;
  }
  return merged;
}

const ORDINARY_MEMBER = { enumerable: true, writable: true, configurable: true };

/** @param {unknown} value */
function isObject(value) {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
