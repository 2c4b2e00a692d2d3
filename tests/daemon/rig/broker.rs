//! Debian's nats-server, and a network link to it that can be cut.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex, Weak};

use tempfile::TempDir;

use super::{BINARY, Hall, Process, eventually, free_port, sleep, succeeds};

pub struct Broker {
    pub process: Option<Process>,
    pub port: u16,
    folder: TempDir,
    /// These keys of `[cluster]` let a computer in.
    access: String,
}

impl Broker {
    /// It is set up by `new-broker`, so it asks for TLS and a password.
    pub fn secure() -> Self {
        let mut broker = Self::unstarted();
        succeeds(Command::new(BINARY).arg("new-broker").arg(broker.folder.path()).args([
            "127.0.0.1",
            "--port",
            &broker.port.to_string(),
        ]));
        let settings = std::fs::read_to_string(broker.path("nats-server.conf")).unwrap();
        std::fs::write(broker.path("nats-server.conf"), settings.replace("0.0.0.0", "127.0.0.1")).unwrap();
        broker.access = format!(
            "ca_file = '{}'\ncredentials_file = '{}'",
            broker.path("broker.pem").display(),
            broker.path("broker-credentials").display()
        );
        broker.start();
        broker
    }

    /// It speaks plain text, and has these lines in its configuration.
    pub fn plain(settings: &str) -> Self {
        let mut broker = Self::unstarted();
        let settings = settings.replace("FOLDER", broker.folder.path().to_str().unwrap());
        std::fs::write(
            broker.path("nats-server.conf"),
            format!("listen: 127.0.0.1:{}\n{settings}\n", broker.port),
        )
        .unwrap();
        broker.start();
        broker
    }

    pub fn open() -> Self {
        Self::plain("jetstream { store_dir: 'FOLDER' }")
    }

    fn unstarted() -> Self {
        Self { process: None, port: free_port(), folder: tempfile::tempdir().unwrap(), access: String::new() }
    }

    /// Kills it first, if it runs.
    pub fn start(&mut self) {
        self.process = None;
        std::fs::remove_file(self.path("log")).ok();
        let mut server = Command::new("/usr/sbin/nats-server");
        self.process =
            Some(Process::start(server.arg("-c").arg(self.path("nats-server.conf")), &self.path("log")));
        eventually(
            || std::fs::read_to_string(self.path("log")).unwrap(),
            |log| log.contains("Server is ready"),
        );
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Returns a `[cluster]` section that leads to this broker through some port.
    pub fn section(&self, name: &str, port: u16) -> String {
        format!("[cluster]\nurl = 'nats://127.0.0.1:{port}'\nname = '{name}'\n{}\n", self.access)
    }

    /// Returns a computer that has not been started. `settings` go before its `[cluster]` section.
    pub fn computer(&self, name: &str, boards: &[u32], settings: &str) -> Hall {
        Hall::with_numbers(boards, &format!("{settings}\n{}", self.section(name, self.port)))
    }

    /// Sends one message, as a program that is not boardkeeper would. The broker must be a plain one.
    pub fn publish(&self, subject: &str, message: &str) {
        let mut socket = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        write!(socket, "CONNECT {{}}\r\nPUB {subject} {}\r\n{message}\r\nPING\r\n", message.len()).unwrap();
        let (mut heard, mut bytes) = (String::new(), [0; 1024]);
        while !heard.contains("PONG") {
            let count = socket.read(&mut bytes).unwrap();
            assert!(count > 0, "{heard}");
            heard += &String::from_utf8_lossy(&bytes[..count]);
        }
    }
}

/// While it is cut, the bytes wait in it as they would in TCP's buffers, and arrive when it is mended.
pub struct Link {
    pub port: u16,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    is_cut: bool,
    cut_at: Option<&'static str>,
}

impl Link {
    pub fn to(broker: &Broker) -> Self {
        let (listener, state) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::default());
        let (port, far_port, shared) =
            (listener.local_addr().unwrap().port(), broker.port, Arc::downgrade(&state));
        std::thread::spawn(move || {
            for near in listener.incoming().flatten().take_while(|_| shared.strong_count() > 0) {
                if let Ok(far) = TcpStream::connect(("127.0.0.1", far_port)) {
                    for (from, to) in [(near.try_clone().unwrap(), far.try_clone().unwrap()), (far, near)] {
                        let state = shared.clone();
                        std::thread::spawn(move || carry(from, to, &state));
                    }
                }
            }
        });
        Self { port, state }
    }

    pub fn cut(&self) {
        self.state.lock().unwrap().is_cut = true;
    }

    /// Cuts the link just before it would carry these words.
    pub fn cut_at(&self, words: &'static str) {
        self.state.lock().unwrap().cut_at = Some(words);
    }

    pub fn mend(&self) {
        *self.state.lock().unwrap() = State::default();
    }
}

fn carry(mut from: TcpStream, mut to: TcpStream, state: &Weak<Mutex<State>>) {
    let mut bytes = vec![0; 65536];
    to.set_nodelay(true).ok();
    loop {
        let count = from.read(&mut bytes).unwrap_or(0);
        while let Some(state) = state.upgrade() {
            let mut state = state.lock().unwrap();
            state.is_cut |=
                state.cut_at.is_some_and(|words| String::from_utf8_lossy(&bytes[..count]).contains(words));
            if !state.is_cut {
                break;
            }
            drop(state);
            sleep(10);
        }
        if count == 0 || to.write_all(&bytes[..count]).is_err() {
            to.shutdown(Shutdown::Both).ok();
            return;
        }
    }
}
