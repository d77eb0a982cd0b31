//! The left input of a correlated join, which is held so that the right one can be computed from it.

use crate::exec::keys::{KeyTable, Scratch};
use crate::exec::operators::Builder;
use crate::exec::operators::held::Held;
use crate::exec::runtime::Stream;
use crate::exec::table::check_batch;
use crate::exec::{Correlation, Plan, batch_ranges, pick};
use crate::types::Type;
use crate::vector::{Batch, Flat, Vector};
use crate::{Error, Result};

/// The left rows, with a last column that numbers the values of the parameters.
pub(super) struct Numbered<'q> {
    held: Held<'q>,
    /// Each number, and its value.
    pub values: Batch,
}

impl<'q> Builder<'q> {
    pub(super) fn numbered(&self, left: &'q Plan, correlation: &Correlation) -> Result<Numbered<'q>> {
        let mut held = Held::collect(self.all_columns(left)?, left.schema(), self.context, "correlated subquery")?;
        let (len, rows_bytes) = (held.rows.len, held.memory.bytes() + 8 * held.rows.len);
        held.memory.resize(rows_bytes)?;
        let parameters = pick(&held.rows.columns, &correlation.parameters);
        let (mut numbers, mut first_rows) = (Vec::with_capacity(len), Vec::new());
        // Equal keys can differ, as -0.0 and 0.0 do, and the right input may tell them apart.
        if parameters.iter().all(|column| column.ty().is_comparable() && column.ty().is_own_key()) {
            let (mut keys, mut scratch) = (KeyTable::default(), Scratch::default());
            for rows in batch_ranges(0..len) {
                self.context.check_cancelled()?;
                let step: Vec<Vector> = parameters.iter().map(|key| key.slice(rows.start, rows.len()).into()).collect();
                keys.insert(&step, rows.len(), &mut scratch)?;
                numbers.extend_from_slice(&scratch.numbers);
                first_rows.extend(scratch.new_rows.iter().map(|row| row + rows.start as u32));
                held.memory.resize(rows_bytes + keys.memory_size())?;
            }
        } else {
            numbers.extend(0..len as u32);
            first_rows.clone_from(&numbers);
        }
        let column = |numbers| Flat::from_numbers::<u32>(Type::Integer, numbers, None);
        let mut values = vec![column((0..first_rows.len() as u32).collect())];
        values.extend(parameters.iter().map(|column| column.take(&first_rows)));
        held.memory.resize(rows_bytes + values.iter().map(Flat::memory_size).sum::<usize>())?;
        held.rows.columns.push(column(numbers));
        Ok(Numbered { held, values: Batch::new(values.into_iter().map(Vector::from).collect(), first_rows.len()) })
    }

    pub(in crate::exec::operators) fn parameters(&self, plan: &Plan) -> Result<Stream<'q>> {
        let values = self.parameters.borrow().last().cloned();
        let values = values.ok_or_else(|| Error::Invalid("parameters are read outside a correlated join".into()))?;
        check_batch(&values, plan.schema())?;
        Ok(Stream::of_batches(batch_ranges(0..values.len()).map(move |rows| Ok(values.slice(rows.start, rows.len())))))
    }
}

impl<'q> Numbered<'q> {
    pub fn into_stream(self) -> Stream<'q> {
        Stream::of_batches(batch_ranges(0..self.held.rows.len).map(move |rows| {
            // All of `held`, so that its memory stays counted.
            let held = &self.held;
            let columns = held.rows.columns.iter().map(|column| column.slice(rows.start, rows.len()).into());
            Ok(Batch::new(columns.collect(), rows.len()))
        }))
    }
}

/// What IN has to search for one left row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Candidates {
    None,
    Values,
    SomeNull,
}

impl Candidates {
    /// Those of each of `count` numbers, given the right rows' keys and numbers.
    pub fn by_number(keys: &Flat, numbers: &Flat, count: usize) -> Vec<Self> {
        let mut all = vec![Self::None; count];
        for (row, number) in numbers.values::<u32>().iter().enumerate() {
            if let Some(known) = all.get_mut(*number as usize) {
                *known = (*known).max(if keys.is_null(row) { Self::SomeNull } else { Self::Values });
            }
        }
        all
    }
}
