// Follows one of the daemon's feeds, and says so when it goes silent.

import { write } from "./dom.js";

/**
 * @template T
 * @typedef {object} Page
 * @property {(state: T) => void} show
 * @property {(state: T, age: number) => void} [tick] `age` is the number of milliseconds since the state arrived.
 */

const SILENT_AFTER_MS = 3000;
/** Each feed that is silent now has an entry here. */
const silentFeeds = new Set();
let hasSocketWorked = false;

/**
 * @template T
 * @param {string} address
 * @param {Page<T>[]} pages
 * @param {number} tickMs
 * @param {() => void} [onRetry] This is called each time that the feed has to be opened again.
 * @returns {() => void} This stops following.
 */
export function follow(address, pages, tickMs, onRetry) {
  /** @type {T | undefined} */
  let state;
  let [heard, opened] = [performance.now(), performance.now()];
  const tick = () => {
    // When the feed goes silent the clocks stop, so that they do not show a time that may be wrong.
    const age = Math.min(performance.now() - heard, SILENT_AFTER_MS);
    for (const page of pages) if (state) page.tick?.(state, age);
  };
  /** @param {boolean} asSocket @returns {WebSocket | EventSource} */
  const open = (asSocket) => {
    const next = asSocket ? new WebSocket(location.origin.replace("http", "ws") + address) : new EventSource(address);
    next.onmessage = (/** @type {MessageEvent<string>} */ message) => {
      const news = /** @type {T} */ (JSON.parse(message.data));
      [state, heard] = [news, performance.now()];
      hasSocketWorked ||= asSocket;
      for (const page of pages) page.show(news);
      tick();
    };
    // Some browsers refuse a WebSocket to a server whose certificate they do not know.
    next.onerror = () => {
      if (asSocket && !hasSocketWorked && source === next) source = open(false);
    };
    return next;
  };
  /** @type {WebSocket | EventSource | undefined} */
  let source = open(true);
  const timer = setInterval(() => {
    const now = performance.now();
    const isSilent = now - heard > SILENT_AFTER_MS;
    noteSilence(timer, isSilent);
    // A connection can die without any error, and then the browser would wait for ever.
    if (isSilent && now - opened > SILENT_AFTER_MS) {
      source?.close();
      [source, opened] = [open(true), now];
      onRetry?.();
    }
    tick();
  }, tickMs);
  return () => {
    clearInterval(timer);
    source?.close();
    source = undefined;
    noteSilence(timer, false);
  };
}

/** @param {unknown} feed @param {boolean} isSilent */
function noteSilence(feed, isSilent) {
  if (isSilent) silentFeeds.add(feed);
  else silentFeeds.delete(feed);
  document.body.classList.toggle("silent", silentFeeds.size > 0);
  write(/** @type {Element} */ (document.getElementById("silent")), silentFeeds.size > 0 ? "No connection. Trying again…" : "");
}
