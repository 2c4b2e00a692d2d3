//! Chromium, driven over WebDriver, and a bare request for what needs no browser.

use std::io::Write;
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

use super::{Process, eventually, free_port, sleep};

pub fn request(address: &str, path: &str) -> TcpStream {
    let mut stream = TcpStream::connect(address).unwrap();
    write!(stream, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
    stream
}

pub struct Browser {
    session: String,
    runtime: Runtime,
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
        let mut browser =
            Self { session: format!("http://127.0.0.1:{port}/session"), runtime, _driver: driver };
        let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update \
            --disable-sync --autoplay-policy=no-user-gesture-required";
        let as_root = rustix::process::getuid().is_root().then_some("--no-sandbox");
        let flags: Vec<_> = flags.split_whitespace().chain(as_root).collect();
        let opened = browser
            .post("", &json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args": flags}}}}));
        browser.session = format!("{}/{}", browser.session, opened["sessionId"].as_str().unwrap());
        browser
    }

    /// Opens the page in a new window, and returns that window.
    pub fn open(&self, address: &str) -> Value {
        let window = self.post("/window/new", &json!({"type": "window"}));
        self.post("/window", &window);
        self.post("/url", &json!({"url": address}));
        window
    }

    pub fn run(&self, window: &Value, script: &str) -> Value {
        self.post("/window", window);
        self.post("/execute/sync", &json!({"script": script, "args": []}))
    }

    /// Returns all the text that the window shows.
    #[track_caller]
    pub fn await_text(&self, window: &Value, words: &str) -> String {
        let text = || self.run(window, "return document.body.innerText").as_str().unwrap().to_owned();
        eventually(text, |text| text.contains(words))
    }

    /// With `SHOTS` set to a folder, keeps pictures of the window there: wide and light, tall and dark.
    pub fn shoot(&self, window: &Value, name: &str) {
        let Some(folder) = std::env::var_os("SHOTS") else {
            return;
        };
        self.post("/window", window);
        let devtools = |command: &str, parameters: Value| {
            self.post("/goog/cdp/execute", &json!({"cmd": command, "params": parameters}))
        };
        for (width, height, scheme) in [(1280, 760, "light"), (420, 760, "dark")] {
            devtools(
                "Emulation.setDeviceMetricsOverride",
                json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}),
            );
            devtools(
                "Emulation.setEmulatedMedia",
                json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
            );
            sleep(600);
            let picture = devtools("Page.captureScreenshot", json!({}));
            let bytes = self
                .run(window, &format!("return [...atob({})].map((c) => c.charCodeAt(0))", picture["data"]));
            std::fs::write(
                Path::new(&folder).join(format!("{name}-{scheme}.png")),
                serde_json::from_value::<Vec<u8>>(bytes).unwrap(),
            )
            .unwrap();
        }
    }

    fn post(&self, path: &str, body: &Value) -> Value {
        let request = client().post(format!("{}{path}", self.session)).body(body.to_string());
        let reply = self.runtime.block_on(async { request.send().await.unwrap().text().await.unwrap() });
        let value = reply.parse::<Value>().unwrap()["value"].take();
        assert!(value.get("error").is_none(), "{value}");
        value
    }
}

fn client() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().build().unwrap()
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.runtime.block_on(async { client().delete(&self.session).send().await.ok() });
    }
}
