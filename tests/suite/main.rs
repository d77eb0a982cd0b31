//! Tests that cross the crates, in one binary so that they link once.

use udfs as _;

mod authoring;
mod expressions;
mod functions;
mod operators;
mod parsers;
mod plans;
mod seeds;
mod session;
mod slt;
mod sql_limits;
mod types;
