// The clock page has two dials, which a player can read at a glance.

/** @import { Board, Colour } from "./types.js" */
/** @import { Page } from "./main.js" */
import { add, set, write } from "./dom.js";
import { banner } from "./parts.js";
import { read } from "./time.js";
import { COLOURS, capitalised, nameOf, place } from "./words.js";

/**
 * @param {Element} parent
 * @returns {Page<Board>}
 */
export function clock(parent) {
  const page = add(parent, "section", { class: "clock", "aria-label": "The clock" });
  const top = add(page, "header");
  const [title, timeOfDay] = [add(top, "span"), add(top, "time")];
  const beep = beeper(top);
  const pair = add(page, "div", { class: "faces" });
  const faces = COLOURS.map((colour) => face(pair, colour));
  const showNotice = banner(page, null);
  /** @type {Colour | null | undefined} */
  let flag;

  return {
    show(board) {
      write(title, [`Board ${board.number}`, place(board)].filter(Boolean).join(" · "));
      showNotice(board);
      // If the flag had already fallen when the page was opened, there is no sound.
      if (board.flag && flag === null) beep();
      flag = board.flag;
    },
    tick(board, age) {
      write(timeOfDay, new Date().toTimeString().slice(0, 5));
      for (const draw of faces) draw(board, age);
    },
  };
}

/**
 * @param {Element} parent
 * @param {Colour} colour
 * @returns {(board: Board, age: number) => void}
 */
function face(parent, colour) {
  const box = add(parent, "div");
  const who = add(box, "p");
  add(who, "span", { class: `chip ${colour}` });
  const name = add(who, "bdi");
  const svg = add(box, "svg", { viewBox: "0 0 100 116", role: "timer" });
  /** A sector is drawn as a circle with a very wide stroke. @type {(kind: string, radius: number, width: number) => Element} */
  const ring = (kind, radius, width) =>
    add(svg, "circle", {
      class: kind,
      r: `${radius}`,
      "stroke-width": `${width}`,
      pathLength: "1",
      transform: "translate(50 38) scale(-1 1) rotate(-90)",
    });
  ring("used", 23, 22);
  const [remaining, free] = [ring("remaining", 23, 22), ring("free", 36.5, 2)];
  const moves = add(svg, "text", { class: "count", x: "50", y: "40" });
  write(add(svg, "text", { class: "caption", x: "50", y: "45" }), "moves");
  const track = { x: "16", y: "78", height: "3", rx: "1.5" };
  add(svg, "rect", { ...track, class: "track", width: "68" });
  const bar = add(svg, "rect", { ...track, class: "bar" });
  const time = add(svg, "text", { class: "digits", x: "50", y: "104" });
  const detail = add(svg, "text", { class: "detail", x: "50", y: "113.5" });

  return (board, age) => {
    const now = read(board, colour, age);
    const states = [now.running && "running", now.low && "low", board.flag === colour && "fallen"];
    set(box, "class", ["face", ...states].filter(Boolean).join(" "));
    set(svg, "aria-label", `${capitalised(colour)}: ${now.spoken}, ${board[colour].moves} moves made`);
    set(remaining, "stroke-dasharray", `${now.remaining.toFixed(3)} 2`);
    set(free, "stroke-dasharray", `${now.free.toFixed(3)} 2`);
    set(bar, "width", (68 * now.lastMinute).toFixed(1));
    write(name, nameOf(board, colour));
    write(moves, `${board[colour].moves}`);
    write(time, now.digits);
    write(detail, now.detail);
  };
}

/**
 * Most browsers make no sound until somebody has touched the page, so there is a button for that.
 * @param {Element} parent
 * @returns {() => void}
 */
function beeper(parent) {
  if (!window.AudioContext) return () => {};
  const audio = new AudioContext();
  const button = add(parent, "button", { type: "button" });
  write(button, "Turn sound on");
  const offer = () => button.toggleAttribute("hidden", audio.state === "running");
  audio.addEventListener("statechange", offer);
  button.addEventListener("click", () => audio.resume());
  offer();
  return () => {
    if (audio.state !== "running") return;
    const tone = audio.createOscillator();
    tone.frequency.value = 880;
    tone.connect(audio.destination);
    tone.start();
    tone.stop(audio.currentTime + 0.8);
  };
}
