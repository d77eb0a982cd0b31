//! Arrays, seen where they lie.

#![allow(unsafe_code)]

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use super::raw::may_reject_any;
use super::{Cause, Key, Read, Reject, Source, TypeAnalysis, Write};
use crate::function::TypePattern;
use crate::types::TypeKind;
use crate::vector::{Builder, Flat};

/// An array argument. With `Option` elements the function sees NULLs; without, an array that
/// holds one makes the result NULL.
pub struct Array<'a, T> {
    /// Of a type that `T` admits, with every row in the range readable as `T`.
    elements: &'a Flat,
    start: usize,
    end: usize,
    element: PhantomData<fn() -> T>,
}

impl<T: Read<'static>> Array<'static, T> {
    /// An array for a unit test. It is never freed.
    pub fn of<V: Write>(elements: impl IntoIterator<Item = V>) -> Self {
        let array = Flat::of([super::Items(elements.into_iter())]).leak();
        array.get(0).expect("the elements are not of the array's element type")
    }
}

impl<'a, T> Array<'a, T> {
    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.end - self.start
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.start == self.end
    }

    /// Whether an element is NULL.
    #[inline]
    pub fn has_nulls(&self) -> bool {
        self.elements.nulls().is_some_and(|nulls| (self.start..self.end).any(|row| nulls.is_null(row)))
    }

    /// The elements at these positions, counted from 0, if they exist.
    #[inline]
    pub fn slice(&self, positions: Range<usize>) -> Option<Self> {
        let exists = positions.start <= positions.end && positions.end <= self.len();
        exists.then(|| Self { start: self.start + positions.start, end: self.start + positions.end, ..*self })
    }

    /// The vector that holds the elements, and their rows there.
    #[inline]
    pub fn location(&self) -> (&'a Flat, Range<usize>) {
        (self.elements, self.start..self.end)
    }

    /// The position of the first element that equals `key`, counted from 0. It is several times faster than a loop.
    #[inline(always)]
    pub fn position(&self, key: impl Key<Shape = T::Shape>) -> Option<usize>
    where
        T: TypeAnalysis,
    {
        key.find_in(self.elements, self.start..self.end).map(|row| row - self.start)
    }

    /// Appends the elements to a builder of elements.
    #[inline(always)]
    pub(super) fn append_to(self, out: &mut Builder) {
        out.extend_from(self.elements, self.start..self.end);
    }
}

impl<'a, T: Read<'a>> Array<'a, T> {
    /// # Safety
    /// `T`'s pattern admits the type of `elements`, and the rows exist.
    #[inline(always)]
    pub(super) unsafe fn checked(elements: &'a Flat, rows: Range<usize>) -> Result<Self, Reject> {
        if may_reject_any::<T>(elements) {
            let source = Source::of(elements);
            // SAFETY: as the caller promised.
            Reject::all(rows.clone().map(|row| unsafe { source.get::<T>(row) }))?;
        }
        Ok(Self { elements, start: rows.start, end: rows.end, element: PhantomData })
    }

    /// The elements.
    #[inline(always)]
    pub fn iter(&self) -> Elements<'a, T> {
        Elements { source: Source::of(self.elements), rows: self.start..self.end, element: PhantomData }
    }

    /// The element at `position`, counted from 0.
    #[inline(always)]
    pub fn get(&self, position: usize) -> Option<T> {
        self.iter().nth(position)
    }

    /// The first element.
    #[inline]
    pub fn first(&self) -> Option<T> {
        self.iter().next()
    }

    /// The last element.
    #[inline]
    pub fn last(&self) -> Option<T> {
        self.iter().next_back()
    }
}

impl<T> Clone for Array<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Array<'_, T> {}

impl<T> fmt::Debug for Array<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.elements.slice(self.start, self.len()).fmt(f)
    }
}

/// The elements of an [`Array`].
pub struct Elements<'a, T> {
    source: Source<'a>,
    rows: Range<usize>,
    element: PhantomData<fn() -> T>,
}

impl<'a, T: Read<'a>> Elements<'a, T> {
    #[inline(always)]
    fn at(source: Source<'a>, row: usize) -> T {
        // SAFETY: the array checked its rows, so a NULL here is one that `T` takes.
        unsafe { T::read::<false>(source, row) }
            .unwrap_or_else(|_| panic!("a conversion refused a value that it had accepted"))
    }
}

impl<'a, T: Read<'a>> Iterator for Elements<'a, T> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        Some(Self::at(self.source, self.rows.next()?))
    }

    #[inline(always)]
    fn nth(&mut self, skipped: usize) -> Option<T> {
        Some(Self::at(self.source, self.rows.nth(skipped)?))
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rows.size_hint()
    }
}

impl<'a, T: Read<'a>> DoubleEndedIterator for Elements<'a, T> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<T> {
        Some(Self::at(self.source, self.rows.next_back()?))
    }
}

impl<'a, T: Read<'a>> ExactSizeIterator for Elements<'a, T> {}

impl<T> Clone for Elements<'_, T> {
    fn clone(&self) -> Self {
        Self { rows: self.rows.clone(), ..*self }
    }
}

impl<'a, T: Read<'a>> IntoIterator for Array<'a, T> {
    type Item = T;
    type IntoIter = Elements<'a, T>;

    #[inline(always)]
    fn into_iter(self) -> Elements<'a, T> {
        self.iter()
    }
}

// SAFETY: the shape follows the element's.
unsafe impl<T: TypeAnalysis> TypeAnalysis for Array<'_, T> {
    type Shape = Vec<T::Shape>;

    fn pattern() -> TypePattern {
        TypePattern::array(T::pattern())
    }
}

// SAFETY: having a child shows that the vector is an array, whose offsets stay within it.
unsafe impl<'a, T: Read<'a>> Read<'a> for Array<'a, T> {
    const CAN_FAIL: bool = T::CAN_FAIL;
    const CAN_REJECT_NULL: bool = !T::NULLABLE || T::CAN_REJECT_NULL;

    #[inline(always)]
    fn may_reject(vector: &Flat) -> bool {
        may_reject_any::<T>(&vector.children()[0])
    }

    #[inline(always)]
    unsafe fn read<const LANES: bool>(source: Source<'a>, row: usize) -> Result<Self, Reject> {
        // SAFETY: as the caller promised.
        unsafe { Self::checked(&source.vector.children()[0], source.range(row)) }
    }
}

// SAFETY: the elements' type is checked, and then the row is closed.
unsafe impl<T: TypeAnalysis> Write for Array<'_, T> {
    #[inline(always)]
    unsafe fn write(self, out: &mut Builder, _: &mut Cause) {
        self.append_to(&mut out.children()[0]);
        out.close_row();
    }
}

mod sealed {
    pub trait Sealed {}
}

/// A number that is stored as itself, so that an array of it is a slice.
pub trait Number: sealed::Sealed + crate::vector::Native + for<'a> Read<'a> + Write<Shape = Self> {}

impl<'a, T: Number> Array<'a, T> {
    /// The elements, without a copy.
    #[inline(always)]
    pub fn as_slice(&self) -> &'a [T] {
        let first = self.elements.parts().values.as_ptr().cast::<T>();
        // SAFETY: the elements are stored as this number, and the rows exist.
        unsafe { std::slice::from_raw_parts(first.add(self.start), self.len()) }
    }
}

impl<'a, T> Array<'a, Option<T>> {
    /// The same array with plain elements, unless one is NULL.
    #[inline(always)]
    pub fn without_nulls(&self) -> Option<Array<'a, T>> {
        let Self { elements, start, end, .. } = *self;
        (!self.has_nulls()).then_some(Array { elements, start, end, element: PhantomData })
    }
}

/// Arrays of plain numbers are slices too.
macro_rules! slices {
    ($($number:ty)*) => {$(
        impl sealed::Sealed for $number {}
        impl Number for $number {}

        // SAFETY: it has the shape and the pattern of an array of this number.
        unsafe impl TypeAnalysis for &[$number] {
            type Shape = Vec<$number>;

            fn pattern() -> TypePattern {
                Array::<$number>::pattern()
            }
        }

        // SAFETY: it is read as an array is.
        unsafe impl<'a> Read<'a> for &'a [$number] {
            const CAN_REJECT_NULL: bool = true;

            #[inline(always)]
            fn may_reject(vector: &Flat) -> bool {
                Array::<$number>::may_reject(vector)
            }

            #[inline(always)]
            unsafe fn read<const LANES: bool>(source: Source<'a>, row: usize) -> Result<Self, Reject> {
                if source.elements.is_null() {
                    // SAFETY: as the caller promised.
                    return Ok(unsafe { Array::<$number>::read::<LANES>(source, row) }?.as_slice());
                }
                // SAFETY: the elements are stored as this number, and the offsets ascend within them.
                unsafe {
                    let Range { start, end } = source.range(row);
                    Ok(std::slice::from_raw_parts(source.elements.cast::<$number>().add(start), end - start))
                }
            }
        }

        // SAFETY: the builder checks the width, and then the row is closed.
        unsafe impl Write for &[$number] {
            #[inline]
            unsafe fn write(self, out: &mut Builder, _: &mut Cause) {
                assert_eq!(out.kind(), TypeKind::Array);
                out.children()[0].extend_numbers(self.len(), self.iter().copied());
                out.close_row();
            }
        }

        impl<'a, const N: usize> super::Convert for &'a [$number; N] {
            type Stored = &'a [$number];
        }

        impl<'a, const N: usize> super::FromStored<'a> for &'a [$number; N] {
            type From = &'a [$number];

            #[inline(always)]
            fn from_stored(stored: Self::From) -> Result<Self, &'static str> {
                stored.try_into().map_err(|_| WRONG_LENGTH)
            }
        }
    )*};
}

pub(super) const WRONG_LENGTH: &str = "an argument does not have the number of elements that the function needs";

slices!(i8 i16 i32 i64 f32 f64);
