//! The safe way to map a Rust type: by conversion to and from one that is already mapped.

#![allow(unsafe_code)]

use std::fmt::Display;

use super::{Cause, LaneKind, LaneValue, Read, Reject, Source, TypeAnalysis, Write};
use crate::function::TypePattern;
use crate::types::{DecimalSpec, Type};
use crate::value::number::Decimal;
use crate::vector::{Builder, Flat};

/// A type that is stored as another. Add [`FromStored`] to take it as an argument, and
/// [`IntoStored`] to return it.
pub trait Convert {
    /// The type whose storage it uses.
    type Stored: TypeAnalysis;

    /// The SQL type, given that of `Stored`. It may name a row's fields, or be another type of the same kinds.
    fn pattern(stored: TypePattern) -> TypePattern {
        stored
    }
}

/// A converted type that can be an argument.
pub trait FromStored<'a>: Convert + Sized {
    /// `Stored`, or a borrowed form of it.
    type From: Read<'a, Shape = <Self::Stored as TypeAnalysis>::Shape>;

    /// Whether `from_stored` can return an error.
    const CAN_FAIL: bool = true;

    /// The value, or why the row fails.
    fn from_stored(stored: Self::From) -> Result<Self, &'static str>;
}

/// A converted type that can be a result.
pub trait IntoStored: Convert {
    /// `Stored`, or another form of it. A `Result` can fail the row.
    type Into: Write<Shape = <Self::Stored as TypeAnalysis>::Shape>;

    /// The value to store.
    fn into_stored(self) -> Self::Into;
}

/// Whether code that is sound for values of `stored` is sound for those of `labelled`.
fn is_stored_alike(stored: &TypePattern, labelled: &TypePattern) -> bool {
    match (stored, labelled, stored.to_type(), labelled.to_type()) {
        (_, _, Some(stored), Some(labelled)) => {
            // Kernels trust a decimal's precision, so a label cannot claim one.
            let claimed = labelled.backing().as_decimal();
            stored.physical_name() == labelled.physical_name()
                && claimed.is_none_or(|_| claimed == stored.backing().as_decimal())
        }
        (TypePattern::Row(a), TypePattern::Row(b), ..) => {
            a.len() == b.len() && a.iter().zip(b).all(|((_, a), (_, b))| is_stored_alike(a, b))
        }
        _ => stored == labelled,
    }
}

// SAFETY: the pattern is checked to be stored as `Stored` is.
#[diagnostic::do_not_recommend]
unsafe impl<T: Convert> TypeAnalysis for T {
    type Shape = <T::Stored as TypeAnalysis>::Shape;

    fn pattern() -> TypePattern {
        let stored = T::Stored::pattern();
        let labelled = <T as Convert>::pattern(stored.clone());
        assert!(is_stored_alike(&stored, &labelled), "{labelled} cannot be stored as {stored}");
        labelled
    }
}

// SAFETY: `From` has the same shape, so it reads the same storage.
#[diagnostic::do_not_recommend]
unsafe impl<'a, T: FromStored<'a>> Read<'a> for T {
    const NULLABLE: bool = T::From::NULLABLE;
    const DENSE: bool = T::From::DENSE;
    const IS_ANY_DECIMAL: bool = T::From::IS_ANY_DECIMAL;
    const CAN_FAIL: bool = <T as FromStored>::CAN_FAIL || T::From::CAN_FAIL;
    const CAN_REJECT_NULL: bool = T::From::CAN_REJECT_NULL;

    #[inline(always)]
    fn may_reject(vector: &Flat) -> bool {
        <T as FromStored>::CAN_FAIL || T::From::may_reject(vector)
    }

    #[inline(always)]
    unsafe fn read<const LANES: bool>(source: Source<'a>, row: usize) -> Result<Self, Reject> {
        // SAFETY: as the caller promised.
        T::from_stored(unsafe { T::From::read::<LANES>(source, row) }?).map_err(|cause| {
            // The loops leave out their handling of failure on this word, which safe code gives.
            assert!(<T as FromStored>::CAN_FAIL, "a conversion that says it cannot fail did: {cause}");
            Reject::Invalid(cause)
        })
    }
}

// SAFETY: `Into` has the same shape, so it writes the same storage.
#[diagnostic::do_not_recommend]
unsafe impl<T: IntoStored> Write for T {
    const LANE: LaneKind = T::Into::LANE;
    const NULLABLE: bool = T::Into::NULLABLE;
    const CAN_FAIL: bool = T::Into::CAN_FAIL;

    #[inline(always)]
    unsafe fn write(self, out: &mut Builder, cause: &mut Cause) {
        // SAFETY: as the caller promised.
        unsafe { self.into_stored().write(out, cause) }
    }

    #[inline(always)]
    fn into_lane(self, decimal: DecimalSpec, fail: impl FnOnce(&dyn Display)) -> LaneValue {
        self.into_stored().into_lane(decimal, fail)
    }
}

/// Maps an integer type to the narrowest SQL type that holds all its values.
macro_rules! integers {
    ($($rust:ident as $stored:ty => $into:ty, $widen:expr, $narrow:expr;)*) => {$(
        impl Convert for $rust {
            type Stored = $stored;
        }

        impl FromStored<'_> for $rust {
            type From = $stored;

            #[inline(always)]
            fn from_stored(stored: $stored) -> Result<Self, &'static str> {
                $narrow(stored).try_into().map_err(|_| concat!("an argument is outside the range of ", stringify!($rust)))
            }
        }

        impl IntoStored for $rust {
            type Into = $into;

            #[inline(always)]
            fn into_stored(self) -> Self::Into {
                $widen(self)
            }
        }
    )*};
}

type Checked<T> = Result<T, &'static str>;

integers! {
    u16 as i32 => i32, i32::from, i32::from;
    u32 as i64 => i64, i64::from, i64::from;
    usize as i64 => Checked<i64>, |n| i64::try_from(n).map_err(|_| "the result is too large for bigint"), i64::from;
    isize as i64 => i64, |n| n as i64, i64::from;
    u64 as Decimal<20, 0> => Decimal<20, 0>, |n| Decimal::from_unscaled_unchecked(i128::from(n)), Decimal::unscaled;
    i128 as Decimal<38, 0> => Checked<Decimal<38, 0>>, |n| Decimal::from_unscaled(n).map_err(|_| "the result has more than 38 digits"), Decimal::unscaled;
}

impl Convert for char {
    type Stored = String;
}

impl<'a> FromStored<'a> for char {
    type From = &'a str;

    #[inline]
    fn from_stored(text: &str) -> Result<Self, &'static str> {
        text.parse().map_err(|_| "an argument must be exactly one character")
    }
}

impl IntoStored for char {
    type Into = Character;

    #[inline]
    fn into_stored(self) -> Character {
        Character(self)
    }
}

/// A `char` on its way into a vector.
pub struct Character(char);

// SAFETY: it has the shape and the pattern of `String`.
unsafe impl TypeAnalysis for Character {
    type Shape = String;

    fn pattern() -> TypePattern {
        TypePattern::Exact(Type::Varchar)
    }
}

// SAFETY: it is written as `&str` is.
unsafe impl Write for Character {
    #[inline]
    unsafe fn write(self, out: &mut Builder, cause: &mut Cause) {
        // SAFETY: as the caller promised.
        unsafe { (&*self.0.encode_utf8(&mut [0; 4])).write(out, cause) }
    }
}
