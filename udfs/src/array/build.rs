//! Making arrays from other values.

use velox_core::prelude::*;
use velox_core::value::time::DateUnit;

use super::{ArrayError, check_copies, checked_count};

/// An array of one value, a number of times.
///
/// ```sql
/// repeat('ab', 3) => [ab, ab, ab]
/// repeat(1, 2000000) => error
/// repeat(lpad('', 1000000, 'a'), 1000000) => error
/// repeat(repeat(1, 1000000), 1000000) => error
/// ```
#[udf]
fn repeat<'a>(value: Option<Any<'a, T1>>, count: i32) -> Result<impl Iterator<Item = Option<Any<'a, T1>>>, ArrayError> {
    let count = checked_count(count.into())?;
    value.map(Any::location).map_or(Ok(()), |(vector, row)| check_copies((vector, row..row + 1), count))?;
    Ok(std::iter::repeat_n(value, count))
}

/// How many steps from `start` stay within `stop`, counting the start.
#[inline(always)]
fn steps(start: i64, stop: i64, step: i64) -> Result<usize, ArrayError> {
    match stop.abs_diff(start).checked_div(step.unsigned_abs()) {
        None => Err(ArrayError::Other("the step cannot be zero")),
        Some(_) if stop.cmp(&start) == 0.cmp(&step) => Err(ArrayError::Other("the step leads away from the stop")),
        Some(steps) => checked_count(i128::from(steps) + 1),
    }
}

/// The integers, dates or timestamps from `start` to `stop`. Without a step they move by 1, or by
/// a day, towards `stop`.
///
/// ```sql
/// sequence(3, 1) => [3, 2, 1]
/// sequence(1, 10, 4) => [1, 5, 9]
/// sequence(DATE '2027-01-31', DATE '2027-03-31', INTERVAL '1' MONTH) => [2027-01-31, 2027-02-28, 2027-03-31]
/// ```
#[udf(name = "sequence")]
fn integers_by(start: i64, stop: i64, step: i64) -> Result<impl Iterator<Item = i64>, ArrayError> {
    // The true value lies between the start and the stop, even where the product alone would not fit.
    Ok((0..steps(start, stop, step)? as i64).map(move |index| start.wrapping_add(step.wrapping_mul(index))))
}

#[udf(name = "sequence")]
fn integers(start: i64, stop: i64) -> Result<impl Iterator<Item = i64>, ArrayError> {
    integers_by(start, stop, if stop < start { -1 } else { 1 })
}

#[inline(always)]
fn days(start: Date, stop: Date, step: i64) -> Result<impl Iterator<Item = Date>, ArrayError> {
    Ok(integers_by(start.days().into(), stop.days().into(), step)?.map(|days| Date::from_days(days as i32)))
}

#[udf(name = "sequence")]
fn dates(start: Date, stop: Date) -> Result<impl Iterator<Item = Date>, ArrayError> {
    days(start, stop, if stop < start { -1 } else { 1 })
}

#[udf(name = "sequence")]
fn dates_by_days(start: Date, stop: Date, step: IntervalDayTime) -> Result<impl Iterator<Item = Date>, ArrayError> {
    const DAY: i64 = 86_400_000_000;
    if step.micros() % DAY != 0 {
        return Err(ArrayError::Other("the step between dates must be whole days"));
    }
    days(start, stop, step.micros() / DAY)
}

#[udf(name = "sequence")]
fn timestamps(
    start: Timestamp,
    stop: Timestamp,
    step: IntervalDayTime,
) -> Result<impl Iterator<Item = Timestamp>, ArrayError> {
    Ok(integers_by(start.ticks(), stop.ticks(), step.micros())?.map(Timestamp::from_ticks))
}

/// Each value is counted from `start`, so that a short month does not shift those after it.
fn months<T: Copy + Ord>(
    start: T,
    stop: T,
    step: IntervalYearMonth,
    date: fn(T) -> Date,
    add: fn(T, i64) -> Option<T>,
) -> Result<impl Iterator<Item = T>, ArrayError> {
    let month = |value| i64::from(date(value).year()) * 12 + i64::from(date(value).month());
    let step = i64::from(step.months());
    steps(0, stop.cmp(&start) as i64, step)?;
    let values = integers_by(0, month(stop) - month(start), step)?.map_while(move |months| add(start, months));
    Ok(values.filter(move |value| if step > 0 { *value <= stop } else { *value >= stop }))
}

#[udf(name = "sequence")]
fn dates_by_months(start: Date, stop: Date, step: IntervalYearMonth) -> Result<impl Iterator<Item = Date>, ArrayError> {
    months(start, stop, step, |date| date, |date, months| date.add_months(months).ok())
}

#[udf(name = "sequence")]
fn timestamps_by_months(
    start: Timestamp,
    stop: Timestamp,
    step: IntervalYearMonth,
) -> Result<impl Iterator<Item = Timestamp>, ArrayError> {
    months(start, stop, step, Timestamp::date, |timestamp, months| timestamp.plus(months, DateUnit::Month).ok())
}
