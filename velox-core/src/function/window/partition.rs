//! The parameters through which a window function sees its partition. Rows are counted from 0 within it.

use std::cell::{Cell, OnceCell};
use std::ops::Range;

use super::WindowLayout;
use super::column::ValidRows;

/// The partition that a function is being called for.
pub(super) struct Scope<'a> {
    pub layout: WindowLayout<'a>,
    /// The first row, and the one after the last. Both are within every column.
    pub rows: Cell<(usize, usize)>,
    /// The same for the peer groups.
    pub peers: Cell<(usize, usize)>,
    /// The first value that a column could not give as its Rust type.
    pub invalid: Cell<Option<(usize, &'static str)>>,
}

/// What the input of a window parameter points at.
pub(super) struct Part<'a> {
    pub scope: &'a Scope<'a>,
    pub valid_rows: OnceCell<ValidRows>,
}

/// The rows of the partition.
#[derive(Clone, Copy, Debug)]
pub struct Partition {
    /// How many there are. There is at least one.
    pub len: usize,
}

/// The peer groups: runs of rows that the window's ORDER BY does not tell apart.
#[derive(Clone, Copy, Debug)]
pub struct Peers<'a>(pub(super) &'a [u32]);

impl<'a> Peers<'a> {
    /// For a unit test: the first row of each group, then the number of rows.
    pub fn of(bounds: &'a [u32]) -> Self {
        Self(bounds)
    }

    /// The rows of each group.
    #[inline]
    pub fn groups(self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
        self.0.windows(2).map(move |pair| (pair[0] - self.0[0]) as usize..(pair[1] - self.0[0]) as usize)
    }

    /// For each row, the number of its group, from 0, and that group's rows.
    #[inline]
    pub fn per_row(self) -> impl Iterator<Item = (usize, Range<usize>)> + Clone {
        self.groups().enumerate().flat_map(|group| std::iter::repeat_n(group.clone(), group.1.len()))
    }
}

/// The frame of each row.
#[derive(Clone, Copy, Debug)]
pub struct Frames<'a> {
    pub(super) frames: &'a [Range<u32>],
    pub(super) first: usize,
}

impl<'a> Frames<'a> {
    /// For a unit test: one frame for each row.
    pub fn of(frames: &'a [Range<u32>]) -> Self {
        Self { frames, first: 0 }
    }

    /// For each row, the rows of its frame. There may be none.
    #[inline]
    pub fn per_row(self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
        let within = move |row: u32| (row as usize).saturating_sub(self.first).min(self.frames.len());
        self.frames.iter().map(move |frame| within(frame.start)..within(frame.end.max(frame.start)))
    }
}

/// What the call says of NULLs. A function that does not take this refuses IGNORE NULLS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NullTreatment {
    /// RESPECT NULLS, the default.
    Respect,
    /// IGNORE NULLS.
    Ignore,
}
