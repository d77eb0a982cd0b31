//! The limit on what one step may make of a batch.
//!
//! Rows that are each within their limits can together be larger than memory. Vectors grow in too many places for each
//! to return an error, so a refusal unwinds, with no panic message, to whatever would catch a panic. It ends the query:
//! under `try()` it would make a row's value depend on the rows beside it.

use std::any::Any;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::Flat;
use crate::types::TypeKind;
use crate::{Error, Result};

/// By how many bytes a buffer may exceed the largest vector that it is made from.
pub(super) const MAX_GROWTH: usize = 1 << 30;

const REFUSAL: &str = "the values for one batch of rows would take more than 1 GiB beyond what they are made from";

/// The bytes that a buffer made from `inputs` may take.
pub(super) fn allowance(inputs: &[&Flat]) -> usize {
    MAX_GROWTH + inputs.iter().map(|input| input.memory_size()).max().unwrap_or(0)
}

/// Passes if the values of all the vectors may be copied into one.
pub(crate) fn check_joining(vectors: &[Flat]) -> Result<()> {
    /// Text is shared, so it does not count.
    fn bytes(vector: &Flat, rows: Range<usize>) -> usize {
        let own = rows.len() * vector.kind().width().max(4);
        let offsets = vector.kind().has_offsets().then(|| vector.offsets());
        let inner = offsets.map_or(rows.clone(), |offsets| offsets[rows.start] as usize..offsets[rows.end] as usize);
        own + vector.children().iter().map(|child| bytes(child, inner.clone())).sum::<usize>()
    }
    let total: usize = vectors.iter().map(|vector| bytes(vector, 0..vector.len())).sum();
    if total > MAX_GROWTH {
        Err(Error::Limit("the arrays for one batch of rows would take more than 1 GiB".into()))
    } else {
        Ok(())
    }
}

/// How many values fit in that many bytes. A builder spends four on a NULL, so none counts for less.
pub(super) fn rows_within(bytes: usize, kind: TypeKind) -> usize {
    (bytes / kind.width().max(4)).min(i32::MAX as usize)
}

#[cold]
pub(super) fn refuse() -> ! {
    resume_unwind(Box::new(REFUSAL))
}

/// The error, if what unwound was a refusal.
pub(crate) fn refusal(payload: &(dyn Any + Send), worded: impl FnOnce(&str) -> String) -> Option<Error> {
    (payload.downcast_ref() == Some(&REFUSAL)).then(|| Error::Limit(worded(REFUSAL)))
}

/// Runs `work`, and turns a refusal into its error.
pub(crate) fn refusing<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|payload| Err(refusal(&*payload, str::to_owned).unwrap_or_else(|| resume_unwind(payload))))
}
