//! Extremes and sorting. NaN is the greatest number, and NULLs sort last.

use std::cmp::Ordering;

use num_traits::Float;
use velox_core::prelude::*;

use super::{ArrayError, List};

/// The greatest element. NULL if the array is empty or holds a NULL.
///
/// ```sql
/// array_max(ARRAY[2, 9, 4]) => 9
/// array_max(ARRAY[1e0, nan(), 2e0]) => NaN
/// array_max(ARRAY[2, NULL]) => NULL
/// ```
#[udf(total, T = [&str, Orderable<'_, T1>])]
fn array_max<'a, T: Value<'a> + Ord>(items: Array<'a, T>) -> Option<T> {
    items.iter().max()
}

/// The float that `is_better` prefers, unless there is a NaN.
#[inline(always)]
fn extreme_float<T: Float>(numbers: &[T], is_better: impl Fn(T, T) -> bool) -> Option<T> {
    let has_nan = numbers.iter().fold(false, |has_nan, number| has_nan | number.is_nan());
    numbers.iter().copied().reduce(|best, other| if is_better(other, best) { other } else { best }).filter(|_| !has_nan)
}

#[udf(name = "array_max", total, T = [f32, f64])]
fn greatest_float<T: Float>(numbers: &[T]) -> Option<T> {
    extreme_float(numbers, |a, b| a > b).or_else(|| numbers.iter().copied().find(|number| number.is_nan()))
}

#[udf(name = "array_min", total, T = [f32, f64])]
fn least_float<T: Float>(numbers: &[T]) -> Option<T> {
    // `min` prefers any number to NaN.
    extreme_float(numbers, |a, b| a < b).or_else(|| numbers.iter().copied().reduce(T::min))
}

/// The least element. NULL if the array is empty or holds a NULL.
///
/// ```sql
/// array_min(ARRAY['pear', 'fig']) => fig
/// array_min(ARRAY[nan(), 2e0, 1e0]) => 1.0
/// ```
#[udf(total, T = [&str, Orderable<'_, T1>])]
fn array_min<'a, T: Value<'a> + Ord>(items: Array<'a, T>) -> Option<T> {
    items.iter().min()
}

/// Writes the elements whose keys are not NULL in the order of those, and then the others. Equal keys keep their order.
#[inline]
fn sort_by_keys<'a, T: Value<'a>, K: Value<'a> + Ord>(
    items: List<'a, T>,
    keys: List<'a, K>,
    direction: impl Fn(Ordering) -> Ordering,
    order: &mut Vec<u32>,
    out: &mut ArrayWriter<T>,
) {
    // Each key is read once, and positions are sorted in their place, since keys can be large to move.
    let keys: Vec<_> = keys.iter().collect();
    order.clear();
    order.extend(0..keys.len() as u32);
    order.sort_by(|a, b| match (&keys[*a as usize], &keys[*b as usize]) {
        (Some(a), Some(b)) => direction(a.cmp(b)),
        (a, b) => a.is_none().cmp(&b.is_none()),
    });
    out.extend(order.iter().map(|index| items.get(*index as usize).flatten()));
}

/// The elements in ascending order, of themselves or of the key that a lambda gives.
///
/// ```sql
/// array_sort(ARRAY[3, NULL, 1]) => [1, 3, NULL]
/// array_sort(ARRAY[-nan(), 1e0, NULL, -2e0, -1e0]) => [-2.0, -1.0, 1.0, NaN, NULL]
/// array_sort(ARRAY['sorted by z', NULL, 'é', 'sorted by a', 'sort']) => [sort, sorted by a, sorted by z, é, NULL]
/// array_sort(ARRAY['pear', 'fig'], word -> length(word)) => [fig, pear]
/// ```
#[udf]
fn array_sort<'a>(
    items: List<'a, Orderable<'a, T1>>,
    order: Local<'_, Vec<u32>>,
    out: &mut ArrayWriter<Orderable<'a, T1>>,
) {
    sort_by_keys(items, items, std::convert::identity, order.0, out);
}

/// The elements in descending order, of themselves or of the key that a lambda gives.
///
/// ```sql
/// array_sort_desc(ARRAY[1, NULL, 3]) => [3, 1, NULL]
/// array_sort_desc(ARRAY[-2e0, NULL, nan(), 1e0]) => [NaN, 1.0, -2.0, NULL]
/// array_sort_desc(ARRAY['a', NULL, 'b', 'ab']) => [b, ab, a, NULL]
/// ```
#[udf]
fn array_sort_desc<'a>(
    items: List<'a, Orderable<'a, T1>>,
    order: Local<'_, Vec<u32>>,
    out: &mut ArrayWriter<Orderable<'a, T1>>,
) {
    sort_by_keys(items, items, Ordering::reverse, order.0, out);
}

/// Sorts doubles as integers of the same order, with the bits in `flip` inverted: all of them for descending order.
#[inline(never)]
fn sort_doubles(items: List<'_, f64>, flip: i64, keys: &mut Vec<i64>, out: &mut ArrayWriter<f64>) {
    let ordered = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
    let key = |number: f64| ordered(if number.is_nan() { number.abs() } else { number }.to_bits() as i64) ^ flip;
    keys.clear();
    keys.extend(items.iter().flatten().map(key));
    keys.sort_unstable();
    out.extend(keys.iter().map(|key| f64::from_bits(ordered(key ^ flip) as u64)));
    (keys.len()..items.len()).for_each(|_| out.push_null());
}

#[udf(name = "array_sort")]
fn ascending_doubles(items: List<'_, f64>, keys: Local<'_, Vec<i64>>, out: &mut ArrayWriter<f64>) {
    sort_doubles(items, 0, keys.0, out);
}

#[udf(name = "array_sort_desc")]
fn descending_doubles(items: List<'_, f64>, keys: Local<'_, Vec<i64>>, out: &mut ArrayWriter<f64>) {
    sort_doubles(items, !0, keys.0, out);
}

/// Sorts text by a number that has its first bytes, which settles most comparisons without a call of `memcmp`.
#[inline(never)]
fn sort_texts(items: List<'_, &str>, is_descending: bool, out: &mut ArrayWriter<String>) {
    const HEAD: usize = 7;
    let keyed = |text: &str| {
        let byte = |at: usize| u64::from(text.as_bytes().get(at).copied().unwrap_or(0));
        // The length tells a short text from the same with zeros after it.
        (0..HEAD).fold(0, |key, at| key << 8 | byte(at)) << 8 | text.len().min(HEAD + 1) as u64
    };
    let mut texts = Vec::with_capacity(items.len());
    texts.extend(items.iter().flatten().map(|text| (keyed(text), text)));
    texts.sort_unstable_by_key(|(key, _)| *key);
    for alike in texts.chunk_by_mut(|a, b| a.0 == b.0).filter(|alike| alike[0].1.len() > HEAD) {
        alike.sort_unstable_by_key(|(_, text)| *text);
    }
    if is_descending {
        texts.reverse();
    }
    out.extend(texts.iter().map(|(_, text)| *text));
    (texts.len()..items.len()).for_each(|_| out.push_null());
}

#[udf(name = "array_sort")]
fn ascending_texts(items: List<'_, &str>, out: &mut ArrayWriter<String>) {
    sort_texts(items, false, out);
}

#[udf(name = "array_sort_desc")]
fn descending_texts(items: List<'_, &str>, out: &mut ArrayWriter<String>) {
    sort_texts(items, true, out);
}

type Keys<'a> = Each<'a, (Any<'a, T1>,), Option<Orderable<'a, T2>>>;

#[udf(name = "array_sort")]
fn ascending_by<'a>(
    items: List<'a, Any<'a, T1>>,
    key: Keys<'a>,
    order: Local<'_, Vec<u32>>,
    out: &mut ArrayWriter<Any<'a, T1>>,
) {
    sort_by_keys(items, *key, std::convert::identity, order.0, out);
}

#[udf(name = "array_sort_desc")]
fn descending_by<'a>(
    items: List<'a, Any<'a, T1>>,
    key: Keys<'a>,
    order: Local<'_, Vec<u32>>,
    out: &mut ArrayWriter<Any<'a, T1>>,
) {
    sort_by_keys(items, *key, Ordering::reverse, order.0, out);
}

/// The `count` greatest elements, in descending order.
///
/// ```sql
/// array_top_n(ARRAY[1, NULL, 9, 4], 2) => [9, 4]
/// ```
#[udf(T = [i64, &str, Orderable<'_, T1>])]
fn array_top_n<'a, T: Value<'a> + Ord>(
    items: List<'a, T>,
    count: i32,
) -> Result<impl Iterator<Item = Option<T>>, ArrayError> {
    Ok(super::top(items.iter(), usize::try_from(count).map_err(|_| ArrayError::Negative("the count"))?))
}

/// The element whose key is greatest, the last if several are. NULL if a key is NULL.
///
/// ```sql
/// array_max_by(ARRAY['fig', 'pear'], word -> length(word)) => pear
/// ```
#[udf]
fn array_max_by<'a>(
    items: List<'a, Any<'a, T1>>,
    key: Each<'a, (Any<'a, T1>,), Orderable<'a, T2>>,
) -> Option<Any<'a, T1>> {
    key.iter().zip(items).max_by_key(|(key, _)| *key)?.1
}

/// The element whose key is least, the last if several are. NULL if a key is NULL.
///
/// ```sql
/// array_min_by(ARRAY['fig', 'pear'], word -> length(word)) => fig
/// array_min_by(ARRAY[2, 4, 3], x -> x % 2) => 4
/// ```
#[udf]
fn array_min_by<'a>(
    items: List<'a, Any<'a, T1>>,
    key: Each<'a, (Any<'a, T1>,), Orderable<'a, T2>>,
) -> Option<Any<'a, T1>> {
    key.iter().zip(items).rev().min_by_key(|(key, _)| *key)?.1
}
