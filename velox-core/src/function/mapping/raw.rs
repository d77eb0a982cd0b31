//! The traits that give a Rust type a SQL type, and move its values in and out of vectors.

#![allow(unsafe_code)]

use std::fmt::Display;

use super::{LaneKind, LaneValue};
use crate::function::TypePattern;
use crate::types::DecimalSpec;
use crate::value::number::DecimalType;
use crate::vector::{Builder, Flat, StringReader, WordForm};

/// A Rust type that stands for a SQL type.
///
/// # Safety
/// Types with the same `Shape` have patterns that are stored alike. The one exception is a list
/// of `u8`, which is VARBINARY or an array, so code that touches lists or bytes checks the kind.
/// `IS_BYTE` is true for `u8` alone.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no SQL type",
    label = "not a SQL value",
    note = "use a number, `bool`, `&str`, `Date`, `Decimal<P, S>`, `Array<T>` or another type of docs/types.md, or add `#[derive(Row)]` to it"
)]
pub unsafe trait TypeAnalysis {
    /// One representative of the Rust types that map to the same SQL type, such as `String` for
    /// `&str` and `Option<&str>`. A writer of `T` accepts any value of `T`'s shape.
    type Shape: 'static;

    /// Whether this is `u8`, a list of which is VARBINARY.
    #[doc(hidden)]
    const IS_BYTE: bool = false;

    /// The logical type, from which the physical one follows.
    fn pattern() -> TypePattern;
}

/// Why a stored value cannot be given to a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reject {
    /// It holds a NULL that the Rust type cannot, so the result is NULL.
    Null,
    /// It is outside the Rust type, so the row fails.
    Invalid(&'static str),
}

impl Reject {
    /// Both values, or why not. A NULL in one cancels the failure of the other.
    #[inline(always)]
    pub(crate) fn both<A, B>(a: Result<A, Self>, b: Result<B, Self>) -> Result<(A, B), Self> {
        match (a, b) {
            (Ok(a), Ok(b)) => Ok((a, b)),
            (Err(Self::Null), _) | (_, Err(Self::Null)) => Err(Self::Null),
            (Err(reject), _) | (_, Err(reject)) => Err(reject),
        }
    }

    /// As [`Self::both`], for any number of values.
    #[inline(always)]
    pub(crate) fn all<T>(values: impl Iterator<Item = Result<T, Self>>) -> Result<(), Self> {
        let mut outcome = Ok(());
        for value in values {
            match value {
                Ok(_) => {}
                Err(Self::Null) => return Err(Self::Null),
                Err(invalid) => outcome = outcome.and(Err(invalid)),
            }
        }
        outcome
    }
}

/// A value that can be read from a vector that lives for `'a`.
///
/// # Safety
/// `read` is sound on any vector whose type the pattern admits.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read from a SQL value",
    label = "not a SQL value",
    note = "use a number, `bool`, `&str`, `Date`, `Decimal<P, S>`, `Array<T>` or another type of docs/types.md, or add `#[derive(Row)]` to it"
)]
pub unsafe trait Read<'a>: TypeAnalysis + Sized {
    /// Whether `read` takes a NULL row.
    const NULLABLE: bool = false;
    /// Whether `read::<true>` exists: the value is a boolean, a number of up to 8 bytes or an `AnyDecimal`.
    const DENSE: bool = false;
    /// Whether it is read from a decimal of any precision, whose lanes may be long.
    const IS_ANY_DECIMAL: bool = false;
    /// Whether `read` can give [`Reject::Invalid`].
    const CAN_FAIL: bool = false;
    /// Whether `read` can give [`Reject::Null`].
    const CAN_REJECT_NULL: bool = false;

    /// Whether `read` might reject a row of this vector.
    #[inline(always)]
    fn may_reject(_vector: &Flat) -> bool {
        Self::CAN_FAIL
    }

    /// The value in `row`. With `LANES`, `source` points at a lane, where booleans and validity
    /// are bytes.
    ///
    /// # Safety
    /// The pattern admits the source's type; the row exists, and is not NULL unless `NULLABLE`.
    unsafe fn read<const LANES: bool>(source: Source<'a>, row: usize) -> Result<Self, Reject>;
}

/// A value that can be appended to a vector.
///
/// # Safety
/// `write` appends exactly one valid row, or sets the cause. `into_lane` gives a valid value of the kind `LANE`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be written as a SQL value",
    label = "not a SQL value",
    note = "use a number, `bool`, `String`, `Date`, `Decimal<P, S>`, `Vec<T>` or another type of docs/types.md, or add `#[derive(Row)]` to it"
)]
pub unsafe trait Write: TypeAnalysis + Sized {
    /// What [`Self::into_lane`] gives.
    const LANE: LaneKind = LaneKind::None;
    /// Whether a value can be NULL.
    const NULLABLE: bool = false;
    /// Whether a value can fail its row.
    const CAN_FAIL: bool = false;

    /// Appends the value. After a failure the caller truncates `out`.
    ///
    /// # Safety
    /// The pattern admits the builder's type.
    unsafe fn write(self, out: &mut Builder, cause: &mut Cause);

    /// Appends up to `count` of the values at once, if that is faster than one by one.
    ///
    /// # Safety
    /// As for [`Self::write`].
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn write_many(_values: &mut impl Iterator<Item = Self>, _count: usize, _out: &mut Builder) {}

    /// The value for a lane. `decimal` is the result's type, if that is a decimal. `fail` gets the cause of a failure.
    #[inline(always)]
    fn into_lane(self, _decimal: DecimalSpec, _fail: impl FnOnce(&dyn Display)) -> LaneValue {
        LaneValue::FAILED
    }
}

/// A type that can be both read and written: the bound for the elements of a template.
pub trait Value<'a>: Read<'a> + Write {}

impl<'a, T: Read<'a> + Write> Value<'a> for T {}

/// The failure of the row being written, if any.
#[derive(Debug, Default)]
pub struct Cause {
    quiet: bool,
    text: Option<String>,
}

impl Cause {
    /// If `quiet`, no text is built.
    pub(crate) fn new(quiet: bool) -> Self {
        Self { quiet, text: None }
    }

    /// Fails the row. The first cause stands.
    #[cold]
    pub(crate) fn set(&mut self, cause: &dyn Display) {
        if self.text.is_none() {
            self.text = Some(if self.quiet { String::new() } else { cause.to_string() });
        }
    }

    #[inline(always)]
    pub(crate) fn is_set(&self) -> bool {
        self.text.is_some()
    }

    pub(crate) fn take(&mut self) -> Option<String> {
        self.text.take()
    }
}

/// The addresses in a vector that reading needs, as plain values that stay in registers.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub(crate) vector: &'a Flat,
    pub(crate) values: *const u8,
    pub(crate) strings: StringReader<'a>,
    /// Null if no row is NULL.
    pub(crate) validity: *const u8,
    validity_offset: usize,
    pub(crate) decimal: DecimalSpec,
    /// Whether a lane of `AnyDecimal` is 16 bytes wide and not 8, whatever the precision.
    pub(crate) has_long_lane: bool,
    pub(crate) words: Option<WordForm>,
    /// The values of the first child. Null if there is none, or if it has a NULL.
    pub(crate) elements: *const u8,
}

// SAFETY: it stands for a shared reference to the vector.
unsafe impl Send for Source<'_> {}
// SAFETY: as above.
unsafe impl Sync for Source<'_> {}

impl<'a> Source<'a> {
    #[inline(always)]
    pub(crate) fn of(vector: &'a Flat) -> Self {
        let (nulls, elements) = (vector.nulls(), vector.children().first().filter(|child| child.nulls().is_none()));
        Self {
            elements: elements.map_or(std::ptr::null(), |elements| elements.parts().values.as_ptr()),
            vector,
            values: vector.parts().values.as_ptr(),
            strings: vector.string_reader(),
            validity: nulls.map_or(std::ptr::null(), |nulls| nulls.validity().as_ptr()),
            validity_offset: nulls.map_or(0, |nulls| nulls.offset()),
            decimal: vector.ty().stored_decimal(),
            has_long_lane: false,
            words: WordForm::of(vector.ty()),
        }
    }

    /// The precision and scale of a decimal vector.
    #[inline(always)]
    pub(crate) fn decimal_type<P, S>(self) -> DecimalType<P, S> {
        DecimalType::new_unchecked(self.decimal.precision(), self.decimal.scale()).in_long_loop(self.has_long_lane)
    }

    /// # Safety
    /// Values are stored as `T`, and the row exists.
    #[inline(always)]
    pub(crate) unsafe fn value<T: Copy>(self, row: usize) -> T {
        // SAFETY: as the caller promised; a vector's buffer is aligned.
        unsafe { *self.values.cast::<T>().add(row) }
    }

    /// # Safety
    /// The row exists.
    #[inline(always)]
    pub(crate) unsafe fn is_null(self, row: usize) -> bool {
        // SAFETY: a validity bitmap has a bit for each row, after its offset.
        !self.validity.is_null()
            && !unsafe { arrow_buffer::bit_util::get_bit_raw(self.validity, self.validity_offset + row) }
    }

    /// # Safety
    /// The vector has offsets, and the row exists.
    #[inline(always)]
    pub(crate) unsafe fn range(self, row: usize) -> std::ops::Range<usize> {
        // SAFETY: there is one more offset than there are rows.
        unsafe { self.value::<u32>(row) as usize..self.value::<u32>(row + 1) as usize }
    }

    /// The value in `row`, which may be NULL.
    ///
    /// # Safety
    /// `T`'s pattern admits the vector's type, and the row exists.
    #[inline(always)]
    pub(crate) unsafe fn get<T: Read<'a>>(self, row: usize) -> Result<T, Reject> {
        // SAFETY: as the caller promised, and a NULL goes only to a type that takes it.
        unsafe { if !T::NULLABLE && self.is_null(row) { Err(Reject::Null) } else { T::read::<false>(self, row) } }
    }
}

/// Whether some row of `vector` might not be readable as `T`.
#[inline(always)]
pub(super) fn may_reject_any<'a, T: Read<'a>>(vector: &Flat) -> bool {
    !T::NULLABLE && vector.nulls().is_some() || T::may_reject(vector)
}
