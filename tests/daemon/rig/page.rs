//! One window of Chromium, used as a person would use it: by the words on its buttons and fields.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{Browser, eventually};

pub type Size = (u32, u32);
pub const PHONE: Size = (390, 780);
pub const LAPTOP: Size = (1280, 760);

const AXE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/node/node_modules/axe-core/axe.min.js");
/// Finds a control that is on show by its words. If a dialog is open, only its controls count.
const FIND: &str = r#"
    const [words, within] = arguments;
    const dialog = [...document.querySelectorAll("dialog[open]")].pop();
    const parts = [...document.querySelectorAll("li, section, [role=group]")].filter((part) => (part.ariaLabel + part.innerText).includes(within));
    const controls = [...(dialog ?? (within ? parts.pop() : document))?.querySelectorAll("a, button, label, summary") ?? []];
    const shown = controls.filter((control) => control.checkVisibility() && !control.disabled && !control.ariaDisabled);
    const found = shown.find((control) => [control.ariaLabel, control.textContent].includes(words)) ?? shown.find((control) => control.textContent.includes(words));
    found?.scrollIntoView({ block: "center" });
    return found?.control ?? found ?? null;
"#;
/// Lists what axe-core finds, and whatever is wider than the window, too small to tap, or fetched from elsewhere.
const FAULTS: &str = r#"
    const { violations } = await axe.run();
    const faults = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
    if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
    for (const control of document.querySelectorAll("button, select, summary, .input, .choice, .tab, a.row")) {
        if (control.checkVisibility({ contentVisibilityAuto: true }) && control.offsetHeight < 43) faults.push(`too small: ${control.outerHTML}`);
    }
    const fetched = performance.getEntriesByType("resource").map((entry) => entry.name);
    return [...faults, ...fetched.filter((address) => !address.startsWith(location.origin))];
"#;

pub struct Page<'a> {
    browser: &'a Browser,
    window: Value,
}

impl<'a> Page<'a> {
    pub(super) fn new(browser: &'a Browser, window: Value, size: Size) -> Self {
        let page = Self { browser, window };
        page.resize(size);
        page
    }

    pub fn go(&self, address: &str) {
        self.post("/url", &json!({"url": address}));
    }

    pub fn resize(&self, (width, height): Size) {
        let metrics = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.devtools("Emulation.setDeviceMetricsOverride", &metrics);
    }

    /// Runs a script before each page that is opened from now on.
    pub fn before_each_page(&self, script: &str) {
        self.devtools("Page.addScriptToEvaluateOnNewDocument", &json!({"source": script}));
    }

    #[track_caller]
    pub fn run(&self, script: &str) -> Value {
        self.post(
            "/execute/sync",
            &json!({"script": format!("return (async () => {{ {script} }})()"), "args": []}),
        )
    }

    /// Waits until a script gives this value.
    #[track_caller]
    pub fn await_value(&self, expression: &str, value: impl Into<Value>) {
        let value = value.into();
        eventually(|| self.run(&format!("return {expression}")), |seen| *seen == value);
    }

    pub fn text(&self) -> String {
        self.browser.post("/window", &self.window);
        let script = json!({"script": "return document.body.innerText", "args": []});
        let text = self.browser.try_post("/execute/sync", &script).unwrap_or_default();
        text.as_str().unwrap_or_default().to_owned()
    }

    /// Waits until the window shows these words, and returns all that it shows.
    #[track_caller]
    pub fn sees(&self, words: &str) -> String {
        eventually(|| self.text(), |text| text.contains(words))
    }

    #[track_caller]
    pub fn no_longer_sees(&self, words: &str) -> String {
        eventually(|| self.text(), |text| !text.contains(words))
    }

    #[track_caller]
    pub fn tap(&self, words: &str) {
        self.tap_in("", words);
    }

    /// Taps a control of the card or the panel that has the words `within`.
    #[track_caller]
    pub fn tap_in(&self, within: &str, words: &str) {
        self.on_control(within, words, "click", &json!({}));
    }

    /// Answers a dialog, and waits until it has closed.
    #[track_caller]
    pub fn confirm(&self, words: &str) {
        self.tap(words);
        self.await_value("document.querySelector('dialog')?.innerText ?? null", Value::Null);
    }

    #[track_caller]
    pub fn fill(&self, label: &str, text: &str) {
        self.on_control("", label, "clear", &json!({}));
        self.type_into(label, text);
    }

    /// In a list this picks the entry that begins with the text, and in a field for a file it chooses that path.
    #[track_caller]
    pub fn type_into(&self, label: &str, text: &str) {
        self.on_control("", label, "value", &json!({"text": text}));
    }

    /// Presses keys, of which Tab, Enter, Escape and Left are written by their names.
    pub fn press(&self, keys: &str) {
        let code = |key| match key {
            "Tab" => "\u{e004}",
            "Enter" => "\u{e007}",
            "Escape" => "\u{e00c}",
            "Left" => "\u{e012}",
            letter => letter,
        };
        let strokes = keys
            .split(' ')
            .flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": code(key)})));
        self.post(
            "/actions",
            &json!({"actions": [{"type": "key", "id": "keys", "actions": strokes.collect::<Vec<_>>()}]}),
        );
    }

    /// Presses Tab until the control that has the keyboard begins with these words.
    #[track_caller]
    pub fn tab_to(&self, words: &str) {
        let is_there = format!(
            "const at = document.activeElement; return at.matches('a, button') && (at.ariaLabel ?? at.textContent).startsWith({words:?})"
        );
        let step = || {
            self.press("Tab");
            self.run(&is_there)
        };
        eventually(step, |is_there| *is_there == true);
    }

    /// Taps a place where there is no control.
    pub fn tap_at(&self, x: u32, y: u32) {
        let steps = json!([{"type": "pointerMove", "x": x, "y": y}, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]);
        self.post("/actions", &json!({"actions": [{"type": "pointer", "id": "finger", "actions": steps}]}));
    }

    /// Checks the page as it is now, in both themes. With `SHOTS` set to a folder, pictures of it are kept there.
    #[track_caller]
    pub fn inspect(&self, name: &str) {
        if self.run("return 'axe' in window") == false {
            self.post("/execute/sync", &json!({"script": std::fs::read_to_string(AXE).unwrap(), "args": []}));
        }
        for theme in ["dark", "light"] {
            self.devtools(
                "Emulation.setEmulatedMedia",
                &json!({"features": [{"name": "prefers-color-scheme", "value": theme}]}),
            );
            if let Some(folder) = std::env::var_os("SHOTS") {
                self.photograph(
                    &Path::new(&folder).join(format!("{name}-{}-{theme}.png", self.run("return innerWidth"))),
                );
            }
            // A page is greyed for a moment after the daemon has restarted, or if the computer has stalled.
            eventually(|| (name, theme, self.run(FAULTS)), |(.., faults)| *faults == json!([]));
        }
        // A refusal by the daemon is logged too, but it is no fault of the page.
        let log = self.post("/se/log", &json!({"type": "browser"}));
        let errors: Vec<_> =
            log.as_array().unwrap().iter().filter(|entry| entry["source"] != "network").collect();
        assert!(errors.is_empty(), "{name}: {errors:?}");
    }

    pub fn photograph(&self, path: &Path) {
        let picture = self.devtools("Page.captureScreenshot", &json!({}));
        std::fs::write(path, BASE64_STANDARD.decode(picture["data"].as_str().unwrap()).unwrap()).unwrap();
    }

    /// The page may redraw a control at any moment, so it is looked for again until the act has succeeded.
    #[track_caller]
    fn on_control(&self, within: &str, words: &str, act: &str, body: &Value) {
        let attempt = || {
            self.browser.post("/window", &self.window);
            let found =
                self.browser.try_post("/execute/sync", &json!({"script": FIND, "args": [words, within]}))?;
            let id = found.as_object().and_then(|found| found.values().next()?.as_str());
            let id = id.ok_or_else(|| format!("no {words:?} in {}", self.text()))?;
            self.browser.try_post(&format!("/element/{id}/{act}"), body)
        };
        eventually(attempt, Result::is_ok).unwrap();
    }

    fn devtools(&self, command: &str, parameters: &Value) -> Value {
        self.post("/goog/cdp/execute", &json!({"cmd": command, "params": parameters}))
    }

    #[track_caller]
    fn post(&self, path: &str, body: &Value) -> Value {
        self.browser.post("/window", &self.window);
        self.browser.post(path, body)
    }
}
