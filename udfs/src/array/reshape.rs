//! Cutting, joining and rearranging.

use velox_core::prelude::*;

use super::{ArrayError, List, check_copies, check_total, checked_count, index_or_end, total_values};

type Elements<'a> = List<'a, Any<'a, T1>>;

/// Up to `length` elements from a position on.
///
/// ```sql
/// slice(ARRAY[1, 2, 3, 4], -3, 2) => [2, 3]
/// ```
#[udf(total)]
fn slice<'a>(
    items: List<'a, Any<'a, T1>>,
    start: i64,
    length: i64,
) -> Result<Option<List<'a, Any<'a, T1>>>, ArrayError> {
    let start = index_or_end(start, items.len())?;
    let length = usize::try_from(length).map_err(|_| ArrayError::Negative("the length"))?;
    Ok(items.slice(start..start + length.min(items.len() - start)))
}

/// The array without its last `count` elements.
///
/// ```sql
/// trim_array(ARRAY[1, 2, 3], 2) => [1]
/// ```
#[udf(total)]
fn trim_array<'a>(items: List<'a, Any<'a, T1>>, count: i64) -> Result<Option<List<'a, Any<'a, T1>>>, ArrayError> {
    let count = usize::try_from(count).map_err(|_| ArrayError::Negative("the count"))?;
    Ok(items
        .slice(0..items.len().checked_sub(count).ok_or(ArrayError::Other("the array has fewer elements than that"))?))
}

/// The elements that do not equal the value.
///
/// ```sql
/// array_remove(ARRAY[1, NULL, 1, 2], 1) => [NULL, 2]
/// ```
#[udf(T = [i64, &str, Comparable<'_, T1>])]
fn array_remove<'a, T: Value<'a> + Key>(items: List<'a, T>, value: T, out: &mut ArrayWriter<T>) {
    let mut rest = Some(items);
    while let Some(items) = rest {
        let end = items.position(value).unwrap_or(items.len());
        items.slice(0..end).into_iter().for_each(|kept| out.append(kept));
        rest = items.slice(end + 1..items.len());
    }
}

/// Appends the elements of the arrays, unless they are too many.
#[inline]
fn append_all<'a>(
    arrays: impl Iterator<Item = Elements<'a>> + Clone,
    out: &mut ArrayWriter<Any<'a, T1>>,
) -> Result<(), ArrayError> {
    check_total(arrays.clone().map(|items| items.location()).map(|(vector, rows)| total_values(vector, rows)).sum())?;
    arrays.for_each(|items| out.append(items));
    Ok(())
}

#[udf(name = "concat")]
fn concat_arrays<'a>(
    first: List<'a, Any<'a, T1>>,
    second: Elements<'a>,
    more: Variadic<'a, Elements<'a>>,
    out: &mut ArrayWriter<Any<'a, T1>>,
) -> Result<(), ArrayError> {
    append_all([first, second].into_iter().chain(more.iter()), out)
}

#[udf(name = "concat")]
fn append<'a>(items: List<'a, Any<'a, T1>>, last: Any<'a, T1>, out: &mut ArrayWriter<Any<'a, T1>>) {
    out.append(items);
    out.push(last);
}

#[udf(name = "concat")]
fn prepend<'a>(first: Any<'a, T1>, items: List<'a, Any<'a, T1>>, out: &mut ArrayWriter<Any<'a, T1>>) {
    out.push(first);
    out.append(items);
}

/// The elements of the inner arrays, in order. NULL arrays are skipped.
///
/// ```sql
/// flatten(ARRAY[ARRAY[1, 2], NULL, ARRAY[3]]) => [1, 2, 3]
/// ```
#[udf]
fn flatten<'a>(arrays: List<'a, List<'a, Any<'a, T1>>>, out: &mut ArrayWriter<Any<'a, T1>>) -> Result<(), ArrayError> {
    append_all(arrays.iter().flatten(), out)
}

fn positive(size: i32) -> Result<usize, ArrayError> {
    usize::try_from(size).ok().filter(|size| *size > 0).ok_or(ArrayError::Other("the size must be positive"))
}

/// Each run of `size` neighbours, or the whole array if it is shorter.
///
/// ```sql
/// ngrams(ARRAY[1, 2, 3], 2) => [[1, 2], [2, 3]]
/// ```
#[udf]
fn ngrams<'a>(
    items: List<'a, Any<'a, T1>>,
    size: i32,
) -> Result<impl Iterator<Item = Option<Elements<'a>>>, ArrayError> {
    let size = positive(size)?.min(items.len());
    let count = items.len() - size + 1;
    check_copies(items.location(), count.min(size))?;
    Ok((0..count).map(move |start| items.slice(start..start + size)))
}

/// The array in pieces of `size` elements. The last may be shorter.
///
/// ```sql
/// array_split_into_chunks(ARRAY[1, 2, 3], 2) => [[1, 2], [3]]
/// ```
#[udf]
fn array_split_into_chunks<'a>(
    items: List<'a, Any<'a, T1>>,
    size: i32,
) -> Result<impl Iterator<Item = Option<Elements<'a>>>, ArrayError> {
    let size = positive(size)?;
    Ok((0..items.len()).step_by(size).map(move |start| items.slice(start..items.len().min(start + size))))
}

/// Each way to choose `size` elements, at most 5, in the order of their positions.
///
/// ```sql
/// combinations(ARRAY['a', 'b', 'c'], 2) => [[a, b], [a, c], [b, c]]
/// ```
#[udf]
fn combinations<'a>(
    items: List<'a, Any<'a, T1>>,
    size: i32,
    out: &mut ArrayWriter<Elements<'a>>,
) -> Result<(), ArrayError> {
    let (mut positions, len) = ([0, 1, 2, 3, 4], items.len());
    let size = usize::try_from(size).map_err(|_| ArrayError::Negative("the size"))?;
    let chosen = positions.get_mut(..size).ok_or(ArrayError::Other("the size is at most 5"))?;
    let count = (0..size).try_fold(1, |count, taken| {
        checked_count(count as i128 * len.saturating_sub(taken) as i128 / (taken as i128 + 1))
    })?;
    check_copies(items.location(), count * size / len.max(1))?;
    for _ in 0..count {
        out.push(Items(chosen.iter().map(|index| items.get(*index).flatten())));
        // The order is by last position first: advance the lowest one that has room, and reset those below it.
        if let Some(place) = (0..size).find(|place| chosen.get(place + 1) != Some(&(chosen[*place] + 1))) {
            chosen[place] += 1;
            (0..place).for_each(|below| chosen[below] = below);
        }
    }
    Ok(())
}
