//! Reading.

use std::hash::Hash;

use velox_core::prelude::*;
use velox_core::types::Type;
use velox_core::vector::Flat;

use super::Table;
use crate::array::{Members, valid_entries};

#[udf(name = "cardinality", total)]
fn entry_count(map: Table<'_, T1, T2>) -> i64 {
    map.len() as i64
}

#[udf(name = "element_at", aliases = ["subscript"], total, K = [i64, &str, Comparable<'_, T1>])]
fn value_of<'a, K: Value<'a> + Key>(map: Map<'a, K, Option<Any<'a, T2>>>, key: K) -> Option<Any<'a, T2>> {
    map.lookup(key)?
}

/// Whether the map has the key.
///
/// ```sql
/// map_key_exists(map(ARRAY['a'], ARRAY[NULL]), 'a') => true
/// ```
#[udf(total)]
fn map_key_exists<'a>(map: Table<'a, T1, T2>, key: Comparable<'a, T1>) -> bool {
    map.keys().position(key).is_some()
}

/// The keys.
///
/// ```sql
/// map_keys(map(ARRAY['a', 'b'], ARRAY[1, 2])) => [a, b]
/// ```
#[vector_udf]
fn map_keys<'a>(maps: Column<'a, Table<'a, T1, T2>>) -> Values<Array<'a, Any<'a, T1>>> {
    let maps = maps.vector();
    Values::new(maps.with_children(vec![maps.children()[0].clone()]))
}

/// The values.
///
/// ```sql
/// map_values(map(ARRAY['a', 'b'], ARRAY[1, 2])) => [1, 2]
/// ```
#[vector_udf]
fn map_values<'a>(maps: Column<'a, Table<'a, T1, T2>>) -> Values<Array<'a, Any<'a, T2>>> {
    let maps = maps.vector();
    Values::new(maps.with_children(vec![maps.children()[1].clone()]))
}

/// A row of key and value for each entry.
///
/// ```sql
/// map_entries(map(ARRAY['a'], ARRAY[1]))[1][2] => 1
/// ```
#[vector_udf]
fn map_entries<'a>(maps: Column<'a, Table<'a, T1, T2>>) -> Values<Array<'a, (Any<'a, T1>, Any<'a, T2>)>> {
    let (maps, fields) = (maps.vector(), maps.vector().children());
    let entry = Type::row(fields.iter().map(|field| ("", field.ty().clone())));
    Values::new(maps.with_children(vec![Flat::nest(&entry, fields[0].len(), None, fields.to_vec(), None)]))
}

/// The entries whose key is in the array.
///
/// ```sql
/// map_subset(map(ARRAY['a', 'b'], ARRAY[1, 2]), ARRAY['b', 'c']) => {b=2}
/// ```
#[udf(K = [i64, &str, Comparable<'_, T1>])]
fn map_subset<'a, K: Value<'a> + Copy + Eq + Hash>(
    map: Map<'a, K, Option<Any<'a, T2>>>,
    keys: Array<'a, Option<K>>,
    out: &mut MapWriter<K, Any<'a, T2>>,
) {
    let mut wanted = Members::new();
    wanted.extend(keys);
    for (key, value) in map {
        if wanted.contains(Some(key)) {
            out.push(key, value);
        }
    }
}

/// The entries whose value is not NULL.
///
/// ```sql
/// map_remove_null_values(map(ARRAY['a', 'b'], ARRAY[NULL, 2])) => {b=2}
/// ```
#[vector_udf]
fn map_remove_null_values<'a>(maps: Column<'a, Table<'a, T1, T2>>) -> Values<Map<'a, Any<'a, T1>, Any<'a, T2>>> {
    Values::filtered(maps, &valid_entries(maps.vector(), 1))
}

/// Each value divided by the sum of the values.
///
/// ```sql
/// map_normalize(map(ARRAY['a', 'b'], ARRAY[1e0, 3e0])) => {a=0.25, b=0.75}
/// ```
#[vector_udf]
fn map_normalize<'a>(maps: Column<'a, Map<'a, &'a str, Option<f64>>>) -> Values<Map<'a, &'a str, f64>> {
    let shares = maps.iter().flat_map(|map| {
        let sum: f64 = map.values().iter().flatten().sum();
        map.values().iter().map(move |value| value.map(|value| value / sum))
    });
    let maps = maps.vector().tightened();
    Values::new(maps.with_children(vec![maps.children()[0].clone(), Flat::of(shares)]))
}
