//! One board's serial port: opened, listened to, and opened again for as long as it takes.

mod device;
mod names;
mod noise;
mod throttle;

use std::io;
use std::path::PathBuf;
use std::time::Duration;

pub use device::{Device, OpenDevice, open_off_thread};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use names::is_by_id;
pub use names::{shared_link_warning, socket_link};
use noise::NoiseWatch;
pub use throttle::Throttle;
use tokio::io::AsyncReadExt;
use tokio::sync::oneshot;
use tokio_serial::{ClearBuffer, SerialPort, SerialPortBuilderExt, SerialStream};

use crate::board::Serial;
use crate::board::dgt::{BAUD, Display, Link, Message, Wanted};
use crate::config;
use crate::daemon::links::finder::FoundBoard;
use crate::time::Moment;

pub const RETRY: Duration = Duration::from_millis(500);
/// Noise is handed on in pieces of this size, and so is the board's memory.
const MOST_UNFRAMED: usize = 4096;

pub struct Port {
    board: u32,
    wiring: config::Port,
    /// With one, the switchboard finds the board and opens its port.
    serial: Option<Serial>,
    state: State,
    /// The name to use from now on, once a board has answered on the port.
    socket_link: Option<PathBuf>,
    /// The last thing logged, so that a port which stays away is reported once.
    complaint: Option<String>,
}

enum State {
    /// A clock alone, the console, or a board that the switchboard has yet to find.
    Absent,
    Closed {
        retry_at: Moment,
    },
    Opening(BoxFuture<'static, Result<Opened, String>>),
    Open {
        stream: OpenDevice<SerialStream>,
        link: Box<Link>,
        display: Display,
        unframed: Vec<u8>,
        noise: NoiseWatch,
        _lease: Option<oneshot::Sender<()>>,
    },
}

pub struct Opened {
    stream: OpenDevice<SerialStream>,
    socket_link: Option<PathBuf>,
}

/// What waiting on a port can bring.
pub enum Arrival {
    /// This many bytes were read. It is zero if the read failed or met the end.
    Bytes(usize),
    Opened(Result<Opened, String>),
}

/// A message, and the bytes since the one before.
pub struct Frame {
    pub message: Message,
    pub bytes: Vec<u8>,
}

/// The port has closed; this was the board's last sign of life, if it gave any.
pub struct Lost(pub Option<Moment>);

/// This can block, so the daemon calls it only through [`open_off_thread`].
pub fn open(config::Port { device, dtr, rts }: &config::Port) -> Result<SerialStream, String> {
    let path = device.display();
    let mut stream = tokio_serial::new(device.to_string_lossy(), BAUD).open_native_async().map_err(|error| {
        let denied = std::fs::metadata(device).is_ok()
            && rustix::fs::access(device, rustix::fs::Access::READ_OK | rustix::fs::Access::WRITE_OK).is_err();
        match error.kind() {
            _ if denied => format!("cannot open {path}: permission denied; add this user to the group that owns it, usually dialout"),
            _ if !device.exists() => format!("there is no {path}; plug the board in, or correct its device in the configuration"),
            tokio_serial::ErrorKind::NoDevice => format!("{path} is busy or gone ({error}); close any other program that uses it"),
            _ => format!("cannot use {path} as a serial port ({error}); correct the board's device in the configuration"),
        }
    })?;
    // Pseudo-terminals and Bluetooth have no modem lines, so these are best effort.
    let lines = [
        dtr.map(|level| stream.write_data_terminal_ready(level)),
        rts.map(|level| stream.write_request_to_send(level)),
    ];
    // Whatever waited in the port has lost its times.
    for error in lines.into_iter().flatten().chain([stream.clear(ClearBuffer::Input)]).filter_map(Result::err)
    {
        tracing::debug!("setting up {path}: {error}");
    }
    Ok(stream)
}

/// A link in `by-id` was chosen by the user, perhaps so that one board can use any socket, so it is
/// kept. Any other name is exchanged for its socket's link.
fn open_and_find_socket(wiring: &config::Port) -> Result<Opened, String> {
    let stream = OpenDevice::new(open(wiring)?);
    Ok(Opened { stream, socket_link: socket_link(&wiring.device).filter(|_| !is_by_id(&wiring.device)) })
}

impl State {
    fn open(stream: OpenDevice<SerialStream>, link: Link, lease: Option<oneshot::Sender<()>>) -> Self {
        Self::Open {
            stream,
            link: Box::new(link),
            display: Display::default(),
            unframed: Vec::new(),
            noise: NoiseWatch::default(),
            _lease: lease,
        }
    }
}

impl Port {
    pub fn new(board: &config::Board, now: Moment) -> Self {
        let is_fixed = board.port.is_some() && board.serial.is_none();
        Self {
            board: board.number(),
            wiring: board.port.clone().unwrap_or_else(|| PathBuf::new().into()),
            serial: board.serial,
            state: if is_fixed { State::Closed { retry_at: now } } else { State::Absent },
            socket_link: None,
            complaint: None,
        }
    }

    /// A lead that is not wanted is dropped, and so goes back to the switchboard.
    pub fn plug(&mut self, FoundBoard { device, serial, stream, lease }: FoundBoard, now: Moment) {
        if self.serial == Some(serial) && matches!(self.state, State::Absent) {
            self.wiring.device = device;
            self.state = State::open(stream, Link::asking_who(now).staggered(self.board), Some(lease));
        }
    }

    pub fn last_heard(&self) -> Option<Moment> {
        match &self.state {
            State::Open { link, .. } => link.last_heard(),
            State::Closed { .. } | State::Opening(_) | State::Absent => None,
        }
    }

    pub fn deadline(&self) -> Option<Moment> {
        match &self.state {
            State::Open { link, .. } => Some(link.deadline()),
            State::Closed { retry_at } => Some(*retry_at),
            State::Opening(_) | State::Absent => None,
        }
    }

    /// Does what is due. `proof` is when the table next needs to know that the board is there.
    pub fn tend(&mut self, now: Moment, proof: Option<Moment>) -> Result<(), Lost> {
        if matches!(self.state, State::Closed { retry_at } if retry_at <= now) {
            let wiring = self.wiring.clone();
            self.state = State::Opening(open_off_thread(move || open_and_find_socket(&wiring)).boxed());
        }
        self.check_silence(now)?;
        if let State::Open { stream, link, .. } = &mut self.state {
            link.prove_at(proof.filter(|_| link.last_heard().is_some()));
            // A request that does not fit is asked again within a second.
            if let Some(Err(error)) = link.poll_request(now).map(|request| stream.try_write(&[request as u8]))
                && error.kind() != io::ErrorKind::WouldBlock
            {
                return Err(self.gone(now));
            }
        }
        Ok(())
    }

    /// Brings a DGT clock, if there is one, a step nearer to showing what is `wanted`.
    pub fn show(&mut self, wanted: Option<Wanted>, now: Moment) {
        if let State::Open { stream, link, display, .. } = &mut self.state {
            let command = wanted.and_then(|wanted| display.next(wanted, now));
            if let (true, Some(command)) = (link.clock_may_send(command.is_some(), now), command) {
                // A failed write is one more lost command, and reading will tell if the port is gone.
                stream.try_write(&command.encode()).ok();
                display.sent(command, now);
            }
        }
    }

    /// Waits for ever while the port is closed. Nothing is lost if the wait is cancelled.
    pub async fn next(&mut self, buffer: &mut [u8]) -> Arrival {
        match &mut self.state {
            State::Open { stream, .. } => Arrival::Bytes(stream.read(buffer).await.unwrap_or(0)),
            State::Opening(opening) => Arrival::Opened(opening.await),
            State::Closed { .. } | State::Absent => std::future::pending().await,
        }
    }

    /// Takes what came of the attempt to open the port.
    pub fn finish_opening(&mut self, outcome: Result<Opened, String>, now: Moment) {
        match outcome {
            Ok(Opened { stream, socket_link }) => {
                self.socket_link = socket_link;
                self.state = State::open(stream, Link::open(now).staggered(self.board), None);
            }
            Err(complaint) => drop(self.close(now, complaint)),
        }
    }

    /// `bytes` is empty if the read failed or met the end.
    pub fn receive(&mut self, now: Moment, bytes: &[u8]) -> Result<Vec<Frame>, Lost> {
        // After a suspend there can be bytes waiting, but nobody knows when they were sent.
        self.check_silence(now)?;
        let State::Open { link, display, unframed, noise, .. } = &mut self.state else {
            return Ok(Vec::new());
        };
        if bytes.is_empty() {
            return Err(self.gone(now));
        }
        let (was_heard, mut frames) = (link.last_heard().is_some(), Vec::new());
        for &byte in bytes {
            unframed.push(byte);
            let message = link.receive(now, byte).inspect(|message| noise.hear(message, now));
            let message = message.filter(|message| *message != Message::Damage);
            if self.serial.is_some() && link.serial() != self.serial {
                if link.serial().is_some() {
                    let complaint = format!("another board answers on {}", self.wiring.device.display());
                    return Err(self.close(now, complaint));
                }
                // Nobody knows whose pieces these are.
                if matches!(message, Some(Message::Position(_))) {
                    unframed.clear();
                    continue;
                }
            }
            if let Some(Message::Clock(report)) = message {
                display.hear(report, now);
            }
            if let Some(message) = message.or((unframed.len() >= MOST_UNFRAMED).then_some(Message::Damage)) {
                frames.push(Frame { message, bytes: std::mem::take(unframed) });
            }
        }
        if !was_heard && link.last_heard().is_some() {
            self.complaint = None;
            tracing::info!("the board answers on {}", self.wiring.device.display());
            if let Some(link) = self.socket_link.take() {
                self.wiring.device = link;
            }
        }
        Ok(frames)
    }

    fn check_silence(&mut self, now: Moment) -> Result<(), Lost> {
        let State::Open { link, noise, .. } = &self.state else {
            return Ok(());
        };
        let (fault, last_heard) = match noise.drowned_out_since(now) {
            Some(since) => ("only noise", link.last_heard().map(|_| since)),
            None if link.is_silent(now) => ("no reply", link.last_heard()),
            None => return Ok(()),
        };
        let device = self.wiring.device.display();
        self.close(now, format!("{fault} from {device}; check the cable, and that this port is a board's"));
        Err(Lost(last_heard))
    }

    fn gone(&mut self, now: Moment) -> Lost {
        self.close(now, format!("{} has gone; plug the board in again", self.wiring.device.display()))
    }

    fn close(&mut self, now: Moment, complaint: String) -> Lost {
        let lost = Lost(self.last_heard());
        self.state =
            if self.serial.is_some() { State::Absent } else { State::Closed { retry_at: now + RETRY } };
        if self.complaint.as_ref() != Some(&complaint) {
            tracing::warn!("{complaint}");
            self.complaint = Some(complaint);
        }
        lost
    }
}
