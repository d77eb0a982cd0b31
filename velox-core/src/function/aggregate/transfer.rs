//! States as SQL values, which cross threads and machines.

use super::Groups;
use super::loops::Prefetcher;
use super::state::{State, copied};
use crate::function::mapping::{Read, Reject, Returns, TypeAnalysis, Write, returns};
use crate::function::{Failure, TypePattern};
use crate::vector::{Builder, Decoded, Selection};

/// Something to do with the exported form of states. Only the adapter makes one.
pub struct Transfer<'a, S>(pub(super) Work<'a, S>);

pub(super) enum Work<'a, S> {
    Declare(&'a mut Option<TypePattern>),
    Export {
        states: &'a [S],
        groups: Groups<'a>,
        out: &'a mut Builder,
        outcome: &'a mut Result<(), Failure>,
    },
    Merge {
        states: &'a mut [S],
        groups: &'a [u32],
        exported: &'a Decoded,
        rows: &'a Selection,
        outcome: &'a mut Result<(), Failure>,
    },
}

impl<'a, S: State> Transfer<'a, S> {
    /// Does the task for a state that `save` turns into a SQL value and `restore` turns back.
    pub fn by_value<R, W: Returns<R>, A: Read<'a>>(
        self,
        _: W,
        save: impl Fn(&'a S) -> R,
        restore: impl Fn(A) -> Result<S, Failure>,
    ) {
        match self.0 {
            Work::Declare(pattern) => *pattern = Some(W::Value::pattern()),
            Work::Export { states, groups, out, outcome } => {
                *outcome = out.append(groups.iter().map(|group| W::value(save(&states[group])))).map_err(Failure::new);
            }
            Work::Merge { states, groups, exported, rows, outcome } => {
                *outcome = merge(states, groups, exported, rows, restore);
            }
        }
    }

    /// Does the task for a state that is written as bytes, after its version.
    pub fn by_bytes(self, version: u32, save: impl Fn(&S) -> Vec<u8>, restore: impl Fn(&[u8]) -> Result<S, Failure>) {
        let save = |state: &S| [&version.to_le_bytes()[..], &save(state)].concat();
        self.by_value(returns(), save, |bytes: &[u8]| match bytes.split_first_chunk() {
            Some((found, rest)) if u32::from_le_bytes(*found) == version => restore(rest),
            Some((found, _)) => Err(Failure::new(format_args!(
                "a state of version {} cannot be merged into one of version {version}",
                u32::from_le_bytes(*found)
            ))),
            None => Err(Failure::new("an exported state is cut short")),
        });
    }
}

#[inline(never)]
fn merge<'a, S: State, A: Read<'a>>(
    states: &mut [S],
    groups: &[u32],
    exported: &'a Decoded,
    rows: &Selection,
    restore: impl Fn(A) -> Result<S, Failure>,
) -> Result<(), Failure> {
    let (reader, prefetcher) = (exported.base.reader::<A>()?, Prefetcher::new(states, groups));
    for (row, group) in groups[..rows.len()].iter().enumerate().filter(|(row, _)| rows.contains(*row)) {
        prefetcher.reach(row);
        match reader.get(exported.index(row)) {
            Ok(value) => states[*group as usize].merge(&restore(value)?)?,
            Err(Reject::Null) => return Err(Failure::new("an exported state has a NULL where its type has none")),
            Err(Reject::Invalid(cause)) => return Err(Failure::new(cause)),
        }
    }
    Ok(())
}

/// A state whose fields are its exported form.
#[diagnostic::on_unimplemented(
    message = "the state `{Self}` has no SQL type, so it cannot cross threads or machines",
    label = "not a SQL value",
    note = "add `#[derive(Row)]` to it, and give it fields that own their values",
    note = "or write `to_bytes` and `from_bytes`, or `save` and `restore`"
)]
pub trait Fields<'a>: Sized {
    fn transfer(task: Transfer<'a, Self>);
}

#[diagnostic::do_not_recommend]
impl<'a, S: State + Write + Read<'a>> Fields<'a> for S {
    fn transfer(task: Transfer<'a, S>) {
        task.by_value(returns(), copied, |state: S| Ok(state));
    }
}

/// Does the task for a state that is a SQL value itself.
pub fn by_fields<'a, S: Fields<'a>>(task: Transfer<'a, S>) {
    S::transfer(task);
}
