// Parts that several views have.

/** @import { Outcome } from "../api.js" */
import { inPageWords } from "../api.js";
import { tellFailure } from "../dialog.js";
import { add } from "../dom.js";

/** @param {Element} parent @param {string} heading */
export function viewTop(parent, heading) {
  const view = add(parent, "div", { class: "view" });
  const top = add(view, "header", { class: "view-top" });
  const title = add(top, "h1", { class: "view-title" }, heading);
  return { view, title, subtitle: add(top, "p", { class: "faint" }), state: add(top, "p", { class: "view-state" }) };
}

/** @param {Element} parent @param {string} title */
export function panel(parent, title) {
  const box = add(parent, "section", { class: "panel" });
  add(box, "h2", { class: "panel-title" }, title);
  return box;
}

/**
 * Adds a line of a list. With `href`, the whole line is a link.
 * @param {Element} list
 * @param {{ start?: string, text: string, note?: string, href?: string }} parts
 */
export function row(list, { start, text, note = "", href }) {
  const item = add(list, "li");
  const line = href ? add(item, "a", { class: "row", href }) : add(item, "div", { class: "row" });
  if (start) add(line, "span", { class: "row-start" }, start);
  const main = add(line, "span", { class: "row-main" });
  add(main, "bdi", {}, text);
  add(main, "span", { class: "row-note" }, note);
  return line;
}

/** Writes out what the daemon has said, for an outcome that is too long for a passing message. @param {Element} parent @param {Outcome} outcome */
export function report(parent, { messages, warnings, notes }) {
  parent.replaceChildren();
  for (const line of messages) add(parent, "p", { class: line.startsWith(" ") ? "report-item" : "label" }, inPageWords(line.trim()));
  for (const line of [...warnings, ...notes]) add(parent, "p", { class: "warning-line" }, inPageWords(line));
}

/**
 * Returns a function that loads something and shows it. One load runs at a time, so an older answer can never
 * replace a newer one.
 * @template T
 * @param {() => Promise<T>} load
 * @param {(loaded: T) => void} show
 * @param {(failure: Error) => unknown} [fail]
 * @returns {() => Promise<void>}
 */
export function fetcher(load, show, fail = tellFailure) {
  let [isBusy, isDue] = [false, false];
  return async () => {
    isDue = true;
    while (isDue && !isBusy) {
      [isBusy, isDue] = [true, false];
      await load().then(show, fail).finally(() => { isBusy = false; });
    }
  };
}
