//! The most frequent values, from a summary of bounded size (Misra and Gries, with removals in bulk).

use std::cmp::Reverse;

use velox_core::prelude::*;

use super::keyed::Keyed;
use super::require_same;

const MAX_CAPACITY: i64 = 1 << 24;

/// At least this many values come between two removals, so that those cost little.
const FEWEST_SPARE: usize = 96;

#[derive(Default, Row)]
struct ApproxMostFrequent {
    /// Both are 0 until the first row.
    buckets: i64,
    capacity: i64,
    counts: Keyed<i64, 2>,
    /// The most that any count has lost: no more than the rows divided by the capacity.
    discount: i64,
}

/// The `buckets` most frequent values, each with its count. The counts are exact while there are at
/// most `capacity` distinct values; beyond that, they may be too high, by at most the number of rows
/// divided by `capacity`, and rare values are left out.
///
/// ```sql
/// SELECT approx_most_frequent(1, x, 100)['a'] FROM (VALUES 'a', 'b', 'a', NULL) t(x) => 2
/// ```
#[aggregate]
impl ApproxMostFrequent {
    fn update(&mut self, buckets: i64, value: Orderable<'_, T1>, capacity: i64) -> Result<(), &'static str> {
        self.configure(buckets, capacity)?;
        *self.counts.slot(Some(value), || 0).1 += 1;
        self.limit();
        Ok(())
    }

    #[inline(always)]
    fn configure(&mut self, buckets: i64, capacity: i64) -> Result<(), &'static str> {
        if self.capacity == 0 {
            if ![buckets, capacity].iter().all(|n| (1..=MAX_CAPACITY).contains(n)) {
                return Err("the buckets and the capacity must be between 1 and 16777216");
            }
            (self.buckets, self.capacity) = (buckets, capacity);
        }
        require_same((self.buckets, self.capacity) == (buckets, capacity))
    }

    #[inline(always)]
    fn limit(&mut self) {
        let kept = self.capacity.max(self.buckets) as usize;
        if self.counts.len() > kept + kept.max(FEWEST_SPARE) {
            self.keep_most_frequent(kept);
        }
    }

    /// Drops all but `kept` values, and takes the highest dropped count off those.
    fn keep_most_frequent(&mut self, kept: usize) {
        let mut counts = Vec::from_iter(self.counts.to_map(|count| *count).0.map(|(_, count)| count));
        let (higher, &mut dropped, _) = counts.select_nth_unstable_by_key(kept, |count| Reverse(*count));
        let mut ties = 0..higher.iter().filter(|count| **count == dropped).count();
        self.discount += dropped;
        self.counts.retain(|count| {
            *count -= dropped;
            *count > 0 || *count == 0 && ties.next().is_some()
        });
    }

    fn merge(&mut self, other: &Self) -> Result<(), &'static str> {
        if other.capacity != 0 {
            self.configure(other.buckets, other.capacity)?;
            self.counts.merge(&other.counts, |ours, theirs| *ours += theirs);
            self.discount += other.discount;
            self.limit();
        }
        Ok(())
    }

    fn finish(&self) -> Option<Entries<impl Iterator<Item = (&OwnedOrderable<T1>, i64)>>> {
        let mut entries = Vec::from_iter(self.counts.to_map(|count| count + self.discount).0);
        entries.sort_unstable_by_key(|(value, count)| (Reverse(*count), *value));
        entries.truncate(self.buckets as usize);
        (self.capacity != 0).then_some(Entries(entries.into_iter()))
    }

    fn heap_size(&self) -> usize {
        self.counts.heap_size(|_| 0)
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};
    use velox_core::vector::Flat;

    use super::*;

    #[test]
    fn counts_are_within_their_bound_however_the_rows_are_split() {
        const CAPACITY: i64 = 20;
        let mut random = StdRng::seed_from_u64(1);
        for (parts, skew) in [(1, 0.0), (1, 0.4), (7, 0.4), (100, 0.4)] {
            let values = (0..10_000).map(|row| if random.random_bool(skew) { row % 3 } else { row });
            let (values, mut all) = (Flat::from_vec(values.collect::<Vec<i64>>()), ApproxMostFrequent::default());
            for part in 0..parts {
                let mut state = ApproxMostFrequent::default();
                for row in (part..values.len()).step_by(parts) {
                    state.update(5, Any::at(&values, row).unwrap(), CAPACITY).unwrap();
                }
                all.merge(&state).unwrap();
            }
            let entries = Vec::from_iter(all.finish().unwrap().0);
            assert_eq!(entries.len(), 5);
            for (rank, (value, count)) in entries.into_iter().enumerate() {
                let is_value = |row: &usize| Orderable::<T1>::at(&values, *row).unwrap() == *value;
                let actual = (0..values.len()).filter(is_value).count() as i64;
                assert!((actual..=actual + 10_000 / CAPACITY).contains(&count), "{count} for {actual}");
                assert_eq!(actual > 1000, skew > 0.0 && rank < 3);
            }
        }
    }
}
