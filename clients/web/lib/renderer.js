// What a renderer (games/GAME.js) is given and gives back. This module has only types.
/** @import { Clocks, Input, Refusal, Time, Track } from '../../tickd.js' */

/**
 * One live object: read it when you need it.
 * @typedef {object} Scene
 * @property {any} view immutable; members that did not change keep their identity
 * @property {Time} time
 * @property {Clocks} ahead the clocks at which an input sent now would take effect
 * @property {(track: Track | number, clocks?: Clocks) => number} value at `time` by default
 * @property {(data: unknown) => void} input
 * @property {Input[]} pending inputs that the view does not reflect yet
 * @property {() => void} predict promises to draw `pending`, so that inputs need no answer
 * @property {boolean} readOnly when watching or replaying
 * @property {boolean} canPlay
 * @property {number} seat
 * @property {string[]} names of the seats
 * @property {(text: string) => void} announce to screen readers
 * @property {AbortSignal} signal is aborted when the renderer is destroyed
 */

/**
 * @typedef {object} Renderer
 * @property {(view: any) => void} [update] the view or `canPlay` has changed
 * @property {() => void} [frame] on every frame, also while paused
 * @property {(refusal: Refusal) => void} [refused] the daemon turned an input down
 * @property {() => void} [destroy]
 */

/** @typedef {(root: HTMLElement, scene: Scene) => Renderer} Mount is called once for each round */

/**
 * @typedef {object} RendererModule
 * @property {Mount} mount
 * @property {string} [help] how to play, shown before the start
 * @property {(view: any) => {title: string, text?: string}} [ending] heads a result that is `won`
 * @property {URL} [stylesheet] is loaded before `mount`
 * @property {any} [poster] a view to draw behind the entry form
 */

export {};
