// This page is one player's scoresheet.

/** @import { Board, Colour } from "./types.js" */
/** @import { Page } from "./main.js" */
import { add, set, write } from "./dom.js";
import { banner, diagram, tile } from "./parts.js";
import { capitalised, other, place } from "./words.js";

/**
 * @param {Element} parent
 * @param {Colour} colour
 * @returns {Page<Board>}
 */
export function sheet(parent, colour) {
  const page = add(parent, "section", { class: "sheet", "aria-label": `${capitalised(colour)}'s scoresheet` });
  const side = add(page, "div", { class: "side" });
  const where = add(side, "p", { class: "place" });
  const tiles = add(side, "div", { class: "tiles" });
  const clocks = [tile(tiles, colour), tile(tiles, other(colour))];
  const showNotice = banner(side, colour);
  const fix = add(page, "div", { class: "fix" });
  const showDiagram = diagram(fix, colour);
  const scroller = add(page, "div", { class: "moves", tabindex: "0" });
  const table = add(scroller, "table");
  const head = add(add(table, "thead"), "tr");
  for (const title of ["Move", "White", "Black"]) write(add(head, "th", { scope: "col" }), title);
  const body = add(table, "tbody");
  const spoken = add(page, "p", { class: "spoken", "aria-live": "polite" });
  let shown = "";

  return {
    show(board) {
      write(where, place(board));
      showNotice(board);
      showDiagram(board);
      set(page, "data-fix", `${board.wrong.length > 0}`);
      const moves = JSON.stringify(board.moves);
      if (moves !== shown) {
        shown = moves;
        write(spoken, fill(body, board));
      }
      scroller.scrollTop = scroller.scrollHeight;
    },
    tick(board, age) {
      for (const clock of clocks) clock(board, age);
    },
  };
}

/**
 * @param {Element} body
 * @param {Board} board
 * @returns {string} The last move.
 */
function fill(body, board) {
  body.textContent = "";
  /** @type {Element[]} */
  let cells = [];
  let last = "";
  board.moves.forEach(([number, mover, san, offer], index) => {
    if (mover === "white" || cells.length === 0 || cells[1].textContent) {
      const row = add(body, "tr");
      write(add(row, "th", { scope: "row" }), `${number}`);
      cells = [add(row, "td"), add(row, "td")];
    }
    const cell = cells[mover === "white" ? 0 : 1];
    write(cell, offer ? `${san} ${board.offer_mark}` : san);
    cell.classList.toggle("latest", index === board.moves.length - 1);
    last = `${capitalised(mover)}: ${san}`;
  });
  return last;
}
