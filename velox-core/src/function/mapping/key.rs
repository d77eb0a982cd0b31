//! The values that arrays and maps can be searched for quickly.

use std::ops::Range;

use super::{Comparable, Orderable, TypeAnalysis, Variable};
use crate::value::time::Date;
use crate::vector::Flat;

/// What [`Array::position`](super::Array::position) and [`Map::lookup`](super::Map::lookup) search for: an integer, a
/// `Date`, a `&str`, a `Comparable` or an `Orderable`.
pub trait Key: TypeAnalysis + Copy {
    /// The first of these rows that equals it.
    #[doc(hidden)]
    fn find_in(self, vector: &Flat, rows: Range<usize>) -> Option<usize>;
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Key for $integer {
            #[inline(always)]
            fn find_in(self, vector: &Flat, rows: Range<usize>) -> Option<usize> {
                vector.find_number(rows, self)
            }
        }
    )*};
}

integers!(i8 i16 i32 i64);

impl Key for Date {
    #[inline(always)]
    fn find_in(self, vector: &Flat, rows: Range<usize>) -> Option<usize> {
        vector.find_number(rows, self.days())
    }
}

impl Key for &str {
    #[inline(always)]
    fn find_in(self, vector: &Flat, rows: Range<usize>) -> Option<usize> {
        vector.find_bytes(rows, self.as_bytes())
    }
}

macro_rules! any_type {
    ($($Value:ident)*) => {$(
        impl<T: Variable> Key for $Value<'_, T> {
            #[inline(always)]
            fn find_in(self, vector: &Flat, rows: Range<usize>) -> Option<usize> {
                let (own, row) = self.location();
                vector.find(rows, own, row)
            }
        }
    )*};
}

any_type!(Comparable Orderable);
