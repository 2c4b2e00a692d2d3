//! The values that both the configuration and the command line take: a bus, a print queue and an address.

use std::fmt;
use std::net::SocketAddr;
use std::str::FromStr;

use crate::text::quoted;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Bus {
    System,
    Session,
    Address(String),
    None,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Queue {
    Default,
    Named(String),
    None,
}

#[derive(Clone, Copy, Debug)]
pub struct Listen(pub Option<SocketAddr>);

impl FromStr for Listen {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.to_lowercase().as_str() {
            "none" => Ok(Self(None)),
            address => address.replace("localhost:", "127.0.0.1:").parse().map(|address| Self(Some(address))).map_err(|_| {
                format!("{} is not an address and port; write \"127.0.0.1:8064\", \"0.0.0.0:8064\" for the whole network, or \"none\"", quoted(text))
            }),
        }
    }
}

impl FromStr for Bus {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.to_lowercase().as_str() {
            "system" => Ok(Self::System),
            "session" | "user" => Ok(Self::Session),
            "none" => Ok(Self::None),
            _ if text.parse::<zbus::Address>().is_ok() => Ok(Self::Address(text.to_owned())),
            _ => Err(format!(
                "{} is not a bus; write system, session, none, or an address like unix:path=/run/hall.sock",
                quoted(text)
            )),
        }
    }
}

impl fmt::Display for Bus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::System => f.write_str("the system bus"),
            Self::Session => f.write_str("the session bus"),
            Self::Address(address) => write!(f, "the bus at {address}"),
            Self::None => f.write_str("no bus"),
        }
    }
}

impl fmt::Display for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Default => "default",
            Self::Named(name) => name,
            Self::None => "none",
        })
    }
}

impl FromStr for Queue {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // These are the rules of lpadmin(8) for the name of a queue.
        let is_name = (1..=127).contains(&text.len())
            && !text.contains(|c: char| c.is_whitespace() || c.is_control() || "/\\?'\"#".contains(c));
        match text.to_lowercase().as_str() {
            "default" => Ok(Self::Default),
            "none" => Ok(Self::None),
            _ if is_name => Ok(Self::Named(text.to_owned())),
            _ => Err(format!(
                "{} cannot be a CUPS queue; use a name that `lpstat -e` lists, or default, or none",
                quoted(text)
            )),
        }
    }
}
