//! Where rows come from.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::small_batches::SmallBatches;
use crate::expr::Expr;
use crate::function::Settings;
use crate::types::RowType;
use crate::vector::{Batch, Flat, Vector};
use crate::{Error, Result};

/// Something that a plan can scan, any number of times.
pub trait Table: Send + Sync {
    /// The columns.
    fn schema(&self) -> &RowType;

    /// The parts of the table, in order. They are asked for one at a time, as threads become free.
    fn scan(&self, request: &ScanRequest) -> Result<Splits>;

    /// Roughly how many rows there are, if that is cheap to tell. A join holds its smaller input.
    fn estimated_rows(&self) -> Option<u64> {
        None
    }
}

/// What a query needs of a table.
#[derive(Clone)]
pub struct ScanRequest {
    /// The columns that each batch has, as ascending positions in the table's schema. May be empty.
    pub columns: Vec<usize>,
    /// A condition on the table's schema (not on `columns`). The table may leave out rows for which
    /// it is not true, and need not: the engine applies it again. Columns that it does not name are
    /// best returned lazy.
    pub filter: Option<Expr>,
    /// The session's settings.
    pub settings: Arc<Settings>,
    /// Where the table may report how far it is.
    pub progress: Progress,
}

/// The parts of a scan. With a `size_hint` of at most one, no thread is started.
pub type Splits = Box<dyn Iterator<Item = Result<Box<dyn Split>>> + Send>;

/// The batches of one split.
pub type Batches = Box<dyn Iterator<Item = Result<Batch>> + Send>;

/// A part of a table that one thread reads, whatever happens to the others.
pub trait Split: Send {
    /// Starts to read.
    fn read(self: Box<Self>) -> Result<Batches>;
}

impl<F: FnOnce() -> Result<Batches> + Send> Split for F {
    fn read(self: Box<Self>) -> Result<Batches> {
        self()
    }
}

/// How much of a query's input has been read, in a unit that the tables choose. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<(AtomicU64, AtomicU64)>);

impl Progress {
    /// Announces more work.
    pub fn add_total(&self, amount: u64) {
        self.0.1.fetch_add(amount, Relaxed);
    }

    /// Reports work as done, or skipped.
    pub fn advance(&self, amount: u64) {
        self.0.0.fetch_add(amount, Relaxed);
    }

    /// The work done so far.
    pub fn done(&self) -> u64 {
        self.0.0.load(Relaxed)
    }

    /// The work announced so far.
    pub fn total(&self) -> u64 {
        self.0.1.load(Relaxed)
    }
}

/// A table held in memory.
#[derive(Clone, Debug)]
pub struct MemoryTable {
    schema: RowType,
    batches: Arc<[Batch]>,
}

impl MemoryTable {
    const BATCHES_PER_SPLIT: usize = 4;
    const BATCHES_PER_ALLOCATION: usize = 256;

    /// A table of these batches, which must match the schema. Lazy columns are loaded, and small batches merged.
    pub fn new(schema: RowType, batches: impl IntoIterator<Item = Batch>) -> Result<Self> {
        let mut pieces = Vec::new();
        let mut small = SmallBatches::default();
        for batch in batches {
            check_batch(&batch, &schema)?;
            let batch = batch.load()?;
            for rows in super::batch_ranges(0..batch.len()) {
                small.push(batch.slice(rows.start, rows.len()), &mut pieces)?;
            }
        }
        small.flush(&mut pieces)?;
        pieces.chunks_mut(Self::BATCHES_PER_ALLOCATION).for_each(lay_out_by_column);
        pieces.iter().flat_map(Batch::columns).for_each(compute_statistics);
        Ok(Self { schema, batches: pieces.into() })
    }

    /// The rows, in batches of at most [`BATCH_ROWS`](super::BATCH_ROWS).
    pub fn batches(&self) -> &[Batch] {
        &self.batches
    }
}

impl Table for MemoryTable {
    fn schema(&self) -> &RowType {
        &self.schema
    }

    fn scan(&self, request: &ScanRequest) -> Result<Splits> {
        let (batches, columns) = (self.batches.clone(), Arc::<[usize]>::from(&*request.columns));
        let starts = (0..batches.len()).step_by(Self::BATCHES_PER_SPLIT);
        Ok(Box::new(starts.map(move |start| {
            let (batches, columns) = (batches.clone(), columns.clone());
            let numbers = start..batches.len().min(start + Self::BATCHES_PER_SPLIT);
            let read = numbers.map(move |number| Ok(super::select(&batches[number], &columns)));
            Ok(Box::new(move || Ok(Box::new(read) as Batches)) as Box<dyn Split>)
        })))
    }

    fn estimated_rows(&self) -> Option<u64> {
        Some(self.batches.iter().map(|batch| batch.len() as u64).sum())
    }
}

/// Refuses a batch that does not have the types that its table declared.
pub(super) fn check_batch(batch: &Batch, schema: &RowType) -> Result<()> {
    if batch.columns().iter().map(Vector::ty).eq(schema.types()) {
        return Ok(());
    }
    let found = crate::types::comma_separated(batch.columns().iter().map(Vector::ty));
    let declared = crate::types::comma_separated(schema.types());
    Err(Error::Data(format!("a batch has the types ({found}), but its table has ({declared})")))
}

/// Batches arrive with their columns interleaved in memory, and queries read a few columns of each.
fn lay_out_by_column(batches: &mut [Batch]) {
    let take_columns = |batch: &mut Batch| std::mem::replace(batch, Batch::new(Vec::new(), batch.len())).into_columns();
    let mut columns: Vec<_> = batches.iter_mut().map(take_columns).collect();
    for column in (0..columns[0].len()).filter(|_| batches.len() > 1) {
        let vectors = columns.iter_mut().map(|columns| &mut columns[column]);
        let flats: Vec<_> =
            vectors.filter_map(|vector| if let Vector::Flat(flat) = vector { Some(flat) } else { None }).collect();
        let moved = Flat::side_by_side(&Vec::from_iter(flats.iter().map(|flat| &**flat)));
        flats.into_iter().zip(moved).for_each(|(flat, moved)| *flat = moved);
    }
    batches.iter_mut().zip(columns).for_each(|(batch, columns)| *batch = Batch::new(columns, batch.len()));
}

/// Vectors remember whether they are ASCII, so each query need not find out again.
fn compute_statistics(column: &Vector) {
    fn visit(flat: &Flat) {
        flat.is_ascii();
        flat.children().iter().for_each(visit);
    }
    match column {
        Vector::Flat(flat) | Vector::Constant(flat, _) => visit(flat),
        Vector::Dictionary(dictionary) => compute_statistics(dictionary.values()),
        Vector::Lazy(_) => {}
    }
}
