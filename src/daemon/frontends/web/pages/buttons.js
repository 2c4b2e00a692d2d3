// A player's buttons on a table's screen.

/** @import { Board, Colour } from "./types.js" */
import { post } from "./api.js";
import { ask, button } from "./dialog.js";
import { add, showIf, write } from "./dom.js";
import { correctNames, setUpGame, shareGames } from "./players.js";
import { capitalised, isInPlay, nameOf, other } from "./words.js";

export { checkSignIn } from "./api.js";

/**
 * @param {Element} parent
 * @param {Colour} colour
 * @returns {(board: Board) => void}
 */
export function buttons(parent, colour) {
  const row = add(parent, "div", { class: "player-buttons", role: "group", "aria-label": `${capitalised(colour)}'s buttons` });
  /** @type {Board} */
  let shown;
  // A press names the game but not its revision, so that it counts even if the arbiter has just added time.
  const press = (/** @type {string} */ command, board = shown) => post(`/boards/${board.number}/${command}`, { colour, game: board.game });
  const resign = (board = shown) =>
    ask({
      title: `Resign for ${nameOf(board, colour)}?`,
      lines: [`${nameOf(board, other(colour))} then wins the game.`],
      confirm: "Resign",
      isGrave: true,
      act: () => press("resign", board),
    });
  const inPlay = [
    button(row, "Draw?", () => press("press-draw"), "primary draw-button"),
    button(row, "Call", () => press("call-arbiter")),
    button(row, "Resign", () => resign()),
  ];
  const names = button(row, "Names", () => correctNames(shown));
  const betweenGames = [button(row, "New game", () => setUpGame(shown), "primary"), button(row, "Earlier games", () => shareGames(shown))];
  showIf(row, false);

  return (board) => {
    shown = board;
    const playersDecide = board.unattended && !isInPlay(board);
    showIf(row, true);
    for (const each of inPlay) {
      showIf(each, !playersDecide);
      each.disabled = !isInPlay(board);
    }
    write(inPlay[1], !board.unattended ? "Call" : board.phase === "paused" ? "Go on" : "Pause");
    showIf(names, board.unattended && isInPlay(board) && !board[colour].name);
    for (const each of betweenGames) showIf(each, playersDecide);
  };
}
