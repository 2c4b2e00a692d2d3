//! Lets serde carry the values that have no text of their own, or must not pass through today's checks.

pub mod position {
    use serde::{Deserialize, Deserializer, Serializer, de};
    use shakmaty::Chess;

    use crate::game::{fen, parse_fen};

    pub fn serialize<S: Serializer>(position: &Chess, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&fen(position))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Chess, D::Error> {
        parse_fen(&String::deserialize(deserializer)?).ok_or_else(|| de::Error::custom("not a position"))
    }
}

pub mod squares {
    use serde::{Deserialize, Deserializer, Serializer};
    use shakmaty::Bitboard;

    #[expect(clippy::trivially_copy_pass_by_ref, reason = "serde passes a reference")]
    pub fn serialize<S: Serializer>(squares: &Bitboard, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(squares.0)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Bitboard, D::Error> {
        u64::deserialize(deserializer).map(Bitboard)
    }
}

pub mod stored_control {
    use serde::{Deserialize, Deserializer, de};

    use crate::clock::TimeControl;
    pub use crate::text::as_text::serialize;

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<TimeControl, D::Error> {
        TimeControl::from_stored(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
