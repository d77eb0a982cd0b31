//! Arithmetic on integers and floats, and `NOT`.

use std::ops::{Add, Div, Mul, Neg, Sub};

use velox_core::prelude::*;

/// `a + b`. Overflow is an error.
///
/// ```sql
/// 2 + 3 => 5
/// 9223372036854775807 + 1 => error
/// ```
#[udf(total, T = [i8, i16, i32, i64])]
fn plus<T: Integer>(a: T, b: T) -> Result<T, Overflow> {
    a.try_add(b)
}

/// `a - b`. Overflow is an error.
///
/// ```sql
/// 2 - 3 => -1
/// -2147483647 - 2 => error
/// ```
#[udf(total, T = [i8, i16, i32, i64])]
fn minus<T: Integer>(a: T, b: T) -> Result<T, Overflow> {
    a.try_sub(b)
}

/// `a * b`. Overflow is an error.
///
/// ```sql
/// 6 * 7 => 42
/// 4294967296 * 4294967296 => error
/// ```
#[udf(total, T = [i8, i16, i32, i64])]
fn multiply<T: Integer>(a: T, b: T) -> Result<T, Overflow> {
    a.try_mul(b)
}

/// A constant to multiply by, with the range of numbers that it does not overflow on.
struct Factor {
    value: i64,
    least: i64,
    span: u64,
}

impl From<i64> for Factor {
    fn from(value: i64) -> Self {
        let (least, greatest) = match value {
            0 => (i64::MIN, i64::MAX),
            1.. => (i64::MIN / value, i64::MAX / value),
            _ => (i64::MAX / value, i64::MIN.saturating_div(value)),
        };
        Self { value, least, span: greatest.abs_diff(least) }
    }
}

/// `a * b`. With a constant, one comparison finds overflow.
///
/// ```sql
/// BIGINT '-4611686018427387904' * 2 => -9223372036854775808
/// BIGINT '4611686018427387904' * 2 => error
/// ```
#[udf(name = "multiply", total)]
fn multiply_by_constant(a: i64, b: Const<Prepared<'_, Factor, i64>>) -> Result<i64, Overflow> {
    let product = a.wrapping_mul(b.value);
    // Behind a branch, the compiler would load the factor again for each row.
    std::hint::select_unpredictable(a.wrapping_sub(b.least) as u64 <= b.span, Ok(product), Err(Overflow))
}

#[udf(name = "multiply", total)]
fn multiply_constant_by(a: Const<Prepared<'_, Factor, i64>>, b: i64) -> Result<i64, Overflow> {
    multiply_by_constant(b, a)
}

/// `a / b`, rounded toward zero.
///
/// ```sql
/// -7 / 2 => -3
/// 1 / 0 => error
/// ```
#[udf(total, T = [i8, i16, i32, i64])]
fn divide<T: Integer>(a: T, b: T) -> Result<T, ArithmeticError> {
    a.try_div(b)
}

/// `a / b`, rounded toward zero. Dividing by a constant is a multiplication.
///
/// ```sql
/// 10000000000 / 7 => 1428571428
/// 10000000000 / 0 => error
/// ```
#[udf(name = "divide", total)]
fn divide_by_constant(a: i64, b: Const<Prepared<'_, Divisor, i64>>) -> Result<i64, Overflow> {
    b.divide(a)
}

/// `a % b`: the remainder, with the sign of `a`.
///
/// ```sql
/// mod(-7, 3) => -1
/// 1 % 0 => error
/// ```
#[udf(name = "mod", total, T = [i8, i16, i32, i64])]
fn remainder<T: Integer>(a: T, b: T) -> Result<T, DivisionByZero> {
    a.try_rem(b)
}

/// `a % b`: the remainder, with the sign of `a`. Dividing by a constant is a multiplication.
///
/// ```sql
/// mod(-10000000000, 7) => -4
/// 10000000000 % 0 => error
/// ```
#[udf(name = "mod", total)]
fn remainder_by_constant(a: i64, b: Const<Prepared<'_, Divisor, i64>>) -> i64 {
    b.remainder(a)
}

/// `-x`. The smallest value of a type has no negative.
///
/// ```sql
/// -(1 + 2) => -3
/// -(-2147483647 - 1) => error
/// ```
#[udf(total, T = [i8, i16, i32, i64])]
fn negate<T: Integer>(x: T) -> Result<T, Overflow> {
    x.try_neg()
}

/// `a + b`.
///
/// ```sql
/// 1.5e0 + 1 => 2.5
/// ```
#[udf(name = "plus", total, T = [f32, f64])]
fn plus_floats<T: Add<Output = T>>(a: T, b: T) -> T {
    a + b
}

/// `a - b`.
///
/// ```sql
/// 1.5e0 - 1 => 0.5
/// ```
#[udf(name = "minus", total, T = [f32, f64])]
fn minus_floats<T: Sub<Output = T>>(a: T, b: T) -> T {
    a - b
}

/// `a * b`.
///
/// ```sql
/// 1.5e0 * 3 => 4.5
/// ```
#[udf(name = "multiply", total, T = [f32, f64])]
fn multiply_floats<T: Mul<Output = T>>(a: T, b: T) -> T {
    a * b
}

/// `a / b`. Dividing by zero gives an infinity or NaN.
///
/// ```sql
/// 7e0 / 2 => 3.5
/// 1e0 / 0 => Infinity
/// ```
#[udf(name = "divide", total, T = [f32, f64])]
fn divide_floats<T: Div<Output = T>>(a: T, b: T) -> T {
    a / b
}

/// `a % b`: the remainder, with the sign of `a`. Dividing by zero gives NaN.
///
/// ```sql
/// mod(-7.5e0, 2) => -1.5
/// 1e0 % 0 => NaN
/// ```
#[udf(name = "mod", total)]
fn remainder_of_doubles(a: f64, b: f64) -> f64 {
    // While the quotient has no more digits than a double, it is right or one too large, and the rest is exact.
    let quotient = (a / b).abs().trunc();
    let rest = quotient.mul_add(-b.abs(), a.abs());
    if quotient < (1_u64 << 53) as f64 && b.is_finite() {
        f64::copysign(if rest < 0.0 { rest + b.abs() } else { rest }, a)
    } else {
        remainder_by_digits(a, b)
    }
}

/// Out of line, since the compiler takes `%` for cheap and would compute it for every row.
#[cold]
#[inline(never)]
fn remainder_by_digits(a: f64, b: f64) -> f64 {
    a % b
}

#[udf(name = "mod", total)]
fn remainder_of_reals(a: f32, b: f32) -> f32 {
    remainder_of_doubles(a.into(), b.into()) as f32
}

/// `-x`.
///
/// ```sql
/// -(1.5e0 + 1) => -2.5
/// ```
#[udf(name = "negate", total, T = [f32, f64])]
fn negate_float<T: Neg<Output = T>>(x: T) -> T {
    -x
}

/// `NOT x`.
///
/// ```sql
/// NOT true => false
/// NOT NULL => NULL
/// ```
#[udf(total)]
fn not(x: bool) -> bool {
    !x
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constant_factor_overflows_where_std_does() {
        for value in [i64::MIN, i64::MIN + 1, -(1 << 32), -7, -2, -1, 0, 1, 2, 7, 1 << 32, i64::MAX] {
            let factor = Factor::from(value);
            let edges = [i64::MIN, factor.least, 0, factor.least.wrapping_add_unsigned(factor.span), i64::MAX];
            for a in edges.into_iter().flat_map(|edge| [-1, 0, 1].map(|step| edge.saturating_add(step))) {
                assert_eq!(multiply_by_constant(a, Const(Prepared::new(&factor))).ok(), a.checked_mul(value));
            }
        }
    }

    #[test]
    fn remainders_of_doubles_have_the_bits_of_fmod() {
        let edges = [0.0, 5e-324, f64::MIN_POSITIVE, 0.1, 0.3, 1.0, 3.0, 1e15, 9e15, 1e17, f64::MAX, f64::INFINITY];
        let near = |x: f64| [x, -x, x.next_up(), x.next_down(), x * 7.0, (x * 49.0).next_down(), x / 3.0];
        let numbers: Vec<_> = edges.into_iter().flat_map(near).chain([f64::NAN]).collect();
        for (a, b) in numbers.iter().flat_map(|a| numbers.iter().map(move |b| (*a, *b))) {
            let (ours, exact) = (super::remainder_of_doubles(a, b), a % b);
            assert!(ours.to_bits() == exact.to_bits() || ours.is_nan() && exact.is_nan(), "{a} % {b}");
        }
    }
}
