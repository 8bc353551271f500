use std::fmt;

use itertools::Itertools;

use super::Int;

/// What a test gives and a run leaves behind.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    Int(Int),
    Truth(bool),
    Text(String),
    List(Vec<Value>),
}

impl Value {
    pub fn list(items: impl IntoIterator<Item = Int>) -> Value {
        Value::List(items.into_iter().map(Value::Int).collect())
    }

    pub fn int(&self) -> Option<&Int> {
        match self {
            Value::Int(value) => Some(value),
            _ => None,
        }
    }

    /// The items of a list. Any other value is a list of one.
    pub fn items(&self) -> &[Value] {
        match self {
            Value::List(items) => items,
            single => std::slice::from_ref(single),
        }
    }

    pub fn ints(&self) -> impl Iterator<Item = &Int> {
        self.items().iter().filter_map(Value::int)
    }

    /// Like `to_string`, but a long list or a huge number is summed up, so that a frame never waits for it.
    pub fn brief(&self) -> String {
        const ITEMS: usize = 40;
        match self {
            Value::Int(value) if value.words() > 8 => {
                format!("({} number of {} bits)", if value.is_negative() { "a negative" } else { "a" }, value.bits())
            }
            Value::List(items) => {
                let shown = items.iter().take(ITEMS).map(Value::brief).join(", ");
                if items.len() > ITEMS { format!("[{shown}, … {} items]", items.len()) } else { format!("[{shown}]") }
            }
            other => other.to_string(),
        }
    }
}

impl From<i64> for Value {
    fn from(value: i64) -> Self {
        Value::Int(value.into())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Int(value) => value.fmt(f),
            Value::Truth(value) => value.fmt(f),
            Value::Text(text) => write!(f, "\"{text}\""),
            Value::List(items) => write!(f, "[{}]", items.iter().format(", ")),
        }
    }
}
