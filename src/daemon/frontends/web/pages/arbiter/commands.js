// The commands for a board. Each is tied to the board as it was shown, and asks first if it is hard to undo.

/** @import { Colour, Game, HallBoard } from "../types.js" */
/** @import { Field } from "../form.js" */
import { get, post } from "../api.js";
import { ask } from "../dialog.js";
import { filledIn, OTHER_SETTINGS, withOtherSettings } from "../form.js";
import { COLOURS, capitalised, counted, nameOf, other, pairing } from "../words.js";
import { PLAYER_FIELDS } from "./corrections.js";

/** @param {HallBoard} board @param {string} command @param {object} [body] */
export const send = ({ number, game, revision }, command, body = {}) => post(`/boards/${number}/${command}`, { ...body, game, revision });

/** @param {HallBoard} board */
const about = (board) => `Board ${board.number}: ${pairing(board.white.name, board.black.name)}`;

/** @param {HallBoard} board @param {Colour} colour */
const withColour = (board, colour) => (board[colour].name ? `${board[colour].name} (${capitalised(colour)})` : capitalised(colour));

/** @param {HallBoard} board @param {string} label @param {Colour | null} [value] @returns {Field & { options: [string, string][] }} */
const playerField = (board, label, value) => ({
  name: "colour",
  label,
  type: "choice",
  value: value ?? undefined,
  options: COLOURS.map((colour) => [colour, withColour(board, colour)]),
});

/** @param {HallBoard} board @param {Colour | null} [value] @returns {Field} */
function clockField(board, value) {
  const field = playerField(board, "Whose clock", value);
  return { ...field, options: [...field.options, ["both", "Both"]] };
}

/** Says what an illegal move by this player would cost. @param {HallBoard} board @param {Colour} offender */
export function penaltyInWords(board, offender) {
  if (board[offender].illegal_moves + 1 >= (board.losing_illegal_moves ?? Infinity)) return `${capitalised(offender)} loses`;
  if (board.penalty_ms === 0 || board[other(offender)].ms === null) return `count it against ${capitalised(offender)}`;
  const seconds = board.penalty_ms / 1000;
  return `give ${capitalised(other(offender))} ${seconds % 60 === 0 ? counted(seconds / 60, "minute") : counted(seconds, "second")}`;
}

/** @param {HallBoard} board @param {Colour} [offender] */
export function illegalMove(board, offender) {
  const consequence = (/** @type {Colour} */ colour) => `${withColour(board, colour)}: ${penaltyInWords(board, colour)}`;
  const options = COLOURS.map((colour) => /** @type {[string, string]} */ ([colour, consequence(colour)]));
  const mayEnd = (offender ? [offender] : COLOURS).some((colour) => penaltyInWords(board, colour).endsWith("loses"));
  return ask({
    title: offender ? `Has ${withColour(board, offender)} completed an illegal move?` : "Count an illegal move",
    lines: [
      about(board),
      `${offender ? `Penalty: ${penaltyInWords(board, offender)}. ` : ""}This cannot be taken back.`,
      ...(mayEnd ? ["The game is drawn instead of lost if the opponent cannot mate."] : []),
    ],
    fields: offender ? [] : [{ ...playerField(board, "Who made it"), options }],
    confirm: "Give the penalty",
    isGrave: true,
    act: ({ colour = offender }) => send(board, "illegal-move", { colour }),
  });
}

/** Resuming upholds a fallen flag or a ruling that waits, so it asks first then. @param {HallBoard} board */
export function resume(board) {
  const ruling = board.incidents.find((incident) => incident.kind === "flag" || (incident.lines && incident.severity === "stops-play"));
  if (!ruling) return send(board, "resume");
  return ask({
    title: "Resume, and let the board rule?",
    lines: [about(board), "Unless you have corrected the clocks or the moves, this ends the game."],
    confirm: "Resume",
    isGrave: true,
    act: () => send(board, "resume"),
  });
}

/** @param {HallBoard} board @param {Colour | null} [whose] */
export const addTime = (board, whose) =>
  ask({
    title: "Add time",
    lines: [about(board)],
    fields: [clockField(board, whose), { name: "time", label: "How much", value: "2m", hint: "Such as 2m, 30s or 1:30. To take time away, write -2m.", required: true }],
    confirm: "Add the time",
    act: (values) => send(board, "add-time", values),
  });

/** @param {HallBoard} board @param {Colour | null} [whose] */
export const setTime = (board, whose) =>
  ask({
    title: "Set a clock",
    lines: [about(board)],
    fields: [clockField(board, whose), { name: "time", label: "Time left", hint: "Such as 45m, 12:30 or 1:05:00.", required: true }],
    confirm: "Set the clock",
    act: (values) => send(board, "set-time", values),
  });

/** @param {HallBoard} board */
export const setControl = (board) =>
  ask({
    title: "Correct the time control",
    lines: [about(board), "The moves and the time already used are kept."],
    fields: [{ name: "control", label: "Time control", type: "control", value: board.control, required: true }],
    confirm: "Correct it",
    act: (values) => send(board, "set-control", values),
  });

/** @param {HallBoard} board */
export const setMoves = (board) =>
  ask({
    title: "Correct the count of moves",
    lines: [about(board), "The clock's count decides when the next period begins."],
    fields: [playerField(board, "Whose moves"), { name: "moves", label: "Moves completed", type: "number", required: true }],
    confirm: "Correct it",
    act: ({ colour, moves }) => send(board, "set-moves", { colour, moves: Number(moves) }),
  });

/** @param {HallBoard} board */
export const enterMove = (board) =>
  ask({
    title: "Record a move",
    lines: [about(board)],
    fields: [{ name: "move", label: `${capitalised(board.turn)}'s move`, hint: "Such as Nf3, O-O or e2e4.", required: true }],
    confirm: "Record it",
    act: (values) => send(board, "move", values),
  });

/** @param {HallBoard} board */
export const acceptBoard = (board) =>
  ask({
    title: "Accept the pieces as they stand?",
    lines: [about(board), "The game goes on from the position on the board."],
    fields: [playerField(board, "Who is to move now")],
    confirm: "Accept the board",
    isGrave: true,
    act: ({ colour }) => send(board, "accept-board", { turn: colour }),
  });

/** @param {HallBoard} board @param {number} [plies] This many half-moves are kept, unless the arbiter chooses otherwise. */
export async function rewind(board, plies) {
  /** @type {Game} */
  const { moves, details, result } = await get(`/games/${board.game || board.last_game?.id}`);
  /** @type {[string, string][]} */
  const options = [["start", "None: go back to the start"]];
  for (const { number, colour, san } of moves) options.push([`${number}${colour[0]}`, `${number}${colour === "white" ? "." : "..."}${san}`]);
  ask({
    title: "Rewind the game?",
    lines: [`Board ${board.number}: ${pairing(details.white, details.black)}`, `The later moves${result === "*" ? "" : " and the result"} are struck out, and the clocks stop.`],
    fields: [
      { name: "move", label: "The last move to keep", type: "list", options, value: options[Math.min(moves.length, plies ?? Math.max(0, moves.length - 1))][0] },
      { name: "keep_clocks", label: "Leave the clocks as they are now", type: "tick" },
    ],
    confirm: "Rewind",
    isGrave: true,
    act: ({ move, keep_clocks }) => send(board, "rewind", { move, keep_clocks: keep_clocks === "true" }),
  });
}

/** @param {HallBoard} board */
export function actForPlayer(board) {
  /** @type {[string, string][]} */
  const options = [["press-draw", "Presses Draw?"], ["press-clock", "Presses the clock"], ["call-arbiter", "Calls the arbiter"], ["resign", "Resigns"]];
  return ask({
    title: "Act for a player",
    lines: [about(board)],
    fields: [playerField(board, "Who"), { name: "command", label: "What they do", type: "choice", options }],
    confirm: "Do it",
    act: async ({ colour, command }) => {
      const act = () => send(board, command, { colour });
      const name = nameOf(board, /** @type {Colour} */ (colour));
      return command === "resign" ? ask({ title: `Resign for ${name}?`, lines: [about(board)], confirm: "Resign", isGrave: true, act }) : act();
    },
  });
}

/** @param {HallBoard} board */
export function newGame(board) {
  const replaced = board.next || (board.has_players && !board.game && pairing(board.white.name, board.black.name));
  return ask({
    title: `New game on board ${board.number}`,
    lines: [replaced ? `This replaces ${replaced}.` : "Whatever you leave empty is as under Set up."],
    fields: [...PLAYER_FIELDS, { name: "round", label: "Round" }, { name: "time_control", label: "Time control", type: "control" }],
    more: [
      { name: "section", label: "Section" },
      { name: "chess960_position", label: "Chess960 position", hint: "A number from 0 to 959, or random." },
      { name: "start_fen", label: "Start position in FEN" },
      OTHER_SETTINGS,
    ],
    confirm: "Set up the game",
    act: (values) => send(board, "new-game", withOtherSettings(filledIn(values))),
  });
}

/** @param {HallBoard} board */
export const useSpare = (board) =>
  ask({
    title: "Use a spare board?",
    lines: [about(board), "Plug the spare in first. A game in progress waits until you have set its position up and resumed it."],
    more: [{ name: "serial", label: "The spare's serial number or address", hint: "This is needed only if there are several spares." }],
    confirm: "Use the spare",
    act: (values) => send(board, "use-spare", filledIn(values)),
  });

/** @param {HallBoard} board */
export const calibrate = (board) =>
  ask({
    title: `Let board ${board.number} learn its pieces`,
    lines: ["Only a Certabo board needs this. Set up the start position first, with any spare queens on d3 and d6."],
    confirm: "Learn the pieces",
    act: () => send(board, "calibrate"),
  });
