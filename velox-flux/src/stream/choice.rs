//! The aggregate behind selectors. It compares each row once, and copies only the rows that lead
//! at the end of a batch.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use velox_core::function::aggregate::{Aggregate, GroupStates, Groups, SlidingFrame};
use velox_core::function::{CallSite, Implementation};
use velox_core::types::Type;
use velox_core::vector::{Builder, Flat, Selection, Vector};
use velox_core::{Error, Result};

/// The least wins.
type Rank = (i64, i64);

const UNRANKED: Rank = (i64::MAX, i64::MAX);
const NOWHERE: (u32, u32) = (u32::MAX, 0);
/// Rows that have been beaten are dropped once there are this many more than twice the groups.
const SLACK: usize = 4096;

/// Takes two ints and some columns, and gives a row of the columns where the ints are least.
pub(super) fn implementation() -> Implementation {
    Implementation::Aggregate(Arc::new(|site: &CallSite| Ok(Arc::new(Choice(site.return_type().clone())))))
}

struct Choice(Type);

/// It is in no registry, so only the hash aggregation that a selector plans calls it.
fn unsupported<T>() -> Result<T> {
    Err(Error::Unsupported("a selector outside a hash aggregation".into()))
}

impl SlidingFrame for Choice {
    fn push(&mut self, _: &[Vector], _: &Selection) -> Result<()> {
        unsupported()
    }

    fn pop(&mut self, _: usize) -> Result<()> {
        unsupported()
    }

    fn finish(&mut self) -> Result<Flat> {
        unsupported()
    }

    fn memory_size(&self) -> usize {
        0
    }
}

impl Aggregate for Choice {
    fn states(&self) -> Box<dyn GroupStates> {
        Box::new(Leaders { ty: self.0.clone(), groups: Vec::new(), pieces: Vec::new(), rows: 0, bytes: 0 })
    }

    fn intermediate_type(&self) -> &Type {
        &self.0
    }

    fn to_intermediate(&self, _: &[Vector], _: &Selection) -> Result<Flat> {
        unsupported()
    }

    fn over_frames(&self, _: &[Vector], _: &Selection, _: &[Range<u32>]) -> Result<Vector> {
        unsupported()
    }

    fn sliding_frame(&self) -> Box<dyn SlidingFrame> {
        Box::new(Self(self.0.clone()))
    }
}

#[derive(Clone, Copy)]
struct Leader {
    rank: Rank,
    /// The piece, and the row in it.
    place: (u32, u32),
}

struct Leaders {
    ty: Type,
    groups: Vec<Leader>,
    /// The columns of rows that lead, or once did.
    pieces: Vec<Vec<Flat>>,
    rows: usize,
    bytes: usize,
}

impl Leaders {
    /// Lets each row of `columns` that `candidates` names, with its group and rank, compete.
    #[inline(always)]
    fn compete(&mut self, candidates: impl Iterator<Item = (usize, u32, Rank)>, columns: &[Vector]) -> Result<()> {
        let (piece, mut changed) = (self.pieces.len() as u32, Vec::new());
        for (row, group, rank) in candidates {
            let leader = &mut self.groups[group as usize];
            if rank < leader.rank {
                if leader.place.0 != piece {
                    changed.push(group);
                }
                *leader = Leader { rank, place: (piece, row as u32) };
            }
        }
        if changed.is_empty() {
            return Ok(());
        }
        let moved = |(group, row): (&u32, u32)| std::mem::replace(&mut self.groups[*group as usize].place.1, row);
        let rows = changed.iter().zip(0..).map(moved).collect();
        let columns = columns.iter().map(|column| Ok(column.take(&rows).flatten()?.compact()));
        self.hold(columns.collect::<Result<_>>()?, changed.len());
        if self.rows > 2 * self.groups.len() + SLACK {
            let columns = self.gather(&(0..self.groups.len()).into());
            (self.pieces, self.rows, self.bytes) = (Vec::new(), 0, 0);
            self.hold(columns, self.groups.len());
            self.groups.iter_mut().zip(0..).for_each(|(leader, row)| leader.place = (0, row));
        }
        Ok(())
    }

    fn hold(&mut self, columns: Vec<Flat>, rows: usize) {
        self.rows += rows;
        self.bytes += columns.iter().map(Flat::memory_size).sum::<usize>();
        self.pieces.push(columns);
    }

    fn gather(&self, groups: &Groups<'_>) -> Vec<Flat> {
        let column = |(column, ty): (usize, &Type)| {
            let mut values = Builder::new(ty, groups.count());
            for (piece, row) in groups.iter().map(|group| self.groups[group].place) {
                match self.pieces.get(piece as usize) {
                    Some(columns) => values.push_copy_of(&columns[column], row as usize),
                    None => values.push_null(),
                }
            }
            values.finish()
        };
        self.ty.children().enumerate().map(column).collect()
    }
}

impl GroupStates for Leaders {
    fn group_count(&self) -> usize {
        self.groups.len()
    }

    fn resize(&mut self, groups: usize) -> Result<()> {
        self.groups.resize(groups, Leader { rank: UNRANKED, place: NOWHERE });
        Ok(())
    }

    fn update(&mut self, groups: &[u32], args: &[Vector], rows: &Selection) -> Result<()> {
        let [major, minor] = [args[0].decode(rows)?.flatten(), args[1].decode(rows)?.flatten()];
        let (major, minor) = (major.values::<i64>(), minor.values::<i64>());
        let candidate = |row: usize| (row, groups[row], (major[row], minor[row]));
        match rows.is_all() {
            true => self.compete((0..rows.len()).map(candidate), &args[2..]),
            false => self.compete(rows.iter().map(candidate), &args[2..]),
        }
    }

    fn update_one(&mut self, group: usize, args: &[Vector], rows: &Selection) -> Result<()> {
        self.update(&vec![group as u32; rows.len()], args, rows)
    }

    fn merge_from(&mut self, groups: &[u32], other: &dyn GroupStates, sources: Groups<'_>) -> Result<()> {
        let other: &Self = (other as &dyn Any).downcast_ref().expect("both come from one aggregate");
        let columns: Vec<_> = other.gather(&sources).into_iter().map(Vector::from).collect();
        let candidates = sources.iter().enumerate().map(|(row, source)| (row, groups[row], other.groups[source].rank));
        self.compete(candidates, &columns)
    }

    fn finish(&self, groups: Groups<'_>) -> Result<Flat> {
        Ok(Flat::nest(&self.ty, groups.count(), None, self.gather(&groups), None))
    }

    fn memory_size(&self) -> usize {
        size_of_val(&self.groups[..]) + self.bytes
    }

    fn merge(&mut self, _: &[u32], _: &Vector, _: &Selection) -> Result<()> {
        unsupported()
    }

    fn export(&self, _: Groups<'_>) -> Result<Flat> {
        unsupported()
    }

    fn reset(&mut self, _: Groups<'_>) -> Result<()> {
        unsupported()
    }

    fn remove_first(&mut self, _: usize) -> Result<()> {
        unsupported()
    }
}
