// A game's players with their clocks, and its position between them.

/** @import { Colour } from "../types.js" */
import { diagram, fromPlacement } from "../diagram.js";
import { add, write } from "../dom.js";
import { digits } from "../time.js";
import { capitalised } from "../words.js";
import { shownTime } from "./poll.js";

/** @typedef {{ name: string, title: string, rating: string, team: string, ms: number | null }} Side */

/**
 * @typedef {object} Card
 * @property {string} name
 * @property {number} table
 * @property {Side} white
 * @property {Side} black
 * @property {boolean} has_begun
 * @property {string} result
 * @property {string} ending
 * @property {string} placement
 * @property {number[]} last
 * @property {[Colour, number] | null} running This player's time runs down from that moment on.
 */

export const TICK_MS = 250;

/** The points that each result gives to White and to Black. @param {string} result */
const points = (result) => (result.length === 3 && result[1] === "/" ? result.split("/") : result.replaceAll("1/2", "½").split("-"));

/** @param {Element} parent @param {Colour} colour @returns {(card: Card) => void} */
export function player(parent, colour) {
  const tile = add(parent, "div", { class: "tile" });
  add(tile, "span", { class: `chip ${colour}`, role: "img", "aria-label": capitalised(colour) });
  const who = add(tile, "span", { class: "name" });
  const [name, note] = [add(who, "bdi"), add(who, "span", { class: "player-note" })];
  const time = add(tile, "span", { class: "time" });
  return (card) => {
    const [side, runs] = [card[colour], card.running?.[0] === colour];
    const spent = runs && card.running ? Math.max(0, shownTime() - card.running[1]) : 0;
    const clock = side.ms === null ? "" : digits(Math.max(0, side.ms - spent), 0);
    write(name, `${side.title} ${side.name || capitalised(colour)}`.trim());
    write(note, ` ${[side.rating, side.team].filter(Boolean).join(" · ")}`);
    write(time, card.result ? (points(card.result)[colour === "white" ? 0 : 1] ?? "*") : clock);
    tile.classList.toggle("running", runs);
  };
}

/** @param {Element} parent @returns {(card: Card) => void} */
export function boardWithPlayers(parent) {
  const [black, draw, white] = [player(parent, "black"), diagram(parent, "white"), player(parent, "white")];
  /** @type {Card | undefined} */
  let drawn;
  return (card) => {
    if (card !== drawn) draw({ pieces: fromPlacement(card.placement), wrong: [], last: card.last });
    drawn = card;
    black(card);
    white(card);
  };
}
