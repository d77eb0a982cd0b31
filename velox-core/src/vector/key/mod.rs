//! The equality, order and hash of logical types.
//!
//! Each type maps its values to keys whose plain stored bits compare the way the type does, so
//! sorting, grouping and joining need to know only the kinds.

mod normalize;
mod rows;
mod search;
#[cfg(test)]
mod tests;
mod word;

pub(crate) use word::{Word, WordForm};
