//! The second half of `reduce_agg`, which a query plans as this function of `array_agg`.

use velox_core::prelude::*;
use velox_core::vector::Flat;

type State<'a> = Any<'a, T2>;

/// Makes a state of each element that is not NULL, as `step(initial, element)`, and joins neighbouring
/// states with `combine` until one is left. It is NULL if there is no such element. Unlike `reduce`, it is
/// fast on one long array. The aggregate `reduce_agg(x, initial, step, combine)` is this of `array_agg(x)`.
///
/// ```sql
/// reduce_pairwise(ARRAY[2, NULL, 3, 4], 1, (product, x) -> product * x, (a, b) -> a * b) => 24
/// reduce_pairwise(ARRAY['a', 'b', 'c'], '', (text, x) -> text || upper(x), (a, b) -> a || b) => ABC
/// ```
#[vector_udf]
fn reduce_pairwise<'a>(
    items: Column<'a, Array<'a, Option<Any<'a, T1>>>>,
    initial: Column<'a, Option<State<'a>>>,
    step: Lambda<'a, (State<'a>, Any<'a, T1>), State<'a>>,
    combine: Lambda<'a, (State<'a>, State<'a>), State<'a>>,
) -> Values<State<'a>> {
    let (arrays, len) = (items.vector(), items.len());
    let elements = &arrays.children()[0];
    let present = |row| arrays.range(row).filter(|element| !elements.is_null(*element));
    let (mut rows, picked): (Vec<_>, Vec<_>) =
        (0..len).flat_map(|row| present(row).map(move |element| (row as u32, element as u32))).unzip();
    let mut states = step.call(&[initial.vector().take(&rows), elements.take(&picked)], &rows);
    // The states of finished rows, after a NULL for the rows that get none.
    let (mut results, mut places, mut next_place) = (vec![Flat::nulls_of(states.ty(), 1)], vec![0; len], 1..);
    while !rows.is_empty() {
        let failed = [step.failed_rows(len), combine.failed_rows(len)];
        let (mut round, mut start) = (Round::default(), 0);
        for run in rows.chunk_by(u32::eq) {
            let (row, end) = (run[0], start + run.len() as u32);
            if failed.iter().flatten().all(|failed| !failed.contains(row as usize)) {
                if run.len() == 1 {
                    places[row as usize] = next_place.next().unwrap_or_default();
                    round.finished.push(start);
                } else {
                    round.pair_up(row, start, end);
                }
            }
            start = end;
        }
        results.push(states.take(&round.finished).compact());
        let pairs = [0, 1].map(|side| states.take(&Vec::from_iter(round.firsts.iter().map(|first| first + side))));
        (states, rows) = round.next(combine.call(&pairs, &round.rows), &states);
    }
    Values::new(Flat::concat(states.ty(), &results).take(&places))
}

/// What one round does with the states, by their positions.
#[derive(Default)]
struct Round {
    finished: Vec<u32>,
    /// The first state of each pair, and its row.
    firsts: Vec<u32>,
    rows: Vec<u32>,
    /// The last state of each row that has an odd number, and how many pairs come before it.
    odd: Vec<u32>,
    pairs_before: Vec<usize>,
}

impl Round {
    fn pair_up(&mut self, row: u32, start: u32, end: u32) {
        self.firsts.extend((start..end - 1).step_by(2));
        self.rows.resize(self.firsts.len(), row);
        if (end - start) % 2 == 1 {
            self.odd.push(end - 1);
            self.pairs_before.push(self.firsts.len());
        }
    }

    /// The states of the next round in their order, and their rows.
    fn next(&self, combined: Flat, states: &Flat) -> (Flat, Vec<u32>) {
        let (mut order, mut rows) = (Vec::new(), Vec::new());
        let mut odd = self.pairs_before.iter().zip(self.rows.len()..).peekable();
        for (pair, row) in self.rows.iter().enumerate() {
            order.push(pair as u32);
            order.extend(odd.next_if(|(before, _)| **before == pair + 1).map(|(_, place)| place as u32));
            rows.resize(order.len(), *row);
        }
        (Flat::concat(states.ty(), &[combined, states.take(&self.odd)]).take(&order), rows)
    }
}
