// The view of a round: its match scores, and its games as a grid of boards or as a list of results.

/** @import { Match } from "../types.js" */
/** @import { Card } from "./players.js" */
import { add, redrawing, showIf, write } from "../dom.js";
import { matchLine } from "../matches.js";
import { panel, row, viewTop } from "../view.js";
import { pairing, score } from "../words.js";
import { boardWithPlayers, TICK_MS } from "./players.js";
import { poll } from "./poll.js";

/** @param {Card} card */
export const stateOf = (card) => (card.result ? score(card) : card.has_begun ? "Playing" : "Not started");

/** @param {Element} parent @param {string} folder @param {string} title @param {boolean} asResults @returns {() => void} This stops it. */
export function roundView(parent, folder, title, asResults) {
  const { view } = viewTop(parent, title);
  const actions = add(view, "div", { class: "actions" });
  add(actions, "a", { class: "button", href: `#/${folder}`, ...(asResults ? {} : { "aria-current": "page" }) }, "Boards");
  add(actions, "a", { class: "button", href: `#/${folder}/results`, ...(asResults ? { "aria-current": "page" } : {}) }, "Results");
  add(actions, "a", { class: "button", href: `${folder}/games.pgn`, download: `${folder.replaceAll("/", "-")}.pgn` }, "Get PGN");
  const matches = add(view, "ul", { class: "matches", "aria-label": "Matches", hidden: "" });
  const drawMatches = redrawing(matches, (/** @type {Match[]} */ all) => {
    showIf(matches, all.length > 0);
    for (const match of all) matchLine(matches, match);
  });
  const draw = asResults ? results(view, folder) : grid(view, folder);
  /** @type {Card[]} */
  let games = [];
  const stop = poll(`${folder}/games.json`, (/** @type {{ games: Card[], matches: Match[] } | null} */ round) => {
    games = round?.games ?? [];
    drawMatches(round?.matches ?? []);
    draw(games);
  });
  const timer = asResults ? undefined : setInterval(() => draw(games), TICK_MS);
  return () => {
    stop();
    clearInterval(timer);
  };
}

/** @param {Element} parent @param {string} folder @returns {(games: Card[]) => void} */
function grid(parent, folder) {
  const list = add(parent, "ul", { class: "cards" });
  /** @type {((card: Card) => void)[]} */
  let cards = [];
  const arrange = redrawing(list, (/** @type {[string, number][]} */ places) => {
    cards = places.map(([name, table]) => {
      const item = add(list, "li", { class: "card" });
      const top = add(item, "header", { class: "card-top" });
      add(add(top, "h2", { class: "card-title" }), "a", { class: "card-link", href: `#/${folder}/${name}` }, `Table ${table}`);
      const [state, show] = [add(top, "span", { class: "state" }), boardWithPlayers(add(item, "div", { class: "card-body" }))];
      return (card) => {
        item.classList.toggle("finished", card.result !== "");
        write(state, stateOf(card));
        show(card);
      };
    });
  });
  return (games) => {
    arrange(games.map(({ name, table }) => [name, table]));
    for (const [index, game] of games.entries()) cards[index](game);
  };
}

/** @param {Element} parent @param {string} folder @returns {(games: Card[]) => void} */
function results(parent, folder) {
  const list = add(panel(parent, "Results"), "ul", { class: "rows" });
  const draw = redrawing(list, (/** @type {string[][]} */ lines) => {
    for (const [name, start, text, note, state] of lines) {
      add(row(list, { start, text, note, href: `#/${folder}/${name}` }), "span", { class: "row-end" }, state);
    }
  });
  return (games) => draw(games.map((game) => [game.name, `${game.table}`, pairing(game.white.name, game.black.name), game.ending, stateOf(game)]));
}
