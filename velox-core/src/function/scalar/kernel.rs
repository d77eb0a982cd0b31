//! What an evaluator or a host sees of a scalar function.

#![allow(unsafe_code)]

use std::fmt;

use super::Lane;
use crate::Result;
use crate::function::{CallSite, RowErrors};
use crate::vector::cpu::CpuTier;
use crate::vector::{Selection, Vector};

/// Makes kernels.
pub trait ScalarFunction: Send + Sync {
    /// A kernel for one thread at one call site. Errors of set-up wait until a live row needs it.
    fn instantiate(&self, site: &CallSite) -> Result<Box<dyn ScalarKernel>>;

    /// Computes a batch of one row in the plainest way there is. Tests compare the kernels with it.
    fn call_plainly(&self, site: &CallSite, call: Call<'_, '_>) -> Result<Vector> {
        self.instantiate(site)?.apply(call)
    }

    /// Whether a row can fail, as far as the Rust types tell.
    fn can_fail(&self) -> bool {
        true
    }

    /// Whether a row with no NULL argument can give NULL, as far as the Rust types tell.
    fn can_return_null(&self) -> bool {
        true
    }

    /// Whether its code sees whole vectors, and so might keep one. If not, a `varchar` or `varbinary`
    /// parameter only borrows its bytes for the call.
    fn sees_vectors(&self) -> bool {
        true
    }
}

/// One batch of a call.
pub struct Call<'a, 'l> {
    /// One vector of `rows.len()` rows for each bound argument, of exactly the bound type, in any
    /// encoding. A lambda's place holds a NULL constant of its function type.
    pub arguments: &'a [Vector],
    /// The lambdas among the arguments, in order.
    pub lambdas: &'a mut [&'l mut dyn LambdaBody],
    /// The rows to compute.
    pub rows: &'a Selection,
    /// Where failed rows are added.
    pub errors: &'a mut RowErrors,
}

/// A scalar function at one call site, on one thread.
pub trait ScalarKernel: Send {
    /// A vector of `rows.len()` rows. The kernel itself skips rows that a NULL argument decides.
    /// Failed rows are NULL, and unselected rows hold NULL or any value of the type.
    /// `Err` is for what ends the query, such as a panic.
    fn apply(&mut self, call: Call<'_, '_>) -> Result<Vector>;

    /// The SIMD loop alone, if this call site has one: the function is deterministic and
    /// propagates NULL, and takes and returns only booleans and numbers of up to 8 bytes, apart
    /// from arguments that are constants of the call site.
    fn dense(&mut self) -> Option<&mut dyn DenseKernel> {
        None
    }

    /// The loop that the last batch took.
    fn last_loop(&self) -> LoopKind {
        LoopKind::Vector
    }
}

/// A loop with no NULLs, selection or errors, which evaluators chain in cache.
pub trait DenseKernel {
    /// Computes `len` rows, at most [`CHUNK`](super::lanes::CHUNK), and tells whether all gave a value.
    /// If not, `out` means nothing and the rows must go through [`ScalarKernel::apply`].
    /// A panic unwinds to the caller, who must catch it and do the same.
    ///
    /// # Safety
    /// There is one lane per bound argument. Lanes of the call site's constants are ignored; each
    /// other has `len` aligned values of its argument's type. `out` has room for `len` aligned
    /// results and overlaps no lane. A boolean is a byte, 0 or 1.
    unsafe fn run(&mut self, lanes: &[Lane], out: *mut u8, len: usize) -> bool;
}

/// A lambda with its captures, evaluated over many elements at once.
pub trait LambdaBody {
    /// Whether `call` reads its `parents`. If not, they may be left empty.
    fn has_captures(&self) -> bool {
        true
    }

    /// Evaluates the selected `rows` of `arguments`, one vector per parameter. `parents` has, for
    /// each of the `rows.len()` rows, the row of the enclosing call that its captures come from.
    /// Errors are recorded by the rows of `arguments`.
    fn call(
        &mut self,
        arguments: &[Vector],
        parents: &[u32],
        rows: &Selection,
        errors: &mut RowErrors,
    ) -> Result<Vector>;
}

/// The ways to run a function over a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopKind {
    /// No row was live.
    Skipped,
    /// The SIMD pass, straight over the inputs.
    Dense(CpuTier),
    /// The SIMD pass, with dead rows given the arguments of a live one.
    Borrowed(CpuTier),
    /// The SIMD pass met a failure, so the live rows were run again one by one.
    Replayed,
    /// Live rows one by one.
    Rows,
    /// Live rows one by one, through the variant for ASCII text.
    AsciiRows,
    /// The function's own code for a whole batch.
    Vector,
}

impl fmt::Display for LoopKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Skipped => f.write_str("skipped"),
            Self::Dense(tier) => write!(f, "dense {}", tier.name()),
            Self::Borrowed(tier) => write!(f, "dense {}, borrowed lanes", tier.name()),
            Self::Replayed => f.write_str("dense, then replayed"),
            Self::Rows => f.write_str("by row"),
            Self::AsciiRows => f.write_str("by row, ascii"),
            Self::Vector => f.write_str("vector"),
        }
    }
}
