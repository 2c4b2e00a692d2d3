// The view for a round: its pairings, which boards are not ready, and starting or stopping a section.

/** @import { HallBoard } from "../types.js" */
/** @import { View } from "./main.js" */
import { inPageWords, post } from "../api.js";
import { ask, button } from "../dialog.js";
import { add, redrawing } from "../dom.js";
import { counted, isInPlay, pairing, sentence } from "../words.js";
import { lichessPanel } from "./lichess.js";
import { pairingsPanel } from "./pairings.js";
import { panel, row, viewTop } from "../view.js";

/**
 * @typedef {object} Group
 * @property {string} title
 * @property {{ number: number, players: string }[]} ready
 * @property {{ number: number, players: string, why: string }[]} notReady
 * @property {number[]} playing
 * @property {number[]} paused
 * @property {boolean} isListed The boards that are not ready are listed under this group.
 */

/** A question names the players of this many boards. */
const MOST_NAMED = 6;

/** @param {Element} parent @returns {View} */
export function roundView(parent) {
  const columns = add(viewTop(parent, "The round").view, "div", { class: "columns" });
  pairingsPanel(columns);
  const side = add(columns, "div", { class: "column" });
  const sections = add(side, "div", { class: "column" });
  const stop = lichessPanel(side);
  const draw = redrawing(sections, (/** @type {Group[]} */ groups) => {
    for (const group of groups) groupPanel(sections, group);
  });
  return { title: "The round", stop, show: (boards) => draw(groupsOf([...boards].sort((one, other) => one.number - other.number))) };
}

/** A board without players is left out if any has some, as it is by `start --all`. @param {HallBoard[]} boards */
function groupsOf(boards) {
  const isPaired = boards.some((board) => board.has_players);
  const due = boards.filter((board) => board.next || (!board.game && (board.has_players || !isPaired)));
  const inPlay = boards.filter(isInPlay);
  const names = [...new Set([...due.map((board) => board.next_section), ...inPlay.map((board) => board.section)])];
  const sections = names.map((name) => {
    const own = [due.filter((board) => board.next_section === name), inPlay.filter((board) => board.section === name)];
    return group(name || (names.length > 1 ? "No section" : "The boards"), own[0], own[1], true);
  });
  return sections.length === 1 ? sections : [...sections, group(sections.length > 0 ? "The whole hall" : "The boards", due, inPlay, false)];
}

/** @param {string} title @param {HallBoard[]} due @param {HallBoard[]} inPlay @param {boolean} isListed @returns {Group} */
function group(title, due, inPlay, isListed) {
  const entries = due.map((board) => ({ number: board.number, players: board.next || pairing(board.white.name, board.black.name), why: whyNotReady(board) }));
  const inPhase = (/** @type {string} */ phase) => inPlay.filter((board) => board.phase === phase).map((board) => board.number);
  const [ready, notReady] = [entries.filter(({ why }) => !why), entries.filter(({ why }) => why)];
  return { title, ready, notReady, playing: inPhase("playing"), paused: inPhase("paused"), isListed };
}

/** @param {HallBoard} board */
function whyNotReady(board) {
  if (!board.in_reach) return "Its computer is out of reach.";
  if (board.phase === "ready") return "";
  if (isInPlay(board)) return "The last game is still in progress.";
  if (board.phase === "finished" && board.connected) return "The last game is still on the board. Set the pieces up.";
  return sentence(inPageWords(board.hint || "set the pieces up"));
}

/** @param {Element} parent @param {Group} group */
function groupPanel(parent, group) {
  const { title, ready, notReady, playing, paused, isListed } = group;
  const box = panel(parent, title);
  const counts = /** @type {const} */ ([[ready, "ready"], [notReady, "not ready"], [playing, "playing"], [paused, "paused"]]);
  const summary = counts.filter(([boards]) => boards.length > 0).map(([boards, state]) => `${boards.length} ${state}`);
  add(box, "p", {}, summary.join(" · ") || "No game is seated or in play.");
  const list = add(box, "ul", { class: "rows" });
  for (const { number, players, why } of isListed ? notReady : []) row(list, { start: `${number}`, text: players, note: why, href: `#/board/${number}` });
  const actions = add(box, "div", { class: "actions" });
  if (ready.length > 0) button(actions, `Start ${counted(ready.length, "board")}`, () => start(group), "primary");
  if (playing.length > 0) button(actions, `Pause ${counted(playing.length, "board")}`, () => post("/pause", { boards: playing }));
  if (paused.length > 0) button(actions, `Resume ${counted(paused.length, "board")}`, () => post("/resume", { boards: paused }));
}

/** @param {Group} group */
function start({ title, ready, notReady }) {
  const named = ready.slice(0, MOST_NAMED).map(({ number, players }) => `Board ${number}: ${players}`);
  const rest = ready.length > MOST_NAMED ? [`And ${counted(ready.length - MOST_NAMED, "more board")}.`] : [];
  const left = notReady.length > 0 ? [`Not ready, and left for later: board ${notReady.map(({ number }) => number).join(", ")}.`] : [];
  return ask({
    title: `${title}: start the clocks?`,
    lines: [...named, ...rest, ...left],
    confirm: "Start",
    act: () => post("/start", { boards: ready.map(({ number }) => number) }),
  });
}
