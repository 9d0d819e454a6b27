// Runs a game's renderer in an element, from a live session or from a replay's frames.
import { trackValue } from '../../tickd.js';
import { siteUrl } from './api.js';
import { announce, el } from './dom.js';
/** @import { Clocks, Refusal, Session, Time } from '../../tickd.js' */
/** @import { Renderer, RendererModule, Scene } from './renderer.js' */

/**
 * @param {HTMLElement} root
 * @param {string} game
 */
export async function openStage(root, game) {
  const urlOf = (/** @type {string} */ name) =>
    siteUrl(`assets/games/${encodeURIComponent(name)}.js`);
  /** @type {RendererModule} */
  const module = await import(urlOf(game)).catch(async (error) => {
    // A renderer that exists but did not load is an error: nobody should spend an attempt without it.
    if ((await fetch(urlOf(game), { method: 'HEAD' })).status !== 404) throw error;
    return import(urlOf('generic'));
  });
  if (module.stylesheet) await loadStylesheet(module.stylesheet.href);
  return new Stage(root, module);
}

/** @param {string} href */
async function loadStylesheet(href) {
  if ([...document.styleSheets].some((sheet) => sheet.href === href)) return;
  await new Promise((done) => {
    document.head.append(el('link', { rel: 'stylesheet', href, onload: done, onerror: done }));
  });
}

export class Stage {
  #root;
  #module;
  /** @type {{renderer: Renderer, life: AbortController} | undefined} */
  #mounted;
  #shown = { view: undefined, canPlay: false };
  /** @type {(() => void)[]} */
  #subscriptions = [];
  /** @type {{view: any, time: Time} | undefined} */
  #replay;

  /**
   * @param {HTMLElement} root
   * @param {RendererModule} module
   */
  constructor(root, module) {
    this.#root = root;
    this.#module = module;
    this.help = module.help;
    this.ending = module.ending;
  }

  /**
   * Draws one frame of a replay.
   * @param {any} view
   * @param {Clocks & Partial<Time>} clocks
   * @param {string[]} [names]
   */
  show(view, clocks, names = []) {
    const now = clocks.simulationSeconds;
    const dt = Math.min(Math.max(now - (this.#replay?.time.now ?? now), 0), 0.05);
    const defaults = { paused: false, scale: 1, effectiveScale: 1, fixedDt: 1 / 60, frame: 0 };
    const derived = { now, dt, unscaledDt: dt, unscaledNow: clocks.wallSeconds };
    const time = /** @type {Time} */ ({ ...defaults, ...derived, ...clocks });
    this.#replay = Object.assign(this.#replay ?? {}, { view, time });
    this.#update(this.#replay, names);
    this.#mounted?.renderer.frame?.();
  }

  /** Draws the renderer's sample view, if it has one. */
  showPoster() {
    this.close();
    this.show(this.#module.poster, { simulationSeconds: 0, activeSeconds: 0, wallSeconds: 0 });
  }

  /**
   * Draws a live session until close().
   * @param {Session} session
   * @param {(refusal: Refusal) => void} [refused] for a renderer that does not handle refusals
   */
  follow(session, refused) {
    this.close();
    const update = () => {
      const { joined, watching } = session;
      this.#update(session, joined ? (joined.names ?? [joined.name]) : (watching?.names ?? []));
    };
    const frame = () => {
      update();
      this.#mounted?.renderer.frame?.();
    };
    // A hidden tab has no frames, but its page should still be true.
    const events = /** @type {const} */ (['joined', 'watching', 'state', 'clock', 'result']);
    this.#subscriptions = [
      ...events.map((type) => session.on(type, update)),
      session.on('connection', update),
      session.onFrame(frame, { whilePaused: true }),
      session.on('error', (refusal) => {
        if (refusal.seq !== undefined) (this.#mounted?.renderer.refused ?? refused)?.(refusal);
      }),
    ];
  }

  close() {
    for (const unsubscribe of this.#subscriptions.splice(0)) unsubscribe();
    this.#replay = undefined;
    this.#unmount();
  }

  /**
   * @param {Source} source
   * @param {string[]} names
   */
  #update(source, names) {
    const { view, canPlay = false } = source;
    if (view === undefined) return this.#unmount();
    if (view === this.#shown.view && canPlay === this.#shown.canPlay) return;
    this.#shown = { view, canPlay };
    if (!this.#mounted) {
      const life = new AbortController();
      const scene = makeScene(source, names, life.signal);
      this.#mounted = { renderer: this.#module.mount(this.#root, scene), life };
    }
    this.#mounted.renderer.update?.(view);
  }

  #unmount() {
    if (!this.#mounted) return;
    this.#mounted.life.abort();
    this.#mounted.renderer.destroy?.();
    this.#mounted = this.#shown.view = undefined;
    this.#root.replaceChildren();
  }
}

/** @typedef {Pick<Session, 'view' | 'time'> & Partial<Session>} Source */

/**
 * @param {Source} source
 * @param {string[]} names
 * @param {AbortSignal} signal
 * @returns {Scene}
 */
function makeScene(source, names, signal) {
  return {
    get view() {
      return source.view;
    },
    get time() {
      return source.time;
    },
    get ahead() {
      return source.ahead ?? source.time;
    },
    get pending() {
      return source.pending ?? [];
    },
    get canPlay() {
      return source.canPlay ?? false;
    },
    value: (track, clocks = source.time) => trackValue(track, clocks),
    input: (data) => void source.input?.(data),
    predict: () => source.predict?.(),
    readOnly: !source.joined,
    seat: source.joined?.seat ?? 0,
    names,
    announce,
    signal,
  };
}
