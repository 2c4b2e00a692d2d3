// The clock page has two dials, which a player can read at a glance.

/** @import { Board, Colour } from "./types.js" */
/** @import { Page } from "./feed.js" */
/** @import { Buttons } from "./main.js" */
import { add, set, write, writeName } from "./dom.js";
import { banner } from "./parts.js";
import { speaker } from "./sound.js";
import { read } from "./time.js";
import { COLOURS, capitalised, counted, nameOf, place } from "./words.js";

/**
 * @param {Element} parent
 * @param {Buttons} buttons
 * @returns {Page<Board>}
 */
export function clock(parent, buttons) {
  const page = add(parent, "section", { class: "clock", "aria-label": "The clock" });
  const top = add(page, "header", { class: "clock-top" });
  const title = add(top, "h2", { class: "clock-title" });
  const play = speaker(top);
  const timeOfDay = add(top, "time");
  const pair = add(page, "div", { class: "faces" });
  const faces = COLOURS.map((colour) => face(pair, colour, buttons));
  const showNotice = banner(page, null);
  /** @type {Colour | null | undefined} */
  let flag;

  return {
    show(board) {
      write(title, [`Board ${board.number}`, place(board)].filter(Boolean).join(" · "));
      showNotice(board);
      for (const { showButtons } of faces) showButtons(board);
      // If the flag had already fallen when the page was opened, there is no sound.
      if (board.flag && flag === null) play([[880, 0.8]]);
      flag = board.flag;
    },
    tick(board, age) {
      write(timeOfDay, new Date().toTimeString().slice(0, 5));
      // Both times are set in one size, which is the largest at which the longer of them fits.
      const width = Math.max(...COLOURS.map((colour) => widthOf(read(board, colour, age).digits)));
      for (const { draw } of faces) draw(board, age, width);
    },
  };
}

/** Returns how wide a time is, in hundredths of its type size. @param {string} digits */
const widthOf = (digits) => [...digits].reduce((width, sign) => width + (":.".includes(sign) ? 32 : 62), 0);

/** @param {Element} parent @param {Colour} colour @param {Buttons} buttons */
function face(parent, colour, buttons) {
  const box = add(parent, "div", { class: "face" });
  const who = add(box, "p", { class: "who" });
  add(who, "span", { class: `chip ${colour}` });
  const name = add(who, "bdi");
  const dial = add(box, "svg", { class: "dial", viewBox: "-38 -38 76 76", "aria-hidden": "true" });
  /** A sector is drawn as a circle with a very wide stroke. @type {(kind: string, radius: number, width: number) => Element} */
  const ring = (kind, radius, width) =>
    add(dial, "circle", { class: `ring ${kind}`, r: `${radius}`, "stroke-width": `${width}`, pathLength: "1", transform: "scale(-1 1) rotate(-90)" });
  ring("used", 24, 20);
  const [remaining, free] = [ring("remaining", 24, 20), ring("free", 36.5, 2)];
  const [moves, caption] = [add(dial, "text", { class: "count", y: "2" }), add(dial, "text", { class: "caption", y: "7.5" })];
  const bar = add(add(box, "div", { class: "track" }), "div", { class: "last-minute" });
  const digits = add(box, "svg", { class: "digits", role: "timer" });
  const time = add(digits, "text", { y: "78", lengthAdjust: "spacingAndGlyphs" });
  const detail = add(box, "p", { class: "detail" });

  /** @param {Board} board @param {number} age @param {number} width */
  const draw = (board, age, width) => {
    const [now, made] = [read(board, colour, age), board[colour].moves];
    const states = [now.running && "running", now.low && "low", board.flag === colour && "fallen"];
    set(box, "class", ["face", ...states].filter(Boolean).join(" "));
    set(remaining, "stroke-dasharray", `${now.remaining.toFixed(3)} 2`);
    set(free, "stroke-dasharray", `${now.free.toFixed(3)} 2`);
    bar.style.width = `${(100 * now.lastMinute).toFixed(1)}%`;
    set(digits, "aria-label", `${capitalised(colour)}: ${now.spoken}, ${counted(made, "move")} made`);
    set(digits, "viewBox", `${-width / 2} 0 ${width} 84`);
    set(time, "textLength", `${widthOf(now.digits)}`);
    writeName(name, nameOf(board, colour));
    write(moves, `${made}`);
    write(caption, made === 1 ? "move" : "moves");
    write(time, now.digits);
    write(detail, now.detail);
  };
  return { draw, showButtons: buttons(box, colour) };
}
