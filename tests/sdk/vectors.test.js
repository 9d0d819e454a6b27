// The cases of proto/vectors.json, which tests/unit/vectors_test.c runs through the daemon's code.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import test from 'node:test';
import { evaluate, extrapolate, mergePatch, trackValue } from '../../clients/js/src/tickd.js';
import { assertNear } from './virtual.js';

const vectors = JSON.parse(readFileSync(new URL('../../proto/vectors.json', import.meta.url)));

test('merge patches give the vectors, and change nothing else', () => {
  for (const { name, before, patch, after } of vectors.patches) {
    const text = JSON.stringify([before, patch]);
    assert.deepEqual(mergePatch(before, patch), after, name);
    assert.deepEqual(evaluate(after, {}), after, name);
    assert.equal(JSON.stringify([before, patch]), text, name);
  }
  assert.deepEqual(Object.keys(Object.prototype), []);
});

test('what a patch leaves alone keeps its identity', () => {
  const before = { kept: { a: 1 }, changed: { a: 1 } };
  assert.equal(mergePatch(before, { changed: { a: 2 } }).kept, before.kept);
});

test('tracks give the vectors, alone and inside a view', () => {
  for (const { name, track, clocks, value } of vectors.tracks) {
    assertNear(trackValue(track, clocks), value, 1e-9, name);
    assertNear(evaluate({ list: [{ track }] }, clocks).list[0].track, value, 1e-9, name);
  }
});

test('clocks are carried forward as in the vectors', () => {
  for (const { name, clock, elapsedSeconds, readings } of vectors.clocks) {
    const got = extrapolate({ ...vectors.baseClock, ...clock }, elapsedSeconds);
    for (const key in readings) assertNear(got[key], readings[key], 1e-9, `${name}: ${key}`);
  }
});

test('nothing runs before the start, after the end or past the closing', () => {
  const after = (changes, seconds) => extrapolate({ ...vectors.baseClock, ...changes }, seconds);
  assert.equal(after({ startsIn: 3 }, 2).startsIn, 1);
  assert.equal(after({ startsIn: 3 }, 2).wallSeconds, 30);
  assert.equal(after({ startsIn: 3 }, 5).activeSeconds, 22);
  assert.equal(after({ ended: true }, 5).wallSeconds, 30);
  assert.equal(after({ closesIn: 6, paused: true }, 2).deadlineRemaining, 4);
  assert.equal(after({ closesIn: 6 }, 9).activeSeconds, 26);
  assert.equal(after({ pauseRemaining: null, paused: true }, 9).pauseRemaining, null);
});
