//! What another engine needs to call our functions on its own Arrow data.
//!
//! A host describes a call's [`Argument`]s and resolves a [`Call`]. Each of its threads then makes
//! an [`ArgumentImporter`] and a [`Scalar`], or for the other kinds of function a [`Converter`].
//! Results leave in the host's [`Layout`].
//!
//! Invariant: the host converts no argument. They arrive in the host's types, and are converted
//! here exactly or not at all.

mod argument;
mod call;
mod decimal_pass;
mod layout;
mod library_types;
mod run;
#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use argument::Argument;
pub use call::{Call, bind};
pub use decimal_pass::DecimalPass;
pub use layout::{Layout, Strings};
pub use library_types::LibraryType;
pub use run::{ArgumentImporter, Converter, Scalar};

use crate::{Error, Result};

/// Runs `work`, and turns a panic into an error. Every callback from a host belongs inside it.
pub fn catch<T, E: From<Error>>(work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|payload| Err(crate::function::unwound(&*payload, str::to_owned).into()))
}
