//! Products and distances of vectors. A NULL element makes the result NULL.

use std::iter::zip;

use num_traits::Float;
use velox_core::prelude::*;

use crate::array::Seen;

/// Sums `term` over pairs of elements, in independent lanes so that it vectorizes.
#[inline(always)]
fn sum_pairs<T: Float>(a: &[T], b: &[T], term: impl Fn(T, T) -> T) -> Result<T, &'static str> {
    const LANES: usize = 16;
    super::require(a.len() == b.len(), "the arrays must have the same length")?;
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let rest = zip(a_rest, b_rest).fold(T::zero(), |sum, (x, y)| sum + term(*x, *y));
    if a.is_empty() {
        return Ok(rest);
    }
    let mut sums = [T::zero(); LANES];
    for (a, b) in zip(a, b) {
        for (sum, (x, y)) in zip(&mut sums, zip(a, b)) {
            *sum = *sum + term(*x, *y);
        }
    }
    Ok(sums.into_iter().fold(rest, T::add))
}

/// The sum of the products of two arrays' elements.
///
/// ```sql
/// dot_product(ARRAY[1e0, 2e0], ARRAY[3e0, 4e0]) => 11.0
/// dot_product(ARRAY[1e0, 2e0], ARRAY[3e0]) => error
/// ```
#[udf(total, T = [f32, f64])]
fn dot_product<T: Float>(a: &[T], b: &[T]) -> Result<T, &'static str> {
    sum_pairs(a, b, T::mul)
}

/// The square of the Euclidean distance between two arrays.
///
/// ```sql
/// l2_squared(ARRAY[0e0, 0e0], ARRAY[3e0, 4e0]) => 25.0
/// ```
#[udf(total, T = [f32, f64])]
fn l2_squared<T: Float>(a: &[T], b: &[T]) -> Result<T, &'static str> {
    sum_pairs(a, b, |x, y| (x - y) * (x - y))
}

/// The cosine of the angle between two arrays. It is NaN if either is all zeros.
///
/// ```sql
/// cosine_similarity(ARRAY[3e0, 4e0], ARRAY[1e0, 0e0]) => 0.6
/// ```
#[udf(total, T = [f32, f64])]
fn cosine_similarity<T: Float>(a: &[T], b: &[T]) -> Result<T, &'static str> {
    Ok(dot_product(a, b)? / (dot_product(a, a)?.sqrt() * dot_product(b, b)?.sqrt()))
}

/// The cosine of the angle between two sparse vectors, where a missing key is 0.
///
/// ```sql
/// cosine_similarity(map(ARRAY['a', 'b'], ARRAY[3e0, 4e0]), map(ARRAY['b'], ARRAY[2e0])) => 0.8
/// ```
#[udf(name = "cosine_similarity", total)]
fn sparse_cosine_similarity(a: Map<'_, &str, f64>, b: Map<'_, &str, f64>) -> f64 {
    /// Up to this size, searching a map beats building an index of it.
    const SHORT: usize = 16;
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let product = if short.len() <= SHORT {
        long.iter().fold(0.0, |sum, (key, x)| sum + short.lookup(key).map_or(0.0, |y| x * y))
    } else {
        let mut index = Seen::new();
        let values: Vec<_> = short.iter().filter(|(key, _)| index.insert(*key)).map(|(_, y)| y).collect();
        long.iter().fold(0.0, |sum, (key, x)| sum + index.find(key).map_or(0.0, |number| x * values[number]))
    };
    let norm = |map: Map<'_, &str, f64>| map.values().iter().map(|x| x * x).sum::<f64>().sqrt();
    product / (norm(a) * norm(b))
}
