//! A value whose type each query binds.

#![allow(unsafe_code)]

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::mem::discriminant;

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
        (!vector.is_null(row)).then(|| Self::new(vector, row))
    }

    #[inline(always)]
    fn new(vector: &'a Flat, row: usize) -> Self {
        Self { vector, row, word: if NEEDS > 0 { vector.word(row) } else { None }, variable: PhantomData }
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

macro_rules! equality {
    ($($Value:ident)*) => {$(
        impl<T> PartialEq for $Value<'_, T> {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                match (self.word, other.word) {
                    (Some(word), Some(other)) => word.ordered == other.ordered,
                    _ => self.vector.equals(self.row, other.vector, other.row),
                }
            }
        }

        impl<T> Eq for $Value<'_, T> {}

        impl<T> Hash for $Value<'_, T> {
            #[inline(always)]
            fn hash<H: Hasher>(&self, state: &mut H) {
                match self.word {
                    Some(word) => word.hash(state),
                    None => self.vector.hash(self.row, state),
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
        Ok(Self::new(source.vector, row))
    }
}

// SAFETY: one row is copied, after its type is checked.
unsafe impl<T: Variable, const NEEDS: u8> Write for Any<'_, T, NEEDS> {
    #[inline(always)]
    unsafe fn write(self, out: &mut Builder, _: &mut Cause) {
        assert_same_type(self.vector, out);
        out.push_from(self.vector, self.row);
    }
}

/// Only a value that did not come from the call's arguments can fail this.
#[inline(always)]
pub(crate) fn assert_same_type(source: &Flat, out: &Builder) {
    #[cold]
    fn assert_relabels(from: &Type, to: &Type) {
        assert!(from.relabels_to(to), "a value of {from} was returned as {to}");
    }
    let (from, to) = (source.ty(), out.ty());
    let is_plain =
        matches!(from, Type::Integer | Type::BigInt | Type::Real | Type::Double | Type::Varchar | Type::Date);
    if !((is_plain && discriminant(from) == discriminant(to)) || from == to) {
        assert_relabels(from, to);
    }
}
