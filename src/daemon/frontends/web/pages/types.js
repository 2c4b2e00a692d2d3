// What the feeds send; `display.rs` is the other side.

/** @typedef {"white" | "black"} Colour */

/**
 * @typedef {object} Seat
 * @property {string} name
 * @property {number | null} ms Null without a clock.
 * @property {number} used_ms
 * @property {number} moves
 * @property {"main" | "delay" | "grace" | "byoyomi" | "block"} stage
 * @property {number} stage_ms The length of that stage.
 * @property {number} free_ms What is left of a delay, or of grace.
 * @property {number} count Periods left, or moves left in the block.
 * @property {boolean} ignored His last press was off the move.
 */

/**
 * @typedef {object} Board
 * @property {number} number
 * @property {"setup" | "ready" | "playing" | "paused" | "finished"} phase
 * @property {Seat} white
 * @property {Seat} black
 * @property {Colour | null} running
 * @property {Colour | null} offer
 * @property {Colour | null} flag
 * @property {string} pieces Sixty-four letters from a1, a dot for an empty square; empty for a clock alone.
 * @property {number[]} wrong Squares to put right.
 * @property {number[]} last The last move's squares.
 * @property {string} hint
 * @property {string} pause
 * @property {string} attention
 * @property {string} result
 * @property {string} ending
 * @property {boolean} pressed Only ever true in that player's own feed.
 * @property {string} offer_mark
 * @property {[number, Colour, string, boolean][]} moves Number, mover, move and offer; empty in the hall.
 */

export {};
