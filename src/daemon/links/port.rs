//! Opens a board's port, which is a serial port or a HID device.

use std::io;
use std::path::Path;

use tokio::io::AsyncReadExt;
use tokio_serial::{ClearBuffer, SerialPort, SerialPortBuilderExt, SerialStream};

use super::device::Device;
use super::hid::{self, HidDevice};
use crate::board::{LineSettings, ProtocolKind};
use crate::config;
use crate::game::equipment::PortFault;

#[derive(Debug)]
pub enum Stream {
    Serial(SerialStream),
    Hid(HidDevice),
}

impl Stream {
    pub fn gives_whole_reports(&self) -> bool {
        matches!(self, Self::Hid(_))
    }

    pub async fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Serial(port) => port.read(buffer).await,
            Self::Hid(device) => device.read(buffer).await,
        }
    }

    /// Never waits. Bytes that the port has no room for are lost, and an error means that it has gone.
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Serial(port) => match port.try_write(bytes) {
                Err(error) if error.kind() != io::ErrorKind::WouldBlock => return Err(error),
                _ => {}
            },
            Self::Hid(device) => device.write(bytes),
        }
        Ok(())
    }
}

impl Device for Stream {
    fn discard_unsent(&self) {
        if let Self::Serial(port) = self {
            port.clear(ClearBuffer::Output).ok();
        }
    }
}

/// This can block, so it must not be called on the tables' thread.
pub fn open(port: &config::Port) -> Result<Stream, PortFault> {
    let device = &port.device;
    let Some(identity) = hid::identity(device) else {
        let usual = port.protocol.line_settings();
        let settings = LineSettings { dtr: port.dtr.or(usual.dtr), rts: port.rts.or(usual.rts), ..usual };
        return open_serial(device, settings).map(Stream::Serial);
    };
    let speaks = ProtocolKind::of_hid_device(&identity);
    if speaks != Some(port.protocol) {
        return Err(PortFault::OtherHidDevice { device: device.clone(), speaks });
    }
    HidDevice::open(device).map(Stream::Hid).map_err(|error| match error.kind() {
        io::ErrorKind::PermissionDenied => PortFault::PermissionDenied(device.clone()),
        io::ErrorKind::WouldBlock => {
            PortFault::Busy { device: device.clone(), reason: "it is locked".to_owned() }
        }
        _ => PortFault::Missing(device.clone()),
    })
}

pub fn open_serial(
    device: &Path,
    LineSettings { baud_rate, dtr, rts }: LineSettings,
) -> Result<SerialStream, PortFault> {
    let path = device.display();
    let mut stream =
        tokio_serial::new(device.to_string_lossy(), baud_rate).open_native_async().map_err(|error| {
            let denied = std::fs::metadata(device).is_ok()
                && rustix::fs::access(device, rustix::fs::Access::READ_OK | rustix::fs::Access::WRITE_OK)
                    .is_err();
            let (device, reason) = (device.to_owned(), error.to_string());
            match error.kind() {
                _ if denied => PortFault::PermissionDenied(device),
                _ if !device.exists() => PortFault::Missing(device),
                tokio_serial::ErrorKind::NoDevice => PortFault::Busy { device, reason },
                _ => PortFault::NotASerialPort { device, reason },
            }
        })?;
    // Pseudo-terminals and Bluetooth have no modem lines, so these are best effort.
    let lines = [
        dtr.map(|level| stream.write_data_terminal_ready(level)),
        rts.map(|level| stream.write_request_to_send(level)),
    ];
    // Bytes that were already waiting are thrown away, because nobody knows when they were sent.
    for error in lines.into_iter().flatten().chain([stream.clear(ClearBuffer::Input)]).filter_map(Result::err)
    {
        tracing::debug!("setting up {path}: {error}");
    }
    Ok(stream)
}

pub fn no_board_answers(port: &config::Port) -> String {
    format!("no board answers on {}; check the cable, and that this is a board's port", port.device.display())
}
