// Keeps the view in the address's fragment, so that reload, Back and a copied link restore it.

/** All settings are text, and empty at first. They name things, so a link outlasts a page that is written anew. */
export const INITIAL = Object.freeze({
  tab: "",
  event: "",
  weight: "",
  threads: "",
  time: "",
  inverted: "",
  zoom: "",
  invertedZoom: "",
  search: "",
  function: "",
  binary: "",
  span: "",
  recursion: "",
  fold: "",
  sort: "",
  scale: "",
  widths: "",
});

/** @typedef {Record<keyof typeof INITIAL, string>} Settings */
/** @typedef {(change: Partial<Settings>, gesture?: string) => void} Change */

const RETRY_MS = 2000;

export class Address {
  /** @param {() => void} onTravel Is called after Back, Forward or an edit of the address. */
  constructor(onTravel) {
    this.gesture = "";
    this.retry = 0;
    addEventListener("hashchange", () => {
      clearTimeout(this.retry);
      this.gesture = "";
      onTravel();
    });
  }

  /** @returns {Settings} */
  read() {
    const given = new URLSearchParams(location.hash.slice(1));
    return { ...INITIAL, ...Object.fromEntries([...given].filter(([key]) => Object.hasOwn(INITIAL, key))) };
  }

  /** The steps of one gesture, such as typing, are one entry of the history. @param {Settings} settings */
  write(settings, gesture = "") {
    clearTimeout(this.retry);
    const given = new URLSearchParams(Object.entries(settings).filter(([, value]) => value !== ""));
    const fragment = String(given).replaceAll("%2C", ",");
    // In a notebook's frame the page has no address of its own.
    if (fragment === location.hash.slice(1) || location.protocol === "about:") return;
    try {
      history[gesture && gesture === this.gesture ? "replaceState" : "pushState"](null, "", `#${fragment}`);
      this.gesture = gesture;
    } catch {
      // Browsers limit how often the history may change.
      this.retry = setTimeout(() => this.write(settings, gesture), RETRY_MS);
    }
  }
}
