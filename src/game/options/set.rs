//! What every struct of options has in common: it is parsed from keys and text, and written back to them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::text::{Scalar, unknown_word};

/// A struct whose fields are options, each known by a key.
pub trait OptionSet: Default {
    fn keys() -> Vec<&'static str>;

    /// Parses `text` into the option that `key` names. Returns `false` if there is no such option here.
    fn set_if_known(&mut self, key: &str, text: &str) -> Result<bool, String>;

    /// Returns the options that are given, as [`OptionSet::parse`] would read them.
    fn to_text(&self) -> Vec<(String, String)>;

    fn set(&mut self, key: &str, text: &str) -> Result<(), String> {
        if self.set_if_known(key, text)? { Ok(()) } else { Err(unknown_word("key", key, &Self::keys())) }
    }

    /// Parses keys and their text. If a key comes twice, the later text counts.
    fn parse(pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Result<Self, String> {
        let mut options = Self::default();
        for (key, text) in pairs {
            options.set(key.as_ref(), text.as_ref())?;
        }
        Ok(options)
    }
}

/// The form in which serde carries a struct of options, so that what arrives passes the usual checks.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct TextOptions(pub(super) BTreeMap<String, OptionText>);

/// The text of one option. In TOML or JSON it may also be a number, `true`, `false` or a list of texts.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "ScalarOrList")]
pub struct OptionText(pub String);

#[derive(Deserialize)]
#[serde(untagged, expecting = "write text in quotes here, or a list of times like [\"20m\", \"40m\"]")]
enum ScalarOrList {
    List(Vec<String>),
    Scalar(Scalar),
}

impl From<ScalarOrList> for OptionText {
    fn from(written: ScalarOrList) -> Self {
        Self(match written {
            ScalarOrList::List(items) => items.join(","),
            ScalarOrList::Scalar(scalar) => scalar.into_text(),
        })
    }
}

/// Implements the conversions that `#[serde(try_from = "TextOptions", into = "TextOptions")]` needs.
macro_rules! serde_as_text {
    ($name:ident) => {
        impl TryFrom<TextOptions> for $name {
            type Error = String;

            fn try_from(options: TextOptions) -> Result<Self, String> {
                Self::parse(options.0.into_iter().map(|(key, text)| (key, text.0)))
            }
        }

        impl From<$name> for TextOptions {
            fn from(options: $name) -> Self {
                Self(options.to_text().into_iter().map(|(key, text)| (key, OptionText(text))).collect())
            }
        }
    };
}

/// Declares a struct of options from a table, so that each option is written down only once.
///
/// A row `key: Type as Format => field` gives the struct a field `key: Option<Type>`. The option's text
/// is read and written by `Format`, which is an `OptionFormat`, and its value goes to `field` of the target.
macro_rules! option_table {
    (
        $(#[$doc:meta])*
        pub struct $name:ident for $target:ty {
            $($key:ident: $value:ty as $format:ty => $($field:ident).+,)+
        }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(try_from = "TextOptions", into = "TextOptions")]
        pub struct $name {
            $(pub $key: Option<$value>,)+
        }

        impl $name {
            /// Returns options in which everything is given, with the values that `target` has.
            pub fn of(target: &$target) -> Self {
                Self { $($key: Some(Clone::clone(&target.$($field).+)),)+ }
            }

            /// Copies the options that are given into `target`, in the order of the table.
            pub(super) fn write_into(&self, target: &mut $target) {
                $(if let Some(value) = &self.$key {
                    Clone::clone_from(&mut target.$($field).+, value);
                })+
            }
        }

        impl OptionSet for $name {
            fn keys() -> Vec<&'static str> {
                vec![$(stringify!($key)),+]
            }

            fn set_if_known(&mut self, key: &str, text: &str) -> Result<bool, String> {
                match key {
                    $(stringify!($key) => self.$key = Some(<$format>::parse_option(key, text)?),)+
                    _ => return Ok(false),
                }
                Ok(true)
            }

            fn to_text(&self) -> Vec<(String, String)> {
                let texts = [$((stringify!($key), self.$key.as_ref().map(<$format>::write))),+];
                texts.into_iter().filter_map(|(key, text)| Some((key.to_owned(), text?))).collect()
            }
        }

        super::set::serde_as_text!($name);
    };
}

pub(super) use {option_table, serde_as_text};
