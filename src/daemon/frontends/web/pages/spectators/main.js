// The spectators' page. It lists each section's rounds, and shows the view that the address names.

import { add, redrawing, write } from "../dom.js";
import { viewTop } from "../view.js";
import { gameView } from "./game.js";
import { poll } from "./poll.js";
import { roundView } from "./round.js";

/** @typedef {{ folder: string, event: string, section: string, round: string, games: number, playing: number, finished: number }} Round */

const part = (/** @type {string} */ selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const [main, links] = [part("main"), part(".round-links")];
/** @type {{ delay: string | null, rounds: Round[] }} */
let index = { delay: null, rounds: [] };
/** This names the view that is open. @type {string | undefined} */
let opened;
let stop = () => {};

/** @param {Round} round */
const titleOf = ({ section, round }) => [section, round ? `Round ${round}` : "Games"].filter(Boolean).join(" · ");

/** With no round in its address, the page follows the play. @param {Round[]} rounds */
function likeliest(rounds) {
  const latestFirst = [...rounds].reverse();
  return rounds.find((round) => round.playing > 0) ?? latestFirst.find((round) => round.finished > 0) ?? rounds[0];
}

const drawLinks = redrawing(links, (/** @type {{ rounds: string[][], current?: string }} */ { rounds, current }) => {
  const namesEvents = new Set(rounds.map(([, event]) => event)).size > 1;
  /** @type {Map<string, Element>} */
  const lines = new Map();
  for (const [folder, event, section, round] of rounds) {
    const name = [namesEvents && event, section].filter(Boolean).join(" · ");
    const line = lines.get(name) ?? add(links, "div", { class: "section-rounds" });
    if (!lines.has(name)) add(line, "bdi", { class: "section-name" }, name ? `${name}: round` : "Round");
    lines.set(name, line);
    const link = add(line, "a", { class: "button", href: `#/${folder}`, "aria-label": `${name} round ${round || 1}`.trim() }, round || "1");
    if (folder === current) link.setAttribute("aria-current", "true");
  }
});

function show() {
  const wanted = `${new URLSearchParams(`path=${location.hash.slice(2)}`).get("path")}/`;
  const round = index.rounds.find(({ folder }) => wanted.startsWith(`${folder}/`)) ?? likeliest(index.rounds);
  const rest = round && wanted.startsWith(`${round.folder}/`) ? wanted.slice(round.folder.length + 1, -1) : "";
  drawLinks({ rounds: index.rounds.map((own) => [own.folder, own.event, own.section, own.round]), current: round?.folder });
  write(part(".event-name"), round?.event || "Live games");
  document.title = [round && titleOf(round), round?.event || "Live games"].filter(Boolean).join(" · ");
  if (opened === `${round?.folder}/${rest}`) return;
  opened = `${round?.folder}/${rest}`;
  stop();
  main.replaceChildren();
  if (!round) viewTop(main, "No round has been seated yet");
  else if (/^game-[\d-]+$/.test(rest)) stop = gameView(main, round.folder, rest, titleOf(round));
  else stop = roundView(main, round.folder, titleOf(round), rest === "results");
}

main.tabIndex = -1;
addEventListener("hashchange", () => {
  show();
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
});
poll(
  "rounds.json",
  (/** @type {typeof index | null} */ fetched) => {
    index = fetched ?? index;
    show();
  },
  (isConnected) => write(part(".delay"), !isConnected ? "No connection. Trying again…" : index.delay ? `Delayed by ${index.delay}` : "Live"),
);
