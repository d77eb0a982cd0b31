//! Maps from rows, and from other maps. Keys are in the order that they first came.

use std::ops::AddAssign;

use velox_core::prelude::*;

use super::keyed::{Keyed, heap_of, heap_of_all, owned};

type Entry<'a> = (Key<'a>, Option<&'a OwnedAny<T2>>);

type Key<'a> = &'a OwnedComparable<T1>;
type Held = Option<OwnedAny<T2>>;

#[derive(Default, Row)]
struct MapAgg {
    entries: Keyed<Held>,
    has_rows: bool,
}

/// A map of the pairs whose key is not NULL. A key that repeats keeps its first value.
///
/// ```sql
/// SELECT map_agg(k, v) FROM (VALUES ('a', 1), ('b', NULL), (NULL, 3), ('a', 4)) t(k, v) => {a=1, b=NULL}
/// ```
#[aggregate]
impl MapAgg {
    fn update(&mut self, key: Comparable<'_, T1>, value: Option<Any<'_, T2>>) {
        self.has_rows = true;
        self.entries.slot(Some(key), || owned(value));
    }

    fn merge(&mut self, other: &Self) {
        self.has_rows |= other.has_rows;
        self.entries.merge(&other.entries, |_, _| {});
    }

    fn finish(&self) -> Option<Entries<impl Iterator<Item = Entry<'_>>>> {
        self.has_rows.then(|| self.entries.to_map(Option::as_ref))
    }

    fn heap_size(&self) -> usize {
        self.entries.heap_size(heap_of)
    }
}

#[derive(Default, Row)]
struct MapUnion {
    pairs: MapAgg,
}

/// The entries of all maps. A key that repeats keeps its first value.
///
/// ```sql
/// SELECT map_union(m) FROM (VALUES MAP(ARRAY['a'], ARRAY[1]), MAP(ARRAY['a', 'b'], ARRAY[2, 3])) t(m) => {a=1, b=3}
/// ```
#[aggregate]
impl MapUnion {
    fn update(&mut self, map: Map<'_, Comparable<'_, T1>, Option<Any<'_, T2>>>) {
        self.pairs.has_rows = true;
        for (key, value) in map {
            self.pairs.update(key, value);
        }
    }

    fn merge(&mut self, other: &Self) {
        self.pairs.merge(&other.pairs);
    }

    fn finish(&self) -> Option<Entries<impl Iterator<Item = Entry<'_>>>> {
        self.pairs.finish()
    }

    fn heap_size(&self) -> usize {
        self.pairs.heap_size()
    }
}

/// The values stay in one list until the end, since a list for each key would be written all over memory.
#[derive(Default, Row)]
struct MultimapAgg {
    counts: Keyed<i64>,
    values: Vec<Held>,
    /// For each value, the position of its key.
    owners: Vec<u32>,
}

/// A map from each key that is not NULL to an array of all its values.
///
/// ```sql
/// SELECT multimap_agg(k, v) FROM (VALUES ('a', 1), ('b', NULL), ('a', 4)) t(k, v) => {a=[1, 4], b=[NULL]}
/// ```
#[aggregate]
impl MultimapAgg {
    fn update(&mut self, key: Comparable<'_, T1>, value: Option<Any<'_, T2>>) {
        let (owner, count) = self.counts.slot(Some(key), || 0);
        *count += 1;
        self.owners.push(owner as u32);
        self.values.push(owned(value));
    }

    fn merge(&mut self, other: &Self) {
        let positions = Vec::from_iter(self.counts.merging(&other.counts, |ours, theirs| *ours += theirs));
        self.owners.extend(other.owners.iter().map(|owner| positions[*owner as usize] as u32));
        self.values.extend_from_slice(&other.values);
    }

    fn finish(&self, out: &mut MapWriter<Comparable<'_, T1>, Vec<Any<'_, T2>>>) -> Option<()> {
        let mut total = 0;
        let Entries(counts) = self.counts.to_map(|count| *count as usize);
        let mut lists = Vec::from_iter(counts.map(|(key, count)| {
            total += count;
            (key, total - count..total - count)
        }));
        let mut by_key = vec![None; total];
        for (owner, value) in self.owners.iter().zip(&self.values) {
            let (_, list) = &mut lists[*owner as usize];
            by_key[list.end] = value.as_ref();
            list.end += 1;
        }
        lists.into_iter().for_each(|(key, list)| out.push(key, Items(by_key[list].iter().copied())));
        (total > 0).then_some(())
    }

    fn heap_size(&self) -> usize {
        self.counts.heap_size(|_| 0) + heap_of_all(&self.values) + self.owners.capacity() * size_of::<u32>()
    }
}

/// A number that is added as `Total`, which is too wide to overflow on the way.
trait Summand<Total>: Into<Total> {
    fn narrow(total: Total) -> Result<Self, Overflow>;
}

impl<T: Into<i128> + TryFrom<i128>> Summand<i128> for T {
    fn narrow(total: i128) -> Result<T, Overflow> {
        total.try_into().map_err(|_| Overflow)
    }
}

impl<T: super::sum::Float> Summand<f64> for T {
    fn narrow(total: f64) -> Result<T, Overflow> {
        Ok(T::narrow(total))
    }
}

#[derive(Default, Row)]
struct MapUnionSum<Total> {
    totals: Keyed<Total>,
    has_rows: bool,
}

/// The keys of all maps, each with the sum of its values. A NULL value counts as 0. It is an error if
/// a sum does not fit the type of the values.
///
/// ```sql
/// SELECT map_union_sum(m) FROM (VALUES MAP(ARRAY['a'], ARRAY[1]), MAP(ARRAY['a', 'b'], ARRAY[2, NULL])) t(m) => {a=3, b=0}
/// ```
#[aggregate((V, Total) = [(i8, i128), (i16, i128), (i32, i128), (i64, i128), (f32, f64), (f64, f64)])]
impl<Total: Copy + Default + AddAssign> MapUnionSum<Total> {
    fn update<V: Summand<Total> + for<'a> Value<'a>>(&mut self, map: Map<'_, Comparable<'_, T1>, Option<V>>) {
        self.has_rows = true;
        for (key, value) in map {
            *self.totals.slot(Some(key), Total::default).1 += value.map(V::into).unwrap_or_default();
        }
    }

    fn merge(&mut self, other: &Self) {
        self.has_rows |= other.has_rows;
        self.totals.merge(&other.totals, |ours, theirs| *ours += *theirs);
    }

    fn finish<V: Summand<Total>>(&self) -> Option<Entries<impl Iterator<Item = (Key<'_>, Result<V, Overflow>)>>> {
        self.has_rows.then(|| self.totals.to_map(|total| V::narrow(*total)))
    }

    fn heap_size(&self) -> usize {
        self.totals.heap_size(|_| 0)
    }
}
