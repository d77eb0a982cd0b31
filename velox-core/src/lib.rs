//! Types, vectors, functions, expressions and operators.
//!
//! Function authors need only the [`prelude`]. The modules are layers, and each uses only those
//! before it: [`value`], [`types`], [`vector`], [`function`], [`cast`], [`expr`], then [`host`] or `exec`.

// Lets the macros, which emit `::velox_core` paths, be used inside this crate.
extern crate self as velox_core;

#[forbid(unsafe_code)]
pub mod cast;
mod error;
#[cfg(feature = "exec")]
#[forbid(unsafe_code)]
pub mod exec;
pub mod expr;
pub mod function;
pub mod host;
pub mod prelude;
#[forbid(unsafe_code)]
pub mod types;
pub mod value;
pub mod vector;

pub use error::{Error, Result};

/// What the macros' output refers to.
#[doc(hidden)]
pub mod __private {
    pub use inventory;
}
