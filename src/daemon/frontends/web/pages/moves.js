// A game's moves, which can be stepped through.

/** @import { Game } from "./types.js" */
import { differences, fromPlacement } from "./diagram.js";
import { add, redrawing, set } from "./dom.js";
import { digits } from "./time.js";

/**
 * @param {Element} parent
 * @param {() => void} onStep
 */
export function moveList(parent, onStep) {
  const list = add(parent, "div", { class: "move-list", role: "group", "aria-label": "The moves" });
  const steps = add(parent, "div", { class: "actions steps" });
  /** @type {Pick<Game, "start" | "moves">} */
  let game = { start: "", moves: [] };
  /** This many half-moves are shown. With null, the list follows the game. @type {number | null} */
  let chosen = null;
  const plies = () => Math.min(chosen ?? Infinity, game.moves.length);

  const mark = () => {
    for (const [index, move] of list.querySelectorAll("button").entries()) {
      const isShown = index === plies() - 1;
      // Only one move is a stop for the Tab key. The arrow keys go through the others.
      set(move, "tabindex", isShown || (index === 0 && plies() === 0) ? "0" : "-1");
      if (!isShown) {
        move.removeAttribute("aria-current");
        continue;
      }
      set(move, "aria-current", "step");
      if (list.contains(document.activeElement)) move.focus({ preventScroll: true });
      list.scrollTop = move.offsetTop - list.clientHeight / 2 + move.clientHeight / 2;
    }
  };
  const goTo = (/** @type {number} */ count) => {
    chosen = count >= game.moves.length ? null : Math.max(0, count);
    mark();
    onStep();
  };
  /** @type {[sign: string, label: string, key: string, target: () => number][]} */
  const ways = [
    ["«", "First position", "Home", () => 0],
    ["‹", "Previous move", "ArrowLeft", () => plies() - 1],
    ["›", "Next move", "ArrowRight", () => plies() + 1],
    ["»", "Last move", "End", () => Infinity],
  ];
  for (const [sign, label, key, target] of ways) {
    add(steps, "button", { class: "button", type: "button", "aria-label": label }, sign).addEventListener("click", () => goTo(target()));
    for (const part of [list, steps]) {
      part.addEventListener("keydown", (event) => {
        if (event.key !== key || event.altKey) return;
        event.preventDefault();
        goTo(target());
      });
    }
  }
  const draw = redrawing(list, (/** @type {Game["moves"]} */ moves) => {
    moves.forEach(({ number, colour, san, offers_draw, ms }, index) => {
      if (colour === "white" || moves[index - 1]?.colour !== "white") add(list, "span", { class: "move-count" }, `${number}`);
      const move = add(list, "button", { class: `move ${colour}`, type: "button" }, offers_draw ? `${san} (=)` : san);
      if (ms !== null) add(move, "span", { class: "move-time" }, digits(ms, 0));
      move.addEventListener("click", () => goTo(index + 1));
    });
    mark();
  });

  return {
    /** @param {Pick<Game, "start" | "moves">} next */
    show(next) {
      game = next;
      if (plies() === game.moves.length) chosen = null;
      draw(game.moves);
    },
    /** Returns the position that has been stepped to, with the squares that its last move changed. */
    current() {
      const after = (/** @type {number} */ count) => fromPlacement(game.moves[count - 1]?.placement ?? game.start);
      const [pieces, move] = [after(plies()), game.moves[plies() - 1]];
      return {
        plies: plies(),
        isLatest: chosen === null,
        title: move ? `After ${move.number}${move.colour === "white" ? "." : "..."}${move.san}` : "The start",
        picture: { pieces, wrong: [], last: move ? differences(pieces, after(plies() - 1)) : [] },
      };
    },
  };
}
