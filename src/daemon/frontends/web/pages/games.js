// The page on a player's phone that lists one board's earlier games. Its address has the token of its link.

/** @import { GameRow } from "./types.js" */
import { add } from "./dom.js";
import { pairing, score } from "./words.js";

const FILES = [["game.pgn", "PGN"], ["white.pdf", "White's sheet"], ["black.pdf", "Black's sheet"]];

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
document.title = "Earlier games";
add(main, "h1", {}, document.title);
const reply = await fetch("list");
/** @type {GameRow[]} */
const games = reply.ok ? await reply.json() : [];
if (games.length === 0) add(main, "p", {}, reply.ok ? "No game has been finished on this board yet." : "This link no longer works.");
for (const game of games) {
  const panel = add(main, "section", { class: "panel" });
  add(panel, "h2", { class: "dialog-title" }, `${pairing(game.details.white, game.details.black)}, ${score(game)}`);
  // An id begins with the day and the time at which its game began.
  add(panel, "p", { class: "faint" }, game.name.replace(/^(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d).*/, "$1-$2-$3 at $4:$5"));
  const row = add(panel, "div", { class: "actions" });
  for (const [file, label] of FILES) add(row, "a", { class: "button", href: `${game.name}/${file}` }, label);
}
