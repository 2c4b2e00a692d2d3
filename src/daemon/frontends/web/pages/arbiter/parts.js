// Loads what a view shows, and writes out what the daemon has said.

/** @import { Outcome } from "../api.js" */
import { inPageWords } from "../api.js";
import { tellFailure } from "../dialog.js";
import { add } from "../dom.js";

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
