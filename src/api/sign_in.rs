//! Who may use the arbiter's listener.

use serde::{Deserialize, Serialize};

use super::Actor;
use crate::text::Label;

/// An arbiter or, with a board, the screen at that board's table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    pub name: Label,
    pub board: Option<u32>,
}

impl From<Member> for Actor {
    fn from(Member { name, board }: Member) -> Self {
        if board.is_some() { Self::Screen { name } } else { Self::Arbiter { name } }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SignInLink {
    pub url: String,
    /// This is the SHA-256 fingerprint of the daemon's own certificate, of which a browser will warn.
    pub fingerprint: Option<String>,
}
