//! The tables that threads share, each with a part of the keys.
//!
//! Rows wait until there are many for each table, so that a table is in the cache while it takes them.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::Aggregation;
use super::groups::{GroupTable, Role};
use crate::Result;
use crate::exec::keys::{Division, Ends};
use crate::exec::operators::held::Piece;
use crate::exec::runtime::{Reservation, Rows, lock};
use crate::exec::{BATCH_ROWS, batch_ranges, pick};
use crate::types::Type;
use crate::vector::{Batch, Builder, Flat};

/// The bytes of rows that a thread lets wait, unless its share of the tables is larger.
const WAITING_BYTES: usize = 16 << 20;

pub(super) struct Finals<'q> {
    aggregation: Arc<Aggregation<'q>>,
    /// The columns that choose a row's table.
    divided_by: &'q [usize],
    /// Each is made for its first row.
    tables: Vec<Mutex<Option<GroupTable<'q>>>>,
    /// Where the next round of the tables starts, so that threads seldom meet.
    rounds: AtomicUsize,
}

/// One thread's rows that are not in a table yet. Those of a piece are in the order of their tables.
pub(super) struct Waiting<'q> {
    pieces: Vec<(Piece, Ends)>,
    memory: Reservation<'q>,
    /// The size of all tables when this thread last saw them.
    table_bytes: usize,
}

impl<'q> Waiting<'q> {
    pub fn new(memory: Reservation<'q>) -> Self {
        Self { pieces: Vec::new(), memory, table_bytes: 0 }
    }
}

impl<'q> Finals<'q> {
    pub fn new(aggregation: &Arc<Aggregation<'q>>) -> Self {
        // Without keys, rows may be divided by the one list of arguments that has to be distinct.
        let has_same_distinct =
            |args: &[usize]| aggregation.unmerging().all(|call| call.order.is_empty() && call.call.args == args);
        let divided_by = match aggregation.unmerging().next().map(|call| &call.call.args[..]) {
            Some(args) if aggregation.keys.is_empty() && has_same_distinct(args) => args,
            _ => aggregation.keys,
        };
        let tables = (0..(2 * aggregation.threads).clamp(64, 256)).map(|_| Mutex::new(None)).collect();
        Self { aggregation: aggregation.clone(), divided_by, tables, rounds: AtomicUsize::new(0) }
    }

    pub fn add(&self, waiting: &mut Waiting, rows: Rows) -> Result<()> {
        let Aggregation { context, threads, .. } = *self.aggregation;
        let batch = rows.load()?;
        let Division { rows, ends } =
            Division::new(&pick(batch.columns(), self.divided_by), batch.len(), self.tables.len())?;
        let columns = batch.columns().iter().map(|column| Ok(reordered(&column.flatten()?, &rows)));
        let piece = Piece { columns: columns.collect::<Result<_>>()?, len: rows.len() };
        waiting.memory.grow(piece.memory_size() + 4 * self.tables.len())?;
        waiting.pieces.push((piece, ends));
        let budget = WAITING_BYTES.max(waiting.table_bytes / threads).min(context.options.memory_limit / 16 / threads);
        if waiting.memory.bytes() > budget { self.deliver(waiting) } else { Ok(()) }
    }

    /// Adds all waiting rows to their tables.
    pub fn deliver(&self, waiting: &mut Waiting) -> Result<()> {
        let pieces = std::mem::take(&mut waiting.pieces);
        waiting.table_bytes = 0;
        self.each_table(|partition, slot| {
            let mut parts = pieces.iter().map(|(piece, ends)| (piece, ends.range(partition))).peekable();
            while parts.peek().is_some() {
                self.aggregation.context.check_cancelled()?;
                let mut len = 0;
                let mut fits = |rows: usize| {
                    let fits = len == 0 || len + rows <= BATCH_ROWS;
                    len += if fits { rows } else { 0 };
                    fits
                };
                let run = Vec::from_iter(std::iter::from_fn(|| parts.next_if(|(_, rows)| fits(rows.len()))));
                let column = |(column, ty): (usize, &Type)| {
                    let mut builder = Builder::new(ty, len);
                    for (piece, rows) in run.iter().filter(|(_, rows)| !rows.is_empty()) {
                        builder.extend_from(&piece.columns[column], rows.clone());
                    }
                    builder.finish().into()
                };
                if len > 0 {
                    let columns = self.aggregation.input.types().enumerate().map(column).collect();
                    self.table(slot)?.add(Batch::new(columns, len).into())?;
                }
            }
            waiting.table_bytes += slot.as_ref().map_or(0, GroupTable::memory_size);
            Ok(())
        })?;
        waiting.memory.resize(0)
    }

    /// Adds the groups of a thread's own table.
    pub fn merge(&self, mut partial: GroupTable<'q>) -> Result<()> {
        let keys = partial.take_keys();
        let mut groups = vec![Vec::<u32>::new(); self.tables.len()];
        for range in batch_ranges(0..keys.len()) {
            let Division { rows, ends } =
                Division::new(keys.slice(range.start, range.len()).columns(), range.len(), groups.len())?;
            for (partition, groups) in groups.iter_mut().enumerate() {
                groups.extend(rows[ends.range(partition)].iter().map(|row| row + range.start as u32));
            }
        }
        self.each_table(|partition, slot| {
            groups[partition].chunks(BATCH_ROWS).try_for_each(|groups| {
                self.aggregation.context.check_cancelled()?;
                self.table(slot)?.merge(keys.take(&groups.to_vec().into()).columns(), &partial, groups.into())
            })
        })
    }

    pub fn into_tables(self) -> impl Iterator<Item = GroupTable<'q>> {
        self.tables.into_iter().filter_map(|table| lock(&table).take())
    }

    /// Visits every table, the busy ones last.
    fn each_table(&self, mut visit: impl FnMut(usize, &mut Option<GroupTable<'q>>) -> Result<()>) -> Result<()> {
        let (count, threads, mut busy) = (self.tables.len(), self.aggregation.threads, Vec::new());
        let first = self.rounds.fetch_add(1, Relaxed) % threads * count / threads;
        for partition in (first..count).chain(0..first) {
            match self.tables[partition].try_lock() {
                Ok(mut table) => visit(partition, &mut table)?,
                Err(_) => busy.push(partition),
            }
        }
        busy.into_iter().try_for_each(|partition| visit(partition, &mut lock(&self.tables[partition])))
    }

    fn table<'t>(&self, slot: &'t mut Option<GroupTable<'q>>) -> Result<&'t mut GroupTable<'q>> {
        match slot {
            Some(table) => Ok(table),
            None => Ok(slot.insert(GroupTable::new(&self.aggregation, Role::Final)?)),
        }
    }
}

/// The rows of a column in another order. Strings are copied, so that those of one table lie together.
fn reordered(column: &Flat, rows: &[u32]) -> Flat {
    if !column.kind().is_string() {
        return column.take(rows).compact();
    }
    let mut builder = Builder::new(column.ty(), rows.len());
    rows.iter().for_each(|row| builder.push_copy_of(column, *row as usize));
    builder.finish()
}
