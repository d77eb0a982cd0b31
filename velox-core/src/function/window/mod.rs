//! Window functions: one result per row, from the row's partition, peers and frame.

mod adapter;
mod column;
mod interface;
mod loops;
mod partition;

pub use column::WindowColumn;
pub use interface::{WindowFunction, WindowLayout, WindowUses};
pub use partition::{Frames, NullTreatment, Partition, Peers};

/// What `#[window]` refers to.
#[doc(hidden)]
pub mod plumbing {
    pub use super::adapter::define;
    pub use super::loops::Task;
}
