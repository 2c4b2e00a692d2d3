// These parts appear on several pages. Each adds itself to `parent` and returns a function that redraws it.

/** @import { Board, Colour } from "./types.js" */
import { add, set, write } from "./dom.js";
import { read } from "./time.js";
import { capitalised, nameOf, notice } from "./words.js";

const PIECES = "KQRBNPkqrbnp";
// The second character asks for text, not an emoji.
const FIGURINES = [..."♔♕♖♗♘♙♚♛♜♝♞♟"].map((figurine) => `${figurine}\ufe0e`);

/**
 * @param {Element} parent
 * @param {Colour} from The side that is shown at the bottom.
 * @returns {(board: Board) => void}
 */
export function diagram(parent, from) {
  const svg = add(parent, "svg", { class: "diagram", viewBox: "0 0 80 80", role: "img" });
  const squares = Array.from({ length: 64 }, (_, square) => {
    const seen = from === "white" ? square : 63 - square;
    const [x, y] = [(seen % 8) * 10, 70 - Math.floor(seen / 8) * 10];
    const place = { x: `${x + 5}`, y: `${y + 8.6}` };
    return {
      shade: (square + Math.floor(square / 8)) % 2 === 0 ? "dark" : "light",
      ground: add(svg, "rect", { x: `${x}`, y: `${y}`, width: "10", height: "10" }),
      // A solid white figure is drawn underneath, so that the square does not show through the piece.
      body: add(svg, "text", { ...place, class: "body" }),
      figure: add(svg, "text", place),
    };
  });
  return (board) => {
    const names = board.wrong.map((square) => "abcdefgh"[square % 8] + (Math.floor(square / 8) + 1));
    set(svg, "aria-label", `The position${names.length > 0 ? `; put right ${names.join(", ")}` : ""}`);
    squares.forEach(({ shade, ground, body, figure }, square) => {
      const mark = board.wrong.includes(square) ? "wrong" : board.last.includes(square) ? "last" : "";
      const piece = PIECES.indexOf(board.pieces[square] || ".");
      set(ground, "class", `${shade} ${mark}`);
      write(body, piece < 0 || piece > 5 ? "" : FIGURINES[piece + 6]);
      write(figure, piece < 0 ? "" : FIGURINES[piece]);
    });
  };
}

/**
 * @param {Element} parent
 * @param {Colour | null} colour
 * @returns {(board: Board) => void}
 */
export function banner(parent, colour) {
  const box = add(parent, "div", { role: "status" });
  const [heading, words] = [add(box, "strong"), add(box, "span")];
  return (board) => {
    const { tone, head, text } = notice(board, colour);
    set(box, "class", `notice ${tone || "none"}`);
    write(heading, head);
    write(words, text);
  };
}

/**
 * Shows a player's name, and their time in digits.
 * @param {Element} parent
 * @param {Colour} colour
 * @returns {(board: Board, age: number) => void}
 */
export function tile(parent, colour) {
  const box = add(parent, "div");
  add(box, "span", { class: `chip ${colour}`, role: "img", "aria-label": capitalised(colour) });
  const name = add(box, "bdi", { class: "name" });
  const time = add(box, "span", { class: "digits", role: "timer" });
  const detail = add(box, "span", { class: "detail" });
  return (board, age) => {
    const clock = read(board, colour, age);
    set(box, "class", `tile${clock.running ? " running" : ""}${clock.low ? " low" : ""}`);
    write(name, nameOf(board, colour));
    write(time, clock.digits);
    write(detail, clock.detail);
  };
}
