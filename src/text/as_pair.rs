//! Lets serde carry a value for each colour as a pair, with White's first.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use shakmaty::ByColor;

pub fn serialize<T: Serialize, S: Serializer>(value: &ByColor<T>, serializer: S) -> Result<S::Ok, S::Error> {
    (&value.white, &value.black).serialize(serializer)
}

pub fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<ByColor<T>, D::Error> {
    Deserialize::deserialize(deserializer).map(|(white, black)| ByColor { white, black })
}
