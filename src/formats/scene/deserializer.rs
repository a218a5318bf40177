//! A serde deserializer over parsed TOML, whose errors are written for the person who edits the scene.
//!
//! The `toml` crate's own deserializer flattens every error into a sentence about Rust types. This one receives the
//! facts through serde's error constructors: the unknown key, the valid names, and the kind of value that was wanted.

use std::fmt::{self, Display};

use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use toml::Spanned;
use toml::de::{DeInteger, DeString, DeValue};

use super::hints::suggest_name;

/// Converts a parsed TOML value to a typed one.
pub(super) fn from_toml<T: DeserializeOwned>(value: &DeValue) -> Result<T, SceneValueError> {
    T::deserialize(TomlDeserializer(value))
}

/// A key or a value that does not fit the scene format, and where it stands.
#[derive(Debug)]
pub(super) struct SceneValueError {
    problem: ValueProblem,
    /// The keys that lead from the top of the scene to the value at fault.
    keys: Vec<String>,
    /// The byte offset of the key or value at fault.
    pub offset: Option<usize>,
}

#[derive(Debug)]
enum ValueProblem {
    UnknownKey { given: String, valid: &'static [&'static str] },
    UnknownChoice { given: String, valid: &'static [&'static str] },
    MissingKey(&'static str),
    Other(String),
}

impl SceneValueError {
    fn new(problem: ValueProblem) -> Self {
        Self { problem, keys: Vec::new(), offset: None }
    }

    /// Places the error at a key or a value, unless it has been placed at something inside that value.
    fn placed_at<T>(self, item: &Spanned<T>) -> Self {
        Self { offset: self.offset.or(Some(item.span().start)), ..self }
    }

    fn under_key(mut self, key: &str) -> Self {
        self.keys.insert(0, key.to_owned());
        self
    }
}

impl Display for SceneValueError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let key = self.keys.join(".");
        match &self.problem {
            ValueProblem::UnknownKey { given, valid } => {
                write!(out, "unknown key `{given}`; {}", suggest_name(given, valid))
            }
            ValueProblem::UnknownChoice { given, valid } => {
                write!(out, "`{key}` cannot be `{given}`; {}", suggest_name(given, valid))
            }
            ValueProblem::MissingKey(missing) => write!(out, "missing key `{missing}` in `{key}`"),
            ValueProblem::Other(message) => write!(out, "`{key}`: {message}"),
        }
    }
}

impl std::error::Error for SceneValueError {}

impl de::Error for SceneValueError {
    fn custom<T: Display>(message: T) -> Self {
        Self::new(ValueProblem::Other(message.to_string()))
    }

    fn unknown_field(given: &str, valid: &'static [&'static str]) -> Self {
        Self::new(ValueProblem::UnknownKey { given: given.to_owned(), valid })
    }

    fn unknown_variant(given: &str, valid: &'static [&'static str]) -> Self {
        Self::new(ValueProblem::UnknownChoice { given: given.to_owned(), valid })
    }

    fn missing_field(key: &'static str) -> Self {
        Self::new(ValueProblem::MissingKey(key))
    }
}

#[derive(Clone, Copy)]
struct TomlDeserializer<'a, 'text>(&'a DeValue<'text>);

impl TomlDeserializer<'_, '_> {
    fn mismatch(self, wanted: impl Display) -> SceneValueError {
        let found = match self.0 {
            DeValue::String(text) => format!("string {text:?}"),
            DeValue::Integer(integer) => format!("integer `{integer}`"),
            DeValue::Float(float) => format!("decimal `{float}`"),
            DeValue::Boolean(truth) => format!("boolean `{truth}`"),
            DeValue::Datetime(_) => "a date or a time".into(),
            DeValue::Array(_) => "a list".into(),
            DeValue::Table(_) => "a table".into(),
        };
        de::Error::custom(format_args!("expected {wanted}, found {found}"))
    }

    /// Hands the value to the visitor if it is of the right kind, and otherwise says what was wanted.
    fn visit_if<'de, V: Visitor<'de>>(
        self,
        is_right_kind: bool,
        wanted: &str,
        visitor: V,
    ) -> Result<V::Value, SceneValueError> {
        if is_right_kind { de::Deserializer::deserialize_any(self, visitor) } else { Err(self.mismatch(wanted)) }
    }

    fn whole_number<T: TryFrom<i128>>(self) -> Result<T, SceneValueError> {
        let is_signed = T::try_from(-1).is_ok();
        match self.0.as_integer() {
            Some(integer) if is_signed || parse_integer::<i128>(integer)? >= 0 => parse_integer(integer),
            _ => Err(self.mismatch(if is_signed { "a whole number" } else { "a whole number, 0 or more" })),
        }
    }
}

/// Converts a TOML integer to `T`. The error omits the range of `T`, which a user would mistake for the setting's
/// range.
fn parse_integer<T: TryFrom<i128>>(integer: &DeInteger) -> Result<T, SceneValueError> {
    let value = i128::from_str_radix(integer.as_str(), integer.radix()).ok().and_then(|value| value.try_into().ok());
    value.ok_or_else(|| de::Error::custom(format_args!("{integer} is far too large")))
}

/// Defines the `deserialize_*` method of each integer type.
macro_rules! deserialize_integers {
    ($($deserialize:ident => $visit:ident),*) => {$(
        fn $deserialize<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
            visitor.$visit(self.whole_number()?)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for TomlDeserializer<'_, '_> {
    type Error = SceneValueError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        match self.0 {
            DeValue::String(text) => visitor.visit_str(text),
            DeValue::Integer(integer) => visitor.visit_i64(parse_integer(integer)?),
            DeValue::Float(float) => visitor.visit_f64(float.as_str().parse().map_err(|_| self.mismatch("a number"))?),
            DeValue::Boolean(truth) => visitor.visit_bool(*truth),
            DeValue::Datetime(_) => Err(self.mismatch(&visitor as &dyn de::Expected)),
            DeValue::Array(items) => visitor.visit_seq(TomlItems(items.iter())),
            DeValue::Table(table) => visitor.visit_map(TomlEntries { entries: table.iter(), current: None }),
        }
    }

    deserialize_integers!(
        deserialize_i8 => visit_i8, deserialize_i16 => visit_i16, deserialize_i32 => visit_i32,
        deserialize_i64 => visit_i64, deserialize_u8 => visit_u8, deserialize_u16 => visit_u16,
        deserialize_u32 => visit_u32, deserialize_u64 => visit_u64
    );

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        self.visit_if(self.0.is_float() || self.0.is_integer(), "a number", visitor)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        self.visit_if(self.0.is_bool(), "true or false", visitor)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        self.visit_if(self.0.is_str(), "a string", visitor)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        let wanted =
            if self.0.is_table() { "a list of tables, each headed [[like.this]]" } else { "a list in square brackets" };
        self.visit_if(self.0.is_array(), wanted, visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Self::Error> {
        match self.0.as_array().map(|items| items.len()) {
            Some(found) if found < length => {
                Err(de::Error::custom(format_args!("expected a list of {length} values, found {found}")))
            }
            found => self.visit_if(found.is_some(), &format!("a list of {length} values"), visitor),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &str,
        _keys: &[&str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        // Version 1 of the format also takes a list of a table's values, such as `mix = [80, 13, 3, 4]`.
        self.visit_if(self.0.is_table() || self.0.is_array(), "a table", visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &str,
        choices: &[&str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        match self.0.as_str() {
            Some(choice) => visitor.visit_enum(choice.into_deserializer()),
            None => Err(self.mismatch(format_args!("`{}`", choices.join("` or `")))),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _name: &str, visitor: V) -> Result<V::Value, Self::Error> {
        visitor.visit_newtype_struct(self)
    }

    serde::forward_to_deserialize_any! { char str bytes byte_buf unit unit_struct tuple_struct map identifier ignored_any }
}

/// The items of a TOML list that have yet to be visited.
struct TomlItems<'a, 'text>(std::slice::Iter<'a, Spanned<DeValue<'text>>>);

impl<'de> SeqAccess<'de> for TomlItems<'_, '_> {
    type Error = SceneValueError;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Self::Error> {
        let Some(item) = self.0.next() else { return Ok(None) };
        seed.deserialize(TomlDeserializer(item.get_ref())).map(Some).map_err(|error| error.placed_at(item))
    }
}

/// The entries of a TOML table that have yet to be visited.
struct TomlEntries<'a, 'text> {
    entries: toml::map::Iter<'a, Spanned<DeString<'text>>, Spanned<DeValue<'text>>>,
    /// The entry whose key has been visited and whose value comes next.
    current: Option<(&'a Spanned<DeString<'text>>, &'a Spanned<DeValue<'text>>)>,
}

impl<'de> MapAccess<'de> for TomlEntries<'_, '_> {
    type Error = SceneValueError;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Self::Error> {
        self.current = self.entries.next();
        let Some((key, _)) = self.current else { return Ok(None) };
        let name = de::value::StrDeserializer::<SceneValueError>::new(key.get_ref());
        seed.deserialize(name).map(Some).map_err(|error| error.placed_at(key))
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Self::Error> {
        let (key, value) = self.current.take().expect("serde visits a key before its value");
        seed.deserialize(TomlDeserializer(value.get_ref()))
            .map_err(|error| error.placed_at(value).under_key(key.get_ref()))
    }
}
