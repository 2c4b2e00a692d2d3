// The commands for any game or pairing, whether or not it is on a board.

/** @import { Game } from "../types.js" */
/** @import { Field } from "../form.js" */
import { download, post } from "../api.js";
import { ask, button } from "../dialog.js";
import { changed, filledIn } from "../form.js";
import { COLOURS, capitalised, pairing, score } from "../words.js";

/** @type {Field[]} */
export const PLAYER_FIELDS = [{ name: "white", label: "White" }, { name: "black", label: "Black" }];

const OF_A_PLAYER = [["rating", "rating"], ["title", "title"], ["team", "team"], ["fide_id", "FIDE id"], ["us_id", "US Chess id"], ["email", "email address"]];
const OF_THE_GAME = ["round", "table", "section", "event", "site", "date", "arbiter"];

/** @param {{ name: string }} game */
export const pathOf = (game) => `/games/${encodeURIComponent(game.name)}`;

/** @param {Game} game @param {string} command @param {object} [body] */
const send = (game, command, body = {}) => post(`${pathOf(game)}/${command}`, { ...body, game: game.id ?? "", revision: game.revision });

/** @param {Pick<Game, "details" | "table" | "board">} game */
export function placeOf({ details, table, board }) {
  const where = board === table ? [`Board ${board}`] : [`Table ${table}`, board ? `Board ${board}` : "No board"];
  return [details.section, details.round && `Round ${details.round}`, ...where].filter(Boolean).join(" · ");
}

/** @param {Game} game */
const about = (game) => `${placeOf(game)}: ${pairing(game.details.white, game.details.black)}`;

/** @param {Game} game @param {string} [likely] */
export function setResult(game, likely) {
  const [white, black] = COLOURS.map((colour) => game.details[colour] || capitalised(colour));
  const results = [
    ["1-0", `${white} wins`],
    ["1/2-1/2", "Draw"],
    ["0-1", `${black} wins`],
    ["+/-", `${black} forfeits`],
    ["-/+", `${white} forfeits`],
    ["-/-", "Both forfeit"],
  ];
  const rare = [["0-0", "Both lose"], ["1/2-0", `Half a point for ${white} only`], ["0-1/2", `Half a point for ${black} only`], ["*", "No result"]];
  const option = (/** @type {string[]} */ [result, words]) => /** @type {[string, string]} */ ([result, `${words} (${score({ result })})`]);
  return ask({
    title: game.result === "*" ? "Set the result" : `Correct the result ${score(game)}`,
    lines: [about(game)],
    fields: [
      { name: "result", label: "Result", type: "choice", value: likely, options: [...results, ...rare].map(option) },
      { name: "reason", label: "Reason", hint: "This is printed on the scoresheets." },
    ],
    confirm: "Set the result",
    isGrave: true,
    act: (values) => send(game, "result", values),
  });
}

/** @param {Game} game */
export const reprint = (game) => send(game, "reprint");

/** @param {Game} game */
function edit(game) {
  /** @type {Record<string, string>} */
  const before = { ...game.details, table: `${game.table}` };
  const ofPlayers = COLOURS.flatMap((colour) => OF_A_PLAYER.map(([key, label]) => ({ name: `${colour}_${key}`, label: `${capitalised(colour)}'s ${label}` })));
  const filled = (/** @type {Field} */ field) => ({ ...field, value: before[field.name] });
  return ask({
    title: "Correct the details",
    lines: [about(game)],
    fields: PLAYER_FIELDS.map(filled),
    more: [...ofPlayers, ...OF_THE_GAME.map((name) => ({ name, label: capitalised(name) }))].map(filled),
    confirm: "Save",
    act: (values) => send(game, "edit", changed(values, before)),
  });
}

/** @param {Game} game @param {string} command @param {string} confirm @param {string} consequence @param {object} [body] */
const confirmed = (game, command, confirm, consequence, body) =>
  ask({ title: `${confirm}?`, lines: [about(game), consequence], confirm, isGrave: true, act: () => send(game, command, body) });

/** @param {Game} game */
export const moveGame = (game) =>
  ask({
    title: "Move to another board",
    lines: [about(game), ...(game.id ? ["The game waits there until you have set its position up and resumed it."] : [])],
    fields: [{ name: "to", label: "The board that takes it", type: "number", required: true }],
    confirm: "Move it",
    act: ({ to }) => send(game, "move-game", { to: Number(to) }),
  });

/** @param {Game} game */
const rematch = (game) =>
  ask({
    title: "Seat a rematch",
    lines: [about(game)],
    fields: [
      { name: "time_control", label: "Time control", type: "control", hint: "Leave it empty to keep the last game's." },
      { name: "armageddon", label: "Armageddon: a draw counts for Black", type: "tick" },
      { name: "keep_colours", label: "The players keep their colours", type: "tick" },
    ],
    confirm: "Seat it",
    act: ({ time_control, armageddon, keep_colours }) =>
      send(game, "rematch", { set: filledIn({ time_control }), armageddon: armageddon === "true", keep_colours: keep_colours === "true" }),
  });

/** Adds a button for each correction that suits the game as it is. @param {Element} row @param {Game} game */
export function addCorrections(row, game) {
  const isOver = game.state === "finished" || game.state === "unfinished";
  if (game.is_void) {
    button(row, "Count it again", () => send(game, "void", { undo: true }));
    return;
  }
  button(row, isOver ? "Correct the result" : "Set the result", () => setResult(game));
  button(row, "Correct the details", () => edit(game));
  button(row, "Swap colours", () => confirmed(game, "swap-colours", "Swap the colours", "The moves, the clocks and the result stay with White and Black."));
  if (isOver) button(row, "Rematch", () => rematch(game));
  else button(row, "Move to another board", () => moveGame(game));
  if (game.id) button(row, "Void", () => confirmed(game, "void", "Void the game", "It is stopped, and taken out of the results. Its files are kept."));
  else button(row, "Unseat", () => confirmed(game, "unseat", "Withdraw the pairing", "To get it back, give the pairings again."));
}

/** @param {Element} row @param {Game} game */
export function addFiles(row, game) {
  if (!game.id) return;
  button(row, "PGN", () => download(`${pathOf(game)}/files/game.pgn`));
  if (game.state !== "finished") return;
  for (const copy of ["white", "black", "organizer"]) {
    button(row, `${capitalised(copy)}'s sheet`, () => download(`${pathOf(game)}/files/${copy}.pdf`));
  }
  button(row, "Reprint", () => reprint(game));
}
