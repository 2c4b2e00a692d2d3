//! A WebSocket client that shares no code with the daemon's server.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;

use serde_json::Value;

use super::{PATIENCE, Process};

pub struct WebSocketClient {
    process: Process,
    messages: mpsc::Receiver<Value>,
}

impl WebSocketClient {
    /// If the server refuses, this gives its status. With an empty `origin`, none is sent.
    pub fn connect(address: &str, origin: &str) -> Result<Self, u64> {
        let mut python = Command::new("/usr/bin/python3");
        python.args(["-c", include_str!("websocket_client.py"), address, origin]).env("no_proxy", "*");
        let mut child = python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (lines, (sender, messages)) =
            (BufReader::new(child.stdout.take().unwrap()).lines(), mpsc::channel());
        std::thread::spawn(move || {
            lines.map_while(Result::ok).try_for_each(|line| sender.send(line.parse().unwrap()))
        });
        let client = Self { process: Process(child), messages };
        let status = client.next().as_u64().unwrap();
        if status == 101 { Ok(client) } else { Err(status) }
    }

    pub fn send(&self, text: &str) {
        writeln!(self.process.0.stdin.as_ref().unwrap(), "{text}").unwrap();
    }

    #[track_caller]
    pub fn next(&self) -> Value {
        self.messages.recv_timeout(PATIENCE).unwrap()
    }

    /// Returns the messages up to the first that passes the test, which is the last of them.
    #[track_caller]
    pub fn until(&self, test: impl Fn(&Value) -> bool) -> Vec<Value> {
        let (mut messages, began) = (vec![self.next()], std::time::Instant::now());
        while !test(&messages[messages.len() - 1]) {
            assert!(began.elapsed() < PATIENCE, "gave up waiting; saw {messages:?}");
            messages.push(self.next());
        }
        messages
    }

    /// Sends a call, and returns its reply.
    #[track_caller]
    pub fn call(&self, call: &Value) -> Value {
        self.send(&call.to_string());
        let reply = self.until(|message| message["response"] != "feed").pop().unwrap();
        assert_eq!(reply["id"], call["id"], "{reply}");
        reply
    }

    pub fn is_closed_by_the_server(&self) -> bool {
        self.messages.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Disconnected)
    }
}
