// Offers the cures of an incident as buttons.

/** @import { Game, HallBoard, Incident } from "../types.js" */
/** @import { Action } from "../dialog.js" */
/** @import { Cures } from "../card.js" */
import { Failure, get } from "../api.js";
import { button } from "../dialog.js";
import { add } from "../dom.js";
import { isInPlay, other } from "../words.js";
import { acceptBoard, addTime, calibrate, illegalMove, penaltyInWords, resume, rewind, send, setTime, useSpare } from "./commands.js";
import { moveGame, reprint, setResult } from "./corrections.js";

/** @type {Cures} */
export function cures(parent, board, incident) {
  if (!board.in_reach) return;
  const row = add(parent, "div", { class: "actions cures" });
  const names = incident ? [...incident.cures, ...furtherCures(board, incident)] : ["resume"];
  const lines = incident?.lines;
  if (lines) {
    const at = `${lines.at.number}${lines.at.color[0]}`;
    for (const line of /** @type {const} */ (["recorded", "other"])) {
      button(row, `They played ${lines[line]}`, () => send(board, "pick-line", { line, at }), "primary");
    }
  }
  const offers = names.map((name) => offer(name, board, incident)).filter((found) => found !== null);
  offers.forEach(([label, action], index) => {
    const isLikeliest = index === 0 && !incident?.is_quiet && !lines;
    button(row, label, action, isLikeliest ? "primary" : "");
  });
}

/** @param {HallBoard} board @param {Incident} incident */
function furtherCures(board, incident) {
  if (incident.kind === "unusable-board" && incident.text.includes("calibrate")) return ["calibrate"];
  return incident.kind === "outage" && !board.connected && board.phase !== "finished" ? ["move-game"] : [];
}

/**
 * Returns a cure's label and what it does, unless it cannot help while the board is as it is.
 * @param {string} cure
 * @param {HallBoard} board
 * @param {Incident | null} incident
 * @returns {[string, Action] | null}
 */
function offer(cure, board, incident) {
  const [isPaused, colour] = [board.phase === "paused", incident?.color ?? null];
  const hasGame = board.game !== "" || board.last_game !== null;
  // A player who calls the arbiter complains of the opponent's move.
  const offender = colour && incident?.kind === "call" ? other(colour) : colour;
  const forfeit = incident?.kind === "default-time" ? (colour === "white" ? "-/+" : "+/-") : undefined;
  /** @type {Record<string, [isUseful: boolean, label: string, action: Action]>} */
  const all = {
    resume: [isPaused && board.connected, "Resume", () => resume(board)],
    "accept-board": [isPaused && board.wrong.length > 0, "Accept the board", () => acceptBoard(board)],
    rewind: [hasGame, "Rewind", () => rewind(board)],
    "add-time": [isInPlay(board), "Add time", () => addTime(board, colour)],
    "set-time": [isInPlay(board), "Set a clock", () => setTime(board, colour)],
    "set-result": [hasGame, "Set the result", async () => setResult(await gameOn(board), forfeit)],
    "illegal-move": [
      isInPlay(board),
      offender ? `Illegal move: ${penaltyInWords(board, offender)}` : "Illegal move",
      () => illegalMove(board, offender ?? undefined),
    ],
    "use-spare": [!board.connected || incident?.kind === "faulty-board", "Use a spare", () => useSpare(board)],
    "move-game": [true, "Move to another board", async () => moveGame(await gameOn(board, `next.${board.number}`))],
    calibrate: [true, "Learn the pieces", () => calibrate(board)],
    reprint: [board.result !== "" || board.last_game !== null, "Reprint", async () => reprint(await get(`/games/${board.result ? board.game : board.last_game?.id}`))],
    dismiss: [!isPaused, "Seen", () => send(board, "dismiss")],
  };
  const [isUseful, label, action] = all[cure] ?? [false];
  return isUseful ? [label, action] : null;
}

/**
 * Returns the game that a board showed or, if none had begun, the one with the other name.
 * @param {HallBoard} board
 * @param {string} [otherwise]
 * @returns {Promise<Game>}
 */
async function gameOn(board, otherwise = board.last_game?.id) {
  /** @type {Game} */
  const game = await get(`/games/${board.game || otherwise}`);
  const isTheOneShown = board.game !== "" || game.id === null;
  if (isTheOneShown && game.revision !== board.revision) {
    throw new Failure("StaleView", "the game has changed since you looked; look at it again");
  }
  return game;
}
