// The hall page shows every board, starting with those that need the arbiter.

/** @import { Board } from "./types.js" */
/** @import { Page } from "./main.js" */
import { add, set, write } from "./dom.js";
import { matches } from "./matches.js";
import { diagram, tile } from "./parts.js";
import { capitalised, place, score } from "./words.js";

/**
 * @param {Element} parent
 * @returns {Page<Board[]>}
 */
export function hall(parent) {
  const page = add(parent, "section", { class: "hall" });
  const top = add(page, "header");
  write(add(top, "h1"), "The hall");
  const summary = add(top, "p", { role: "status" });
  matches(page);
  const list = add(page, "ul");
  /** @type {Map<number, ReturnType<typeof card>>} */
  const cards = new Map();

  return {
    show(boards) {
      boards.forEach((board, index) => {
        const own = cards.get(board.number) || card(list, board.number);
        cards.set(board.number, own);
        own.show(board);
        if (list.children[index] !== own.item) list.insertBefore(own.item, list.children[index]);
      });
      for (const [number, { item }] of cards) {
        if (!boards.some((board) => board.number === number) && cards.delete(number)) item.remove();
      }
      const count = (/** @type {(board: Board) => boolean} */ test) => boards.filter(test).length;
      const playing = count((board) => board.phase === "playing");
      const finished = count((board) => board.phase === "finished");
      const waiting = count((board) => board.attention !== "");
      write(summary, `${playing} playing · ${finished} finished · ${waiting} for the arbiter`);
    },
    tick(boards, age) {
      for (const board of boards) {
        const own = cards.get(board.number);
        if (own) own.tick(board, age);
      }
    },
  };
}

/** @param {Element} list @param {number} number */
function card(list, number) {
  const item = add(list, "li");
  const top = add(item, "header");
  write(add(add(top, "h2"), "a", { href: `/board/${number}` }), `Board ${number}`);
  const state = add(top, "span");
  const where = add(item, "p", { class: "place" });
  const reason = add(item, "p", { class: "reason" });
  const black = tile(item, "black");
  const showDiagram = diagram(item, "white");
  const white = tile(item, "white");
  const foot = add(item, "footer");
  const ending = add(foot, "span");
  write(add(foot, "a", { href: `/board/${number}/game.pgn` }), "PGN");
  write(add(foot, "a", { href: `/board/${number}/sheet.pdf` }), "Sheet");
  let drawn = "";

  return {
    item,
    /** @param {Board} board */
    show(board) {
      set(item, "class", `card ${board.phase}${board.attention ? " calling" : ""}${board.pieces ? "" : " alone"}`);
      write(state, board.result ? score(board) : capitalised(board.phase));
      write(where, place(board));
      write(reason, capitalised(board.attention.replace(/^Board \d+: /, "")));
      write(ending, board.ending);
      // With two hundred boards, redrawing every diagram would be slow, so only changed ones are redrawn.
      const position = [board.pieces, board.wrong, board.last].join(";");
      if (position !== drawn) showDiagram(board);
      drawn = position;
    },
    /** @param {Board} board @param {number} age */
    tick(board, age) {
      white(board, age);
      black(board, age);
    },
  };
}
