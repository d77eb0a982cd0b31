//! Runs a function library in DataFusion.
//!
//! ```no_run
//! # async fn example() -> datafusion::error::Result<()> {
//! use finance as _;
//!
//! let context = datafusion::prelude::SessionContext::new();
//! velox_datafusion::Functions::of("finance")?.register(&context)?;
//! context.sql("SELECT vat(100.00, 0.19)").await?.show().await
//! # }
//! ```
//!
//! Each name becomes one DataFusion function that accepts anything and converts nothing, so that our
//! resolver sees the arguments as they are. An analyzer rule then gives each call its own copy of
//! that function, which knows the query's settings and keeps the call's state.

#![forbid(unsafe_code)]

mod aggregate;
mod binding;
mod bridge;
mod cast;
mod codec;
mod display;
mod error;
mod functions;
mod lambda;
mod names;
mod overloads;
mod resolved;
mod rule;
mod scalar;
mod table;
#[cfg(feature = "testing")]
pub mod testing;
mod udf;
mod window;

pub use codec::Codec;
pub use functions::Functions;
pub use udf::Udf;
pub use velox_core::host::{Layout, Strings};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Manual;
