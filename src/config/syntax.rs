//! Wrappers that read one value of the configuration, whether or not the user put it in quotes.

use std::fmt::Display;
use std::net::IpAddr;
use std::str::FromStr;

use reqwest::Url;
use serde::{Deserialize, Deserializer, de};

use crate::game::OptionFormat;
use crate::text::Scalar;

/// A value that is read by its type's `FromStr`.
#[derive(Default)]
pub struct Parsed<T>(pub T);

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Scalar::deserialize(deserializer)?.into_text().trim().parse().map(Self).map_err(de::Error::custom)
    }
}

/// A value that is written in the same way as a game's option, such as `Written<Switch>` for on or off.
pub struct Written<Format: OptionFormat>(pub Format::Value);

impl<Format: OptionFormat<Value: Default>> Default for Written<Format> {
    fn default() -> Self {
        Self(Format::Value::default())
    }
}

impl<'de, Format: OptionFormat> Deserialize<'de> for Written<Format> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Format::parse(Scalar::deserialize(deserializer)?.into_text().trim())
            .map(Self)
            .map_err(de::Error::custom)
    }
}

/// Whether an address leads to this computer, so that nothing sent to it crosses a network.
pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}
