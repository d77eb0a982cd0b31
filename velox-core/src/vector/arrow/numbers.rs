//! Reads Arrow's numbers, decimals and times.

use std::fmt::Debug;

use arrow_array::cast::AsArray;
use arrow_array::types::Float16Type;
use arrow_buffer::{ArrowNativeType, IntervalDayTime, IntervalMonthDayNano, ScalarBuffer, i256};
use arrow_schema::{DataType, IntervalUnit, TimeUnit as ArrowUnit};

use super::decimals::{narrowed, surely_fit};
use super::import::{Source, stored};
use super::schema::arrow_unit;
use crate::Result;
use crate::types::{DecimalSpec, Type};
use crate::vector::cpu::CpuTier;
use crate::vector::{Flat, Native, Spare};

const MILLIS_PER_DAY: i64 = 86_400_000;
const MICROS_PER_DAY: i64 = MILLIS_PER_DAY * 1000;
const NANOS_PER_DAY: i64 = MICROS_PER_DAY * 1000;

fn nanos_in(unit: ArrowUnit) -> i64 {
    match unit {
        ArrowUnit::Second => 1_000_000_000,
        ArrowUnit::Millisecond => 1_000_000,
        ArrowUnit::Microsecond => 1000,
        ArrowUnit::Nanosecond => 1,
    }
}

fn nanos_to_micros(nanos: i64) -> Option<i64> {
    (nanos % 1000 == 0).then_some(nanos / 1000)
}

impl Source<'_> {
    pub(super) fn numbers(self) -> Result<Flat> {
        use DataType::*;
        let time_of_day =
            |ticks: i64, unit| ticks.checked_mul(nanos_in(unit)).filter(|nanos| (0..NANOS_PER_DAY).contains(nanos));
        match (self.array.data_type(), self.ty) {
            (Int8, Type::TinyInt) => self.shared(|_: i8| true),
            (Int16, Type::SmallInt) => self.shared(|_: i16| true),
            (Int32, Type::Integer) | (Date32, Type::Date) | (Float32, Type::Real) => self.shared(|_: i32| true),
            (Int64, Type::BigInt) | (Float64, Type::Double) => self.shared(|_: i64| true),
            (UInt8, Type::SmallInt) => self.converted(|value: u8| Some(i16::from(value))),
            (UInt16, Type::Integer) => self.converted(|value: u16| Some(i32::from(value))),
            (UInt32, Type::BigInt) => self.converted(|value: u32| Some(i64::from(value))),
            (UInt64, Type::Decimal(spec)) => self.decimals(*spec, 0, |value: u64| Some(value.into())),
            (Float16, Type::Real) => {
                let values = self.array.as_primitive::<Float16Type>().values().iter().map(|half| half.to_f32());
                Ok(Flat::from_numbers::<f32>(Type::Real, values.collect::<Vec<_>>(), self.nulls()))
            }

            (Decimal64(_, scale), Type::Decimal(spec)) if spec.is_short() && *scale == spec.scale() as i8 => {
                let limit = 10u64.pow(spec.precision().into());
                self.shared(|value: i64| value.unsigned_abs() < limit)
            }
            (Decimal128(_, scale), Type::Decimal(spec)) if !spec.is_short() && *scale == spec.scale() as i8 => {
                let limit = 10u128.pow(spec.precision().into());
                match surely_fit(&stored(self.array), spec.precision()) {
                    true => self.shared(|_: i128| true),
                    false => self.shared(|value: i128| value.unsigned_abs() < limit),
                }
            }
            _ if let Some(values) = narrowed(self.array, self.ty, &mut Spare::default()) => Ok(values),
            (Decimal32(_, scale), Type::Decimal(spec)) => self.decimals(*spec, *scale, |value: i32| Some(value.into())),
            (Decimal64(_, scale), Type::Decimal(spec)) => self.decimals(*spec, *scale, |value: i64| Some(value.into())),
            (Decimal128(_, scale), Type::Decimal(spec)) => self.decimals(*spec, *scale, Some),
            (Decimal256(_, scale), Type::Decimal(spec)) => self.decimals(*spec, *scale, i256::to_i128),

            (Date64, Type::Date) => self.converted(|millis: i64| {
                i32::try_from(millis / MILLIS_PER_DAY).ok().filter(|_| millis % MILLIS_PER_DAY == 0)
            }),
            (Time64(ArrowUnit::Nanosecond), Type::Time) => {
                self.shared(|nanos: i64| (0..NANOS_PER_DAY).contains(&nanos))
            }
            (Time64(unit), Type::Time) => self.converted(|ticks: i64| time_of_day(ticks, *unit)),
            (Time32(unit), Type::Time) => self.converted(|ticks: i32| time_of_day(ticks.into(), *unit)),
            (Timestamp(from, zone), Type::Timestamp(to)) if zone.as_deref().is_none_or(str::is_empty) => {
                self.ticks(*from, arrow_unit(*to))
            }
            (Timestamp(from, Some(_)), Type::TimestampInZone(to, _)) => self.ticks(*from, arrow_unit(*to)),

            (Duration(unit), Type::IntervalDayTime) => self.ticks(*unit, ArrowUnit::Microsecond),
            (Interval(IntervalUnit::YearMonth), Type::IntervalYearMonth) => self.shared(|_: i32| true),
            (Interval(IntervalUnit::DayTime), Type::IntervalDayTime) => self.converted(|span: IntervalDayTime| {
                i64::from(span.days).checked_mul(MICROS_PER_DAY)?.checked_add(i64::from(span.milliseconds) * 1000)
            }),
            (Interval(IntervalUnit::MonthDayNano), Type::IntervalDayTime) => {
                self.converted(|span: IntervalMonthDayNano| {
                    let micros = nanos_to_micros(span.nanoseconds).filter(|_| span.months == 0)?;
                    i64::from(span.days).checked_mul(MICROS_PER_DAY)?.checked_add(micros)
                })
            }
            (Interval(IntervalUnit::MonthDayNano), Type::IntervalYearMonth) => {
                self.converted(|span: IntervalMonthDayNano| {
                    (span.days == 0 && span.nanoseconds == 0).then_some(span.months)
                })
            }
            _ => self.mismatch(),
        }
    }

    fn ticks(self, from: ArrowUnit, to: ArrowUnit) -> Result<Flat> {
        match nanos_in(from) / nanos_in(to) {
            0 => self.converted(nanos_to_micros),
            1 => self.shared(|_: i64| true),
            factor => self.converted(|ticks: i64| ticks.checked_mul(factor)),
        }
    }

    fn decimals<S: ArrowNativeType>(
        self,
        spec: DecimalSpec,
        scale: i8,
        widen: impl Fn(S) -> Option<i128>,
    ) -> Result<Flat> {
        let zeros = u32::try_from(i32::from(spec.scale()) - i32::from(scale));
        let Some(factor) = zeros.ok().and_then(|zeros| 10i128.checked_pow(zeros)) else {
            return self.mismatch();
        };
        let largest = (10i128.pow(spec.precision().into()) - 1) / factor;
        // One unsigned comparison tests both ends of the range.
        let fitting =
            |value: S| widen(value).filter(|value| value.wrapping_add(largest) as u128 <= 2 * largest as u128);
        if spec.is_short() {
            self.converted(|value: S| fitting(value).map(|value| value as i64 * factor as i64))
        } else {
            self.converted(|value: S| fitting(value).map(|value| value * factor))
        }
    }

    /// Arrow's own buffer, once every value is seen to fit.
    fn shared<T: Native>(self, fits: impl Fn(T) -> bool) -> Result<Flat> {
        let values = stored::<T>(self.array);
        let all_fit = CpuTier::best().run(
            &mut (),
            #[inline(always)]
            |()| values.iter().fold(true, |all, value| all & fits(*value)),
        );
        let nulls = if all_fit {
            self.nulls()
        } else {
            self.hide_faults(|row| (!fits(values[row])).then(|| self.misfit(values[row])))?
        };
        Ok(Flat::from_numbers::<T>(self.ty.clone(), values, nulls))
    }

    fn converted<S: ArrowNativeType, T: Native>(self, convert: impl Fn(S) -> Option<T>) -> Result<Flat> {
        let source = stored::<S>(self.array);
        let mut all_fit = true;
        let values = source.iter().map(|value| {
            let converted = convert(*value);
            all_fit &= converted.is_some();
            converted.unwrap_or_default()
        });
        let values: ScalarBuffer<T> = values.collect::<Vec<_>>().into();
        let nulls = if all_fit {
            self.nulls()
        } else {
            self.hide_faults(|row| convert(source[row]).is_none().then(|| self.misfit(source[row])))?
        };
        Ok(Flat::from_numbers::<T>(self.ty.clone(), values, nulls))
    }

    fn misfit(self, value: impl Debug) -> String {
        format!("{value:?}, stored as {}, is not a value of {}", self.array.data_type(), self.ty)
    }
}
