// One board's card in the hall.

/** @import { HallBoard, Incident } from "./types.js" */
import { inPageWords } from "./api.js";
import { diagram } from "./diagram.js";
import { add, redrawing, set, showIf, write } from "./dom.js";
import { tile } from "./parts.js";
import { capitalised, pairing, place, score, sentence } from "./words.js";

/**
 * @typedef {object} CardOptions
 * @property {string} [linkStart] A card's link is this, followed by the board's number.
 * @property {Cures} [cures]
 */

/** @typedef {(parent: Element, board: HallBoard, incident: Incident | null) => void} Cures Adds the buttons for an incident, or for the board as it is. */

const SEVERITIES = ["stops-play", "doubt", "notice"];

/** @param {HallBoard} board */
export function stateOf(board) {
  if (!board.in_reach) return "Out of reach";
  return board.result ? score(board) : board.phase === "setup" ? "Not ready" : capitalised(board.phase);
}

/** @param {Element} list @param {number} number @param {CardOptions} options */
export function card(list, number, { linkStart = "/board/", cures }) {
  const item = add(list, "li", { class: "card" });
  const top = add(item, "header", { class: "card-top" });
  add(add(top, "h2", { class: "card-title" }), "a", { class: "card-link", href: linkStart + number }, `Board ${number}`);
  const state = add(top, "span", { class: "state" });
  const where = add(item, "p", { class: "place" });
  const showIncidents = incidentList(item, cures);
  const body = add(item, "div", { class: "card-body" });
  const black = tile(body, "black");
  const showDiagram = diagram(body, "white");
  const white = tile(body, "white");
  const next = add(item, "p", { class: "place" });
  const foot = add(item, "footer", { class: "card-foot" });
  const ending = add(foot, "span", { class: "card-foot-text" });
  add(foot, "a", { class: "card-file", href: `/board/${number}/game.pgn` }, "PGN");
  add(foot, "a", { class: "card-file", href: `/board/${number}/sheet.pdf` }, "Sheet");

  return {
    item,
    /** @param {HallBoard} board */
    show(board) {
      set(item, "class", `card ${board.phase}${board.attention ? " calling" : ""}${board.pieces ? "" : " alone"}`);
      write(state, stateOf(board));
      write(where, place(board));
      showIncidents(board);
      showDiagram(board);
      write(next, board.next && `Next: ${board.next}`);
      write(ending, board.result ? board.ending : lastResult(board));
      showIf(foot, board.result || board.last_game);
    },
    /** @param {HallBoard} board @param {number} age */
    tick(board, age) {
      white(board, age);
      black(board, age);
    },
  };
}

/** @param {HallBoard} board */
export function lastResult({ last_game: last }) {
  if (!last) return "";
  const round = [last.section, last.round && `round ${last.round}`].filter(Boolean).join(", ");
  return `Last game${round && ` (${round})`}: ${pairing(last.white, last.black)}, ${score(last)}`;
}

/**
 * Lists a board's open incidents with the most pressing first, and then whatever else holds its game up.
 * @param {Element} parent
 * @param {Cures} [cures]
 * @returns {(board: HallBoard) => void}
 */
export function incidentList(parent, cures) {
  const list = add(parent, "div", { class: "incidents" });
  /** @type {HallBoard} */
  let shown;
  const rank = (/** @type {Incident} */ incident) => (incident.is_quiet ? SEVERITIES.length : SEVERITIES.indexOf(incident.severity));
  const draw = redrawing(list, () => {
    const incidents = [...shown.incidents].sort((one, other) => rank(one) - rank(other));
    for (const incident of incidents) {
      const kind = incident.is_quiet ? "quiet" : incident.severity === "notice" ? "notice-only" : "";
      const box = add(list, "div", { class: `incident ${kind}` });
      add(box, "p", {}, sentence(cures ? inPageWords(incident.text) : incident.text));
      cures?.(box, shown, incident);
    }
    const isExplained = incidents.some((incident) => incident.severity === "stops-play");
    const hint = incidents.some((incident) => incident.text.includes(shown.hint)) ? "" : shown.hint;
    const pause = shown.phase === "paused" && !isExplained ? `paused ${shown.pause_cause}` : "";
    const status = [pause, hint].filter(Boolean).map(sentence).join(" ");
    if (!status) return;
    const box = add(list, "div", { class: "incident notice-only" });
    add(box, "p", {}, status);
    cures?.(box, shown, null);
  });
  return (board) => {
    shown = board;
    // The buttons hold the revision that they were drawn for, so that a tap on an outdated one is refused.
    draw([board.incidents, board.phase, board.pause_cause, board.hint, board.connected, board.game, board.revision]);
  };
}
