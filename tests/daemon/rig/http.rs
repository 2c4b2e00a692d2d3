//! Requests by curl, and links as a person gets them.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

use super::succeeds;

#[derive(Clone)]
pub struct Http {
    pub origin: String,
    /// These are given to curl with every request.
    pub options: Vec<String>,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: String,
    pub body: String,
}

impl Answer {
    pub fn json(&self) -> Value {
        self.body.parse().unwrap_or_else(|_| panic!("{self:?}"))
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or_default()
    }

    /// Returns the status, and the error's name if there is one.
    pub fn outcome(&self) -> String {
        let name = self.body.parse::<Value>().ok().and_then(|body| Some(body["error"].as_str()?.to_owned()));
        format!("{} {}", self.status, name.unwrap_or_default()).trim().to_owned()
    }
}

impl Http {
    pub fn to(origin: &str) -> Self {
        Self { origin: origin.to_owned(), options: Vec::new() }
    }

    /// Splits a link into a client for its origin, and its path.
    pub fn for_link(link: &str) -> (Self, &str) {
        let (origin, path) = link.split_at(link.match_indices('/').nth(2).unwrap().0);
        (Self::to(origin), path)
    }

    #[track_caller]
    pub fn signed_in(link: &str) -> Self {
        let (client, path) = Self::for_link(link);
        client.open(path)
    }

    /// Opens a sign-in link, and returns a client that sends its cookie.
    #[track_caller]
    pub fn open(&self, path: &str) -> Self {
        let answer = self.get(path);
        assert_eq!(answer.status, 303, "{answer:?}");
        self.with(&["-H", &format!("Cookie: {}", answer.header("set-cookie").split(';').next().unwrap())])
    }

    pub fn with(&self, options: &[&str]) -> Self {
        Self {
            options: self.options.iter().cloned().chain(options.iter().map(|&own| own.to_owned())).collect(),
            ..self.clone()
        }
    }

    pub fn get(&self, path: &str) -> Answer {
        self.send(path, &[], "")
    }

    /// `path` follows `/api/v1`.
    pub fn post(&self, path: &str, body: &Value) -> Answer {
        self.post_text(path, "application/json", &body.to_string())
    }

    pub fn post_text(&self, path: &str, kind: &str, body: &str) -> Answer {
        self.send(
            &format!("/api/v1{path}"),
            &["-H", &format!("Content-Type: {kind}"), "--data-binary", "@-"],
            body,
        )
    }

    /// Gives a command that must be obeyed.
    #[track_caller]
    pub fn command(&self, path: &str, body: &Value) -> Value {
        let answer = self.post(path, body);
        assert_eq!(answer.status, 200, "{path}: {answer:?}");
        answer.json()
    }

    /// The status is 0 if curl got no answer.
    fn send(&self, path: &str, options: &[&str], body: &str) -> Answer {
        let mut curl = Command::new("curl");
        curl.args([
            "--silent",
            "--include",
            "--noproxy",
            "*",
            "--path-as-is",
            "--max-time",
            "80",
            "-H",
            "Expect:",
        ]);
        curl.args(&self.options).args(options).arg(format!("{}{path}", self.origin));
        let mut curl = curl.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        curl.stdin.take().unwrap().write_all(body.as_bytes()).unwrap();
        let text = String::from_utf8_lossy(&curl.wait_with_output().unwrap().stdout).into_owned();
        let (headers, body) = text.split_once("\r\n\r\n").unwrap_or_default();
        let status = headers.split(' ').nth(1).map_or(0, |status| status.parse().unwrap());
        Answer { status, headers: headers.to_owned(), body: body.to_owned() }
    }
}

/// This is for plain HTTP, where starting curl for each request would be too slow.
#[expect(deprecated, reason = "reqwest needs some provider, although this client uses no TLS")]
pub fn http_client() -> reqwest::ClientBuilder {
    tokio_rustls::rustls::crypto::ring::default_provider().install_default().ok();
    reqwest::Client::builder().tls_certs_only([]).no_proxy()
}

#[track_caller]
pub fn link_in(text: &str) -> String {
    text.split_whitespace()
        .find(|word| word.contains("/sign-in/"))
        .unwrap_or_else(|| panic!("{text}"))
        .to_owned()
}

/// Reads the QR code in a picture, as a phone's camera would.
#[track_caller]
pub fn scan(picture: &Path) -> String {
    succeeds(Command::new("zbarimg").args(["--quiet", "--raw", "--nodbus"]).arg(picture)).trim().to_owned()
}
