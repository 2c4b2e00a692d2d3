// This page is one player's scoresheet.

/** @import { Board, Colour } from "./types.js" */
/** @import { Page } from "./feed.js" */
/** @import { Buttons } from "./main.js" */
import { diagram } from "./diagram.js";
import { add, redrawing, set, write, writeName } from "./dom.js";
import { banner, tile } from "./parts.js";
import { capitalised, other, place } from "./words.js";

/**
 * @param {Element} parent
 * @param {Colour} colour
 * @param {Buttons} buttons
 * @returns {Page<Board>}
 */
export function sheet(parent, colour, buttons) {
  const title = `${capitalised(colour)}'s scoresheet`;
  const page = add(parent, "section", { class: "sheet", "aria-label": title });
  const side = add(page, "div", { class: "side" });
  const heading = add(side, "h2", { class: "sheet-name" });
  add(heading, "span", { class: `chip ${colour}` });
  const owner = add(heading, "bdi", { class: "name" });
  const where = add(side, "p", { class: "place" });
  const tiles = add(side, "div", { class: "tiles" });
  const clocks = [tile(tiles, colour), tile(tiles, other(colour))];
  const showNotice = banner(side, colour);
  const score = add(page, "div", { class: "score" });
  const showDiagram = diagram(add(score, "div", { class: "fix" }), colour, { hasCoordinates: true });
  const showMoves = moveTable(score, `The moves on ${title}`);
  const showButtons = buttons(score, colour);

  return {
    show(board) {
      writeName(owner, board[colour].name ? `${title}: ${board[colour].name}` : title);
      write(where, place(board));
      set(page, "data-notice", `${showNotice(board)}`);
      set(page, "data-fix", `${board.wrong.length > 0}`);
      showDiagram(board);
      showButtons(board);
      showMoves({ moves: board.moves, offer_mark: board.offer_mark });
    },
    tick(board, age) {
      for (const clock of clocks) clock(board, age);
    },
  };
}

/**
 * The table goes to its end with each new move. A player who has scrolled back is left there until then.
 * @param {Element} parent
 * @param {string} label
 */
function moveTable(parent, label) {
  const scroller = add(parent, "div", { class: "moves", tabindex: "0", role: "group", "aria-label": label });
  const table = add(scroller, "table", { class: "moves-table" });
  const head = add(add(table, "thead"), "tr");
  for (const title of ["Move", "White", "Black"]) add(head, "th", { class: "moves-head", scope: "col" }, title);
  const body = add(table, "tbody");
  const spoken = add(parent, "p", { class: "spoken", "aria-live": "polite" });
  let [isAtTheEnd, lastTop] = [true, 0];
  const goToTheEnd = () => {
    scroller.scrollTop = scroller.scrollHeight;
    [isAtTheEnd, lastTop] = [true, scroller.scrollTop];
  };
  scroller.addEventListener("scroll", () => {
    const isLast = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight <= 1;
    if (scroller.clientHeight > 0 && scroller.scrollTop !== lastTop) [isAtTheEnd, lastTop] = [isLast, scroller.scrollTop];
  });
  // A notice or a turn of the tablet changes the room that the table has.
  new ResizeObserver(() => isAtTheEnd && goToTheEnd()).observe(scroller);

  return redrawing(body, (/** @type {Pick<Board, "moves" | "offer_mark">} */ { moves, offer_mark }) => {
    /** @type {Element[]} */
    let cells = [];
    moves.forEach(([number, mover, san, offer], index) => {
      if (mover === "white" || cells.length === 0 || cells[1].textContent) {
        const row = add(body, "tr", { class: "move-row" });
        add(row, "th", { class: "move-number", scope: "row" }, `${number}`);
        cells = [add(row, "td", { class: "written" }), add(row, "td", { class: "written" })];
      }
      const cell = cells[mover === "white" ? 0 : 1];
      write(cell, offer ? `${san} ${offer_mark}` : san);
      cell.classList.toggle("latest", index === moves.length - 1);
    });
    const last = moves[moves.length - 1];
    write(spoken, last ? `${capitalised(last[1])}: ${last[2]}` : "");
    goToTheEnd();
  });
}
