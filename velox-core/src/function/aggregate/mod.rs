//! Aggregate functions: states that rows are added to, and that merge.

mod bound;
mod frames;
mod heap;
mod input;
mod interface;
mod loops;
mod queue;
mod results;
mod state;
mod states;
mod transfer;
mod two_stacks;

pub use interface::{Aggregate, GroupStates, Groups, SlidingFrame};

/// What `#[aggregate]` refers to.
#[doc(hidden)]
pub mod plumbing {
    pub use super::bound::define;
    pub use super::loops::{FinishTask, UpdateTask};
    pub use super::state::{State, restored, step};
    pub use super::transfer::{Transfer, by_fields};
}
