// One board on a clear background, for a stream. It shows nothing while the board has no game.

/** @import { Card } from "./players.js" */
import { add, showIf } from "../dom.js";
import { boardWithPlayers, TICK_MS } from "./players.js";
import { poll } from "./poll.js";

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const number = Number(location.pathname.split("/").pop());
add(main, "h1", { class: "spoken" }, `Board ${number}`);
const draw = boardWithPlayers(main);
/** @type {Card | null} */
let card = null;
showIf(main, false);
poll(`../boards/${number}.json`, (/** @type {Card | null} */ fetched) => {
  card = fetched;
  showIf(main, card);
  if (card) draw(card);
});
setInterval(() => card && draw(card), TICK_MS);
