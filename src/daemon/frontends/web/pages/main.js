// Chooses the page from the address, and passes it each message of the feed.

/** @import { Board, Colour } from "./types.js" */
/** @import { Page } from "./feed.js" */
import { screenKeeper } from "./awake.js";
import { clock } from "./clock.js";
import { add } from "./dom.js";
import { follow } from "./feed.js";
import { callCount, hall } from "./hall.js";
import { sheet } from "./sheet.js";
import { isInPlay } from "./words.js";

/** @typedef {(parent: Element, colour: Colour) => (board: Board) => void} Buttons */

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const [, , number, part] = location.pathname.split("/");
if (number) await showTable();
else showHall();

function showHall() {
  const page = hall(main);
  follow("/feed", [page, callCount(add(page.top, "p", { class: "calls" }), () => "The hall")], 250);
}

async function showTable() {
  const commands = "buttons" in document.body.dataset ? await import("./buttons.js") : null;
  /** @type {Buttons} */
  const none = () => () => {};
  const buttons = commands?.buttons ?? none;
  const own = part === "white" || part === "black" ? part : null;
  document.title = `Board ${number}${part ? `, ${part}` : ""}`;
  add(main, "h1", { class: "spoken" }, document.title);
  main.className = part ? "screen" : "screen table";
  /** @type {Page<Board>[]} */
  const pages = own
    ? [sheet(main, own, buttons)]
    : part
      ? [clock(main, buttons)]
      : [sheet(main, "white", buttons), clock(main, none), sheet(main, "black", buttons)];
  const keepAwake = screenKeeper();
  // A board that is ready counts too, or the screen could be dark by the time that the round begins.
  pages.push({ show: (board) => keepAwake(isInPlay(board) || board.phase === "ready") });
  follow(`/feed/${number}/${own || "both"}`, pages, 50, commands?.checkSignIn);
}
