// The arbiter's page. It shows the view that the address names, and gives every view the hall's feed.

/** @import { HallBoard } from "../types.js" */
import { checkSignIn } from "../api.js";
import { screenKeeper } from "../awake.js";
import { add } from "../dom.js";
import { follow } from "../feed.js";
import { callCount } from "../hall.js";
import { isInPlay } from "../words.js";
import { alerts } from "./alerts.js";
import { boardView } from "./board.js";
import { gameView } from "./game.js";
import { overview } from "./overview.js";
import { resultsView } from "./results.js";
import { roundView } from "./round.js";
import { settingsView } from "./settings.js";

/**
 * @typedef {object} View
 * @property {string} title
 * @property {(boards: HallBoard[]) => void} [show]
 * @property {(boards: HallBoard[], age: number) => void} [tick]
 * @property {() => void} [stop]
 */

/** Each view, by the first part of its address, with the tab that it belongs to. @type {Map<string, [(parent: Element, argument: string) => View, string]>} */
const VIEWS = new Map([
  ["board", [boardView, "#/"]],
  ["round", [roundView, "#/round"]],
  ["results", [resultsView, "#/results"]],
  ["game", [gameView, "#/results"]],
  ["settings", [settingsView, "#/settings"]],
]);

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const bar = /** @type {HTMLElement} */ (document.querySelector(".bar"));
/** @type {View | undefined} */
let view;
/** @type {HallBoard[] | undefined} */
let latest;
const alert = alerts(bar);
const calls = add(bar, "a", { class: "calls", href: "#/" });
const count = callCount(calls, () => `${view?.title} · boardkeeper`);
const keepAwake = screenKeeper();

function openView() {
  const [, name, argument = ""] = location.hash.split("/");
  const [open, tab] = VIEWS.get(name) ?? [overview, "#/"];
  view?.stop?.();
  main.replaceChildren();
  view = open(main, argument);
  for (const link of bar.querySelectorAll(".tab")) {
    if (link.getAttribute("href") === tab) link.setAttribute("aria-current", "page");
    else link.removeAttribute("aria-current");
  }
  if (latest) show(latest);
  scrollTo(0, 0);
}

/** @param {HallBoard[]} boards */
function show(boards) {
  latest = boards;
  view?.show?.(boards);
  count.show(boards);
  // A page whose screen has gone off can no longer sound.
  keepAwake(boards.some(isInPlay));
}

main.tabIndex = -1;
addEventListener("hashchange", () => {
  openView();
  main.focus({ preventScroll: true });
});
calls.addEventListener("click", () => location.hash === "#/" && openView());
openView();
follow("/feed", [{ show, tick: (boards, age) => view?.tick?.(boards, age) }, alert], 250, checkSignIn);
