// Shows how each round's push to Lichess is going, and sets its id.

import { get, inPageWords, post } from "../api.js";
import { ask, button } from "../dialog.js";
import { add, redrawing, showIf } from "../dom.js";
import { panel, row } from "../view.js";
import { sentence } from "../words.js";
import { fetcher } from "./parts.js";

/** @typedef {{ round: string, id: string, state: string }} Push */

const REFRESH_MS = 2000;

/** The panel stays hidden unless the configuration has a token. @param {Element} parent @returns {() => void} This stops it. */
export function lichessPanel(parent) {
  const box = panel(parent, "Lichess");
  const list = add(box, "ul", { class: "rows" });
  const setId = (round = "", id = "") =>
    ask({
      title: "Push a round to Lichess",
      lines: ["Its pairings are sent at once, and its moves after the delay."],
      fields: [
        { name: "round", label: "Round here", value: round, hint: "Such as 3, or Open/3 with its section.", required: true },
        { name: "id", label: "Round on Lichess", value: id, hint: "Paste the address of its page. Leave this empty to stop pushing." },
      ],
      confirm: "Save",
      act: (values) => post("/lichess", values).finally(refresh),
    });
  button(add(box, "div", { class: "actions" }), "Push another round", () => setId());
  const draw = redrawing(list, (/** @type {Push[]} */ pushes) => {
    showIf(box, true);
    for (const { round, id, state } of pushes) {
      const line = row(list, { text: id ? `Round ${round} (${id})` : `Round ${round}`, note: sentence(inPageWords(state)) });
      button(line, "Set the id", () => setId(round, id)).setAttribute("aria-label", `Set the id of round ${round}`);
    }
  });
  const refresh = fetcher(() => get("/lichess"), draw, (failure) => failure.name === "WrongPhase" && clearInterval(timer));
  const timer = setInterval(refresh, REFRESH_MS);
  showIf(box, false);
  refresh();
  return () => clearInterval(timer);
}
