//! Opens a serial port.

use std::path::Path;

use tokio_serial::{ClearBuffer, SerialPort, SerialPortBuilderExt, SerialStream};

use crate::board::LineSettings;
use crate::config;
use crate::game::equipment::PortFault;

/// This can block, so the daemon calls it only through [`super::device::open_off_thread`].
pub fn open(port: &config::Port) -> Result<SerialStream, PortFault> {
    let usual = port.protocol.line_settings();
    open_serial(
        &port.device,
        LineSettings { dtr: port.dtr.or(usual.dtr), rts: port.rts.or(usual.rts), ..usual },
    )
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
