// Sounds and vibrates when a board newly needs the arbiter.

/** @import { HallBoard } from "../types.js" */
/** @import { Page } from "../feed.js" */
import { speaker } from "../sound.js";

/** @param {Element} parent @returns {Page<HallBoard[]>} */
export function alerts(parent) {
  const play = speaker(parent);
  /** The calls that were open when the page was loaded make no sound. @type {Set<string> | undefined} */
  let known;
  return {
    show(boards) {
      const calls = boards.flatMap(({ number, incidents }) =>
        incidents.filter((incident) => !incident.is_quiet).map(({ kind, at }) => `${number} ${kind} ${at}`),
      );
      if (calls.some((call) => known?.has(call) === false)) {
        play([[660, 0.15], [880, 0.25]]);
        // A browser logs an error if a page that nobody has touched tries to vibrate.
        if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.([250, 100, 250]);
      }
      known = new Set(calls);
    },
  };
}
