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
 * @property {number} illegal_moves How many the arbiter has counted.
 * @property {boolean} ignored Whether the player has just pressed Draw? when it was not their turn. Only their own feed says so.
 */

/**
 * @typedef {object} Incident
 * @property {string} kind
 * @property {"notice" | "doubt" | "stops-play"} severity
 * @property {string} text
 * @property {string[]} squares The squares that it is about, by names such as "e4".
 * @property {Colour | null} color The player whom it is about.
 * @property {string[]} cures The commands that would resolve it.
 * @property {{ at: { number: number, color: Colour }, recorded: string, other: string }} [lines] The two lines of a doubt.
 * @property {number} at When it arose. This tells it from another of its kind.
 * @property {boolean} is_quiet It is only a note, and calls nobody.
 */

/**
 * @typedef {object} LastGame
 * @property {string} id
 * @property {string} white
 * @property {string} black
 * @property {string} section
 * @property {string} round
 * @property {string} result
 */

/**
 * @typedef {object} Board
 * @property {number} number
 * @property {"setup" | "ready" | "playing" | "paused" | "finished"} phase
 * @property {string} game The game's id, which is empty until it has begun.
 * @property {number} revision
 * @property {string} section
 * @property {string} round
 * @property {number} table The game's place in the pairing list.
 * @property {string} control
 * @property {boolean} unattended
 * @property {boolean} in_reach This is false for another computer's board while that cannot be heard.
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
 * @property {string} result
 * @property {string} ending
 * @property {LastGame | null} last_game The game that ended last, once it has left the board.
 * @property {boolean} pressed Whether the player has pressed Draw? and has yet to move. Only that player's feed says so.
 * @property {string | null} barred Why this player's press of Draw? makes no offer. Only their own feed says so.
 * @property {string} offer_mark
 * @property {[number, Colour, string, boolean][]} moves Each move's number, player, notation and draw offer. The hall's feed has no moves.
 */

/**
 * What only the hall's feed and the arbiter's have.
 * @typedef {object} Oversight
 * @property {Incident[]} incidents The open incidents, oldest first.
 * @property {boolean} connected
 * @property {string} pause_cause These words follow "paused".
 * @property {Colour} turn
 * @property {boolean} has_players Whether the game, or the pairing that waits behind it, names a player.
 * @property {string} next The pairing that waits behind the game.
 * @property {string} next_section
 * @property {number} penalty_ms What an illegal move gives the opponent.
 * @property {number | null} losing_illegal_moves
 * @property {string} [sensed] The pieces as the board senses them. Only the arbiter's feed has them.
 * @property {string} [printing] What has become of the sheets. Only the arbiter's feed says so.
 */

/** @typedef {Board & Oversight} HallBoard */

/**
 * A game or a pairing, as the API lists it.
 * @typedef {object} GameRow
 * @property {string} name This names it in a route.
 * @property {string | null} id
 * @property {number | null} board
 * @property {number} table
 * @property {number} edition
 * @property {"not started" | "in progress" | "unfinished" | "finished"} state
 * @property {string} result
 * @property {boolean} is_void
 * @property {Record<string, string>} details
 */

/** @typedef {{ number: number, colour: Colour, san: string, offers_draw: boolean, ms: number | null, placement: string }} Move */
/** @typedef {GameRow & { revision: number, time_control: string, how_it_ended: string, start: string, moves: Move[] }} Game */

/**
 * @typedef {object} Match
 * @property {string} section
 * @property {string} round
 * @property {[string, string]} sides The two teams, or the two players of a knock-out match.
 * @property {string} score
 * @property {string} state How far the match has got.
 */

export {};
