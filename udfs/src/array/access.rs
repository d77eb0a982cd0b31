//! Reading and searching.

use velox_core::prelude::*;

use super::{ArrayError, List, index_of};

/// The number of elements of an array, or of entries of a map.
///
/// ```sql
/// cardinality(ARRAY[7, NULL, 9]) => 3
/// ```
#[udf(total)]
fn cardinality(items: List<'_, Any<'_, T1>>) -> i64 {
    items.len() as i64
}

/// The element at a position, or NULL if there is none. For a map, the value of a key.
///
/// ```sql
/// element_at(ARRAY[7, 8, 9], -1) => 9
/// element_at(ARRAY[7, 8, 9], 4) => NULL
/// element_at(ARRAY[7, 8, 9], 0) => error
/// ```
#[udf(total)]
fn element_at<'a>(items: List<'a, Any<'a, T1>>, position: i64) -> Result<Option<Any<'a, T1>>, ArrayError> {
    Ok(index_of(position, items.len())?.and_then(|index| items.get(index)?))
}

/// `array[position]`, which fails outside the array, and `map[key]`, which is NULL for a missing key.
///
/// ```sql
/// ARRAY[7, 8, 9][2] => 8
/// ARRAY[7, 8, 9][4] => error
/// ```
#[udf(total)]
fn subscript<'a>(items: List<'a, Any<'a, T1>>, position: i64) -> Result<Option<Any<'a, T1>>, ArrayError> {
    if position < 0 {
        return Err(ArrayError::Negative("a subscript"));
    }
    index_of(position, items.len())?.and_then(|index| items.get(index)).ok_or(ArrayError::OutOfBounds)
}

/// The first element, or NULL if there is none.
///
/// ```sql
/// array_first(ARRAY[7, 8]) => 7
/// ```
#[udf(total)]
fn array_first<'a>(items: List<'a, Any<'a, T1>>) -> Option<Any<'a, T1>> {
    items.first()?
}

/// The last element, or NULL if there is none.
///
/// ```sql
/// array_last(ARRAY[7, 8]) => 8
/// ```
#[udf(total)]
fn array_last<'a>(items: List<'a, Any<'a, T1>>) -> Option<Any<'a, T1>> {
    items.last()?
}

/// Whether the array holds the value. NULL if it does not, but holds a NULL.
///
/// ```sql
/// contains(ARRAY[1, NULL], 1) => true
/// contains(ARRAY[1, NULL], 2) => NULL
/// ```
#[udf(total, T = [i64, &str, Comparable<'_, T1>])]
fn contains<'a, T: Value<'a> + Key>(items: List<'a, T>, value: T) -> Option<bool> {
    let is_found = items.position(value).is_some();
    (is_found || !items.has_nulls()).then_some(is_found)
}

/// The position of the value's first occurrence, or of the given one, counted from the end if
/// that is negative. 0 if there is none.
///
/// ```sql
/// array_position(ARRAY['a', 'b', 'a'], 'a') => 1
/// array_position(ARRAY['a', 'b', 'a'], 'a', -1) => 3
/// ```
#[udf(total, default(occurrence = 1), T = [i64, &str, Comparable<'_, T1>])]
fn array_position<'a, T: Value<'a> + Key + Eq>(
    items: List<'a, T>,
    value: T,
    occurrence: i64,
) -> Result<usize, ArrayError> {
    let skipped =
        occurrence.unsigned_abs().checked_sub(1).ok_or(ArrayError::Other("occurrences count from 1 or from -1"))?
            as usize;
    if occurrence < 0 {
        let mut found = items.iter().enumerate().filter(|(_, item)| *item == Some(value));
        return Ok(found.nth_back(skipped).map_or(0, |(index, _)| index + 1));
    }
    let next = |passed: usize, _| Some(passed + items.slice(passed..items.len())?.position(value)? + 1);
    Ok((0..=skipped).try_fold(0, next).unwrap_or(0))
}

/// Whether the elements of the second array occur in the first, in order and side by side. NULL equals NULL.
///
/// ```sql
/// contains_sequence(ARRAY[1, 1, 2, 1, 1, 1, 2, 3], ARRAY[1, 1, 2, 3]) => true
/// contains_sequence(ARRAY[1, 2, 3], ARRAY[1, 3]) => false
/// ```
#[udf(total)]
fn contains_sequence<'a>(
    items: List<'a, Comparable<'a, T1>>,
    sequence: List<'a, Comparable<'a, T1>>,
    Local(borders): Local<'_, Vec<usize>>,
) -> bool {
    // Knuth, Morris and Pratt: a border is how much of a match still stands when it cannot go on.
    let extended = |borders: &[usize], mut matched: usize, item| {
        while matched > 0 && sequence.get(matched) != Some(item) {
            matched = borders[matched - 1];
        }
        matched + usize::from(sequence.get(matched) == Some(item))
    };
    borders.clear();
    for item in sequence {
        borders.push(borders.last().map_or(0, |last| extended(borders, *last, item)));
    }
    let mut matched = 0;
    sequence.is_empty()
        || items.iter().any(|item| {
            matched = extended(borders, matched, item);
            matched == sequence.len()
        })
}
