//! `greatest`, `least` and `clamp`. Short argument lists have their own overloads, which vectorize.

use velox_core::function::mapping::Read;
use velox_core::prelude::*;

use super::SqlOrd;

#[inline(always)]
fn larger<T: SqlOrd>(a: T, b: T) -> T {
    if a.less(b) { b } else { a }
}

#[inline(always)]
fn smaller<T: SqlOrd>(a: T, b: T) -> T {
    if b.less(a) { b } else { a }
}

/// The larger value, or NULL if either is NULL. NaN is greatest.
///
/// ```sql
/// greatest(1, 2) => 2
/// greatest(1e0, nan()) => NaN
/// greatest(1, NULL) => NULL
/// ```
#[udf(name = "greatest", total, T = [i32, i64, f32, f64, &str, Date, Timestamp])]
fn greatest_of_two<T: SqlOrd>(a: T, b: T) -> T {
    larger(a, b)
}

/// The smaller value, or NULL if either is NULL. NaN is greatest.
///
/// ```sql
/// least('b', 'a') => a
/// least(1.5e0, nan()) => 1.5
/// ```
#[udf(name = "least", total, T = [i32, i64, f32, f64, &str, Date, Timestamp])]
fn least_of_two<T: SqlOrd>(a: T, b: T) -> T {
    smaller(a, b)
}

/// The larger decimal, in a type that holds both.
///
/// ```sql
/// greatest(DECIMAL '1.25', DECIMAL '10.5') => 10.50
/// ```
#[udf(name = "greatest", total)]
fn greatest_decimal(a: AnyDecimal<P1, S1>, b: AnyDecimal<P1, S1>) -> AnyDecimal<P1, S1> {
    if a.unscaled() < b.unscaled() { b } else { a }
}

/// The smaller decimal, in a type that holds both.
///
/// ```sql
/// least(DECIMAL '1.25', 1) => 1.00
/// ```
#[udf(name = "least", total)]
fn least_decimal(a: AnyDecimal<P1, S1>, b: AnyDecimal<P1, S1>) -> AnyDecimal<P1, S1> {
    if b.unscaled() < a.unscaled() { b } else { a }
}

/// The largest of three values, or NULL if any is NULL.
///
/// ```sql
/// greatest(1, 3, 2) => 3
/// ```
#[udf(name = "greatest", total, T = [i32, i64, f64])]
fn greatest_of_three<T: SqlOrd>(a: T, b: T, c: T) -> T {
    larger(larger(a, b), c)
}

/// The smallest of three values, or NULL if any is NULL.
///
/// ```sql
/// least(3, 1, 2) => 1
/// ```
#[udf(name = "least", total, T = [i32, i64, f64])]
fn least_of_three<T: SqlOrd>(a: T, b: T, c: T) -> T {
    smaller(smaller(a, b), c)
}

/// The largest of any number of values, in the order of `ORDER BY`, or NULL if any is NULL.
///
/// ```sql
/// greatest(1, 4, 2, 3) => 4
/// greatest('a', 'c', 'b') => c
/// ```
#[udf(T = [i64, f64, Orderable<'_, T1>])]
fn greatest<'a, T: SqlOrd + Read<'a>>(first: T, rest: Variadic<'a, T>) -> T {
    rest.iter().fold(first, larger)
}

/// The smallest of any number of values, in the order of `ORDER BY`, or NULL if any is NULL.
///
/// ```sql
/// least(4, 2, 1, 3) => 1
/// least(true, false) => false
/// ```
#[udf(T = [i64, f64, Orderable<'_, T1>])]
fn least<'a, T: SqlOrd + Read<'a>>(first: T, rest: Variadic<'a, T>) -> T {
    rest.iter().fold(first, smaller)
}

/// `x` moved into the range from `low` to `high`. NaN stays NaN, and `high` wins if it is below `low`.
///
/// ```sql
/// clamp(15, 1, 10) => 10
/// clamp(nan(), 1, 10) => NaN
/// ```
#[udf(total, T = [i8, i16, i32, i64, f32, f64])]
fn clamp<T: PartialOrd>(x: T, low: T, high: T) -> T {
    let raised = if x < low { low } else { x };
    if raised > high { high } else { raised }
}
