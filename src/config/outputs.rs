//! Speech and mail, which are both off unless configured.

use std::path::PathBuf;

use serde::Deserialize;
use strum::{EnumString, IntoStaticStr, VariantNames};

use super::syntax::{Parsed, Written};
use crate::game::{Email, Switch, Word};
use crate::text::Label;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Speech {
    /// The program that reads a line on standard input and speaks it.
    pub command: Program,
    /// The program that reads a WAV file on standard input and plays it.
    pub sound: Program,
    /// Whether the files a, b and c are spoken as Anna, Bella and Cesar, and so on.
    pub file_names: bool,
}

/// A program and its arguments, which are run without a shell.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Words")]
pub struct Program {
    pub name: String,
    pub arguments: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "write a command in quotes, or its words as a list")]
enum Words {
    Line(String),
    List(Vec<String>),
}

impl TryFrom<Words> for Program {
    type Error = &'static str;

    fn try_from(words: Words) -> Result<Self, Self::Error> {
        let words = match words {
            Words::Line(line) if line.contains(['"', '\'', '|', '>']) => {
                return Err(
                    "no shell reads this command; write its words as a list, like [\"sh\", \"-c\", \"...\"]",
                );
            }
            Words::Line(line) => line.split_whitespace().map(str::to_owned).collect(),
            Words::List(words) => words,
        };
        let (name, arguments) =
            words.split_first().ok_or("the command is empty; name a program, or remove the key")?;
        Ok(Self { name: name.clone(), arguments: arguments.to_vec() })
    }
}

impl Default for Speech {
    fn default() -> Self {
        let program = |name: &str, argument: &str| Program {
            name: name.to_owned(),
            arguments: vec![argument.to_owned()],
        };
        Self { command: program("espeak-ng", "--stdin"), sound: program("aplay", "-q"), file_names: false }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SpeechKeys {
    command: Option<Program>,
    sound: Option<Program>,
    file_names: Option<Written<Switch>>,
}

impl From<SpeechKeys> for Speech {
    fn from(keys: SpeechKeys) -> Self {
        let usual = Self::default();
        Self {
            command: keys.command.unwrap_or(usual.command),
            sound: keys.sound.unwrap_or(usual.sound),
            file_names: keys.file_names.map_or(usual.file_names, |switch| switch.0),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mail {
    pub server: String,
    pub port: u16,
    pub tls: Tls,
    /// The user name, and the file that holds the password.
    pub login: Option<(String, PathBuf)>,
    pub from: Label,
    pub director: Label,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Tls {
    #[default]
    Starttls,
    Implicit,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MailKeys {
    server: Parsed<Label>,
    port: Option<u16>,
    #[serde(default)]
    tls: Written<Word<Tls>>,
    user: Option<String>,
    password_file: Option<PathBuf>,
    from: Written<Email>,
    #[serde(default)]
    director: Written<Email>,
}

impl TryFrom<MailKeys> for Mail {
    type Error = &'static str;

    fn try_from(keys: MailKeys) -> Result<Self, Self::Error> {
        if keys.user.is_some() != keys.password_file.is_some() {
            return Err("give both user and password_file, or neither");
        }
        if keys.from.0.is_empty() || keys.server.0.is_empty() || keys.server.0.as_str().contains([' ', '/']) {
            return Err(
                "mail needs a from address, and the server's host name alone, like \"smtp.example.org\"",
            );
        }
        Ok(Self {
            server: keys.server.0.to_string(),
            port: keys.port.unwrap_or(if keys.tls.0 == Tls::Implicit { 465 } else { 587 }),
            tls: keys.tls.0,
            login: keys.user.zip(keys.password_file),
            from: keys.from.0,
            director: keys.director.0,
        })
    }
}
