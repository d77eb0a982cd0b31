//! Making maps. A NULL or repeated key fails the row.

use velox_core::prelude::*;

use super::Table;
use crate::array::Seen;

type Entry<'a, K, V> = (Option<Comparable<'a, K>>, Option<Any<'a, V>>);

/// A map of the keys and the values at the same positions. With no arguments, an empty map.
///
/// ```sql
/// map(ARRAY['a', 'b'], ARRAY[1, 2]) => {a=1, b=2}
/// map(ARRAY['a', 'a'], ARRAY[1, 2]) => error
/// cardinality(map()) => 0
/// ```
#[udf]
fn map<'a>(
    keys: Array<'a, Option<Comparable<'a, T1>>>,
    values: Array<'a, Option<Any<'a, T2>>>,
    out: &mut MapWriter<Any<'a, T1>, Any<'a, T2>>,
) -> Result<(), &'static str> {
    if keys.len() != values.len() {
        return Err("there must be as many keys as values");
    }
    keys.iter().zip(values).for_each(|(key, value)| out.push(key, value));
    Ok(())
}

#[udf(name = "map")]
fn empty(_out: &mut MapWriter<Any<'_>, Any<'_>>) {}

const NULL_ENTRY: &str = "an entry cannot be NULL";

/// A map of rows of key and value.
///
/// ```sql
/// map_from_entries(ARRAY[ROW('a', 1), ROW('b', 2)]) => {a=1, b=2}
/// map_from_entries(ARRAY[ROW('a', 1), NULL]) => error
/// ```
#[udf]
fn map_from_entries<'a>(
    entries: Array<'a, Option<Entry<'a, T1, T2>>>,
) -> Result<Entries<impl Iterator<Item = Entry<'a, T1, T2>>>, &'static str> {
    Ok(Entries(entries.without_nulls().ok_or(NULL_ENTRY)?.iter()))
}

/// A map from each key to all the values that the rows give it.
///
/// ```sql
/// multimap_from_entries(ARRAY[ROW('a', 1), ROW('b', 2), ROW('a', 3)]) => {a=[1, 3], b=[2]}
/// ```
#[udf]
fn multimap_from_entries<'a>(
    entries: Array<'a, Option<Entry<'a, T1, T2>>>,
    mut order: Local<'_, Vec<(usize, usize)>>,
    out: &mut MapWriter<Any<'a, T1>, Array<'a, Any<'a, T2>>>,
) -> Result<(), &'static str> {
    let (entries, mut keys) = (entries.without_nulls().ok_or(NULL_ENTRY)?, Seen::new());
    order.clear();
    order.extend(entries.iter().enumerate().map(|(index, (key, _))| (keys.number(key), index)));
    order.sort_unstable();
    for group in order.chunk_by(|a, b| a.0 == b.0) {
        let mut members = group.iter().filter_map(|(_, index)| entries.get(*index)).peekable();
        out.push(members.peek().and_then(|(key, _)| *key), Items(members.map(|(_, value)| value)));
    }
    Ok(())
}

/// The entries of all the maps. Where they share a key, the last map's value stands.
///
/// ```sql
/// map_concat(map(ARRAY['a', 'b'], ARRAY[1, 2]), map(ARRAY['b'], ARRAY[3])) => {a=1, b=3}
/// ```
#[udf]
fn map_concat<'a>(
    first: Table<'a, T1, T2>,
    more: Variadic<'a, Table<'a, T1, T2>>,
    out: &mut MapWriter<Any<'a, T1>, Any<'a, T2>>,
) {
    let maps = || [first].into_iter().chain(more.iter());
    let count = maps().map(|map| map.len()).sum();
    let (mut keys, mut entries) = (Seen::new(), Vec::with_capacity(count));
    for entry in maps().flatten() {
        match entries.get_mut(keys.number(entry.0)) {
            Some(earlier) => *earlier = entry,
            None => entries.push(entry),
        }
    }
    entries.into_iter().for_each(|(key, value)| out.push(key, value));
}
