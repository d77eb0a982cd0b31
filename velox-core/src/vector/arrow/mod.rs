//! Types, vectors and batches to and from Arrow.
//!
//! Every Arrow layout of a type is read, without a copy where it is the layout of a [`Flat`](super::Flat).
//! One layout is written, unless the caller names another.

mod column;
pub(crate) mod decimals;
mod export;
mod import;
mod nested;
mod numbers;
mod schema;
mod serial;
mod strings;
#[cfg(test)]
mod tests;
mod zoned;

pub use column::{BatchImporter, Importer};
pub use export::Exporter;
