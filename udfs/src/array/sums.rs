//! Arithmetic over the elements.

use num_traits::Float;
use velox_core::prelude::*;

use super::{ArrayError, List};

/// The sum of the elements that are not NULL; 0 if there are none.
///
/// ```sql
/// array_sum(ARRAY[1, NULL, 2]) => 3
/// array_sum(ARRAY[9223372036854775807, 1]) => error
/// ```
#[udf(total, T = [i32, i64])]
fn array_sum<T: Number + Into<i128>>(numbers: List<'_, T>) -> Result<i64, Overflow> {
    numbers.iter().flatten().map(T::into).sum::<i128>().try_into().map_err(|_| Overflow)
}

#[udf(name = "array_sum", total, T = [f32, f64])]
fn sum_floats<T: Number + Into<f64>>(numbers: List<'_, T>) -> f64 {
    numbers.iter().flatten().fold(0.0, |sum, number| sum + number.into())
}

/// The mean of the elements that are not NULL; NULL if there are none.
///
/// ```sql
/// array_average(ARRAY[1e0, NULL, 2e0]) => 1.5
/// ```
#[udf(total)]
fn array_average(numbers: List<'_, f64>) -> Option<f64> {
    let count = numbers.iter().flatten().count();
    (count > 0).then(|| sum_floats(numbers) / count as f64)
}

/// The running sums. From the first NULL on they are NULL.
///
/// ```sql
/// array_cum_sum(ARRAY[1, 2, NULL, 4]) => [1, 3, NULL, NULL]
/// ```
#[udf(T = [i8, i16, i32, i64])]
fn array_cum_sum<T: Number + Integer>(numbers: List<'_, T>, out: &mut ArrayWriter<T>) -> Result<(), Overflow> {
    let mut sum = Some(T::default());
    for number in numbers {
        sum = sum.zip(number).map(|(sum, number)| sum.try_add(number)).transpose()?;
        out.push(sum);
    }
    Ok(())
}

#[udf(name = "array_cum_sum", T = [f32, f64])]
fn running_floats<T: Number + Float>(numbers: List<'_, T>) -> impl Iterator<Item = Option<T>> {
    numbers.iter().scan(Some(T::zero()), |sum, number| {
        *sum = sum.zip(number).map(|(sum, number)| sum + number);
        Some(*sum)
    })
}

/// The array divided by its p-norm. Unchanged if `p` or the norm is 0; NULL if an element is.
///
/// ```sql
/// array_normalize(ARRAY[1e0, 3e0], 1e0) => [0.25, 0.75]
/// array_normalize(ARRAY[REAL '0', REAL '-4e30'], REAL '2') => [0.0, -1.0]
/// ```
#[udf(T = [f32, f64])]
fn array_normalize<T: Float + Into<f64>>(numbers: &[T], p: T) -> Result<impl Iterator<Item = T>, ArrayError> {
    // In single precision, the powers would lose digits or overflow.
    let (numbers, p): (_, f64) = (numbers.iter().map(|number| Into::<f64>::into(*number)), p.into());
    let norm = match p {
        1.0 => numbers.clone().map(f64::abs).sum(),
        2.0 => numbers.clone().map(|number| number * number).sum::<f64>().sqrt(),
        0.0.. => numbers.clone().map(|number| number.abs().powf(p)).sum::<f64>().powf(p.recip()),
        _ => return Err(ArrayError::Other("p must be 0 or more")),
    };
    let divisor = if p == 0.0 || norm == 0.0 { 1.0 } else { norm };
    Ok(numbers.map(move |number| T::from(number / divisor).unwrap_or_else(T::nan)))
}
