//! Decimals, stored as `i64` up to 18 digits and as `i128` above.

#![allow(unsafe_code)]

use std::fmt::Display;

use super::{Cause, LaneKind, LaneValue, Read, Reject, Source, TypeAnalysis, Variable, Write};
use crate::function::TypePattern;
use crate::types::{DecimalSpec, Type};
use crate::value::number::{AnyDecimal, Decimal};
use crate::vector::Builder;

const OF_ANOTHER_TYPE: &str = "the decimal that the function returned is not of the result's type";

/// A number of digits, as a type.
pub struct Digits<const P: u8>;

/// Makes a decimal whose precision is out of range no SQL value.
pub trait Precision {}

macro_rules! precisions {
    ($($digits:literal)*) => { $(#[diagnostic::do_not_recommend] impl Precision for Digits<$digits> {})* };
}

precisions!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38);

#[inline(always)]
unsafe fn unscaled(source: Source<'_>, row: usize, is_short: bool) -> i128 {
    // SAFETY: the caller passes the storage of the source's type, and a row that exists.
    unsafe { if is_short { source.value::<i64>(row).into() } else { source.value(row) } }
}

#[inline(always)]
unsafe fn push(out: &mut Builder, unscaled: i128, is_short: bool) {
    // SAFETY: the caller passes the storage of the builder's type.
    unsafe { if is_short { out.push_unchecked(unscaled as i64) } else { out.push_unchecked(unscaled) } }
}

// SAFETY: the shape is the type itself.
unsafe impl<const P: u8, const S: u8> TypeAnalysis for Decimal<P, S> {
    type Shape = Self;

    fn pattern() -> TypePattern {
        TypePattern::Exact(Type::Decimal(const { DecimalSpec::of(P, S) }))
    }
}

// SAFETY: the storage follows from `P`.
unsafe impl<'a, const P: u8, const S: u8> Read<'a> for Decimal<P, S>
where
    Digits<P>: Precision,
{
    const DENSE: bool = P <= DecimalSpec::MAX_SHORT_PRECISION;

    #[inline(always)]
    unsafe fn read<const LANES: bool>(source: Source<'a>, row: usize) -> Result<Self, Reject> {
        // SAFETY: as the caller promised.
        Ok(Self::from_unscaled_unchecked(unsafe { unscaled(source, row, Self::DENSE) }))
    }
}

// SAFETY: the storage follows from `P`.
unsafe impl<const P: u8, const S: u8> Write for Decimal<P, S>
where
    Digits<P>: Precision,
{
    const LANE: LaneKind = LaneKind::Bytes(if P <= DecimalSpec::MAX_SHORT_PRECISION { 8 } else { 16 });

    #[inline(always)]
    unsafe fn write(self, out: &mut Builder, _: &mut Cause) {
        // SAFETY: as the caller promised.
        unsafe { push(out, self.unscaled(), P <= DecimalSpec::MAX_SHORT_PRECISION) }
    }

    #[inline(always)]
    fn into_lane(self, _: DecimalSpec, _: impl FnOnce(&dyn Display)) -> LaneValue {
        LaneValue::of(self.unscaled() as u128)
    }
}

// SAFETY: reading and writing look at the vector's own precision.
unsafe impl<P: Variable, S: Variable> TypeAnalysis for AnyDecimal<P, S> {
    type Shape = Self;

    fn pattern() -> TypePattern {
        TypePattern::Decimal(P::NAME, S::NAME)
    }
}

// SAFETY: the source tells the storage.
unsafe impl<'a, P: Variable, S: Variable> Read<'a> for AnyDecimal<P, S> {
    const DENSE: bool = true;
    const IS_ANY_DECIMAL: bool = true;

    #[inline(always)]
    unsafe fn read<const LANES: bool>(source: Source<'a>, row: usize) -> Result<Self, Reject> {
        let spec = source.decimal;
        // SAFETY: as the caller promised.
        let unscaled = unsafe { unscaled(source, row, if LANES { !source.has_long_lane } else { spec.is_short() }) };
        Ok(source.decimal_type().value(unscaled))
    }
}

// SAFETY: the storage follows from the builder's precision, which the value must have.
unsafe impl<P: Variable, S: Variable> Write for AnyDecimal<P, S> {
    const LANE: LaneKind = LaneKind::AnyDecimal;
    const CAN_FAIL: bool = true;

    #[inline(always)]
    unsafe fn write(self, out: &mut Builder, cause: &mut Cause) {
        let spec = out.decimal();
        if (self.precision(), self.scale()) != (spec.precision(), spec.scale()) {
            return cause.set(&OF_ANOTHER_TYPE);
        }
        // SAFETY: as the caller promised.
        unsafe { push(out, self.unscaled(), spec.is_short()) }
    }

    #[inline(always)]
    fn into_lane(self, spec: DecimalSpec, fail: impl FnOnce(&dyn Display)) -> LaneValue {
        let is_of_type = (self.precision() == spec.precision()) & (self.scale() == spec.scale());
        if !is_of_type {
            fail(&OF_ANOTHER_TYPE);
        }
        std::hint::select_unpredictable(is_of_type, LaneValue::of(self.unscaled() as u128), LaneValue::FAILED)
    }
}
