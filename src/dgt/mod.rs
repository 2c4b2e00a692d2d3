//! DGT's single-board protocol: bytes to messages, and what to ask when.

mod frame;
mod link;

pub use frame::{Decoder, Message};
pub use link::Link;

pub const BAUD: u32 = 9600;

/// The only commands we ever send. Others can rewrite the scan mode or start the boot loader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Request {
    Position = 0x42,
    Changes = 0x44,
    Version = 0x4d,
}
