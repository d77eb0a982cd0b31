//! Sorting by a lambda that compares two elements.
//!
//! It uses a bitonic network, whose pairs are known in advance: each stage is one call of the lambda for a whole
//! batch, and a lambda that contradicts itself can do no harm.

use std::hint::select_unpredictable;

use velox_core::prelude::*;

use super::List;

/// For each stage of the network for `len` elements, the size of the runs that it merges, and the bits in which the
/// two positions of each pair differ.
fn stages(len: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..len.next_power_of_two().ilog2()).flat_map(|level| {
        let run = 1 << level;
        [2 * run - 1].into_iter().chain((0..level).rev().map(|bit| 1 << bit)).map(move |mask| (run, mask))
    })
}

/// The lower and the higher position of each pair in a stage. The higher ones ascend, so a shorter array has the first.
fn pairs_of(len: usize, mask: usize) -> Vec<[u32; 2]> {
    (0..len).filter(|high| high ^ mask < *high).map(|high| [(high ^ mask) as u32, high as u32]).collect()
}

/// The elements in the order of a lambda that is negative, 0 or positive as its first argument comes before, with
/// or after its second. It is given NULL elements too, and must not give NULL.
///
/// ```sql
/// array_sort(ARRAY[1, 3, 2, 5, 4], (a, b) -> b - a) => [5, 4, 3, 2, 1]
/// array_sort(ARRAY['bb', 'c', 'aa'], (a, b) -> length(a) - length(b)) => [c, bb, aa]
/// array_sort(ARRAY[1, NULL], (a, b) -> a - b) => error
/// ```
#[vector_udf(name = "array_sort")]
fn sort_with<'a>(
    items: Column<'a, List<'a, Any<'a, T1>>>,
    compare: Lambda<'a, (Any<'a, T1>, Any<'a, T1>), i64>,
) -> Values<Array<'a, Any<'a, T1>>> {
    let arrays = items.vector().tightened();
    let elements = &arrays.children()[0];
    let mut order: Vec<u32> = (0..elements.len() as u32).collect();
    let mut unsorted: Vec<u32> = (0..arrays.len() as u32).collect();
    let mut gave_null = vec![false; arrays.len()];
    let (longest, mut pairs, mut rows) =
        (items.iter().map(|items| items.len()).max().unwrap_or(0), Vec::new(), Vec::new());
    for (run, mask) in stages(longest) {
        unsorted.retain(|row| arrays.range(*row as usize).len() > run);
        let within = pairs_of(longest, mask);
        pairs.clear();
        rows.clear();
        for row in &unsorted {
            let range = arrays.range(*row as usize);
            let own = &within[..within.partition_point(|[_, high]| (*high as usize) < range.len())];
            pairs.extend(own.iter().map(|pair| pair.map(|place| range.start as u32 + place)));
            rows.resize(pairs.len(), *row);
        }
        let [lows, highs] = [0, 1].map(|side| pairs.iter().map(|pair| order[pair[side] as usize]).collect::<Vec<_>>());
        let signs = compare.call(&[elements.take(&lows), elements.take(&highs)], &rows);
        if signs.nulls().is_some() {
            rows.iter().enumerate().for_each(|(pair, row)| gave_null[*row as usize] |= signs.is_null(pair));
        }
        for ((places, sign), (low, high)) in pairs.iter().zip(signs.values::<i64>()).zip(lows.into_iter().zip(highs)) {
            // Equal elements keep their order.
            let swaps = (*sign > 0) | (*sign == 0) & (low > high);
            order[places[0] as usize] = select_unpredictable(swaps, high, low);
            order[places[1] as usize] = select_unpredictable(swaps, low, high);
        }
    }
    let mut sorted = Values::new(arrays.with_children(vec![elements.take(&order)]));
    let failed = compare.failed_rows(arrays.len());
    let is_sound = |row: usize| failed.as_ref().is_none_or(|failed| !failed.contains(row));
    (0..arrays.len())
        .filter(|row| gave_null[*row] && is_sound(*row))
        .for_each(|row| sorted.fail(row, "the lambda gave NULL"));
    sorted
}

#[cfg(test)]
mod tests {
    use super::{pairs_of, stages};

    /// A network that sorts all zeros and ones sorts anything.
    #[test]
    fn the_network_sorts_at_every_length() {
        for len in 0..=13 {
            for bits in 0..1_u32 << len {
                let mut digits: Vec<_> = (0..len).map(|bit| bits >> bit & 1).collect();
                for [low, high] in stages(len).flat_map(|(_, mask)| pairs_of(len, mask)) {
                    if digits[low as usize] > digits[high as usize] {
                        digits.swap(low as usize, high as usize);
                    }
                }
                assert!(digits.is_sorted());
            }
        }
    }
}
