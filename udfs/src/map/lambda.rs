//! Functions that take a lambda.

use velox_core::prelude::*;
use velox_core::vector::Flat;

use super::Table;
use crate::array::{Seen, search, take_or_null, true_entries};

type Maps<'a, K, V> = Column<'a, Table<'a, K, V>>;
type OfEntry<'a, R> = Lambda<'a, (Any<'a, T1>, Any<'a, T2>), R>;
type KeyAndValues<'a> = (Any<'a, T1>, Any<'a, T2>, Any<'a, T3>);
type MapsOf<'a, K, V> = Values<Map<'a, Any<'a, K>, Any<'a, V>>>;

/// The entries for which the lambda is true.
///
/// ```sql
/// map_filter(map(ARRAY['a', 'b'], ARRAY[1, 2]), (k, v) -> v > 1) => {b=2}
/// ```
#[vector_udf]
fn map_filter<'a>(maps: Maps<'a, T1, T2>, keep: OfEntry<'a, bool>) -> MapsOf<'a, T1, T2> {
    Values::filtered(maps, &true_entries(maps.vector(), &keep))
}

/// The maps with the lambda's results in place of their keys (child 0) or their values (child 1).
fn replace_child<R>(maps: &Flat, child: usize, function: &OfEntry<'_, R>) -> Flat {
    let maps = maps.tightened();
    let mut children = maps.children().to_vec();
    children[child] = function.over_elements(&maps).children()[0].clone();
    maps.with_children(children)
}

/// The same values under the keys that the lambda gives.
///
/// ```sql
/// transform_keys(map(ARRAY['a'], ARRAY[1]), (k, v) -> upper(k)) => {A=1}
/// ```
#[vector_udf]
fn transform_keys<'a>(maps: Maps<'a, T1, T2>, function: OfEntry<'a, Comparable<'a, T3>>) -> MapsOf<'a, T3, T2> {
    Values::new(replace_child(maps.vector(), 0, &function))
}

/// The same keys with the values that the lambda gives.
///
/// ```sql
/// transform_values(map(ARRAY['a'], ARRAY[1]), (k, v) -> v + 1) => {a=2}
/// ```
#[vector_udf]
fn transform_values<'a>(maps: Maps<'a, T1, T2>, function: OfEntry<'a, Any<'a, T3>>) -> MapsOf<'a, T1, T3> {
    Values::new(replace_child(maps.vector(), 1, &function))
}

/// For each key of either map, the lambda's result for the key and both values. A missing value is NULL.
///
/// ```sql
/// map_zip_with(map(ARRAY['a'], ARRAY[1]), map(ARRAY['a', 'b'], ARRAY[10, 20]), (k, x, y) -> x + y) => {a=11, b=NULL}
/// ```
#[vector_udf]
fn map_zip_with<'a>(
    a: Maps<'a, T1, T2>,
    b: Maps<'a, T1, T3>,
    function: Lambda<'a, KeyAndValues<'a>, Any<'a, T4>>,
) -> MapsOf<'a, T1, T4> {
    let (a_maps, b_maps) = (a.vector().tightened(), b.vector().tightened());
    let [[a_keys, a_values], [b_keys, b_values]] =
        [&a_maps, &b_maps].map(|maps| [0, 1].map(|child| &maps.children()[child]));
    // Positions among the keys of both maps, and among each map's values, where the one past the last is NULL.
    let (mut keys, mut left, mut right) = (Vec::new(), Vec::new(), Vec::new());
    let (a_count, b_count) = (a_keys.len() as u32, b_keys.len() as u32);
    let (mut rows, mut ends) = (Vec::new(), Vec::with_capacity(a.len()));
    for (row, (a, b)) in a.iter().zip(b.iter()).enumerate() {
        let (mut seen, first) = (Seen::new(), keys.len());
        for (_, entry) in a.keys().iter().zip(a_maps.range(row)).filter(|(key, _)| seen.insert(*key)) {
            keys.push(entry as u32);
            left.push(entry as u32);
        }
        right.resize(keys.len(), b_count);
        for (key, entry) in b.keys().iter().zip(b_maps.range(row).start as u32..) {
            match right.get_mut(first + seen.number(key)) {
                Some(partner) => *partner = entry,
                None => {
                    keys.push(a_count + entry);
                    right.push(entry);
                }
            }
        }
        left.resize(keys.len(), a_count);
        rows.resize(keys.len(), row as u32);
        ends.push(keys.len());
    }
    let keys = Flat::concat(a_keys.ty(), &[a_keys.clone(), b_keys.clone()]).take(&keys);
    let arguments = [keys, take_or_null(a_values, &left), take_or_null(b_values, &right)];
    let (values, keys) = (function.call(&arguments, &rows), arguments[0].clone());
    Values::new(Flat::arrays(keys.clone(), ends).with_children(vec![keys, values]))
}

macro_rules! searches {
    ($($name:ident: $child:literal $T:ident, $wanted:literal, $found:literal, $doc:literal, $example:literal;)*) => {$(
        #[doc = concat!($doc, " NULL if that depends on a NULL.\n\n```sql\n", stringify!($name), "(map(ARRAY[1, 2], ARRAY[3, 4]), ", $example, "\n```")]
        #[vector_udf]
        fn $name<'a>(maps: Maps<'a, T1, T2>, test: Lambda<'a, (Any<'a, $T>,), bool>) -> Vec<Option<bool>> {
            let maps = maps.vector();
            search(&maps.with_children(vec![maps.children()[$child].clone()]), &test, $wanted, $found)
        }
    )*};
}

searches! {
    any_keys_match: 0 T1, true, true, "Whether the lambda is true for some key.", "k -> k = 2) => true";
    all_keys_match: 0 T1, false, false, "Whether the lambda is true for every key.", "k -> k = 2) => false";
    no_keys_match: 0 T1, true, false, "Whether the lambda is true for no key.", "k -> k = 3) => true";
    any_values_match: 1 T2, true, true, "Whether the lambda is true for some value.", "v -> v = 3) => true";
    no_values_match: 1 T2, true, false, "Whether the lambda is true for no value.", "v -> v = 3) => false";
}
