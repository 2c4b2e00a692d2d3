/** @import { Board, Colour } from "./types.js" */

const TENTHS_BELOW_MS = 20000;

/**
 * Works out what a clock shows `age` milliseconds after the feed described it.
 * @param {Board} board
 * @param {Colour} colour
 * @param {number} age
 */
export function read(board, colour, age) {
  const seat = board[colour];
  const running = board.running === colour;
  const ran = running ? age : 0;
  const free = Math.max(0, seat.free_ms - ran);
  const charged = Math.max(0, ran - seat.free_ms);
  const ms = seat.ms === null ? null : Math.max(0, seat.ms - charged);
  const inOvertime = isInOvertime(seat);
  // Both dials have one scale, so that the smaller sector is always the shorter time.
  const totals = [board.white, board.black].map((side) => (isInOvertime(side) ? 0 : (side.ms || 0) + side.used_ms));
  const whole = inOvertime ? seat.stage_ms : Math.max(...totals);
  const details = {
    main: seat.count > 0 ? `Then ${seat.count} × ${seat.stage_ms / 1000} s` : "",
    delay: `Delay ${(free / 1000).toFixed(1)}`,
    grace: `Free ${(free / 1000).toFixed(1)}`,
    byoyomi: `Byoyomi, ${seat.count} left`,
    block: `${seat.count} to go in the block`,
  };
  return {
    running,
    digits: ms === null ? "–" : digits(ms),
    spoken: ms === null ? "no clock" : digits(ms, 0),
    low: ms !== null && ms < TENTHS_BELOW_MS && free === 0 && !(inOvertime && !running),
    remaining: ms === null || whole === 0 ? 1 : Math.min(1, ms / whole),
    lastMinute: ms === null || inOvertime ? 0 : Math.max(0, 1 - ms / 60000),
    free: free > 0 ? free / seat.stage_ms : 0,
    detail: details[seat.stage],
  };
}

/** @param {Board[Colour]} seat */
function isInOvertime(seat) {
  return seat.stage === "byoyomi" || seat.stage === "block";
}

/** @param {number} ms @param {number} [tenthsBelow] */
export function digits(ms, tenthsBelow = TENTHS_BELOW_MS) {
  /** @param {number} number */
  const two = (number) => String(number).padStart(2, "0");
  const seconds = Math.floor(ms / 1000);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  if (hours > 0) return `${hours}:${two(minutes)}:${two(seconds % 60)}`;
  return `${minutes}:${two(seconds % 60)}${ms < tenthsBelow ? `.${Math.floor(ms / 100) % 10}` : ""}`;
}
