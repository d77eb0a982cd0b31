//! Failures of single rows, which wait to be raised, cancelled or turned into NULL.

use std::any::Any;
use std::fmt::{self, Display};
use std::sync::Arc;

use crate::Error;
use crate::types::{Type, TypeKind, comma_separated};
use crate::vector::growth::refusal;
use crate::vector::{Selection, Vector};

/// How many characters of an argument a message shows.
const SHOWN_CHARACTERS: usize = 60;

/// Why one row failed. Cheap to clone, and worded only when it is raised.
#[derive(Clone, Debug, Default)]
pub struct RowError(Option<Arc<Detail>>);

#[derive(Debug)]
struct Detail {
    call: Option<(&'static str, Vec<Vector>, usize)>,
    /// The target, if the call is a cast.
    cast_to: Option<Type>,
    cause: String,
}

impl RowError {
    /// An error with this whole message.
    pub fn new(message: impl Display) -> Self {
        Self(Some(Arc::new(Detail { call: None, cast_to: None, cause: message.to_string() })))
    }

    /// An error whose message names the function and the values of `arguments` in `row`.
    pub fn in_call(function: &'static str, arguments: &[Vector], row: usize, cause: impl Display) -> Self {
        Self(Some(Arc::new(Detail {
            call: Some((function, arguments.to_vec(), row)),
            cast_to: None,
            cause: cause.to_string(),
        })))
    }

    /// The same cause, as the failure of casting `row` of `argument` to `target`.
    pub(crate) fn in_cast(&self, argument: &Vector, row: usize, target: &Type) -> Self {
        Self(self.0.as_ref().map(|detail| {
            Arc::new(Detail {
                call: Some(("cast", vec![argument.clone()], row)),
                cast_to: Some(target.clone()),
                cause: detail.cause.clone(),
            })
        }))
    }

    /// The error of a function that panicked on `row`.
    pub fn panic(function: &'static str, arguments: &[Vector], row: usize, payload: &(dyn Any + Send)) -> Error {
        refusal(payload, |cause| format!("{function}: {cause}"))
            .unwrap_or_else(|| unwound(payload, |cause| Self::in_call(function, arguments, row, cause).to_string()))
    }
}

/// The error for what was caught unwinding: a panic, or the refusal of too large a batch.
pub(crate) fn unwound(payload: &(dyn Any + Send), worded: impl Fn(&str) -> String) -> Error {
    let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
    refusal(payload, &worded)
        .unwrap_or_else(|| Error::Panic(worded(&format!("panicked: {}", text.unwrap_or("no message")))))
}

impl Display for RowError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(detail) = &self.0 else {
            return f.write_str("a row failed");
        };
        if let Some((function, arguments, row)) = &detail.call {
            write!(f, "{function}({}", comma_separated(arguments.iter().map(|argument| shown(argument, *row))))?;
            match &detail.cast_to {
                Some(target) => write!(f, " AS {target}): ")?,
                None => f.write_str("): ")?,
            }
        }
        f.write_str(&detail.cause)
    }
}

impl From<RowError> for Error {
    fn from(error: RowError) -> Self {
        Error::Function(error.to_string())
    }
}

/// Takes the first characters of a text, and then fails, so that the rest of a huge value is never printed.
struct Start {
    text: String,
    room: usize,
}

impl fmt::Write for Start {
    fn write_str(&mut self, part: &str) -> fmt::Result {
        part.chars().try_for_each(|character| {
            self.room = self.room.checked_sub(1).ok_or(fmt::Error)?;
            self.text.push(character);
            Ok(())
        })
    }
}

fn shown(argument: &Vector, row: usize) -> String {
    if matches!(argument.ty(), Type::Function(_)) {
        return "<lambda>".into();
    }
    let Some(Ok(value)) = (row < argument.len()).then(|| argument.slice(row, 1).flatten()) else {
        return "?".into();
    };
    let mut start = Start { text: String::new(), room: SHOWN_CHARACTERS };
    let is_cut = fmt::write(&mut start, format_args!("{}", value.display(0))).is_err();
    let text = start.text + if is_cut { "..." } else { "" };
    if value.kind() == TypeKind::Varchar && !value.is_null(0) {
        format!("'{}'", text.replace('\'', "''"))
    } else {
        text
    }
}

/// The rows of one batch that have failed.
#[derive(Clone, Debug, Default)]
pub struct RowErrors {
    quiet: bool,
    entries: Vec<(u32, RowError)>,
}

impl RowErrors {
    /// No errors yet. If `quiet`, as under `try()`, only the rows are kept and no message is built.
    pub fn new(quiet: bool) -> Self {
        Self { quiet, entries: Vec::new() }
    }

    /// Whether messages are dropped.
    #[inline]
    pub fn is_quiet(&self) -> bool {
        self.quiet
    }

    /// Whether no row has failed.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Fails `row`.
    #[inline]
    pub fn push(&mut self, row: usize, error: impl FnOnce() -> RowError) {
        self.entries.push((row as u32, if self.quiet { RowError::default() } else { error() }));
    }

    /// Takes over the errors of `other`.
    pub fn append(&mut self, mut other: RowErrors) {
        self.entries.append(&mut other.entries);
    }

    /// Cancels the errors of the rows that do not pass `keep`.
    pub fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        self.entries.retain(|(row, _)| keep(*row as usize));
    }

    /// Each failed row and its error, in the order recorded. A row can recur.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &RowError)> {
        self.entries.iter().map(|(row, error)| (*row as usize, error))
    }

    /// The failed rows, out of `len`.
    pub fn rows(&self, len: usize) -> Selection {
        Selection::from_rows(len, self.iter().map(|(row, _)| row))
    }

    /// Raises the error of the first failed row, if there is one.
    pub fn check(&self) -> crate::Result<()> {
        self.iter().min_by_key(|(row, _)| *row).map_or(Ok(()), |(_, error)| Err(error.clone().into()))
    }
}
