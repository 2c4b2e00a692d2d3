//! Firefox, driven over its own WebDriver BiDi.

use std::cell::{Cell, RefCell};
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use super::{Process, Size, eventually, free_port};

/// With these, Firefox looks up no name and contacts no server of its own accord.
const PREFERENCES: &str = r#"
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
"#;

pub struct Firefox {
    socket: RefCell<WebSocket<TcpStream>>,
    last_id: Cell<u64>,
    _process: Process,
}

impl Firefox {
    pub fn start(folder: &Path) -> Self {
        let (port, profile) = (free_port(), folder.join("firefox"));
        std::fs::create_dir(&profile).unwrap();
        std::fs::write(profile.join("user.js"), PREFERENCES).unwrap();
        let mut command = Command::new("firefox-esr");
        command
            .args(["--headless", "--no-remote", "--remote-debugging-port", &port.to_string(), "--profile"])
            .arg(&profile);
        let process = Process::start(command.env("HOME", &profile), &folder.join("firefox.log"));
        let connect = || {
            let stream = TcpStream::connect(("127.0.0.1", port)).ok()?;
            Some(tungstenite::client(format!("ws://127.0.0.1:{port}/session"), stream).ok()?.0)
        };
        let socket = eventually(connect, Option::is_some).unwrap();
        let firefox = Self { socket: socket.into(), last_id: Cell::new(0), _process: process };
        firefox.call("session.new", &json!({"capabilities": {}}));
        firefox
    }

    /// Opens the page in a new window, and returns that window.
    pub fn open(&self, address: &str, (width, height): Size) -> Value {
        let window = self.call("browsingContext.create", &json!({"type": "window"}))["context"].take();
        self.call(
            "browsingContext.setViewport",
            &json!({"context": window, "viewport": {"width": width, "height": height}}),
        );
        self.call(
            "browsingContext.navigate",
            &json!({"context": window, "url": address, "wait": "complete"}),
        );
        window
    }

    #[track_caller]
    pub fn run(&self, window: &Value, script: &str) -> Value {
        let expression = format!("JSON.stringify((() => {{ {script} }})() ?? null)");
        let outcome = self.call(
            "script.evaluate",
            &json!({"expression": expression, "target": {"context": window}, "awaitPromise": false}),
        );
        outcome["result"]["value"].as_str().unwrap_or_else(|| panic!("{outcome}")).parse().unwrap()
    }

    #[track_caller]
    pub fn sees(&self, window: &Value, words: &str) {
        // Firefox leaves the text of drawings out of `innerText`.
        let text = "return document.body.innerText + [...document.querySelectorAll('text')].map((text) => text.textContent)";
        eventually(|| self.run(window, text), |text| text.as_str().unwrap().contains(words));
    }

    #[track_caller]
    pub fn tap(&self, window: &Value, words: &str) {
        let find = format!(
            "const button = [...(document.querySelector('dialog') ?? document).querySelectorAll('button:enabled')].find((own) => own.textContent === {words:?});
             const box = button?.getBoundingClientRect();
             return box?.width ? {{ type: 'pointerMove', x: Math.round(box.x + box.width / 2), y: Math.round(box.y + box.height / 2) }} : null"
        );
        let place = eventually(|| self.run(window, &find), Value::is_object);
        let steps = json!([place, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]);
        self.call(
            "input.performActions",
            &json!({"context": window, "actions": [{"type": "pointer", "id": "finger", "actions": steps}]}),
        );
    }

    /// With `SHOTS` set to a folder, keeps a picture of the window there.
    pub fn photograph(&self, window: &Value, name: &str) {
        if let Some(folder) = std::env::var_os("SHOTS") {
            let picture = self.call("browsingContext.captureScreenshot", &json!({"context": window}));
            let bytes = BASE64_STANDARD.decode(picture["data"].as_str().unwrap()).unwrap();
            std::fs::write(Path::new(&folder).join(format!("firefox-{name}.png")), bytes).unwrap();
        }
    }

    #[track_caller]
    fn call(&self, method: &str, parameters: &Value) -> Value {
        let (id, mut socket) = (self.last_id.replace(self.last_id.get() + 1), self.socket.borrow_mut());
        socket
            .send(Message::text(json!({"id": id, "method": method, "params": parameters}).to_string()))
            .unwrap();
        loop {
            let mut reply: Value = socket.read().unwrap().to_text().unwrap().parse().unwrap();
            if reply["id"] == id {
                assert_eq!(reply["type"], "success", "{reply}");
                return reply["result"].take();
            }
        }
    }
}
