//! What is wrong with a text that a user wrote.

/// The most bytes that a tag can have in any PGN that is read.
pub const LONGEST_TAG: usize = 4096;

pub fn tag_is_too_long() -> String {
    format!("a tag can have at most {LONGEST_TAG} bytes; shorten this one")
}

/// A message that gives the cause and the cure, with the number of the line if one line is at fault.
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
