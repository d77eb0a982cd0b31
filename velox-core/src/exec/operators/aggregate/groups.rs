//! The groups of an aggregation: their keys and their states.

use std::sync::Arc;

use super::Aggregation;
use super::accumulator::Accumulator;
use crate::Result;
use crate::exec::keys::{KeyTable, Scratch};
use crate::exec::runtime::{Reservation, Rows};
use crate::exec::{batch_ranges, pick};
use crate::function::aggregate::Groups;
use crate::vector::{Batch, Builder, Indices, Vector};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// One thread's own table, which may be merged into others by its keys.
    Partial,
    /// A shared table, for one part of the keys.
    Final,
}

pub(super) struct GroupTable<'q> {
    aggregation: Arc<Aggregation<'q>>,
    numbering: KeyTable,
    scratch: Scratch,
    /// The key columns, with each group's first value. `None` for one that nothing will read.
    keys: Vec<Option<Builder>>,
    accumulators: Vec<Accumulator<'q>>,
    memory: Reservation<'q>,
}

impl<'q> GroupTable<'q> {
    pub fn new(aggregation: &Arc<Aggregation<'q>>, role: Role) -> Result<Self> {
        let builder = |(key, is_read): (&usize, &bool)| {
            (*is_read || role == Role::Partial).then(|| Builder::new(&aggregation.input[*key].ty, 0))
        };
        let mut table = Self {
            aggregation: aggregation.clone(),
            numbering: if role == Role::Final { KeyTable::one_of_many() } else { KeyTable::default() },
            scratch: Scratch::default(),
            keys: aggregation.keys.iter().zip(&aggregation.reads_key).map(builder).collect(),
            accumulators: aggregation
                .calls
                .iter()
                .map(|(call, function)| Accumulator::new(call, function.states()))
                .collect(),
            memory: aggregation.reserve(),
        };
        table.add_states()?;
        Ok(table)
    }

    /// The number of groups.
    pub fn len(&self) -> usize {
        if self.aggregation.keys.is_empty() { 1 } else { self.numbering.len() }
    }

    pub fn numbering(&self) -> &KeyTable {
        &self.numbering
    }

    pub fn memory_size(&self) -> usize {
        self.memory.bytes()
    }

    pub fn add(&mut self, rows: Rows) -> Result<()> {
        if self.aggregation.keys.is_empty() {
            self.accumulators.iter_mut().try_for_each(|accumulator| accumulator.add(None, &rows))?;
        } else {
            let rows = Rows::from(rows.load()?);
            self.number(&pick(rows.batch.columns(), self.aggregation.keys), rows.batch.len())?;
            self.accumulators
                .iter_mut()
                .try_for_each(|accumulator| accumulator.add(Some(&self.scratch.numbers), &rows))?;
        }
        self.account()
    }

    /// Merges the groups `sources` of `other`, whose keys are `keys`.
    pub fn merge(&mut self, keys: &[Vector], other: &GroupTable, sources: Groups) -> Result<()> {
        match keys {
            [] => self.scratch.numbers = vec![0; sources.count()],
            _ => self.number(keys, sources.count())?,
        }
        for (accumulator, other) in self.accumulators.iter_mut().zip(&other.accumulators) {
            accumulator.states.merge_from(&self.scratch.numbers, &*other.states, sources.clone())?;
        }
        self.account()
    }

    /// The key of each group. No row can be added afterwards.
    pub fn take_keys(&mut self) -> Batch {
        let (len, Aggregation { keys, input, .. }) = (self.len(), &*self.aggregation);
        let column = |(values, key): (Option<Builder>, &usize)| {
            values.map_or_else(|| Vector::null(&input[*key].ty, len), |values| values.finish().into())
        };
        Batch::new(self.keys.drain(..).zip(*keys).map(column).collect(), len)
    }

    /// The keys and results of all groups.
    pub fn into_batches(mut self) -> Result<impl Iterator<Item = Result<Batch>> + Send + 'q> {
        let keys = self.take_keys();
        self.numbering = KeyTable::default();
        for accumulator in &mut self.accumulators {
            accumulator.add_in_order(&self.aggregation, &mut self.memory)?;
        }
        Ok(batch_ranges(0..keys.len()).map(move |groups| {
            let table = &self;
            let mut columns = keys.slice(groups.start, groups.len()).into_columns();
            for accumulator in &table.accumulators {
                columns.push(accumulator.states.finish(groups.clone().into())?.into());
            }
            Ok(Batch::new(columns, groups.len()))
        }))
    }

    /// Leaves the group of each row in the scratch, making the groups that are new.
    fn number(&mut self, keys: &[Vector], len: usize) -> Result<()> {
        self.numbering.insert(keys, len, &mut self.scratch)?;
        if self.scratch.new_rows.is_empty() {
            return Ok(());
        }
        let new_rows = Indices::from(self.scratch.new_rows.clone());
        for (builder, key) in self.keys.iter_mut().zip(keys) {
            let Some(builder) = builder else { continue };
            let new = key.take(&new_rows).flatten()?;
            if new.kind().is_number() {
                builder.extend_from(&new, 0..new.len());
            } else {
                (0..new.len()).for_each(|row| builder.push_copy_of(&new, row));
            }
        }
        self.add_states()
    }

    fn add_states(&mut self) -> Result<()> {
        let groups = self.len();
        self.accumulators.iter_mut().try_for_each(|accumulator| accumulator.states.resize(groups))
    }

    fn account(&mut self) -> Result<()> {
        let keys: usize = self.keys.iter().flatten().map(Builder::memory_size).sum();
        let states: usize = self.accumulators.iter().map(Accumulator::memory_size).sum();
        self.memory.resize(self.numbering.memory_size() + keys + states)
    }
}
