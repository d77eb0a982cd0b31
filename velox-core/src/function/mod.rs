//! Signatures, the registry, and the adapters that run plain Rust over vectors.

pub mod aggregate;
pub mod argument;
mod binder;
mod call_site;
#[doc(hidden)]
pub mod checks;
mod definition;
mod failure;
pub mod mapping;
mod registry;
mod row_errors;
pub mod scalar;
mod settings;
pub mod signature;
pub mod table;
pub mod window;

pub use binder::{Argument, ArgumentKind, ArgumentSource, BoundCall};
pub use call_site::CallSite;
pub use definition::{Factory, Function, FunctionId, FunctionKind, Implementation, Origin};
pub use failure::Failure;
pub use registry::{Registration, Registry, nearest};
pub(crate) use row_errors::unwound;
pub use row_errors::{RowError, RowErrors};
pub use scalar::{Call, DenseKernel, LambdaBody, Lane, LoopKind, ScalarFunction, ScalarKernel};
pub use settings::Settings;
pub use signature::{Parameter, Signature, TypePattern};
