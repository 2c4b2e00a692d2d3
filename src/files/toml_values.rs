//! Hands parsed TOML to serde, with an error type of our own.
//!
//! The toml crate keeps only the English text of serde's errors. With our own error type, serde tells us
//! the unknown key and the known ones as data, so that a message can suggest a cure.

use std::fmt::Display;

use serde::de::{self, DeserializeSeed, Expected, IntoDeserializer, Unexpected, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};
use serde_spanned::de::{SpannedDeserializer, is_spanned};
use toml::Spanned;
use toml::de::{DeString, DeValue};

use crate::text::{quoted, unknown_word};

#[derive(Debug, thiserror::Error)]
pub enum ValueError {
    /// The reader of the value replaces this with a message, because it knows which type was wanted.
    #[error("this value does not fit here")]
    WrongType,
    #[error("{message}")]
    Explained { message: String, offset: Option<usize> },
}

impl ValueError {
    /// Returns the place in the file of the key or value that is wrong.
    pub fn offset(&self) -> Option<usize> {
        match self {
            Self::WrongType => None,
            Self::Explained { offset, .. } => *offset,
        }
    }

    /// Gives the error a place in the file, unless it already has a more exact one.
    fn at(self, offset: usize) -> Self {
        Self::Explained { offset: self.offset().or(Some(offset)), message: self.to_string() }
    }
}

impl de::Error for ValueError {
    fn custom<T: Display>(message: T) -> Self {
        Self::Explained { message: message.to_string(), offset: None }
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        Self::custom(unknown_word("key", key, known))
    }

    fn missing_field(key: &'static str) -> Self {
        Self::custom(format!("the key {key:?} is missing here; add it"))
    }

    fn invalid_type(_: Unexpected, _: &dyn Expected) -> Self {
        Self::WrongType
    }

    fn invalid_value(_: Unexpected, _: &dyn Expected) -> Self {
        Self::WrongType
    }

    fn invalid_length(_: usize, _: &dyn Expected) -> Self {
        Self::WrongType
    }
}

pub struct ValueReader<'de>(pub Spanned<DeValue<'de>>);

impl<'de> ValueReader<'de> {
    /// Reads the value. If it has the wrong type, the error tells the user to write `wanted` instead.
    fn read_as<V: Visitor<'de>>(self, wanted: &str, visitor: V) -> Result<V::Value, ValueError> {
        let found = match self.0.get_ref() {
            DeValue::String(text) => format!("the text {}", quoted(text)),
            DeValue::Integer(_) | DeValue::Float(_) => "this number".to_owned(),
            DeValue::Boolean(truth) => truth.to_string(),
            DeValue::Datetime(_) => "a date".to_owned(),
            DeValue::Array(_) => "a list".to_owned(),
            DeValue::Table(_) => "a section".to_owned(),
        };
        self.deserialize_any(visitor).map_err(|error| match error {
            ValueError::WrongType => de::Error::custom(format!("{found} does not fit here; write {wanted}")),
            explained @ ValueError::Explained { .. } => explained,
        })
    }

    fn read_with<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, ValueError> {
        let offset = self.0.span().start;
        seed.deserialize(self).map_err(|error| error.at(offset))
    }
}

impl<'de> Deserializer<'de> for ValueReader<'de> {
    type Error = ValueError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        match self.0.into_inner() {
            DeValue::String(text) => visitor.visit_str(&text),
            DeValue::Integer(number) => visitor.visit_i64(
                i64::from_str_radix(number.as_str(), number.radix())
                    .map_err(|_| de::Error::custom("this number is too large; put it in quotes"))?,
            ),
            DeValue::Float(number) => {
                visitor.visit_f64(number.as_str().parse().map_err(|_| ValueError::WrongType)?)
            }
            DeValue::Boolean(truth) => visitor.visit_bool(truth),
            DeValue::Datetime(date) => visitor.visit_string(date.to_string()),
            DeValue::Array(items) => visitor.visit_seq(ListReader(items.into_iter())),
            DeValue::Table(table) => {
                visitor.visit_map(TableReader { entries: table.into_iter(), value: None })
            }
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        visitor.visit_some(self)
    }

    fn deserialize_u16<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        self.read_as("a whole number from 0 to 65535, without quotes", visitor)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        self.read_as("text in quotes", visitor)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        self.read_as("a list in square brackets", visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        self.read_as("a section of keys", visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        _fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        if is_spanned(name) {
            let span = self.0.span();
            return visitor.visit_map(SpannedDeserializer::new(self, span));
        }
        self.deserialize_map(visitor)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u32 u64 f32 f64 char str bytes byte_buf unit unit_struct newtype_struct
        tuple tuple_struct enum identifier ignored_any
    }
}

impl<'de> IntoDeserializer<'de, ValueError> for ValueReader<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

struct ListReader<Items>(Items);

impl<'de, Items: Iterator<Item = Spanned<DeValue<'de>>>> de::SeqAccess<'de> for ListReader<Items> {
    type Error = ValueError;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, ValueError> {
        self.0.next().map(|item| ValueReader(item).read_with(seed)).transpose()
    }
}

struct TableReader<'de, Entries> {
    entries: Entries,
    /// The value of the key that was read last.
    value: Option<Spanned<DeValue<'de>>>,
}

impl<'de, Entries> de::MapAccess<'de> for TableReader<'de, Entries>
where
    Entries: Iterator<Item = (Spanned<DeString<'de>>, Spanned<DeValue<'de>>)>,
{
    type Error = ValueError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, ValueError> {
        let Some((key, value)) = self.entries.next() else {
            return Ok(None);
        };
        self.value = Some(value);
        ValueReader(Spanned::new(key.span(), DeValue::String(key.into_inner()))).read_with(seed).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, ValueError> {
        ValueReader(self.value.take().ok_or(ValueError::WrongType)?).read_with(seed)
    }
}
