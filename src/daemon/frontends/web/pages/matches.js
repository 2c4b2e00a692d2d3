// The running scores of team and knock-out matches, at the top of the hall's page.

/** @import { Match } from "./types.js" */
import { add, redrawing, showIf } from "./dom.js";
import { capitalised } from "./words.js";

const REFRESH_MS = 2000;

/** The scores are kept up to date for as long as `parent` is on the page. @param {Element} parent */
export function matches(parent) {
  const list = add(parent, "ul", { class: "matches", "aria-label": "Matches", hidden: "" });
  const show = redrawing(list, (/** @type {Match[]} */ all) => {
    showIf(list, all.length > 0);
    for (const match of all) matchLine(list, match);
  });
  const refresh = async () => {
    // The hall's feed already says when the connection is lost, so a failure here only keeps the last scores.
    await fetch("/matches").then((reply) => reply.json()).then(show, () => {});
    if (list.isConnected) setTimeout(refresh, REFRESH_MS);
  };
  refresh();
}

/** @param {Element} list @param {Match} match */
export function matchLine(list, { section, round, sides, score, state }) {
  const item = add(list, "li", { class: "match" });
  add(item, "bdi", { class: "first-side" }, sides[0]);
  add(item, "strong", { class: "points" }, score);
  add(item, "bdi", {}, sides[1]);
  add(item, "p", { class: "match-state" }, [section, round && `Round ${round}`, capitalised(state)].filter(Boolean).join(" · "));
  return item;
}
