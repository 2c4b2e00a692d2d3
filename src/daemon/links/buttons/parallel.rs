//! Reads the status lines of a parallel port, through Linux's `ppdev` driver.

#![expect(unsafe_code, reason = "the driver is used through ioctl calls")]

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::Path;

use rustix::fs::{Mode, OFlags};

use crate::config::Line;

/// Each line's bit in the status register.
const BITS: [(Line, u8); 5] = [
    (Line::Error, 0x08),
    (Line::Select, 0x10),
    (Line::PaperOut, 0x20),
    (Line::Ack, 0x40),
    (Line::Busy, 0x80),
];
/// The port pulls its lines high, and inverts the last one. So this is the status with no switch closed.
const ALL_OPEN: u8 = 0x78;

// These are PPCLAIM and PPRSTATUS of <linux/ppdev.h>.
nix::ioctl_none!(claim, b'p', 0x8b);
nix::ioctl_read!(read_status, b'p', 0x81, u8);

/// Closing the file gives the port back.
#[derive(Debug)]
pub struct ParallelPort(File);

impl ParallelPort {
    /// This blocks for as long as another driver has the port.
    pub fn open(path: &Path) -> io::Result<Self> {
        let flags = OFlags::RDWR | OFlags::NONBLOCK | OFlags::CLOEXEC | OFlags::NOCTTY;
        let file = File::from(rustix::fs::open(path, flags, Mode::empty())?);
        // SAFETY: The file is open, and this request takes no argument.
        unsafe { claim(file.as_raw_fd()) }?;
        Ok(Self(file))
    }

    /// Returns the lines that a switch connects to ground, or `None` if the port has gone.
    pub fn closed_switches(&self) -> Option<Vec<Line>> {
        let mut status = 0;
        // SAFETY: The file is open, and this request writes one byte through the pointer.
        unsafe { read_status(self.0.as_raw_fd(), &raw mut status) }.ok()?;
        Some(
            BITS.into_iter()
                .filter(|(_, bit)| (status ^ ALL_OPEN) & bit != 0)
                .map(|(line, _)| line)
                .collect(),
        )
    }
}
