// The view of any round's results, with its matches and its downloads.

/** @import { GameRow, Match } from "../types.js" */
/** @import { Query } from "../api.js" */
/** @import { View } from "./main.js" */
import { download, get, post } from "../api.js";
import { button, folded } from "../dialog.js";
import { add, redrawing, showIf, write } from "../dom.js";
import { matchLine } from "../matches.js";
import { capitalised, counted, pairing, score, sentence } from "../words.js";
import { panel, row, viewTop } from "../view.js";
import { fetcher } from "./parts.js";

/** @typedef {{ event: string, edition: number, section: string, round: string }} Round */
/** @typedef {Match & { number: number | null, has_sheet: boolean }} MatchRow */

const REFRESH_MS = 2000;

/** @param {Round} round */
const keyOf = ({ event, edition, section, round }) => new URLSearchParams({ event, edition: `${edition}`, section, round }).toString();

/** @param {Round} round */
function nameOf({ event, edition, section, round }) {
  return [event + (edition > 0 ? ` (${edition + 1})` : ""), section, round ? `Round ${round}` : "Casual games"].filter(Boolean).join(" · ");
}

/** @param {Element} parent @param {string} wanted This is the key of a round, or empty for the newest. @returns {View} */
export function resultsView(parent, wanted) {
  const { view } = viewTop(parent, "Results");
  const fault = add(view, "p", { class: "fault", role: "status" });
  const nothing = add(view, "p", { hidden: "" }, "No game has been seated or played yet.");
  const columns = add(view, "div", { class: "columns", hidden: "" });
  const games = add(columns, "section", { class: "panel", "aria-label": "The games" });
  const chooser = add(games, "select", { class: "input label", "aria-label": "Round" });
  const count = add(games, "p", { class: "faint" });
  const list = add(games, "ul", { class: "rows" });
  const side = add(columns, "div", { class: "column" });

  const drawRounds = redrawing(chooser, (/** @type {Round[]} */ rounds) => {
    for (const round of rounds) add(chooser, "option", { value: keyOf(round) }, nameOf(round));
  });
  const drawGames = redrawing(list, (/** @type {GameRow[]} */ rows) => {
    for (const game of rows) gameLine(list, game);
  });
  const drawSide = redrawing(side, (/** @type {[Round, MatchRow[]]} */ [round, matches]) => {
    if (matches.length > 0) matchesPanel(side, round, matches);
    downloadsPanel(side, round);
  });
  const refresh = fetcher(
    () => load(wanted),
    (loaded) => {
      showIf(nothing, !loaded);
      showIf(columns, loaded);
      if (!loaded) return;
      // The view stays with its round, even when a newer one is seated.
      wanted ||= keyOf(loaded.round);
      drawRounds(loaded.rounds);
      if (document.activeElement !== chooser) chooser.value = keyOf(loaded.round);
      const counting = loaded.games.filter((game) => !game.is_void);
      write(count, `${counting.filter((game) => game.state === "finished").length} of ${counted(counting.length, "game")} finished`);
      write(fault, loaded.faults.map(sentence).join(" "));
      drawGames(loaded.games);
      drawSide([loaded.round, loaded.matches]);
    },
    (failure) => write(fault, sentence(failure.message)),
  );
  chooser.addEventListener("change", () => {
    wanted = chooser.value;
    history.replaceState(null, "", `#/results/${wanted}`);
    refresh();
  });
  refresh();
  const timer = setInterval(refresh, REFRESH_MS);
  return { title: "Results", stop: () => clearInterval(timer) };
}

/** @param {string} wanted */
async function load(wanted) {
  /** @type {Round[]} */
  const listed = await get("/rounds");
  const rounds = listed.map(({ event, edition, section, round }) => ({ event, edition, section, round }));
  const round = rounds.find((other) => keyOf(other) === wanted) ?? rounds[0];
  if (!round) return null;
  const [{ games, faults }, matches] = /** @type {[{ games: GameRow[], faults: string[] }, MatchRow[]]} */ (
    await Promise.all([get("/games", round), get("/matches", round)])
  );
  return { rounds, round, games, faults, matches };
}

/** @param {Element} list @param {GameRow} game */
function gameLine(list, game) {
  const { table, board, details, name } = game;
  const state = game.is_void ? "void" : game.state === "finished" ? "" : game.state;
  const notes = [details.round.includes(".") && `game ${details.round}`, board === null ? "no board" : board !== table && `on board ${board}`, state];
  const note = capitalised(notes.filter(Boolean).join(" · "));
  const line = row(list, { start: `${table}`, text: pairing(details.white, details.black), note, href: `#/game/${encodeURIComponent(name)}` });
  add(line, "span", { class: "row-end" }, state ? "" : score(game));
}

/** @param {Element} parent @param {Round} round @param {MatchRow[]} matches */
function matchesPanel(parent, round, matches) {
  const box = panel(parent, "Matches");
  const list = add(box, "ul", { class: "matches" });
  for (const match of matches) {
    const line = matchLine(list, match);
    const sheet = { ...round, round: match.round, number: match.number ?? 0 };
    if (match.has_sheet) button(line, "Match sheet", () => download("/match-sheet", sheet), "match-file");
  }
  const print = async () => {
    await post("/print-matches", round);
    return { messages: ["The sheets of the finished matches are being made again."] };
  };
  if (matches.some((match) => match.has_sheet)) button(add(box, "div", { class: "actions" }), "Reprint the match sheets", print);
}

/** @param {Element} parent @param {Round} round */
function downloadsPanel(parent, round) {
  const box = panel(parent, "Downloads");
  const { round: _, ...event } = round;
  /** @param {Element} place @param {[label: string, path: string, query: Query][]} files */
  const offer = (place, files) => {
    const actions = add(place, "div", { class: "actions" });
    for (const [label, path, query] of files) button(actions, label, () => download(path, query));
  };
  offer(box, [
    ["Results as CSV", "/results", round],
    ["Games as PGN", "/export", round],
    ["For Swiss-Manager", "/results", { ...round, format: "swiss-manager" }],
    ["The round's TRF", "/results", { ...round, format: "trf" }],
  ]);
  offer(folded(box, "More"), [
    ["CSV with semicolons", "/results", { ...round, format: "csv-semicolons" }],
    ["All rounds as CSV", "/results", event],
    ["All rounds as PGN", "/export", event],
    ["TRF for rating", "/results", { ...event, format: "trf" }],
  ]);
}
