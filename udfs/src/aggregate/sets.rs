//! Distinct values, in the order that they first came.

use velox_core::prelude::*;

use super::keyed::Keyed;

#[derive(Default, Row)]
struct Occurrences {
    counts: Keyed<i64>,
}

#[aggregate]
impl Occurrences {
    fn update(&mut self, x: Option<Comparable<'_, T1>>) {
        *self.counts.slot(x, || 0).1 += 1;
    }

    fn merge(&mut self, other: &Self) {
        self.counts.merge(&other.counts, |ours, theirs| *ours += theirs);
    }

    /// An array of the distinct values, NULL included. It is NULL for no rows.
    ///
    /// ```sql
    /// SELECT set_agg(x) FROM (VALUES 2, NULL, 2, 1) t(x) => [2, NULL, 1]
    /// ```
    #[finish]
    fn set_agg(&self) -> Option<impl Iterator<Item = Option<&OwnedComparable<T1>>>> {
        (!self.counts.is_empty()).then(|| self.counts.keys())
    }

    /// A map from each value to how often it occurs, or NULL for no values.
    ///
    /// ```sql
    /// SELECT histogram(x) FROM (VALUES 'a', 'b', NULL, 'a') t(x) => {a=2, b=1}
    /// ```
    #[finish]
    fn histogram(&self) -> Option<Entries<impl Iterator<Item = (&OwnedComparable<T1>, i64)>>> {
        self.counts.keys().any(|key| key.is_some()).then(|| self.counts.to_map(|count| *count))
    }

    fn heap_size(&self) -> usize {
        self.counts.heap_size(|_| 0)
    }
}

#[derive(Default, Row)]
struct SetUnion {
    elements: Occurrences,
    has_rows: bool,
}

/// An array of the distinct elements of all arrays, NULL included. A NULL array counts as an empty one.
///
/// ```sql
/// SELECT set_union(x) FROM (VALUES ARRAY[1, 2], NULL, ARRAY[2, NULL, 3]) t(x) => [1, 2, NULL, 3]
/// ```
#[aggregate]
impl SetUnion {
    fn update(&mut self, items: Option<Array<'_, Option<Comparable<'_, T1>>>>) {
        self.has_rows = true;
        let Some(items) = items else { return };
        for item in items {
            self.elements.update(item);
        }
    }

    fn merge(&mut self, other: &Self) {
        self.has_rows |= other.has_rows;
        self.elements.merge(&other.elements);
    }

    fn finish(&self) -> Option<impl Iterator<Item = Option<&OwnedComparable<T1>>>> {
        self.has_rows.then(|| self.elements.counts.keys())
    }

    fn heap_size(&self) -> usize {
        self.elements.heap_size()
    }
}
