//! How deep and how large an expression may be.

use std::ops::Range;

use crate::types::Type;
use crate::{Error, Result};

/// The deepest nesting of an expression. A list of operands, as in a chain of ORs, is one level.
pub const MAX_DEPTH: usize = 1000;

/// The most nodes in an expression, once SQL functions and projections are written out.
pub const MAX_NODES: usize = 1_000_000;

pub(super) fn check(depth: u32, nodes: u32) -> Result<()> {
    if depth as usize > MAX_DEPTH {
        return Err(Error::Limit(format!("an expression is nested more than {MAX_DEPTH} levels deep")));
    }
    if nodes as usize > MAX_NODES {
        return Err(Error::Limit(format!("an expression has more than {MAX_NODES} nodes")));
    }
    Ok(())
}

/// The deepest nesting of a computed type, and the most types in it. One row of rows after another doubles them.
const MAX_TYPE_DEPTH: usize = 256;
const MAX_TYPE_PARTS: usize = 100_000;

pub(super) fn check_type(ty: &Type) -> Result<()> {
    fn fits(ty: &Type, levels: usize, parts: &mut Range<usize>) -> bool {
        parts.next().is_some() && ty.children().all(|child| levels > 0 && fits(child, levels - 1, parts))
    }
    if fits(ty, MAX_TYPE_DEPTH, &mut (0..MAX_TYPE_PARTS)) {
        return Ok(());
    }
    Err(Error::Limit(format!(
        "a type is nested more than {MAX_TYPE_DEPTH} levels deep, or has over {MAX_TYPE_PARTS} parts"
    )))
}

/// Runs one level of a recursion, on a new stack segment if the caller's thread has little left.
#[inline]
pub(crate) fn deeper<R>(work: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(192 << 10, 2 << 20, work)
}
