//! DGT's single-board protocol: bytes to messages, and what to ask when.

pub mod clock;
mod display;
mod frame;
mod link;

pub use display::{Display, Wanted};
pub use frame::{Decoder, Message};
pub use link::Link;

pub const BAUD: u32 = 9600;

/// The only commands we ever send, but for the clock's. Others can rewrite the scan mode or start the boot loader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Request {
    Position = 0x42,
    /// And the clock's times each second; only in this mode does the clock answer commands.
    Changes = 0x43,
    Serial = 0x45,
    Version = 0x4d,
}
