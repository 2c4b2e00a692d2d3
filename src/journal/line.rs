//! One line of JSON that carries its own checksum.

use serde::Serialize;
use serde::de::DeserializeOwned;

const BEFORE_CRC: &[u8] = b"{\"crc\":\"";
const BEFORE_RECORD: &[u8] = b"\",\"record\":";

/// Returns the record as one line of JSON, together with its checksum.
pub fn to_checked_line(record: &impl Serialize) -> Vec<u8> {
    // Our records are plain data with text keys, which cannot fail to serialise.
    let json = serde_json::to_vec(record).unwrap_or_default();
    let crc = format!("{:08x}", crc32fast::hash(&json));
    [BEFORE_CRC, crc.as_bytes(), BEFORE_RECORD, &json, b"}\n"].concat()
}

pub fn from_checked_line<T: DeserializeOwned>(line: &[u8]) -> Result<T, String> {
    serde_json::from_slice(checked_json(line)?)
        .map_err(|error| format!("this version of boardkeeper does not know the record ({error})"))
}

/// Returns the JSON of the record in a line, if its checksum is right.
pub fn checked_json(line: &[u8]) -> Result<&[u8], String> {
    let parts = line.trim_ascii_end().strip_prefix(BEFORE_CRC).and_then(|rest| {
        let (crc, rest) = rest.split_at_checked(8)?;
        Some((crc, rest.strip_prefix(BEFORE_RECORD)?.strip_suffix(b"}")?))
    });
    match parts {
        Some((crc, json)) if crc == format!("{:08x}", crc32fast::hash(json)).as_bytes() => Ok(json),
        Some(_) => Err("the checksum is wrong".to_owned()),
        None => Err("the line is garbled".to_owned()),
    }
}
