//! A board that Linux offers as a raw HID device, such as `/dev/hidraw3`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;
use std::sync::Arc;

use rustix::fs::{Mode, OFlags};
use tokio::net::unix::pipe;
use tokio::task::JoinHandle;

use crate::board::HidIdentity;

/// Returns what Linux knows of the device, or `None` if it is not a HID device.
pub fn identity(device: &Path) -> Option<HidIdentity> {
    let number = device.metadata().ok().filter(|file| file.file_type().is_char_device())?.rdev();
    let folder = format!("/sys/dev/char/{}:{}/device", rustix::fs::major(number), rustix::fs::minor(number));
    let descriptor = fs::read(Path::new(&folder).join("report_descriptor")).ok()?;
    HidIdentity::parse(&fs::read_to_string(Path::new(&folder).join("uevent")).ok()?, &descriptor)
}

#[derive(Debug)]
pub struct HidDevice {
    reports: pipe::Receiver,
    file: Arc<File>,
    writing: Option<JoinHandle<()>>,
}

impl HidDevice {
    /// Linux lets any number of programs open such a device, so a lock keeps a second boardkeeper out.
    pub fn open(device: &Path) -> io::Result<Self> {
        let flags = OFlags::RDWR | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(device, flags, Mode::empty())?);
        file.try_lock()?;
        Self::new(file)
    }

    fn new(file: File) -> io::Result<Self> {
        let reports = pipe::Receiver::from_file_unchecked(file.try_clone()?)?;
        Ok(Self { reports, file: Arc::new(file), writing: None })
    }

    /// Reads one report. tokio's own `read` would take a short report to mean that no more are waiting.
    pub async fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            self.reports.readable().await?;
            match self.reports.try_read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                outcome => return outcome,
            }
        }
    }

    /// A write waits until the device has taken the report, so it is made on another thread. If the last
    /// one is still waiting, this report is lost, as bytes on a cable can be.
    pub fn write(&mut self, report: &[u8]) {
        if self.writing.as_ref().is_none_or(JoinHandle::is_finished) {
            let (file, report) = (self.file.clone(), report.to_vec());
            self.writing = Some(tokio::task::spawn_blocking(move || drop((&*file).write(&report))));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::os::fd::OwnedFd;
    use std::os::unix::net::UnixDatagram;

    use super::*;

    /// A pair of datagram sockets keeps the reports apart in the same way as a HID device.
    #[tokio::test]
    async fn each_read_and_each_write_is_one_report() {
        let (ours, board) = UnixDatagram::pair().unwrap();
        ours.set_nonblocking(true).unwrap();
        let (mut device, mut buffer) = (HidDevice::new(OwnedFd::from(ours).into()).unwrap(), [0; 128]);
        board.send(&[1; 65]).unwrap();
        board.send(&[2; 4]).unwrap();
        assert_eq!(device.read(&mut buffer).await.unwrap(), 65);
        assert_eq!(device.read(&mut buffer).await.unwrap(), 4);
        device.write(&[0x21, 1, 0]);
        assert_eq!(board.recv(&mut buffer).unwrap(), 3);
    }
}
