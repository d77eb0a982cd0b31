//! What operators and hosts call to run a table function.

use std::ops::Range;

use crate::Result;
use crate::function::CallSite;
use crate::types::{Field, RowType, Type};
use crate::vector::{Selection, Vector};

/// A table function at one call site. Threads share it.
pub trait TableFunction: Send + Sync {
    /// The columns that it produces.
    fn columns(&self) -> &RowType;

    /// Starts to expand a batch of input rows. An unselected row expands to nothing.
    fn open(&self, args: &[Vector], rows: &Selection) -> Result<Box<dyn TableCursor>>;
}

impl CallSite {
    /// The columns of a table function: one for each field of a row, or else one that is named after the function.
    pub fn table_columns(&self) -> RowType {
        let name = self.function().name;
        let Type::Row(fields) = self.return_type() else {
            return [(name, self.return_type().clone())].into_iter().collect();
        };
        let named = |(index, field): (usize, &Field)| match field.name.is_empty() {
            true => Field::new(format!("{name}_{}", index + 1), field.ty.clone()),
            false => field.clone(),
        };
        fields.iter().enumerate().map(named).collect()
    }
}

/// The rest of the expansion of one batch. It stops and resumes anywhere, even within an input row.
pub trait TableCursor: Send {
    /// The next rows, at least one and at most `max_rows`, or `None` when there are no more.
    fn next(&mut self, max_rows: usize) -> Result<Option<Expansion>>;
}

/// Output rows, and the input rows that they came from.
///
/// Input rows that expand to nothing have an empty range, or are in no expansion at all.
#[derive(Clone, Debug)]
pub struct Expansion {
    /// One vector for each of [`TableFunction::columns`].
    pub columns: Vec<Vector>,
    /// The input row that `offsets` starts at.
    pub first_input: usize,
    /// Input row `first_input + i` made the output rows `offsets[i]..offsets[i + 1]`. Starts with 0.
    pub offsets: Vec<u32>,
    /// How many rows `first_input` made in earlier expansions.
    pub resumed_at: u64,
}

impl Expansion {
    /// The number of output rows.
    pub fn row_count(&self) -> usize {
        self.offsets.last().map_or(0, |rows| *rows as usize)
    }

    /// Each input row, with the output rows that it made.
    pub fn ranges(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        (self.first_input..).zip(self.offsets.windows(2).map(|pair| pair[0] as usize..pair[1] as usize))
    }

    /// The input row of each output row.
    pub fn input_rows(&self) -> Vec<u32> {
        // This many are written whatever the length, which then needs no branch. The next input overwrites the excess.
        const AT_ONCE: usize = 8;
        let mut rows = vec![0; self.row_count() + AT_ONCE];
        for (input, outputs) in self.ranges() {
            rows[outputs.start..][..AT_ONCE].fill(input as u32);
            if outputs.len() > AT_ONCE {
                rows[outputs].fill(input as u32);
            }
        }
        rows.truncate(self.row_count());
        rows
    }

    /// The position of each output row among those of its input row, from 1: WITH ORDINALITY.
    pub fn ordinals(&self) -> Vec<i64> {
        let mut ordinals = Vec::with_capacity(self.row_count());
        for (input, outputs) in self.ranges() {
            let before = if input == self.first_input { self.resumed_at as i64 } else { 0 };
            ordinals.extend(before + 1..before + 1 + outputs.len() as i64);
        }
        ordinals
    }
}
