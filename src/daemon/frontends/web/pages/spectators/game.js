// The view of one game, which can be stepped through.

/** @import { Game } from "../types.js" */
/** @import { Card } from "./players.js" */
import { add, showIf, write } from "../dom.js";
import { moveList } from "../moves.js";
import { position, viewTop } from "../view.js";
import { COLOURS, pairing } from "../words.js";
import { player, TICK_MS } from "./players.js";
import { poll } from "./poll.js";
import { stateOf } from "./round.js";

/** @param {Element} parent @param {string} folder @param {string} name @param {string} roundTitle @returns {() => void} This stops it. */
export function gameView(parent, folder, name, roundTitle) {
  const { view, title, subtitle, state } = viewTop(parent, "Game");
  const layout = add(view, "div", { class: "game", hidden: "" });
  const figure = position(add(layout, "div", { class: "positions" }), "The position");
  const record = add(layout, "section", { class: "panel record", "aria-label": "The players and the moves" });
  const players = COLOURS.map((colour) => player(record, colour));
  const ending = add(record, "p", { class: "hint" });
  const moves = moveList(record, showPosition);
  /** @returns {void} */
  function showPosition() {
    figure.show(moves.current().picture, moves.current().title);
  }
  const actions = add(record, "div", { class: "actions steps" });
  add(actions, "a", { class: "button", href: `#/${folder}` }, "All boards");
  add(actions, "a", { class: "button", href: `${folder}/${name}.pgn`, download: "" }, "Get PGN");
  /** @type {Card | undefined} */
  let card;
  const tick = () => {
    for (const show of players) if (card) show(card);
  };
  const stop = poll(`${folder}/${name}.json`, (/** @type {Pick<Game, "start" | "moves"> & { card: Card } | null} */ game) => {
    card = game?.card;
    showIf(layout, game);
    write(title, card ? pairing(card.white.name, card.black.name) : "There is no such game");
    write(subtitle, card ? `${roundTitle} · Table ${card.table}` : "");
    write(state, card ? stateOf(card) : "");
    if (!game) return;
    write(ending, game.card.ending);
    moves.show(game);
    showPosition();
    tick();
  });
  const timer = setInterval(tick, TICK_MS);
  return () => {
    stop();
    clearInterval(timer);
  };
}
