//! Chromium, driven over WebDriver, and a bare request for what needs no browser.

use std::io::Write;
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

use super::{Page, Process, Size, eventually, free_port, http_client};

pub fn request(address: &str, path: &str) -> TcpStream {
    let mut stream = TcpStream::connect(address).unwrap();
    write!(stream, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
    stream
}

pub struct Browser {
    session: String,
    runtime: Runtime,
    client: reqwest::Client,
    _driver: Process,
}

impl Browser {
    pub fn start(folder: &Path) -> Self {
        let port = free_port();
        let driver = Process::start(
            Command::new("chromedriver").arg(format!("--port={port}")),
            &folder.join("browser.log"),
        );
        eventually(|| TcpStream::connect(("127.0.0.1", port)).is_ok(), |&listens| listens);
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let client = http_client().pool_max_idle_per_host(0).build().unwrap();
        let mut browser =
            Self { session: format!("http://127.0.0.1:{port}/session"), runtime, client, _driver: driver };
        let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update \
            --disable-sync --autoplay-policy=document-user-activation-required --no-proxy-server";
        let as_root = rustix::process::getuid().is_root().then_some("--no-sandbox");
        let flags: Vec<_> = flags.split_whitespace().chain(as_root).collect();
        let options = json!({"args": flags, "prefs": {
            "download.default_directory": folder.join("downloads"),
            "profile.default_content_setting_values.automatic_downloads": 1,
        }});
        let wanted = json!({"goog:chromeOptions": options, "acceptInsecureCerts": true, "goog:loggingPrefs": {"browser": "SEVERE"}});
        let opened = browser.post("", &json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.session = format!("{}/{}", browser.session, opened["sessionId"].as_str().unwrap());
        browser
    }

    /// Opens the page in a new window.
    pub fn open(&self, address: &str, size: Size) -> Page<'_> {
        let page = Page::new(self, self.post("/window/new", &json!({"type": "window"})), size);
        page.go(address);
        page
    }

    #[track_caller]
    pub(super) fn post(&self, path: &str, body: &Value) -> Value {
        self.try_post(path, body).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub(super) fn try_post(&self, path: &str, body: &Value) -> Result<Value, Value> {
        let request = self.client.post(format!("{}{path}", self.session)).body(body.to_string());
        let reply = self.runtime.block_on(async { request.send().await.unwrap().text().await.unwrap() });
        let mut value = reply.parse::<Value>().unwrap()["value"].take();
        if value.get("stacktrace").is_some() { Err(value["message"].take()) } else { Ok(value) }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.runtime.block_on(async { self.client.delete(&self.session).send().await.ok() });
    }
}
