// Chooses the page from the address, and passes it each message of the feed.

/** @import { Board } from "./types.js" */
import { clock } from "./clock.js";
import { write } from "./dom.js";
import { hall } from "./hall.js";
import { sheet } from "./sheet.js";

/**
 * @template T
 * @typedef {object} Page
 * @property {(state: T) => void} show
 * @property {(state: T, age: number) => void} tick `age` is the number of milliseconds since the state arrived.
 */

const SILENT_AFTER_MS = 3000;

/**
 * @template T
 * @param {string} address
 * @param {Page<T>[]} pages
 * @param {number} tickMs
 */
function follow(address, pages, tickMs) {
  /** @type {T | undefined} */
  let state;
  let [heard, opened] = [performance.now(), performance.now()];
  const tick = () => {
    // When the feed goes silent the clocks stop, so that they do not show a time that may be wrong.
    const age = Math.min(performance.now() - heard, SILENT_AFTER_MS);
    for (const page of pages) if (state) page.tick(state, age);
  };
  const open = () => {
    const source = new EventSource(address);
    source.onmessage = (message) => {
      const news = /** @type {T} */ (JSON.parse(message.data));
      [state, heard] = [news, performance.now()];
      for (const page of pages) page.show(news);
      tick();
    };
    return source;
  };
  let source = open();
  setInterval(() => {
    const now = performance.now();
    const silent = now - heard > SILENT_AFTER_MS;
    document.body.classList.toggle("silent", silent);
    write(/** @type {Element} */ (document.getElementById("silent")), silent ? "No connection. Trying again…" : "");
    // A connection can die without any error, and then the browser would wait for ever.
    if (silent && now - opened > SILENT_AFTER_MS) {
      source.close();
      [source, opened] = [open(), now];
    }
    tick();
  }, tickMs);
}

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const [, , number, part] = location.pathname.split("/");
if (!number) {
  document.title = "The hall";
  follow("/feed", [hall(main)], 250);
} else {
  document.title = `Board ${number}${part ? `, ${part}` : ""}`;
  const own = part === "white" || part === "black" ? part : null;
  /** @type {Page<Board>[]} */
  const pages = own ? [sheet(main, own)] : part ? [clock(main)] : [sheet(main, "white"), clock(main), sheet(main, "black")];
  main.className = part ? "screen" : "screen table";
  follow(`/feed/${number}/${own || "both"}`, pages, 50);
}
