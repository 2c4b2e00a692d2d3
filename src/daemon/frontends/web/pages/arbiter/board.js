// The view of one board: the game beside the pieces as they are sensed, and every command for it.

/** @import { Game, HallBoard } from "../types.js" */
/** @import { Action } from "../dialog.js" */
/** @import { View } from "./main.js" */
import { get } from "../api.js";
import { incidentList, lastResult, stateOf } from "../card.js";
import { differences } from "../diagram.js";
import { button } from "../dialog.js";
import { add, redrawing, showIf, write } from "../dom.js";
import { follow } from "../feed.js";
import { tile } from "../parts.js";
import { COLOURS, capitalised, counted, isInPlay, place, sentence } from "../words.js";
import * as commands from "./commands.js";
import { cures } from "./cures.js";
import { boardButtons } from "./equipment.js";
import { gameGroups, log } from "./game.js";
import { moveList } from "../moves.js";
import { panel, position, row, viewTop } from "../view.js";
import { fetcher } from "./parts.js";

/** @param {Element} parent @param {string} argument @returns {View} */
export function boardView(parent, argument) {
  const number = Number(argument);
  const { view, subtitle, state } = viewTop(parent, `Board ${number}`);
  const missing = add(view, "p", { class: "fault" });
  const body = add(view, "div", { class: "column", hidden: "" });
  const showIncidents = incidentList(body, cures);
  const layout = add(body, "div", { class: "game" });
  const positions = add(layout, "div", { class: "positions" });
  const [recorded, sensed] = [position(positions, "The game's position"), position(positions, "The pieces on the board")];
  const record = add(layout, "section", { class: "panel record", "aria-label": "The clocks and the moves" });
  const tiles = COLOURS.map((colour) => tile(record, colour));
  const remarks = add(record, "p", { class: "hint" });
  const moves = moveList(record, () => showPositions());
  const showMain = buttons(add(record, "div", { class: "actions steps" }), (board) => mainButtons(board, () => moves.current()));
  const groups = add(body, "div", { class: "groups" });
  const showPanels = [buttonPanel(groups, "Clocks", clockButtons), buttonPanel(groups, "Moves and penalties", moveButtons)];
  const showGroups = gameGroups(groups);
  showPanels.push(buttonPanel(groups, "This board", boardButtons));
  const showNeighbours = neighbours(body);
  const showLog = log(body);
  /** @type {HallBoard} */
  let board;
  let fetchedFor = "";

  function showPositions() {
    const step = moves.current();
    const wrong = board.sensed && board.pieces ? differences(board.pieces, board.sensed) : [];
    if (step.isLatest) recorded.show({ pieces: board.pieces, wrong, last: board.last }, "The game");
    else recorded.show(step.picture, step.title);
    const verdict = wrong.length > 0 ? `${counted(wrong.length, "square")} ${wrong.length === 1 ? "differs" : "differ"}` : "the same";
    sensed.show({ pieces: board.sensed ?? "", wrong, last: [] }, `On the board: ${board.sensed ? verdict : "no answer"}`);
    showIf(positions, board.pieces);
  }
  const showGame = (/** @type {Game | null} */ game) => {
    moves.show(game ?? { start: "", moves: [] });
    showPositions();
    showGroups(game);
    showLog(game);
  };
  const refresh = fetcher(
    async () => (board.game || board.has_players ? get(`/games/${board.game || `next.${number}`}`) : null),
    showGame,
    () => {
      fetchedFor = "";
      showGame(null);
    },
  );
  const page = {
    /** @param {HallBoard} next */
    show(next) {
      board = next;
      showIf(body, true);
      write(subtitle, [place(board), board.control].filter(Boolean).join(" · "));
      write(state, stateOf(board));
      write(remarks, remarksOn(board));
      for (const show of [showIncidents, showMain, showNeighbours, ...showPanels]) show(board);
      showPositions();
      const version = JSON.stringify([board.game, board.revision, board.moves]);
      if (version === fetchedFor) return;
      fetchedFor = version;
      refresh();
    },
    /** @param {HallBoard} next @param {number} age */
    tick(next, age) {
      for (const draw of tiles) draw(next, age);
    },
  };
  /** @type {(() => void) | undefined} */
  let stop;

  return {
    title: `Board ${number}`,
    show(boards) {
      const exists = boards.some((other) => other.number === number);
      write(missing, exists ? "" : "There is no such board.");
      if (exists) stop ??= follow(`/feed/${number}/arbiter`, [page], 100);
      if (exists) return;
      showIf(body, false);
      stop?.();
      stop = undefined;
    },
    stop: () => stop?.(),
  };
}

/** @typedef {[isUseful: unknown, label: string, action: Action, kind?: string][]} ButtonList */

/** @param {HTMLElement} parent @param {(board: HallBoard) => ButtonList} list @returns {(board: HallBoard) => void} */
function buttons(parent, list) {
  /** @type {ButtonList} */
  let useful = [];
  // A button looks its action up when it is pressed, so that it acts on the board as it is shown then.
  const draw = redrawing(parent, (/** @type {string[]} */ labels) => {
    for (const [index, label] of labels.entries()) button(parent, label, () => useful[index][2](), useful[index][3]);
  });
  return (board) => {
    useful = list(board).filter(([isUseful]) => isUseful);
    draw(useful.map(([, label]) => label));
  };
}

/** @param {Element} parent @param {string} title @param {(board: HallBoard) => ButtonList} list */
function buttonPanel(parent, title, list) {
  const box = panel(parent, title);
  const actions = add(box, "div", { class: "actions" });
  const show = buttons(actions, list);
  return (/** @type {HallBoard} */ board) => {
    show(board);
    showIf(box, actions.childElementCount > 0);
  };
}

/** @param {HallBoard} board @param {() => { plies: number, isLatest: boolean }} step @returns {ButtonList} */
const mainButtons = (board, step) => [
  [board.phase === "ready", "Start", () => commands.send(board, "start"), "primary"],
  [board.phase === "playing", "Pause", () => commands.send(board, "pause"), "primary"],
  [board.phase === "paused", "Resume", () => commands.resume(board), "primary"],
  [!isInPlay(board), "New game", () => commands.newGame(board)],
  [board.game && board.moves.length > 0, "Rewind", () => commands.rewind(board, step().isLatest ? undefined : step().plies)],
];

/** @param {HallBoard} board @returns {ButtonList} */
const clockButtons = (board) => [
  [isInPlay(board), "Add time", () => commands.addTime(board)],
  [isInPlay(board), "Set a clock", () => commands.setTime(board)],
  [isInPlay(board), "Time control", () => commands.setControl(board)],
  [isInPlay(board), "Count of moves", () => commands.setMoves(board)],
];

/** @param {HallBoard} board @returns {ButtonList} */
const moveButtons = (board) => [
  [isInPlay(board), "Illegal move", () => commands.illegalMove(board)],
  [isInPlay(board) && board.pieces, "Record a move", () => commands.enterMove(board)],
  [board.phase === "paused" && board.pieces, "Accept the board", () => commands.acceptBoard(board)],
  [isInPlay(board) || (board.phase === "ready" && !board.pieces), "Act for a player", () => commands.actForPlayer(board)],
];

/** @param {HallBoard} board */
function remarksOn(board) {
  const illegal = COLOURS.filter((colour) => board[colour].illegal_moves > 0).map(
    (colour) => `${capitalised(colour)} has made ${counted(board[colour].illegal_moves, "illegal move")}`,
  );
  const offer = board.offer && `${capitalised(board.offer)} offers a draw`;
  const sheets = board.result && board.printing && `The sheets are ${board.printing}`;
  return [board.ending, offer, ...illegal, sheets].flatMap((text) => (text ? [sentence(text)] : [])).join(" ");
}

/** Links to the board's last game, and to the pairing that waits. @param {Element} parent @returns {(board: HallBoard) => void} */
function neighbours(parent) {
  const box = panel(parent, "Before and after");
  const list = add(box, "ul", { class: "rows" });
  const draw = redrawing(list, (/** @type {string[][]} */ links) => {
    for (const [text, name] of links) row(list, { text, href: `#/game/${name}` });
    showIf(box, links.length > 0);
  });
  return (board) => {
    const links = [[lastResult(board), board.last_game?.id ?? ""], [board.next && `Next: ${board.next}`, `next.${board.number}`]];
    draw(links.filter(([text]) => text));
  };
}
