// Shows the hall's computers, and takes over one that has failed.

import { get, inPageWords, post } from "../api.js";
import { ask, button } from "../dialog.js";
import { add, redrawing, showIf } from "../dom.js";
import { panel, row } from "../view.js";
import { counted, sentence } from "../words.js";
import { fetcher } from "./parts.js";

/** @typedef {"this" | "in-reach" | "out-of-reach" | "taken-over"} State */
/** @typedef {{ name: string, state: State, boards: number[], stands_in_for: string[] }} Computer */

const REFRESH_MS = 2000;
/** @type {Record<State, string>} */
const STATES = { this: "This computer", "in-reach": "In reach", "out-of-reach": "Out of reach", "taken-over": "Taken over" };

/** The panel stays hidden in a hall with one computer. @param {Element} parent @returns {() => void} This stops it. */
export function computersPanel(parent) {
  const box = panel(parent, "Computers");
  const content = add(box, "div");
  const draw = redrawing(content, (/** @type {{ computers: Computer[], faults: string[] }} */ { computers, faults }) => {
    showIf(box, computers.length > 0);
    if (computers.length === 0) clearInterval(timer);
    for (const fault of faults) add(add(content, "div", { class: "incident notice-only" }), "p", {}, sentence(inPageWords(fault)));
    const list = add(content, "ul", { class: "rows" });
    for (const { name, state, boards } of computers) {
      const line = row(list, { text: name, note: `${STATES[state]}, with ${counted(boards.length, "board")}` });
      if (state === "out-of-reach") button(line, "Take over", () => takeOver(name, refresh)).setAttribute("aria-label", `Take over ${name}`);
      if (computers[0].stands_in_for.includes(name)) {
        button(line, "Give its boards back", () => giveBack(name, refresh)).setAttribute("aria-label", `Give its boards back to ${name}`);
      }
    }
  });
  const refresh = fetcher(() => get("/computers"), draw);
  const timer = setInterval(refresh, REFRESH_MS);
  showIf(box, false);
  refresh();
  return () => clearInterval(timer);
}

/** @param {string} computer @param {() => void} refresh */
async function takeOver(computer, refresh) {
  /** @type {{ device: string, boards: number[] }[]} */
  const ports = await get("/ports");
  const free = ports.filter(({ boards }) => boards.length === 0).map(({ device }) => device);
  return ask({
    title: `Take over the computer ${computer}?`,
    lines: ["Do this only if it has failed. Plug its boards into the computer that serves this page first. Their games go on here, paused."],
    fields: [
      {
        name: "ports",
        label: "The ports that its cables are in now",
        type: "lines",
        hint: `One on each line, in the order of the boards' numbers. Leave this empty if they have kept their names.${free.length > 0 ? ` Free: ${free.join(", ")}` : ""}`,
      },
    ],
    confirm: "Take it over",
    isGrave: true,
    act: ({ ports }) => post("/take-over", { computer, ports: ports.split("\n").map((line) => line.trim()).filter(Boolean) }).finally(refresh),
  });
}

/** @param {string} computer @param {() => void} refresh */
const giveBack = (computer, refresh) =>
  ask({
    title: `Give its boards back to ${computer}?`,
    lines: ["This computer stops reading them, and keeps the games that were played."],
    confirm: "Give them back",
    isGrave: true,
    act: () => post("/give-back", { computer }).finally(refresh),
  });
