//! Enums that users spell out in scenarios and flags.

/// Declares an enum with `ALL`, `name`, serde, and parsing that ignores case and suggests the nearest name.
///
/// `$what` names the enum in an error, as in "unknown routing `emcp`".
#[macro_export]
macro_rules! named_enum {
    (
        $(#[$meta:meta])*
        $name:ident, $what:literal { $($(#[$variant_meta:meta])* $variant:ident = $text:literal $(| $alias:literal)*,)+ }
    ) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $(#[$meta])*
        pub enum $name { $($(#[$variant_meta])* $variant,)+ }

        impl $name {
            /// Every value, in the order that menus show them.
            pub const ALL: &'static [Self] = &[$(Self::$variant,)+];

            /// The spelling in scenarios, flags and reports.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)+ }
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::error::Error;

            fn from_str(text: &str) -> $crate::error::Result<Self> {
                let plain = text.trim().to_lowercase().replace(['_', ' '], "-");
                match plain.as_str() {
                    $($text $(| $alias)* => Ok(Self::$variant),)+
                    _ => Err($crate::error::Error::unknown($what, text, [$($text, $($alias,)*)+])),
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.pad(self.name())
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
                out.serialize_str(self.name())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> std::result::Result<Self, D::Error> {
                let text = <String as serde::Deserialize>::deserialize(input)?;
                text.parse().map_err(serde::de::Error::custom)
            }
        }

        $crate::schema_of!($name, { "type": "string", "enum": [$($text $(, $alias)*),+] });
    };
}

/// Gives a type that reads itself from text its JSON Schema.
#[cfg(feature = "schema")]
#[macro_export]
macro_rules! schema_of {
    ($name:ident, $schema:tt) => {
        impl $crate::schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut $crate::schemars::SchemaGenerator) -> $crate::schemars::Schema {
                $crate::schemars::json_schema!($schema)
            }
        }
    };
}

/// Without the `schema` feature, types have no schema.
#[cfg(not(feature = "schema"))]
#[macro_export]
macro_rules! schema_of {
    ($name:ident, $schema:tt) => {};
}

/// A sort key that orders names as people do: `node2` before `node10`.
///
/// It holds each run of letters with the number that follows it.
pub fn natural_key(name: &str) -> Vec<(String, u64)> {
    let mut key = Vec::new();
    let mut rest = name;
    while !rest.is_empty() {
        let word_length = rest.find(|c: char| c.is_ascii_digit()).unwrap_or(rest.len());
        let (word, after_word) = rest.split_at(word_length);
        let digit_count = after_word.find(|c: char| !c.is_ascii_digit()).unwrap_or(after_word.len());
        let (digits, after_digits) = after_word.split_at(digit_count);
        key.push((word.to_lowercase(), digits.parse().unwrap_or(0)));
        rest = after_digits;
    }
    key
}
