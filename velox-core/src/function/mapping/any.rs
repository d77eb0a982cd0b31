//! A value whose type each query binds.

#![allow(unsafe_code)]

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use super::{Cause, Read, Reject, Source, TypeAnalysis, Unnamed, Variable, Write};
use crate::function::TypePattern;
use crate::function::signature::Constraint;
use crate::types::Type;
use crate::vector::{Builder, Flat, Word};

/// A value of any type, which is not NULL. Arguments and results with the same variable `T` have
/// the same type. It can be returned, printed and inspected; nothing is copied until it is returned.
pub struct Any<'a, T = Unnamed, const NEEDS: u8 = 0> {
    vector: &'a Flat,
    row: usize,
    /// Read once, for values that may be compared many times.
    word: Option<Word>,
    variable: PhantomData<T>,
}

/// An [`Any`] that has `Eq` and `Hash`, by the rules of its logical type.
pub type Comparable<'a, T = Unnamed> = Any<'a, T, 1>;

/// An [`Any`] that has `Ord` too, by the rules of its logical type.
pub type Orderable<'a, T = Unnamed> = Any<'a, T, 2>;

impl<T, const NEEDS: u8> Any<'static, T, NEEDS> {
    /// A value for a unit test. It is never freed.
    pub fn of(value: impl Write) -> Self {
        Self::at(Flat::of([value]).leak(), 0).expect("an `Any` is not NULL")
    }
}

impl<'a, T, const NEEDS: u8> Any<'a, T, NEEDS> {
    /// The value in one row of a vector, unless it is NULL.
    #[inline]
    pub fn at(vector: &'a Flat, row: usize) -> Option<Self> {
        assert!(row < vector.len());
        let word = if NEEDS > 0 { vector.word(row) } else { None };
        (!vector.is_null(row)).then_some(Self { vector, row, word, variable: PhantomData })
    }

    /// The logical type.
    #[inline]
    pub fn ty(self) -> &'a Type {
        self.vector.ty()
    }

    /// The vector that holds the value, and its row there.
    #[inline]
    pub fn location(self) -> (&'a Flat, usize) {
        (self.vector, self.row)
    }

    /// The value as `V`, if that is its type.
    pub fn get<V: Read<'a>>(self) -> Option<V> {
        self.vector.get(self.row)
    }
}

impl<T, const NEEDS: u8> Clone for Any<'_, T, NEEDS> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const NEEDS: u8> Copy for Any<'_, T, NEEDS> {}

impl<T, const NEEDS: u8> fmt::Display for Any<'_, T, NEEDS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.vector.display(self.row).fmt(f)
    }
}

impl<T, const NEEDS: u8> fmt::Debug for Any<'_, T, NEEDS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

// These two are out of line, so that the way of words is small enough to be in line.
#[inline(never)]
fn equals_slowly(vector: &Flat, row: usize, other: &Flat, other_row: usize) -> bool {
    vector.equals(row, other, other_row)
}

#[inline(never)]
fn hash_slowly(vector: &Flat, row: usize, state: &mut impl Hasher) {
    vector.hash(row, state);
}

macro_rules! equality {
    ($($Value:ident)*) => {$(
        impl<T> PartialEq for $Value<'_, T> {
            #[inline(always)]
            fn eq(&self, other: &Self) -> bool {
                match (self.word, other.word) {
                    (Some(word), Some(other)) => word.ordered == other.ordered,
                    _ => equals_slowly(self.vector, self.row, other.vector, other.row),
                }
            }
        }

        impl<T> Eq for $Value<'_, T> {}

        impl<T> Hash for $Value<'_, T> {
            #[inline(always)]
            fn hash<H: Hasher>(&self, state: &mut H) {
                match self.word {
                    Some(word) => word.hash(state),
                    None => hash_slowly(self.vector, self.row, state),
                }
            }
        }
    )*};
}

equality!(Comparable Orderable);

impl<T> PartialOrd for Orderable<'_, T> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Orderable<'_, T> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.word, other.word) {
            (Some(word), Some(other)) => word.ordered.cmp(&other.ordered),
            _ => self.vector.compare(self.row, other.vector, other.row),
        }
    }
}

// SAFETY: reading assumes no storage, and writing checks the type.
unsafe impl<T: Variable, const NEEDS: u8> TypeAnalysis for Any<'_, T, NEEDS> {
    type Shape = Any<'static, T>;

    fn pattern() -> TypePattern {
        TypePattern::Variable(
            T::NAME,
            [Constraint::None, Constraint::Comparable, Constraint::Orderable][usize::from(NEEDS)],
        )
    }
}

// SAFETY: what is read is checked.
unsafe impl<'a, T: Variable, const NEEDS: u8> Read<'a> for Any<'a, T, NEEDS> {
    #[inline(always)]
    unsafe fn read<const LANES: bool>(source: Source<'a>, row: usize) -> Result<Self, Reject> {
        // SAFETY: the form is the source's own, and the row exists.
        let word = source.words.filter(|_| NEEDS > 0).map(|form| unsafe { form.read(source.values, row) });
        Ok(Self { vector: source.vector, row, word, variable: PhantomData })
    }
}

// SAFETY: one row is copied, after its type is checked.
unsafe impl<T: Variable, const NEEDS: u8> Write for Any<'_, T, NEEDS> {
    #[inline(always)]
    unsafe fn write(self, out: &mut Builder, _: &mut Cause) {
        // SAFETY: an `Any` is a row that exists, and is not NULL.
        unsafe { out.push_value(self.vector, self.row) }
    }
}
