//! How the steps of aggregate, window and table functions fail. Unlike a row's error, it ends the query.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::scalar::fail_invalid_maps;
use super::{CallSite, RowError};
use crate::types::comma_separated;
use crate::vector::{Builder, Flat, Vector};
use crate::{Error, Result};

/// Why a step failed. One word wide, so that loops return it in a register.
#[doc(hidden)]
#[derive(Debug)]
pub struct Failure(Box<Reason>);

#[derive(Debug)]
enum Reason {
    /// The author's words, which do not yet name the call.
    Cause(String),
    Worded(Error),
}

impl Failure {
    #[cold]
    pub(crate) fn new(cause: impl Display) -> Self {
        // The alternate form gives an `anyhow` error's whole chain.
        Self(Box::new(Reason::Cause(format!("{cause:#}"))))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(Box::new(Reason::Worded(error)))
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &*self.0 {
            Reason::Cause(cause) => cause.fmt(f),
            Reason::Worded(error) => error.fmt(f),
        }
    }
}

type Work<'w> = &'w mut dyn FnMut() -> Result<(), Failure>;

impl CallSite {
    /// Runs author code that is about no one row. Its failure or panic names the function.
    pub(super) fn guard(&self, work: Work<'_>) -> Result<()> {
        self.guard_rows(&[], &|| None, work)
    }

    /// Runs author code over rows. Its failure or panic names the arguments of the row that `at` then gives.
    pub(super) fn guard_rows(&self, args: &[Vector], at: &dyn Fn() -> Option<usize>, work: Work<'_>) -> Result<()> {
        let worded = |cause: &str| match at() {
            Some(row) => RowError::in_call(self.function().name, args, row, cause).to_string(),
            None => self.worded(cause),
        };
        match catch_unwind(AssertUnwindSafe(work)) {
            Ok(Ok(())) => Ok(()),
            Ok(Err(Failure(reason))) => Err(match *reason {
                Reason::Cause(cause) => Error::Function(worded(&cause)),
                Reason::Worded(error) => error,
            }),
            Err(payload) => Err(super::unwound(&*payload, worded)),
        }
    }

    /// The cause, after the function's name and argument types.
    pub(super) fn worded(&self, cause: impl Display) -> String {
        format!("{}({}): {cause}", self.function().name, comma_separated(self.argument_types()))
    }

    /// The vector, unless one of its maps has a NULL or repeated key.
    pub(super) fn checked(&self, results: Builder) -> Result<Flat> {
        let mut first = None;
        let results = fail_invalid_maps(results.finish(), &mut |_, cause| first = first.take().or(Some(cause)));
        first.map_or(Ok(results), |cause| Err(Error::Function(self.worded(cause))))
    }
}
