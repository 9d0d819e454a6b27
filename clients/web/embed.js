// Puts a challenge in another site's page:
//
//   <script src="https://play.example.org/embed.js" defer></script>
//   <tickd-challenge challenge="daily" ticket="..."></tickd-challenge>
//
// It is a classic script, so that the tag needs no type and the daemon no CORS header.
(() => {
  const daemon = new URL('.', /** @type {HTMLScriptElement} */ (document.currentScript).src);
  const CREDENTIALS = ['ticket', 'code', 'name'];
  const EVENTS = ['result', 'refused'];

  class ChallengeElement extends HTMLElement {
    static observedAttributes = ['challenge', ...CREDENTIALS];
    #root = this.attachShadow({ mode: 'open' });
    /** @type {HTMLIFrameElement | undefined} */
    #frame;

    connectedCallback() {
      addEventListener('message', this.#onMessage);
      this.#load();
    }

    disconnectedCallback() {
      removeEventListener('message', this.#onMessage);
    }

    attributeChangedCallback() {
      if (this.isConnected) this.#load();
    }

    #load() {
      const challenge = this.getAttribute('challenge');
      if (!challenge) return;
      const url = new URL(`play/${encodeURIComponent(challenge)}`, daemon);
      url.searchParams.set('embed', location.origin);
      // The fragment stays out of requests, and so out of logs.
      const given = CREDENTIALS.map((key) => [key, this.getAttribute(key) ?? '']);
      url.hash = new URLSearchParams(given.filter(([, value]) => value)).toString();
      if (url.href === this.#frame?.src) return;

      // A new frame, since a change of fragment alone would not load the page again.
      this.#frame = document.createElement('iframe');
      Object.assign(this.#frame, { src: url.href, allow: 'clipboard-write' });
      this.#frame.title = this.title || `Challenge: ${challenge}`;
      this.#frame.style.cssText =
        'display:block;width:100%;height:640px;border:0;border-radius:14px';
      this.#root.replaceChildren(this.#frame);
    }

    /** @param {MessageEvent} event */
    #onMessage = ({ source, origin, data }) => {
      if (!this.#frame || source !== this.#frame.contentWindow || origin !== daemon.origin) return;
      if (data.tickd === 'height') this.#frame.style.height = `${data.detail}px`;
      if (!EVENTS.includes(data.tickd)) return;
      this.dispatchEvent(new CustomEvent(data.tickd, { detail: data.detail, bubbles: true }));
    };
  }

  if (!customElements.get('tickd-challenge'))
    customElements.define('tickd-challenge', ChallengeElement);
})();
