//! An argument of a window function, for all rows of the partition.

use std::cell::{Cell, OnceCell};
use std::ops::Range;

use super::partition::{Part, Scope};
use super::{NullTreatment, WindowLayout};
use crate::function::mapping::{Read, Reader, Reject, Write};
use crate::vector::Flat;

/// The values of one argument, in the partition's order. NULL is `None`.
pub struct WindowColumn<'a, T> {
    values: Reader<'a, T>,
    part: &'a Part<'a>,
    first: usize,
    len: usize,
}

/// Finds the rows that are not NULL in constant time.
pub(super) struct ValidRows {
    rows: Vec<u32>,
    /// For each row, and for the end, how many of `rows` come before it.
    before: Vec<u32>,
}

impl ValidRows {
    fn of(vector: &Flat) -> Self {
        let (mut rows, mut before) = (Vec::new(), vec![0]);
        for row in 0..vector.len() {
            rows.extend((!vector.is_null(row)).then_some(row as u32));
            before.push(rows.len() as u32);
        }
        Self { rows, before }
    }
}

impl<T: Read<'static>> WindowColumn<'static, T> {
    /// A column for a unit test. It is never freed.
    pub fn of<V: Write>(values: impl IntoIterator<Item = V>) -> Self {
        let vector = Flat::of(values).leak();
        let values = vector.reader().expect("the values are not of the column's type");
        let layout = WindowLayout { partitions: &[], peers: &[], frames: &[], ignore_nulls: false };
        let scope = Box::leak(Box::new(Scope {
            layout,
            rows: Cell::default(),
            peers: Cell::default(),
            invalid: Cell::default(),
        }));
        let part = Box::leak(Box::new(Part { scope, valid_rows: OnceCell::new() }));
        Self { values, part, first: 0, len: vector.len() }
    }
}

impl<'a, T: Read<'a>> WindowColumn<'a, T> {
    /// The rows of `values` that are in the present partition.
    #[inline(always)]
    pub(super) fn new(values: Reader<'a, T>, part: &'a Part<'a>) -> Self {
        let (first, end) = part.scope.rows.get();
        Self { values, part, first, len: end - first }
    }

    /// The number of rows in the partition.
    #[inline]
    #[expect(clippy::len_without_is_empty, reason = "a partition has a row")]
    pub fn len(self) -> usize {
        self.len
    }

    /// The value in `row`, unless it is NULL or past the end.
    #[inline]
    pub fn get(self, row: usize) -> Option<T> {
        let row = (row < self.len).then(|| self.first + row)?;
        let value = self.values.get(row);
        if let Err(Reject::Invalid(cause)) = value {
            self.part.scope.invalid.update(|known| known.or(Some((row, cause))));
        }
        value.ok()
    }

    /// The value in each row.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Option<T>> + DoubleEndedIterator + Clone {
        (0..self.len).map(move |row| self.get(row))
    }

    /// The row at position `n` among `rows`, from 0. With IGNORE NULLS only rows with a value count.
    /// It takes constant time.
    #[inline]
    pub fn nth_row(self, rows: Range<usize>, n: usize, nulls: NullTreatment) -> Option<usize> {
        self.find(rows, nulls, |mut counted| counted.nth(n))
    }

    /// As [`Self::nth_row`], counting from the last row backwards.
    #[inline]
    pub fn nth_row_back(self, rows: Range<usize>, n: usize, nulls: NullTreatment) -> Option<usize> {
        self.find(rows, nulls, |mut counted| counted.nth_back(n))
    }

    #[inline]
    fn find(
        self,
        rows: Range<usize>,
        nulls: NullTreatment,
        pick: impl Fn(Range<usize>) -> Option<usize>,
    ) -> Option<usize> {
        let [start, end] = [rows.start, rows.end].map(|row| row.min(self.len));
        if nulls == NullTreatment::Respect || self.values.vector().nulls().is_none() {
            return pick(start..end);
        }
        let valid = self.part.valid_rows.get_or_init(|| ValidRows::of(self.values.vector()));
        let found = pick(valid.before[self.first + start] as usize..valid.before[self.first + end] as usize)?;
        Some(valid.rows[found] as usize - self.first)
    }
}

impl<T> Clone for WindowColumn<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for WindowColumn<'_, T> {}
