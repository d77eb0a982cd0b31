//! Hash aggregation.
//!
//! Each thread first groups its rows in a table of its own. If that does not reduce them, it gives
//! up: its rows then go to [shared tables](finals), each of which has a part of the keys. So memory
//! grows with the groups, not with the rows or the threads.

mod accumulator;
mod finals;
mod groups;

use std::sync::Arc;

use self::finals::{Finals, Waiting};
use self::groups::{GroupTable, Role};
use super::Builder;
use crate::Result;
use crate::exec::keys::KeyTable;
use crate::exec::runtime::{Context, Emit, Reservation, Rows, Stream};
use crate::exec::{AggregateCall, Plan};
use crate::function::aggregate::Aggregate;
use crate::types::RowType;

/// Tables with fewer groups are always worth keeping, and are merged by one thread.
const FEW_GROUPS: usize = 1 << 16;
/// No thread keeps more groups in a hash table, or to itself.
const MAX_PARTIAL_GROUPS: usize = 1 << 20;

/// What all tables of one aggregation share.
struct Aggregation<'q> {
    context: &'q Context<'q>,
    input: &'q RowType,
    keys: &'q [usize],
    /// Whether anything above reads each key.
    reads_key: Vec<bool>,
    calls: Vec<(&'q AggregateCall, Arc<dyn Aggregate>)>,
    threads: usize,
}

/// One thread's share of the work.
struct Partial<'q> {
    /// `None` once the thread has given up.
    table: Option<GroupTable<'q>>,
    waiting: Waiting<'q>,
}

impl<'q> Builder<'q> {
    pub(super) fn aggregate(
        &self,
        plan: &'q Plan,
        keys: &'q [usize],
        calls: &'q [AggregateCall],
        output: &[usize],
    ) -> Result<Stream<'q>> {
        let (context, input) = (self.context, plan.input());
        let bind =
            |call: &'q AggregateCall| Ok((call, input.call_site(&call.call, &context.options.settings).aggregate()?));
        let calls = calls.iter().map(bind).collect::<Result<_>>()?;
        let rows = self.all_columns(input)?;
        let reads_key = (0..keys.len()).map(|key| output.contains(&key)).collect();
        let aggregation =
            Aggregation { context, input: input.schema(), keys, reads_key, calls, threads: rows.threads(context) };
        Ok(match <[_; 1]>::try_from(Arc::new(aggregation).run(rows)?) {
            Ok([table]) => Stream::of_batches(table.into_batches()?),
            Err(tables) => Stream::of_tasks(
                tables
                    .into_iter()
                    .map(|table| |emit: Emit| table.into_batches()?.try_for_each(|batch| emit(batch?.into()))),
            ),
        })
    }
}

impl<'q> Aggregation<'q> {
    fn reserve(&self) -> Reservation<'q> {
        self.context.reserve(if self.calls.is_empty() { "distinct" } else { "aggregation" })
    }

    /// The calls whose states do not combine. With DISTINCT or ORDER BY, a state has to see all rows of its group.
    fn unmerging(&self) -> impl Iterator<Item = &'q AggregateCall> {
        self.calls.iter().map(|(call, _)| *call).filter(|call| call.distinct || !call.order.is_empty())
    }

    /// Runs the input, and returns tables that have no group in common.
    fn run(self: Arc<Self>, input: Stream<'q>) -> Result<Vec<GroupTable<'q>>> {
        let (finals, states_merge) = (Finals::new(&self), self.unmerging().next().is_none());
        let new_partial = || {
            let table = (states_merge || self.threads == 1).then(|| GroupTable::new(&self, Role::Partial));
            Ok(Partial { table: table.transpose()?, waiting: Waiting::new(self.reserve()) })
        };
        let add = |partial: &mut Partial<'q>, _, rows: Rows| {
            let Some(table) = &mut partial.table else { return finals.add(&mut partial.waiting, rows) };
            table.add(rows)?;
            let futile = partial.table.take_if(|table| states_merge && self.is_futile(table.numbering()));
            futile.map_or(Ok(()), |table| finals.merge(table))
        };
        let partials = input.fold(self.context, new_partial, add)?;
        // Dividing a table among the shared ones costs about twice as much as merging it into another.
        let is_kept = |table: &GroupTable| partials.len() <= 3 || table.len() < FEW_GROUPS;
        if partials.iter().all(|partial| partial.table.as_ref().is_some_and(is_kept)) {
            return self.merge_into_one(partials.into_iter().filter_map(|partial| partial.table));
        }
        self.context.for_each(partials.into_iter(), |mut partial| {
            finals.deliver(&mut partial.waiting)?;
            partial.table.map_or(Ok(()), |table| finals.merge(table))
        })?;
        if self.keys.is_empty() {
            self.merge_into_one(finals.into_tables())
        } else {
            Ok(finals.into_tables().collect())
        }
    }

    /// Whether to give up on a thread's own table. An array is as fast as the shared tables would be, so
    /// it is left only to keep threads from each holding every group.
    fn is_futile(&self, keys: &KeyTable) -> bool {
        let barely_reduces = keys.len() >= FEW_GROUPS && keys.len() > keys.rows_seen() / 10 * 9;
        let is_full = keys.len() >= MAX_PARTIAL_GROUPS;
        if keys.is_hashed() { barely_reduces || is_full } else { is_full && self.threads > 1 }
    }

    fn merge_into_one(
        self: &Arc<Self>,
        mut tables: impl Iterator<Item = GroupTable<'q>>,
    ) -> Result<Vec<GroupTable<'q>>> {
        let mut first = tables.next().map_or_else(|| GroupTable::new(self, Role::Partial), Ok)?;
        for mut other in tables {
            first.merge(other.take_keys().columns(), &other, (0..other.len()).into())?;
        }
        Ok(vec![first])
    }
}
