// The hall page shows every board, starting with those that need the arbiter.

/** @import { HallBoard } from "./types.js" */
/** @import { Page } from "./feed.js" */
/** @import { CardOptions } from "./card.js" */
import { card } from "./card.js";
import { add, arrange, write } from "./dom.js";
import { matches } from "./matches.js";

/**
 * @param {Element} parent
 * @param {CardOptions & { isWanted?: (board: HallBoard) => boolean }} [options]
 * @returns {Page<HallBoard[]> & { top: Element }}
 */
export function hall(parent, options = {}) {
  const page = add(parent, "div", { class: "hall" });
  const top = add(page, "header", { class: "hall-top" });
  add(top, "h1", { class: "hall-title" }, "The hall");
  const summary = add(top, "p", { class: "hall-summary" });
  matches(page);
  const list = add(page, "ul", { class: "cards" });
  /** @type {Map<number, ReturnType<typeof card>>} */
  const cards = new Map();

  return {
    top,
    show(boards) {
      const wanted = boards.filter(options.isWanted ?? (() => true));
      const numbers = new Set(wanted.map((board) => board.number));
      for (const [number, { item }] of cards) if (!numbers.has(number) && cards.delete(number)) item.remove();
      const items = wanted.map((board) => {
        const own = cards.get(board.number) ?? card(list, board.number, options);
        cards.set(board.number, own);
        own.show(board);
        return own.item;
      });
      arrange(list, items);
      write(summary, summaryOf(boards));
    },
    tick(boards, age) {
      for (const board of boards) cards.get(board.number)?.tick(board, age);
    },
  };
}

/**
 * Shows how many boards need the arbiter, in `element` and before the page's title.
 * @param {Element} element
 * @param {() => string} title
 * @returns {Page<HallBoard[]>}
 */
export function callCount(element, title) {
  element.setAttribute("aria-live", "polite");
  return {
    show(boards) {
      const count = boards.filter((board) => board.attention !== "").length;
      write(element, count > 0 ? `${count} for the arbiter` : "");
      const text = count > 0 ? `(${count}) ${title()}` : title();
      if (document.title !== text) document.title = text;
    },
  };
}

/** @param {HallBoard[]} boards */
function summaryOf(boards) {
  /** @type {Map<string, number>} */
  const counts = new Map([["playing", 0]]);
  const count = (/** @type {string} */ what) => counts.set(what, (counts.get(what) ?? 0) + 1);
  for (const { phase, pause_cause, wrong } of [...boards].sort((one, other) => one.number - other.number)) {
    count(phase === "paused" ? `paused ${pause_cause}` : phase === "setup" ? "not ready" : phase);
    if (wrong.length > 0) count("with pieces to put right");
  }
  return [...counts].map(([what, number]) => `${number} ${what}`).join(" · ");
}
