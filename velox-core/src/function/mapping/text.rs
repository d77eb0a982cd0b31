//! Text and bytes. A borrowed result that points into an argument is not copied.

#![allow(unsafe_code)]

use std::borrow::Cow;
use std::fmt::Display;

use super::{Cause, LaneKind, LaneValue, Read, Reject, Source, TypeAnalysis, Write};
use crate::function::TypePattern;
use crate::types::{DecimalSpec, Type, TypeKind};
use crate::vector::Builder;

macro_rules! string_types {
    ($sql:ident, $shape:ty, $push:ident, $lane:ident: $($rust:ty),*) => {$(
        // SAFETY: all types of this shape have this SQL type, or check the kind.
        unsafe impl TypeAnalysis for $rust {
            type Shape = $shape;

            fn pattern() -> TypePattern {
                TypePattern::Exact(Type::$sql)
            }
        }

        // SAFETY: one view is appended, and only text goes to VARCHAR. Only references are slices in a lane.
        unsafe impl Write for $rust {
            const LANE: LaneKind = LaneKind::$lane;

            #[inline(always)]
            unsafe fn write(self, out: &mut Builder, _: &mut Cause) {
                assert!(matches!(TypeKind::$sql, TypeKind::Varchar) || out.kind() == TypeKind::Varbinary);
                // SAFETY: as the caller promised, and as checked.
                unsafe { out.$push(self[..].as_ref()) }
            }

            #[inline(always)]
            fn into_lane(self, _: DecimalSpec, _: impl FnOnce(&dyn Display)) -> LaneValue {
                if matches!(Self::LANE, LaneKind::Slice) { LaneValue::of_slice(self[..].as_ref()) } else { LaneValue::FAILED }
            }
        }
    )*};
}

string_types!(Varchar, String, push_borrowed, Slice: &str);
string_types!(Varchar, String, push_borrowed, None: Cow<'_, str>);
string_types!(Varchar, String, push_copied, None: String, Box<str>);
string_types!(Varbinary, Vec<u8>, push_borrowed, Slice: &[u8]);
string_types!(Varbinary, Vec<u8>, push_borrowed, None: Cow<'_, [u8]>);

// SAFETY: a VARCHAR vector holds UTF-8.
unsafe impl<'a> Read<'a> for &'a str {
    #[inline(always)]
    unsafe fn read<const LANES: bool>(source: Source<'a>, row: usize) -> Result<Self, Reject> {
        // SAFETY: as the caller promised.
        Ok(unsafe { std::str::from_utf8_unchecked(source.strings.get(row)) })
    }
}

// SAFETY: the kind is checked.
unsafe impl<'a> Read<'a> for &'a [u8] {
    #[inline(always)]
    unsafe fn read<const LANES: bool>(source: Source<'a>, row: usize) -> Result<Self, Reject> {
        assert!(source.vector.kind().is_string());
        // SAFETY: as the caller promised, and as checked.
        Ok(unsafe { source.strings.get(row) })
    }
}

macro_rules! owned_text {
    ($($rust:ty),*) => {$(
        // SAFETY: it is read as `&str` is.
        unsafe impl<'a> Read<'a> for $rust {
            #[inline(always)]
            unsafe fn read<const LANES: bool>(source: Source<'a>, row: usize) -> Result<Self, Reject> {
                // SAFETY: as the caller promised.
                unsafe { <&str>::read::<LANES>(source, row) }.map(Self::from)
            }
        }
    )*};
}

owned_text!(String, Box<str>, Cow<'a, str>);

/// Text that goes from a register straight into its view, or else a `T`.
pub(crate) enum AsciiOr<T> {
    /// Up to 12 characters, the first in the lowest byte, and then zeros.
    Ascii {
        len: u32,
        characters: u128,
    },
    Other(T),
}

// SAFETY: it has the shape and the pattern of `String`.
unsafe impl<T> TypeAnalysis for AsciiOr<T> {
    type Shape = String;

    fn pattern() -> TypePattern {
        String::pattern()
    }
}

// SAFETY: one view of text is appended, or `T` sets the cause.
unsafe impl<T: Write<Shape = String>> Write for AsciiOr<T> {
    const NULLABLE: bool = T::NULLABLE;
    const CAN_FAIL: bool = T::CAN_FAIL;

    #[inline(always)]
    unsafe fn write(self, out: &mut Builder, cause: &mut Cause) {
        const ASCII: u128 = u128::from_ne_bytes([0x7f; 16]);
        // SAFETY: as the caller promised. A view of up to 12 bytes is inline, and ASCII is UTF-8.
        unsafe {
            match self {
                Self::Ascii { len, characters } => {
                    out.push_unchecked(characters << 32 & ASCII | u128::from(len.min(12)))
                }
                Self::Other(text) => text.write(out, cause),
            }
        }
    }
}
