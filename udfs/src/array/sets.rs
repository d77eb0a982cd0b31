//! Arrays as sets. NULL counts as a value, and results keep the order of first occurrence.

use std::hash::Hash;

use velox_core::prelude::*;

use super::{List, Members, Seen};

/// An element that can be compared and hashed.
trait Member<'a>: Value<'a> + Copy + Eq + Hash {}

impl<'a, T: Value<'a> + Copy + Eq + Hash> Member<'a> for T {}

/// Writes the items that are not among those seen, once each.
#[inline(always)]
fn write_new<'a, T: Member<'a>>(items: List<'a, T>, seen: &mut Members<T>, out: &mut ArrayWriter<T>) {
    // A closure for `filter` is left out of line, which doubles the time for `Comparable`.
    for item in items {
        if seen.insert(item) {
            out.push(item);
        }
    }
}

/// The distinct elements.
///
/// ```sql
/// array_distinct(ARRAY[2, 1, 2, NULL, NULL]) => [2, 1, NULL]
/// ```
#[udf(T = [i64, &str, Comparable<'_, T1>])]
fn array_distinct<'a, T: Member<'a>>(items: List<'a, T>, out: &mut ArrayWriter<T>) {
    write_new(items, &mut Members::new(), out);
}

/// Whether an element occurs more than once.
///
/// ```sql
/// array_has_duplicates(ARRAY[1, NULL, NULL]) => true
/// ```
#[udf(total, T = [i64, &str, Comparable<'_, T1>])]
fn array_has_duplicates<'a, T: Member<'a>>(items: List<'a, T>) -> bool {
    let mut seen = Members::new();
    !items.iter().all(|item| seen.insert(item))
}

/// The elements that occur more than once, in ascending order after any NULL.
///
/// ```sql
/// array_duplicates(ARRAY[3, 1, 3, 2, 1]) => [1, 3]
/// ```
#[udf(T = [i64, &str, Orderable<'_, T1>])]
fn array_duplicates<'a, T: Member<'a> + Ord>(items: List<'a, T>) -> Vec<Option<T>> {
    let mut seen = Members::new();
    let mut repeated: Vec<_> = items.iter().filter(|item| !seen.insert(*item)).collect();
    repeated.sort_unstable();
    repeated.dedup();
    repeated
}

/// The distinct elements of both arrays.
///
/// ```sql
/// array_union(ARRAY[1, 2], ARRAY[2, 3]) => [1, 2, 3]
/// ```
#[udf(T = [i64, &str, Comparable<'_, T1>])]
fn array_union<'a, T: Member<'a>>(a: List<'a, T>, b: List<'a, T>, out: &mut ArrayWriter<T>) {
    let mut seen = Members::new();
    [a, b].into_iter().for_each(|items| write_new(items, &mut seen, out));
}

/// The distinct elements of the first array that are in the second.
///
/// ```sql
/// array_intersect(ARRAY[1, 2, 2], ARRAY[2, 3]) => [2]
/// ```
#[udf(T = [i64, &str, Comparable<'_, T1>])]
fn array_intersect<'a, T: Member<'a>>(
    a: List<'a, T>,
    b: List<'a, T>,
    Local(waiting): Local<'_, Vec<bool>>,
    out: &mut ArrayWriter<T>,
) {
    let mut wanted = Members::new();
    wanted.extend(b);
    waiting.clear();
    waiting.resize(b.len() + 1, true);
    for item in a {
        if wanted.find(item).is_some_and(|number| std::mem::take(&mut waiting[number])) {
            out.push(item);
        }
    }
}

/// The distinct elements that are in every inner array. NULL if one of those is.
///
/// ```sql
/// array_intersect(ARRAY[ARRAY[1, 2, 3], ARRAY[3, 2], ARRAY[2, 4]]) => [2]
/// ```
#[udf(name = "array_intersect")]
fn intersect_all<'a>(arrays: Array<'a, List<'a, Comparable<'a, T1>>>) -> Vec<Option<Comparable<'a, T1>>> {
    let mut seen = Members::new();
    let mut common: Vec<_> = arrays.first().into_iter().flatten().filter(|item| seen.insert(*item)).collect();
    for other in arrays.iter().skip(1) {
        let mut members = Members::new();
        members.extend(other);
        common.retain(|item| members.contains(*item));
    }
    common
}

/// The distinct elements of the first array that are not in the second.
///
/// ```sql
/// array_except(ARRAY[1, 1, 2], ARRAY[2, 3]) => [1]
/// ```
#[udf(T = [i64, &str, Comparable<'_, T1>])]
fn array_except<'a, T: Member<'a>>(a: List<'a, T>, b: List<'a, T>, out: &mut ArrayWriter<T>) {
    let mut seen = Members::new();
    seen.extend(b);
    write_new(a, &mut seen, out);
}

/// Whether the arrays share an element. NULL if they do not, but might through a NULL.
///
/// ```sql
/// arrays_overlap(ARRAY[1, 2], ARRAY[2, NULL]) => true
/// arrays_overlap(ARRAY[1], ARRAY[2, NULL]) => NULL
/// ```
#[udf(total, T = [i64, &str, Comparable<'_, T1>])]
fn arrays_overlap<'a, T: Member<'a>>(a: List<'a, T>, b: List<'a, T>) -> Option<bool> {
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    let mut others = Members::new();
    others.extend(short);
    let overlaps = long.iter().any(|item| item.is_some() && others.contains(item));
    (overlaps || a.is_empty() || b.is_empty() || !(a.has_nulls() || b.has_nulls())).then_some(overlaps)
}

/// How often each element occurs. NULLs are not counted.
///
/// ```sql
/// array_frequency(ARRAY['a', 'b', 'a']) => {a=2, b=1}
/// ```
#[udf(T = [i64, &str, Comparable<'_, T1>])]
fn array_frequency<'a, T: Member<'a>>(
    items: List<'a, T>,
    mut firsts: Local<'_, Vec<(usize, i32)>>,
    out: &mut MapWriter<T, i32>,
) {
    let mut seen = Seen::new();
    firsts.clear();
    for (index, item) in items.iter().enumerate().filter_map(|(index, item)| Some((index, item?))) {
        match firsts.get_mut(seen.number(item)) {
            Some((_, count)) => *count += 1,
            None => firsts.push((index, 1)),
        }
    }
    firsts.iter().for_each(|(index, count)| out.push(items.get(*index).flatten(), *count));
}
