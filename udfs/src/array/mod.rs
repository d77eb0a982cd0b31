//! Functions of arrays. Positions count from 1, and negative ones from the end.

mod access;
mod build;
mod comparator;
mod gather;
mod integers;
mod join;
mod lambda;
mod order;
mod reshape;
mod seen;
mod sets;
mod sums;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

pub(crate) use gather::{take_or_null, valid_entries};
pub(crate) use lambda::{search, true_entries};
pub(crate) use seen::{Members, Seen};
use velox_core::prelude::*;
use velox_core::types::TypeKind;
use velox_core::vector::Flat;

/// The most elements that `repeat`, `sequence` and their like produce for one value.
const MAX_ELEMENTS: usize = 1_000_000;

/// The most values, at all depths, in an array that is made of copies of others.
const MAX_TOTAL: usize = 20_000_000;

/// An array whose elements may be NULL.
type List<'a, T> = Array<'a, Option<T>>;

#[derive(Clone, Copy, Debug, thiserror::Error)]
enum ArrayError {
    #[error("array positions start at 1")]
    ZeroPosition,
    #[error("the position is outside the array")]
    OutOfBounds,
    #[error("{0} cannot be negative")]
    Negative(&'static str),
    #[error("the result would have more than {MAX_ELEMENTS} elements")]
    TooLarge,
    #[error("the result would hold more than {MAX_TOTAL} values in all")]
    TooManyInAll,
    #[error("{0}")]
    Other(&'static str),
}

/// `count` as a number of elements, if a result may be that large.
fn checked_count(count: i128) -> Result<usize, ArrayError> {
    let count = usize::try_from(count)
        .map_err(|_| if count < 0 { ArrayError::Negative("the count") } else { ArrayError::TooLarge })?;
    if count > MAX_ELEMENTS { Err(ArrayError::TooLarge) } else { Ok(count) }
}

/// The values in these rows of a vector, at all depths.
#[inline(always)]
fn total_values(vector: &Flat, rows: Range<usize>) -> usize {
    if vector.kind().is_number() { rows.len() } else { total_with_parts(vector, rows) }
}

fn total_with_parts(vector: &Flat, rows: Range<usize>) -> usize {
    let inner = match vector.kind() {
        TypeKind::Array | TypeKind::Map => vector.offsets()[rows.start] as usize..vector.offsets()[rows.end] as usize,
        // Copies share their text until they are stored. Each 16 bytes of it count as a value.
        TypeKind::Varchar | TypeKind::Varbinary => return rows.map(|row| 1 + vector.bytes(row).len() / 16).sum(),
        _ => rows.clone(),
    };
    rows.len() + vector.children().iter().map(|child| total_values(child, inner.clone())).sum::<usize>()
}

#[inline]
fn check_total(values: usize) -> Result<(), ArrayError> {
    if values > MAX_TOTAL { Err(ArrayError::TooManyInAll) } else { Ok(()) }
}

/// Passes if a result may hold that many copies of these rows of a vector.
#[inline]
fn check_copies((vector, rows): (&Flat, Range<usize>), copies: usize) -> Result<(), ArrayError> {
    check_total(total_values(vector, rows).saturating_mul(copies))
}

/// The `count` greatest items, in descending order.
pub(crate) fn top<T: Ord>(items: impl Iterator<Item = T>, count: usize) -> impl Iterator<Item = T> {
    let mut items = items.map(Reverse);
    // The top of the heap is the least item that is kept.
    let mut kept: BinaryHeap<_> = items.by_ref().take(count).collect();
    for item in items {
        if let Some(mut least) = kept.peek_mut().filter(|least| item < **least) {
            *least = item;
        }
    }
    kept.into_sorted_vec().into_iter().map(|Reverse(item)| item)
}

/// The index of a SQL position among `len` elements, if there is one.
#[inline(always)]
fn index_of(position: i64, len: usize) -> Result<Option<usize>, ArrayError> {
    index_or_end(position, len).map(|index| (index < len).then_some(index))
}

/// As [`index_of`], with `len` for a position outside the array, which takes no branch.
#[inline(always)]
fn index_or_end(position: i64, len: usize) -> Result<usize, ArrayError> {
    match position {
        0 => Err(ArrayError::ZeroPosition),
        _ => Ok((if position > 0 { position - 1 } else { position + len as i64 } as usize).min(len)),
    }
}
