//! Booleans, numbers, and the values that are stored as one number.

#![allow(unsafe_code)]

use std::fmt::Display;

use super::{Cause, LaneKind, LaneValue, Read, Reject, Source, TypeAnalysis, Write};
use crate::function::TypePattern;
use crate::types::{DecimalSpec, TimeUnit, Type};
use crate::value::Uuid;
use crate::value::time::{Date, IntervalDayTime, IntervalYearMonth, Time, Timestamp, ZonedTimestamp};
use crate::vector::Builder;

/// Maps `$rust` to `$sql`, stored as `$stored`, whose bits in a lane are `$bits`.
macro_rules! stored_as {
    ($($rust:ty: $sql:expr, $stored:ty, $bits:expr, $from:expr, $into:expr;)*) => {$(
        // SAFETY: the shape is the type itself.
        unsafe impl TypeAnalysis for $rust {
            type Shape = Self;

            fn pattern() -> TypePattern {
                TypePattern::Exact($sql)
            }
        }

        // SAFETY: the SQL type's kind is stored as `$stored`.
        unsafe impl<'a> Read<'a> for $rust {
            const DENSE: bool = size_of::<$stored>() <= 8;

            #[inline(always)]
            unsafe fn read<const LANES: bool>(source: Source<'a>, row: usize) -> Result<Self, Reject> {
                // SAFETY: as the caller promised.
                Ok($from(unsafe { source.value::<$stored>(row) }))
            }
        }

        // SAFETY: one slot of the kind's width is appended.
        unsafe impl Write for $rust {
            const LANE: LaneKind = LaneKind::Bytes(size_of::<$stored>());

            #[inline(always)]
            unsafe fn write(self, out: &mut Builder, _: &mut Cause) {
                // SAFETY: as the caller promised.
                unsafe { out.push_unchecked::<$stored>($into(self)) }
            }

            #[inline(always)]
            unsafe fn write_many(values: &mut impl Iterator<Item = Self>, count: usize, out: &mut Builder) {
                out.extend_numbers::<$stored>(count, values.map($into));
            }

            #[inline(always)]
            fn into_lane(self, _: DecimalSpec, _: impl FnOnce(&dyn Display)) -> LaneValue {
                LaneValue::of($bits($into(self)) as u128)
            }
        }
    )*};
}

#[inline(always)]
fn same<T>(value: T) -> T {
    value
}

#[inline(always)]
fn unpack_millis(packed: i64) -> ZonedTimestamp {
    ZonedTimestamp::from_packed(packed.into())
}

#[inline(always)]
fn pack_millis(value: ZonedTimestamp) -> i64 {
    value.packed() as i64
}

stored_as! {
    i8: Type::TinyInt, i8, same, same, same;
    i16: Type::SmallInt, i16, same, same, same;
    i32: Type::Integer, i32, same, same, same;
    i64: Type::BigInt, i64, same, same, same;
    f32: Type::Real, f32, f32::to_bits, same, same;
    f64: Type::Double, f64, f64::to_bits, same, same;
    Uuid: Type::Uuid, u128, same, Uuid::from_u128, Uuid::to_u128;
    Date: Type::Date, i32, same, Date::from_days, Date::days;
    Time: Type::Time, i64, same, Time::from_nanos_unchecked, Time::nanos;
    Timestamp<6>: Type::Timestamp(TimeUnit::Micro), i64, same, Timestamp::from_ticks, Timestamp::ticks;
    Timestamp<9>: Type::Timestamp(TimeUnit::Nano), i64, same, Timestamp::from_ticks, Timestamp::ticks;
    ZonedTimestamp<3>: Type::TimestampTz, i64, same, unpack_millis, pack_millis;
    ZonedTimestamp<9>: Type::TimestampTzNanos, i128, same, ZonedTimestamp::from_packed, ZonedTimestamp::packed;
    IntervalDayTime: Type::IntervalDayTime, i64, same, IntervalDayTime::from_micros, IntervalDayTime::micros;
    IntervalYearMonth: Type::IntervalYearMonth, i32, same, IntervalYearMonth::from_months, IntervalYearMonth::months;
}

// SAFETY: the shape is the type itself.
unsafe impl TypeAnalysis for bool {
    type Shape = Self;

    fn pattern() -> TypePattern {
        TypePattern::Exact(Type::Boolean)
    }
}

// SAFETY: a BOOLEAN vector has a bit for each row, and a lane a byte.
unsafe impl<'a> Read<'a> for bool {
    const DENSE: bool = true;

    #[inline(always)]
    unsafe fn read<const LANES: bool>(source: Source<'a>, row: usize) -> Result<Self, Reject> {
        // SAFETY: as the caller promised.
        Ok(unsafe {
            if LANES { source.value::<u8>(row) != 0 } else { arrow_buffer::bit_util::get_bit_raw(source.values, row) }
        })
    }
}

// SAFETY: a builder holds a boolean as a byte.
unsafe impl Write for bool {
    const LANE: LaneKind = LaneKind::Bytes(1);

    #[inline(always)]
    unsafe fn write(self, out: &mut Builder, _: &mut Cause) {
        // SAFETY: as the caller promised.
        unsafe { out.push_unchecked(u8::from(self)) }
    }

    #[inline(always)]
    fn into_lane(self, _: DecimalSpec, _: impl FnOnce(&dyn Display)) -> LaneValue {
        LaneValue::of(self.into())
    }
}

// SAFETY: it is stored as `i16`. Its own shape lets `Vec<u8>` and `&[u8]` share one.
unsafe impl TypeAnalysis for u8 {
    type Shape = Self;
    const IS_BYTE: bool = true;

    fn pattern() -> TypePattern {
        i16::pattern()
    }
}

// SAFETY: it is read as `i16` is.
unsafe impl<'a> Read<'a> for u8 {
    const DENSE: bool = true;
    const CAN_FAIL: bool = true;

    #[inline(always)]
    unsafe fn read<const LANES: bool>(source: Source<'a>, row: usize) -> Result<Self, Reject> {
        // SAFETY: as the caller promised.
        unsafe { source.value::<i16>(row) }
            .try_into()
            .map_err(|_| Reject::Invalid("an argument is outside the range of u8"))
    }
}

// SAFETY: it is written as `i16` is.
unsafe impl Write for u8 {
    const LANE: LaneKind = LaneKind::Bytes(2);

    #[inline(always)]
    unsafe fn write(self, out: &mut Builder, cause: &mut Cause) {
        // SAFETY: as the caller promised.
        unsafe { i16::from(self).write(out, cause) }
    }

    #[inline(always)]
    fn into_lane(self, _: DecimalSpec, _: impl FnOnce(&dyn Display)) -> LaneValue {
        LaneValue::of(self.into())
    }
}
