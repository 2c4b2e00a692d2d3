//! The outside of every message. Its first two fields never change, so that any version can say whom it cannot read.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::api::ComputerName;
use crate::game::equipment::ClusterFault;
use crate::text::one_line;
use crate::time::Moment;

/// Raise this with any change to a message that an earlier version would misread, or could not read.
pub const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Envelope<T> {
    version: u32,
    pub from: ComputerName,
    /// This is on the sender's clock.
    pub sent: Moment,
    pub content: T,
}

#[derive(Deserialize)]
struct Outside {
    version: u32,
    from: ComputerName,
}

impl<T> Envelope<T> {
    pub fn new(from: ComputerName, sent: Moment, content: T) -> Self {
        Self { version: VERSION, from, sent, content }
    }

    pub fn encode(&self) -> Vec<u8>
    where
        T: Serialize,
    {
        // If this fails, the reader reports an empty message as one that it cannot read.
        serde_json::to_vec(self).unwrap_or_default()
    }

    pub fn decode(subject: &str, bytes: &[u8]) -> Result<Self, ClusterFault>
    where
        T: DeserializeOwned,
    {
        let other_version = |from: ComputerName, theirs| ClusterFault::OtherVersion {
            computer: from.to_string(),
            theirs,
            ours: VERSION,
        };
        match serde_json::from_slice::<Self>(bytes) {
            Ok(envelope) if envelope.version == VERSION => Ok(envelope),
            Ok(Self { version, from, .. }) => Err(other_version(from, version)),
            Err(error) => Err(match serde_json::from_slice(bytes) {
                Ok(Outside { version, from }) if version != VERSION => other_version(from, version),
                _ => {
                    ClusterFault::Garbled { subject: one_line(subject), reason: one_line(&error.to_string()) }
                }
            }),
        }
    }
}

/// These are carried in Base64, because JSON would spell out each byte as a number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bytes(pub Vec<u8>);

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        BASE64_STANDARD.decode(String::deserialize(deserializer)?).map(Self).map_err(de::Error::custom)
    }
}
