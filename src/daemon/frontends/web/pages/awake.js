// Keeps the screen on while a game is in play.

import { add } from "./dom.js";

/** A browser drops its lock when the page is hidden, and may refuse one, so it is asked again this often. */
const RETRY_MS = 2000;

/** @returns {(isWanted: boolean) => void} Call this again and again. */
export function screenKeeper() {
  return navigator.wakeLock ? byLock() : byVideo();
}

function byLock() {
  /** @type {WakeLockSentinel | undefined} */
  let lock;
  let asked = -RETRY_MS;
  return async (/** @type {boolean} */ isWanted) => {
    const isHeld = lock !== undefined && !lock.released;
    if (isHeld && !isWanted) await lock?.release();
    if (isHeld || !isWanted || performance.now() - asked < RETRY_MS) return;
    asked = performance.now();
    lock = await navigator.wakeLock.request("screen").catch(() => undefined);
  };
}

/** Browsers offer their lock only over HTTPS. Elsewhere, a video that plays has the same effect. */
function byVideo() {
  const canvas = Object.assign(document.createElement("canvas"), { width: 16, height: 16 });
  if (!canvas.captureStream) return () => {};
  const video = add(document.body, "video", { class: "awake", playsinline: "", "aria-hidden": "true" });
  const pen = canvas.getContext("2d");
  Object.assign(video, { muted: true, srcObject: canvas.captureStream() });
  return (/** @type {boolean} */ isWanted) => {
    if (!isWanted) return video.pause();
    pen?.fillRect(0, 0, 16, 16);
    if (video.paused) video.play().catch(() => {});
  };
}
