// These parts appear on several pages. Each adds itself to `parent` and returns a function that redraws it.

/** @import { Board, Colour } from "./types.js" */
import { add, set, write, writeName } from "./dom.js";
import { read } from "./time.js";
import { capitalised, nameOf, notice } from "./words.js";

/** From this many characters on, a notice is set in smaller type so that it stays on the screen. */
const LONG_NOTICE = 90;

/**
 * @param {Element} parent
 * @param {Colour | null} colour
 * @returns {(board: Board) => boolean} This returns whether there is a notice.
 */
export function banner(parent, colour) {
  const box = add(add(parent, "div", { role: "status" }), "div");
  const [heading, words] = [add(box, "strong", { class: "notice-head" }), add(box, "span", { class: "notice-text" })];
  return (board) => {
    const { tone, head, text } = notice(board, colour);
    set(box, "class", `notice ${tone || "none"}${text.length >= LONG_NOTICE ? " long" : ""}`);
    write(heading, head);
    write(words, text);
    return tone !== "";
  };
}

/**
 * Shows a player's name, and their time in digits.
 * @param {Element} parent
 * @param {Colour} colour
 * @returns {(board: Board, age: number) => void}
 */
export function tile(parent, colour) {
  const box = add(parent, "div", { class: "tile" });
  add(box, "span", { class: `chip ${colour}`, role: "img", "aria-label": capitalised(colour) });
  const name = add(box, "bdi", { class: "name" });
  const time = add(box, "span", { class: "time", role: "timer" });
  const detail = add(box, "span", { class: "stage" });
  return (board, age) => {
    const clock = read(board, colour, age);
    set(box, "class", `tile${clock.running ? " running" : ""}${clock.low ? " low" : ""}`);
    writeName(name, nameOf(board, colour));
    write(time, clock.digits);
    write(detail, clock.detail);
  };
}
