// The running scores of team and knock-out matches, at the top of the hall's page.

/** @import { Match } from "./types.js" */
import { add, write } from "./dom.js";
import { capitalised } from "./words.js";

const REFRESH_MS = 2000;

/** @param {Element} parent */
export function matches(parent) {
  const list = add(parent, "div", { class: "matches", "aria-label": "Matches", role: "list" });
  let shown = "";
  const refresh = async () => {
    // The hall's feed already says when the connection is lost, so a failure here only keeps the last scores.
    const text = await fetch("/matches").then((reply) => (reply.ok ? reply.text() : shown), () => shown);
    if (text !== shown) fill(list, JSON.parse(text));
    shown = text;
  };
  const follow = () => refresh().finally(() => setTimeout(follow, REFRESH_MS));
  follow();
}

/** @param {Element} list @param {Match[]} all */
function fill(list, all) {
  list.textContent = "";
  for (const { section, round, sides, score, state } of all) {
    const item = add(list, "div", { class: "match", role: "listitem" });
    write(add(item, "bdi"), sides[0]);
    write(add(item, "strong", { class: "points" }), score);
    write(add(item, "bdi"), sides[1]);
    write(add(item, "p", { class: "place" }), [section, round && `Round ${round}`, capitalised(state)].filter(Boolean).join(" · "));
  }
}
