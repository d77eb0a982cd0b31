//! `Option` is NULL, and `Err` fails the row.

#![allow(unsafe_code)]

use std::fmt::Display;

use super::{Cause, LaneKind, LaneValue, Read, Reject, Source, TypeAnalysis, Write};
use crate::function::TypePattern;
use crate::types::DecimalSpec;
use crate::vector::{Builder, Flat};

// SAFETY: the shape and the pattern are both `T`'s.
unsafe impl<T: TypeAnalysis> TypeAnalysis for Option<T> {
    type Shape = T::Shape;

    fn pattern() -> TypePattern {
        T::pattern()
    }
}

// SAFETY: only rows that are not NULL are passed on.
unsafe impl<'a, T: Read<'a>> Read<'a> for Option<T> {
    const NULLABLE: bool = true;
    const DENSE: bool = T::DENSE;
    const IS_ANY_DECIMAL: bool = T::IS_ANY_DECIMAL;
    const CAN_FAIL: bool = T::CAN_FAIL;
    const CAN_REJECT_NULL: bool = T::CAN_REJECT_NULL;

    #[inline(always)]
    fn may_reject(vector: &Flat) -> bool {
        T::may_reject(vector)
    }

    #[inline(always)]
    unsafe fn read<const LANES: bool>(source: Source<'a>, row: usize) -> Result<Self, Reject> {
        // SAFETY: as the caller promised; the lane of a nullable argument has a validity byte per row.
        unsafe {
            let is_null = if LANES { *source.validity.add(row) == 0 } else { source.is_null(row) };
            if is_null { Ok(None) } else { T::read::<LANES>(source, row).map(Some) }
        }
    }
}

// SAFETY: one row is appended either way.
unsafe impl<T: Write> Write for Option<T> {
    const LANE: LaneKind = T::LANE;
    const NULLABLE: bool = true;
    const CAN_FAIL: bool = T::CAN_FAIL;

    #[inline(always)]
    unsafe fn write(self, out: &mut Builder, cause: &mut Cause) {
        match self {
            // SAFETY: as the caller promised.
            Some(value) => unsafe { value.write(out, cause) },
            None => out.push_null(),
        }
    }

    #[inline(always)]
    fn into_lane(self, decimal: DecimalSpec, fail: impl FnOnce(&dyn Display)) -> LaneValue {
        match self {
            Some(value) => value.into_lane(decimal, fail),
            None => LaneValue::NULL,
        }
    }
}

// SAFETY: the shape and the pattern are both `T`'s.
unsafe impl<T: TypeAnalysis, E> TypeAnalysis for Result<T, E> {
    type Shape = T::Shape;

    fn pattern() -> TypePattern {
        T::pattern()
    }
}

// SAFETY: a row is appended, or the cause is set.
unsafe impl<T: Write, E: Display> Write for Result<T, E> {
    const LANE: LaneKind = T::LANE;
    const NULLABLE: bool = T::NULLABLE;
    const CAN_FAIL: bool = true;

    #[inline(always)]
    unsafe fn write(self, out: &mut Builder, cause: &mut Cause) {
        match self {
            // SAFETY: as the caller promised.
            Ok(value) => unsafe { value.write(out, cause) },
            Err(error) => cause.set(&Chain(&error)),
        }
    }

    #[inline(always)]
    fn into_lane(self, decimal: DecimalSpec, fail: impl FnOnce(&dyn Display)) -> LaneValue {
        match self {
            Ok(value) => value.into_lane(decimal, fail),
            Err(error) => {
                fail(&Chain(&error));
                LaneValue::FAILED
            }
        }
    }
}

/// An error in the alternate form, which gives an `anyhow` error's whole chain.
struct Chain<'e, E>(&'e E);

impl<E: Display> Display for Chain<'_, E> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:#}", self.0)
    }
}
