// The hall, with the cures of each incident as buttons.

/** @import { HallBoard } from "../types.js" */
/** @import { View } from "./main.js" */
import { add, showIf } from "../dom.js";
import { hall } from "../hall.js";
import { cures } from "./cures.js";

/** A smaller hall fits on a few screens, and needs no search. */
const SEARCH_FROM_BOARDS = 8;

/** @param {Element} parent @returns {View} */
export function overview(parent) {
  /** A board that needs the arbiter is never hidden. @param {HallBoard} board */
  const isWanted = ({ number, white, black, section, attention }) => {
    const wanted = search.value.trim().toLowerCase();
    return attention !== "" || `${number}` === wanted || [white.name, black.name, section].some((text) => text.toLowerCase().includes(wanted));
  };
  const page = hall(parent, { linkStart: "#/board/", cures, isWanted });
  const label = "Find a board or player";
  const search = add(page.top, "input", { class: "input search", type: "search", placeholder: label, "aria-label": label, hidden: "" });
  const empty = add(parent, "p", { class: "view", hidden: "" });
  add(empty, "a", { href: "#/settings" }, "There are no boards yet. Find and number them under Set up.");

  return {
    title: "The hall",
    show(boards) {
      page.show(boards);
      showIf(search, boards.length >= SEARCH_FROM_BOARDS);
      showIf(empty, boards.length === 0);
    },
    tick: page.tick,
  };
}
