// These types describe what the feeds send. `display.rs` defines the same data in the daemon.

/** @typedef {"white" | "black"} Colour */

/**
 * @typedef {object} Seat
 * @property {string} name
 * @property {number | null} ms The time left, or null in a game without a clock.
 * @property {number} used_ms
 * @property {number} moves
 * @property {"main" | "delay" | "grace" | "byoyomi" | "block"} stage
 * @property {number} stage_ms The length of that stage.
 * @property {number} free_ms What is left of a delay, or of grace.
 * @property {number} count Periods left, or moves left in the block.
 * @property {boolean} ignored Whether the player has just pressed Draw? when it was not their turn.
 */

/**
 * @typedef {object} Incident
 * @property {string} kind
 * @property {"notice" | "doubt" | "stops-play"} severity
 * @property {string} text
 * @property {string[]} squares The squares that it is about, by names such as "e4".
 * @property {Colour | null} color The player whom it is about.
 * @property {string[]} cures The commands that would resolve it.
 */

/**
 * @typedef {object} Board
 * @property {number} number
 * @property {"setup" | "ready" | "playing" | "paused" | "finished"} phase
 * @property {string} section
 * @property {string} round
 * @property {number} table The game's place in the pairing list.
 * @property {Seat} white
 * @property {Seat} black
 * @property {Colour | null} running
 * @property {Colour | null} offer
 * @property {Colour | null} flag
 * @property {string} pieces One letter for each square, starting at a1, with a dot for an empty square. It is empty if the game has only a clock.
 * @property {number[]} wrong Squares to put right.
 * @property {number[]} last The last move's squares.
 * @property {string} hint
 * @property {string} pause
 * @property {string} attention
 * @property {Incident[]} [incidents] The open incidents, oldest first. Only the hall's feed has them.
 * @property {string} result
 * @property {string} ending
 * @property {boolean} pressed Whether the player has pressed Draw? and has yet to move. Only that player's feed says so.
 * @property {string} offer_mark
 * @property {[number, Colour, string, boolean][]} moves Each move's number, player, notation and draw offer. The hall's feed has no moves.
 */

/**
 * @typedef {object} Match
 * @property {string} section
 * @property {string} round
 * @property {[string, string]} sides The two teams, or the two players of a knock-out match.
 * @property {string} score
 * @property {string} state How far the match has got.
 */

export {};
