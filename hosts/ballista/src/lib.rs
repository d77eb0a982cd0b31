//! A Ballista scheduler, executor and client that carry a function library.
//!
//! One program can be all three:
//!
//! ```no_run
//! use finance as _;
//!
//! fn main() -> datafusion::error::Result<std::process::ExitCode> {
//!     Ok(velox_ballista::main(velox_ballista::Functions::of("finance")?))
//! }
//! ```
//!
//! A program with a command line of its own uses [`scheduler_config`], [`executor_config`] and [`connect`].

#![forbid(unsafe_code)]

mod codec;
mod command;
mod config;
mod local;
mod serve;

pub use command::main;
pub use config::{connect, executor_config, scheduler_config};
pub use velox_datafusion::Functions;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Manual;
