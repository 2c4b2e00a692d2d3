// The view of any game or pairing, and the parts that it shares with the view of a board.

/** @import { Game, HallBoard } from "../types.js" */
/** @import { View } from "./main.js" */
import { get, getText } from "../api.js";
import { button } from "../dialog.js";
import { add, redrawing, showIf, write } from "../dom.js";
import { capitalised, pairing, score, sentence } from "../words.js";
import { rewind } from "./commands.js";
import { addCorrections, addFiles, pathOf, placeOf } from "./corrections.js";
import { moveList } from "../moves.js";
import { panel, position, viewTop } from "../view.js";
import { fetcher } from "./parts.js";

/** No feed tells of a stored game, so it is fetched this often in case another arbiter corrects it. */
const REFRESH_MS = 1000;

/** @param {Element} parent @param {string} argument @returns {View} */
export function gameView(parent, argument) {
  let name = decodeURIComponent(argument);
  const { view, title, subtitle, state } = viewTop(parent, "Game");
  const fault = add(view, "p", { class: "fault", role: "status" });
  const layout = add(view, "div", { class: "game" });
  const figure = position(add(layout, "div", { class: "positions" }), "The position");
  const record = add(layout, "section", { class: "panel record", "aria-label": "The record" });
  const ending = add(record, "p");
  const moves = moveList(record, () => figure.show(moves.current().picture, moves.current().title));
  const onBoard = add(record, "div", { class: "actions steps" });
  const groups = add(view, "div", { class: "groups" });
  const showGroups = gameGroups(groups);
  const showLog = log(view);
  /** @type {Game | undefined} */
  let game;
  /** @type {HallBoard | undefined} */
  let board;

  const showBoard = redrawing(onBoard, (/** @type {{ number?: number, mayRewind: boolean }} */ { number, mayRewind }) => {
    if (number) add(onBoard, "a", { class: "button", href: `#/board/${number}` }, `Open board ${number}`);
    if (mayRewind) button(onBoard, "Rewind", () => board && rewind(board, moves.current().plies));
  });
  const refresh = fetcher(
    () => get(pathOf({ name })),
    (/** @type {Game} */ fetched) => {
      // Once a pairing has begun, its old name could come to mean the next one.
      [game, name] = [fetched, fetched.name];
      write(title, pairing(game.details.white, game.details.black));
      write(subtitle, [game.details.event, placeOf(game), game.time_control].filter(Boolean).join(" · "));
      write(state, game.is_void ? "Void" : game.state === "finished" ? score(game) : capitalised(game.state));
      write(ending, game.how_it_ended);
      write(fault, "");
      showIf(layout, true);
      moves.show(game);
      figure.show(moves.current().picture, moves.current().title);
      showGroups(game);
      showLog(game);
    },
    async (failure) => {
      const begun = game && failure.name !== "NoConnection" && (await begunAs(game).catch(() => undefined));
      if (begun) return location.replace(`#/game/${begun}`);
      write(fault, game?.id === null && failure.name !== "NoConnection" ? "This pairing is no longer seated here." : sentence(failure.message));
      showIf(layout, false);
      showGroups(null);
    },
  );
  refresh();
  const timer = setInterval(refresh, REFRESH_MS);

  return {
    title: "Game",
    show(boards) {
      board = boards.find((other) => other.number === game?.board);
      const isLastCasual = board?.last_game?.id === game?.id && board?.game === "" && !board.has_players;
      showBoard({ number: board?.number, mayRewind: isLastCasual });
    },
    stop: () => clearInterval(timer),
  };
}

/** Returns the id of the game that a pairing has become, by a first move or a result. @param {Game} pairing */
async function begunAs({ id, table, details: { event, section, round, white, black } }) {
  /** @type {{ games: Game[] }} */
  const { games } = await get("/games", { event, section, round });
  const isSame = (/** @type {Game} */ game) => game.table === table && game.details.white === white && game.details.black === black;
  return id === null && games.filter((game) => game.id && isSame(game)).pop()?.id;
}

/** Adds the panels that correct a game and fetch its files. @param {Element} parent @returns {(game: Game | null) => void} */
export function gameGroups(parent) {
  const parts = /** @type {const} */ ([["Players and result", addCorrections], ["Sheets and files", addFiles]]).map(([title, fill]) => {
    const box = panel(parent, title);
    const row = add(box, "div", { class: "actions" });
    const draw = redrawing(row, (/** @type {Game | null} */ game) => game && fill(row, game));
    showIf(box, false);
    return (/** @type {Game | null} */ game) => {
      draw(game && { ...game, moves: [] });
      showIf(box, row.childElementCount > 0);
    };
  });
  return (game) => {
    for (const show of parts) show(game);
  };
}

/** Adds a game's log, which is fetched only while it is unfolded. @param {Element} parent @returns {(game: Game | null) => void} */
export function log(parent) {
  const details = add(parent, "details", { class: "panel log", hidden: "" });
  add(details, "summary", { class: "summary" }, "The log");
  const text = add(details, "pre", { class: "text", tabindex: "0", role: "group", "aria-label": "The log" });
  let [id, shown] = ["", ""];
  const refresh = fetcher(
    () => getText(`/games/${id}/log`),
    (lines) => {
      const isAtTheEnd = text.scrollHeight - text.scrollTop - text.clientHeight <= 1;
      write(text, lines);
      if (isAtTheEnd) text.scrollTop = text.scrollHeight;
    },
    (failure) => write(text, sentence(failure.message)),
  );
  details.addEventListener("toggle", () => details.open && refresh());
  return (game) => {
    const version = `${game?.id} ${game?.revision} ${game?.moves.length}`;
    id = game?.id ?? "";
    showIf(details, id);
    if (id && details.open && version !== shown) refresh();
    shown = version;
  };
}
