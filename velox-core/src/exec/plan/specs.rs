//! The parameters of plan nodes. Columns are positions in the node's input.

use serde::{Deserialize, Serialize};

use crate::expr::Expr;
use crate::function::BoundCall;

/// One column of an ORDER BY.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SortKey {
    /// The column.
    pub column: usize,
    /// Whether large values come first.
    pub descending: bool,
    /// Whether NULLs come before all values.
    pub nulls_first: bool,
}

impl SortKey {
    /// Small values first, NULLs last.
    pub fn ascending(column: usize) -> Self {
        Self { column, descending: false, nulls_first: false }
    }

    /// Large values first, NULLs last.
    pub fn descending(column: usize) -> Self {
        Self { descending: true, ..Self::ascending(column) }
    }
}

/// A function, applied to columns that have exactly the types it was bound to.
#[derive(Clone, Debug)]
pub struct Call {
    /// The function.
    pub function: BoundCall,
    /// The arguments. One that the projection below makes from a constant is known to be constant.
    pub args: Vec<usize>,
}

/// One result of an aggregation.
#[derive(Clone, Debug)]
pub struct AggregateCall {
    /// The name of the result column.
    pub name: String,
    /// The aggregate function and its arguments.
    pub call: Call,
    /// Whether equal arguments count once in a group.
    pub distinct: bool,
    /// A boolean column: only rows where it is true count.
    pub filter: Option<usize>,
    /// The order in which the function sees a group's rows.
    pub order: Vec<SortKey>,
}

impl AggregateCall {
    /// A call with no DISTINCT, FILTER or ORDER BY.
    pub fn new(name: impl Into<String>, call: Call) -> Self {
        Self { name: name.into(), call, distinct: false, filter: None, order: Vec::new() }
    }
}

/// One result of a window.
#[derive(Clone, Debug)]
pub struct WindowCall {
    /// The name of the result column.
    pub name: String,
    /// The window or aggregate function and its arguments.
    pub call: Call,
    /// The rows that each result is computed from.
    pub frame: Frame,
    /// IGNORE NULLS, for window functions that honour it.
    pub ignore_nulls: bool,
    /// For aggregates, a boolean column: only rows where it is true count.
    pub filter: Option<usize>,
    /// A promise that the result is a `bigint` above the number of rows that sort before the current
    /// one, and does not depend on those after it. A filter on it can then drop rows early.
    pub is_rank: bool,
}

impl WindowCall {
    /// A call over `frame`, with no IGNORE NULLS or FILTER.
    pub fn new(name: impl Into<String>, call: Call, frame: Frame) -> Self {
        Self { name: name.into(), call, frame, ignore_nulls: false, filter: None, is_rank: false }
    }
}

/// A window frame. The default is SQL's: RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    /// What offsets count.
    pub units: FrameUnits,
    /// The first row.
    pub start: FrameBound,
    /// The last row.
    pub end: FrameBound,
}

impl Default for Frame {
    fn default() -> Self {
        Self { units: FrameUnits::Range, start: FrameBound::UnboundedPreceding, end: FrameBound::CurrentRow }
    }
}

/// What the offsets of a frame count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FrameUnits {
    /// Rows. An offset is an integer.
    Rows,
    /// The distance in the one sort key: any number for a number, an interval for a time.
    Range,
    /// Peer groups. An offset is an integer.
    Groups,
}

/// One end of a frame. An offset is a column, usually constant; a NULL or negative one is an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FrameBound {
    /// The first row of the partition.
    UnboundedPreceding,
    /// This column's value before the current row.
    Preceding(usize),
    /// The current row, or with RANGE and GROUPS its peers.
    CurrentRow,
    /// This column's value after the current row.
    Following(usize),
    /// The last row of the partition.
    UnboundedFollowing,
}

impl FrameBound {
    pub(in crate::exec) fn offset(mut self) -> Option<usize> {
        self.offset_mut().copied()
    }

    pub(in crate::exec) fn offset_mut(&mut self) -> Option<&mut usize> {
        match self {
            Self::Preceding(column) | Self::Following(column) => Some(column),
            _ => None,
        }
    }
}

/// A lateral call of a table function.
#[derive(Clone, Debug)]
pub struct TableCall {
    /// The table function and its arguments.
    pub call: Call,
    /// LEFT JOIN: an input row that expands to nothing is kept, with NULLs.
    pub outer: bool,
    /// WITH ORDINALITY: adds a last column, `ordinality`, that counts from 1 for each input row.
    pub ordinality: bool,
}

/// Which rows a join returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum JoinKind {
    /// Matching pairs: the left columns, then the right ones.
    Inner,
    /// Matching pairs, and left rows without a match.
    Left,
    /// Matching pairs, and right rows without a match.
    Right,
    /// Matching pairs, and rows of either side without a match.
    Full,
    /// Left rows that have a match.
    Semi,
    /// Left rows that have no match.
    Anti,
    /// Every left row, with a last boolean column, `mark`: whether it has a match.
    Mark,
}

impl JoinKind {
    pub(in crate::exec) fn returns_pairs(self) -> bool {
        !matches!(self, Self::Semi | Self::Anti | Self::Mark)
    }

    pub(in crate::exec) fn keeps_unmatched_right(self) -> bool {
        matches!(self, Self::Right | Self::Full)
    }
}

/// How two inputs are joined.
#[derive(Clone, Debug)]
pub struct Join {
    /// Which rows are returned.
    pub kind: JoinKind,
    /// Left and right columns of one type that must be equal and not NULL.
    pub keys: Vec<(usize, usize)>,
    /// A further condition, on the left columns followed by the right ones. Equalities in it become
    /// keys by themselves, so a whole ON clause may be given here.
    pub filter: Option<Expr>,
    /// The logic of IN and NOT IN, for a mark or anti join with one key and no filter: a row with no
    /// match is unknown, not false, if its key or any on the right is NULL.
    pub null_aware: bool,
    /// Present if the right input depends on the left row.
    pub correlation: Option<Correlation>,
}

/// How a join's right input is computed from its left one, for all rows at once.
///
/// The left input is held, and the distinct values of its `parameters` are numbered. The right input
/// reads them from [`Plan::parameters`](super::Plan::parameters). Rows match only if their numbers do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Correlation {
    /// The left columns that the right input reads.
    pub parameters: Vec<usize>,
    /// The right column that holds the number.
    pub number: usize,
    /// Whether two right rows with one number are an error, as in a scalar subquery.
    pub is_scalar: bool,
}

impl Join {
    /// A join on `keys` alone.
    pub fn new(kind: JoinKind, keys: Vec<(usize, usize)>) -> Self {
        Self { kind, keys, filter: None, null_aware: false, correlation: None }
    }

    /// Whether every pair of rows is a candidate.
    pub(in crate::exec) fn is_cross(&self) -> bool {
        self.keys.is_empty() && self.correlation.is_none()
    }
}
