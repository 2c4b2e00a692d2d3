//! What is wrong with a text that a user wrote.

/// In bytes, for every PGN that is read.
pub const LONGEST_TAG: usize = 4096;

pub fn tag_is_too_long() -> String {
    format!("a tag can have at most {LONGEST_TAG} bytes; shorten this one")
}

/// The cause with its cure, and the line if it is on one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub line: Option<usize>,
    pub message: String,
}

impl Fault {
    pub fn on_line(line: usize, message: impl Into<String>) -> Self {
        Self { line: Some(line), message: message.into() }
    }

    pub fn at_byte(text: &str, offset: usize, message: impl Into<String>) -> Self {
        Self::on_line(1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count(), message)
    }

    pub fn overall(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into() }
    }
}
