/** @import { Board, Colour } from "./types.js" */

/** @type {Colour[]} */
export const COLOURS = ["white", "black"];

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {Colour} colour @returns {Colour} */
export const other = (colour) => (colour === "white" ? "black" : "white");

/** @param {Board} board @param {Colour} colour */
export const nameOf = (board, colour) => board[colour].name || capitalised(colour);

/** @param {string} text */
export const sentence = (text) => capitalised(text) + (/[.?!]$/.test(text) ? "" : ".");

/** Writes a count with its noun, as in "1 move" or "40 moves". @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} white @param {string} black */
export const pairing = (white, black) => `${white || "White"} – ${black || "Black"}`;

/** @param {Board} board */
export const isInPlay = (board) => board.phase === "playing" || board.phase === "paused";

/** @param {{ result: string }} game */
export const score = (game) => game.result.replace(/1\/2/g, "½").replace(/(\S)-([0-9½])/, "$1–$2");

/**
 * Says which game of the event this is, as in "Open · Round 2 · Table 4". It is empty for a casual game.
 * @param {Pick<Board, "section" | "round" | "table" | "number">} board
 */
export function place({ section, round, table, number }) {
  const hasTable = section || round || table !== number;
  return [section, round && `Round ${round}`, hasTable && `Table ${table}`].filter(Boolean).join(" · ");
}

/**
 * Chooses the most important message for a player, or for everybody if `colour` is null.
 * @param {Board} board
 * @param {Colour | null} colour
 * @returns {{ tone: string, head: string, text: string }}
 */
export function notice(board, colour) {
  const hint = board.hint && sentence(board.hint);
  const say = (tone = "", head = "", text = "") => ({ tone, head, text });
  if (!board.in_reach) return say("warning", "Out of reach", "This board's computer cannot be heard. The game is shown as it last stood.");
  const flag = board.flag ? `${capitalised(board.flag)}'s flag has fallen.` : "";
  if (flag) {
    const outcome = board.result ? `${score(board)}, ${board.ending}.` : "Wait for the arbiter.";
    return say("alarm", "STOP", `${flag} ${outcome}`);
  }
  if (board.phase === "finished") return say("result", score(board), `${board.ending}.`);
  if (board.phase === "setup") return say("warning", "Set up the pieces", hint);
  if (board.phase === "paused") return say("warning", "Paused", `${board.pause} ${hint}`.trim());
  if (board.wrong.length > 0) return say("warning", "Check the board", hint);
  if (colour && board.offer === other(colour)) {
    return say("offer", "", "Your opponent offers a draw. Press Draw? to accept, or move.");
  }
  if (board.barred) {
    return say("warning", board.barred, board.pressed ? "Your press can only claim a draw. Now make your move." : "");
  }
  if (colour && board[colour].ignored) return say("warning", "", "Press Draw? before you move");
  if (board.pressed) return say("offer", "", "You have pressed Draw? Now make your move.");
  if (board.offer) {
    return say("quiet", "", colour ? "You have offered a draw." : `${capitalised(board.offer)} offers a draw.`);
  }
  return say(board.phase === "ready" || hint ? "quiet" : "", board.phase === "ready" ? "Ready" : "", hint);
}
