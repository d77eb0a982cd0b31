//! Hash join. The right input is held, and the left streams past it. A join with no keys is one
//! whose rows all have the same key.

mod correlated;
mod probe;
mod table;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use self::correlated::Candidates;
use self::probe::Prober;
use self::table::JoinTable;
use super::held::Held;
use super::limit::too_many_rows;
use super::{Builder, Evaluation};
use crate::Result;
use crate::exec::runtime::{Emit, Rows, Stream};
use crate::exec::{Join, JoinKind, Plan, batch_ranges, pick};
use crate::types::RowType;
use crate::vector::{Batch, Vector};

/// What the threads of one join share.
struct Joining<'q> {
    join: &'q Join,
    schema: &'q RowType,
    left_width: usize,
    left_keys: Vec<usize>,
    output: Vec<usize>,
    /// The filter of the pairs whose keys are equal.
    residual: Option<Evaluation>,
    right: JoinTable<'q>,
    /// For a right or full join: which right rows have met a match.
    matched: Vec<AtomicBool>,
    /// For a null-aware correlated join: by number.
    candidates: Vec<Candidates>,
}

impl<'q> Builder<'q> {
    pub(super) fn join(&self, plan: &'q Plan, join: &'q Join, output: &[usize]) -> Result<Stream<'q>> {
        let (context, left, right) = (self.context, &plan.inputs()[0], &plan.inputs()[1]);
        let name = if join.is_cross() { "cross join" } else { "hash join" };
        let numbered = join.correlation.as_ref().map(|correlation| self.numbered(left, correlation)).transpose()?;
        self.parameters.borrow_mut().extend(numbered.as_ref().map(|numbered| numbered.values.clone()));
        let mut held = Held::collect(self.all_columns(right)?, right.schema(), context, name)?;
        let values = numbered.as_ref().and_then(|_| self.parameters.borrow_mut().pop());
        if held.rows.len == 0 && matches!(join.kind, JoinKind::Inner | JoinKind::Right | JoinKind::Semi) {
            return Ok(Stream::default());
        }
        let tracked = if join.kind.keeps_unmatched_right() { held.rows.len } else { 0 };
        held.memory.grow(tracked)?;
        let residual = self.compile(plan)?;
        let is_volatile = residual.as_ref().is_some_and(|residual| residual.is_volatile);
        let numbers = join.correlation.as_ref().map(|correlation| (left.width(), correlation.number));
        let (left_keys, right_keys): (Vec<_>, Vec<_>) = join.keys.iter().copied().chain(numbers).unzip();
        let candidates = match (&pick(&held.rows.columns, &right_keys)[..], values) {
            ([keys, numbers], Some(values)) if join.null_aware => Candidates::by_number(keys, numbers, values.len()),
            _ => Vec::new(),
        };
        let table = JoinTable::new(held, &right_keys, context)?;
        if table.duplicates.is_some() && join.correlation.as_ref().is_some_and(|correlation| correlation.is_scalar) {
            return Err(too_many_rows());
        }
        let joining = Arc::new(Joining {
            join,
            schema: plan.schema(),
            left_width: left.width(),
            left_keys,
            output: output.to_vec(),
            residual,
            right: table,
            candidates,
            matched: (0..tracked).map(|_| AtomicBool::new(false)).collect(),
        });
        let unmatched = joining.clone();
        let unmatched = batch_ranges(0..tracked).map(move |rows| {
            let joining = unmatched.clone();
            move |emit: Emit| emit(joining.unmatched_right(rows).into())
        });
        let left = numbered.map_or_else(|| self.all_columns(left), |numbered| Ok(numbered.into_stream()))?;
        let probed = left.then_seeded(context, is_volatile, move |partition| {
            let mut prober = Prober::new(joining.clone(), partition);
            Ok(move |rows: Rows, emit: Emit| prober.probe(rows.gather(), emit))
        });
        Ok(if tracked == 0 { probed } else { probed.chain(Stream::of_tasks(unmatched)) })
    }
}

impl Joining<'_> {
    /// A batch of `columns` of a pair, each from the side that has it.
    fn assemble(
        &self,
        columns: &[usize],
        len: usize,
        left: impl Fn(usize) -> Vector,
        right: impl Fn(usize) -> Vector,
    ) -> Batch {
        let column = |column: &usize| column.checked_sub(self.left_width).map_or_else(|| left(*column), &right);
        Batch::new(columns.iter().map(column).collect(), len)
    }

    fn unmatched_right(&self, rows: std::ops::Range<usize>) -> Batch {
        let rows: Vec<_> = rows.filter(|row| !self.matched[*row].load(Relaxed)).map(|row| row as u32).collect();
        let nulls = |column: usize| Vector::null(&self.schema[column].ty, rows.len());
        self.assemble(&self.output, rows.len(), nulls, |column| self.right.rows().columns[column].take(&rows).into())
    }
}
