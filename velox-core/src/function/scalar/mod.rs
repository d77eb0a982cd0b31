//! Scalar functions: the contract that evaluators call, and the row loops behind `#[udf]`.

mod adapter;
mod dense;
mod kernel;
pub mod lanes;
mod loops;
mod map_keys;
mod plain;
pub(crate) mod read_ahead;
mod row_results;
#[cfg(test)]
mod tests;
mod whole_batch;

pub use adapter::RowFunction;
pub use kernel::{Call, DenseKernel, LambdaBody, LoopKind, ScalarFunction, ScalarKernel};
pub use lanes::Lane;
pub use loops::{RowLoops, Task};
pub(crate) use map_keys::fail_invalid_maps;
pub use whole_batch::{BatchTask, Values, VectorFunction, batch_returns};
