//! Query plans, and the operators that run them.
//!
//! A [`Plan`] is built from checked nodes over [`Table`]s. Running it first moves filters and
//! limits towards the scans and drops unused columns. Threads then take the scans' splits and push
//! their batches through the operators.

mod explain;
mod keys;
mod operators;
mod optimizer;
mod options;
mod order;
mod plan;
mod query;
mod runtime;
mod small_batches;
mod table;

use std::ops::Range;

pub use options::{Cancellation, MAX_THREADS, Options};
pub use plan::{
    AggregateCall, Call, Correlation, Frame, FrameBound, FrameUnits, Join, JoinKind, Plan, PlanRecord, SortKey,
    TableCall, WindowCall,
};
pub use query::Results;
pub use table::{Batches, MemoryTable, Progress, ScanRequest, Split, Splits, Table};

use crate::vector::Batch;
use crate::{Error, Result};

/// The most rows in a batch that operators exchange.
pub const BATCH_ROWS: usize = 8192;

/// Cuts `rows` into batches.
fn batch_ranges(rows: Range<usize>) -> impl ExactSizeIterator<Item = Range<usize>> {
    let end = rows.end;
    rows.step_by(BATCH_ROWS).map(move |start| start..end.min(start + BATCH_ROWS))
}

/// Some columns of a batch.
fn select(batch: &Batch, columns: &[usize]) -> Batch {
    Batch::new(pick(batch.columns(), columns), batch.len())
}

fn pick<T: Clone>(items: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|position| items[*position].clone()).collect()
}

/// Operators number the rows and keys that they hold in 32 bits.
fn check_row_count(count: usize, what: &str) -> Result<()> {
    if count < u32::MAX as usize - 1 {
        return Ok(());
    }
    Err(Error::Limit(format!("an operator can hold fewer than {} {what}", u32::MAX - 1)))
}
