//! The options with which a game is set up or corrected.
