// Most browsers make no sound until somebody has touched the page. Any tap or key will do.

import { add, showIf } from "./dom.js";

/**
 * Adds a button to `parent` that is shown for as long as the browser keeps silent.
 * @param {Element} parent
 * @returns {(tones: [hertz: number, seconds: number][]) => void} This plays tones one after the other.
 */
export function speaker(parent) {
  if (!window.AudioContext) return () => {};
  const audio = new AudioContext();
  const button = add(parent, "button", { class: "button", type: "button" }, "Turn sound on");
  const offer = () => showIf(button, audio.state !== "running");
  audio.addEventListener("statechange", offer);
  for (const gesture of ["click", "touchend", "keydown"]) document.addEventListener(gesture, () => audio.resume(), true);
  offer();
  return (tones) => {
    if (audio.state !== "running") return;
    let start = audio.currentTime;
    for (const [hertz, seconds] of tones) {
      const tone = audio.createOscillator();
      tone.frequency.value = hertz;
      tone.connect(audio.destination);
      tone.start(start);
      start += seconds;
      tone.stop(start);
    }
  };
}
