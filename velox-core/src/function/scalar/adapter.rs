//! The vector adapter: runs a function that was written for one row over a batch.

#![allow(unsafe_code)]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::dense::{DensePass, DenseResult};
use super::loops::Work;
use super::read_ahead::StringsAhead;
use super::row_results::{Leftovers, RowResults};
use super::{Call, DenseKernel, Lane, LoopKind, RowLoops, ScalarFunction, ScalarKernel, Task};
use crate::function::argument::{Arguments, Declaration, Feed, Role, apply_lambdas};
use crate::function::mapping::LaneKind;
use crate::function::{CallSite, Implementation, RowError, RowErrors, Signature};
use crate::types::TypeKind;
use crate::vector::{Flat, Selection, Vector};
use crate::{Error, Result};

/// A scalar function that was written for one row.
#[derive(Clone)]
pub struct RowFunction {
    loops: RowLoops,
    /// The variant for batches whose text arguments are all ASCII, and what that stores.
    ascii: Option<(RowLoops, LaneKind)>,
    declaration: Arc<Declaration>,
}

fn declare(loops: RowLoops) -> Declaration {
    let mut declaration = None;
    loops(Task(Work::Declare(&mut declaration)));
    declaration.expect("a function's loops run their task")
}

impl RowFunction {
    /// The function that `loops` runs, with an optional variant of the same signature for ASCII text.
    pub fn new(loops: RowLoops, ascii: Option<RowLoops>) -> Result<Self> {
        let mut declaration = declare(loops);
        if declaration.roles.iter().any(|role| matches!(role, Role::Column(_) | Role::Lambda)) {
            return Err(Error::Invalid(
                "`Column` and `Lambda` belong to `#[vector_udf]`; a function of one row takes values and `Each`".into(),
            ));
        }
        let ascii = ascii.map(|loops| (loops, declare(loops)));
        if let Some((_, variant)) = &ascii {
            let (main, other) = (&declaration.signature, &variant.signature);
            let nullable = |signature: &Signature| {
                signature.parameters.iter().map(|parameter| parameter.nullable).collect::<Vec<_>>()
            };
            let is_alike =
                main.collides_with(other) && main.returns == other.returns && nullable(main) == nullable(other);
            if !is_alike || declaration.roles != variant.roles {
                return Err(Error::Invalid(format!(
                    "the ASCII variant must have the function's own parameters and result, {main}"
                )));
            }
            declaration.can_fail |= variant.can_fail;
            declaration.can_return_null |= variant.can_return_null;
        }
        let ascii = ascii.map(|(loops, variant)| (loops, variant.stored));
        Ok(Self { loops, ascii, declaration: Arc::new(declaration) })
    }

    /// The signature that the Rust types give, and the implementation.
    pub fn into_parts(self) -> (Signature, Implementation) {
        (self.declaration.signature.clone(), Implementation::Scalar(Arc::new(self)))
    }
}

impl ScalarFunction for RowFunction {
    fn instantiate(&self, site: &CallSite) -> Result<Box<dyn ScalarKernel>> {
        self.declaration.check_result(site)?;
        Ok(Box::new(RowKernel {
            dense: DensePass::new(site, self.loops, &self.declaration),
            feed: Feed::new(site, &self.declaration)?,
            function: self.clone(),
            last_loop: LoopKind::Skipped,
            leftovers: Leftovers::default(),
        }))
    }

    fn call_plainly(&self, site: &CallSite, call: Call<'_, '_>) -> Result<Vector> {
        super::plain::call(self.loops, &self.declaration, site, call)
    }

    fn can_fail(&self) -> bool {
        self.declaration.can_fail
    }

    fn can_return_null(&self) -> bool {
        self.declaration.can_return_null
    }

    fn sees_vectors(&self) -> bool {
        false
    }
}

struct RowKernel {
    function: RowFunction,
    feed: Feed,
    dense: Option<DensePass>,
    last_loop: LoopKind,
    leftovers: Leftovers,
}

impl ScalarKernel for RowKernel {
    fn apply(&mut self, mut call: Call<'_, '_>) -> Result<Vector> {
        let mut arguments = self.feed.decode(call.arguments, call.rows)?;
        apply_lambdas(self.feed.site(), &mut arguments, &mut call)?;
        if arguments.live.is_none() {
            self.last_loop = LoopKind::Skipped;
            return Ok(Vector::null(self.feed.site().return_type(), call.rows.len()));
        }
        let Some(DenseResult { values, failed, took }) = self.by_lanes(&arguments) else {
            return self.by_rows(&arguments, call.arguments, call.errors).map(Vector::Flat);
        };
        if call.errors.is_quiet() {
            failed.iter().for_each(|row| call.errors.push(*row as usize, RowError::default));
        } else if !failed.is_empty() {
            // Only the failed rows run again, for the sake of their messages.
            arguments.live = Selection::from_rows(values.len(), failed.iter().map(|row| *row as usize));
            let mut errors = RowErrors::default();
            self.by_rows(&arguments, call.arguments, &mut errors)?;
            if errors.rows(values.len()).count() != failed.len() {
                let function = self.feed.site().function();
                return Err(Error::Function(format!(
                    "{function} failed on a row and then did not; declare it `volatile`"
                )));
            }
            call.errors.append(errors);
            self.last_loop = LoopKind::Replayed;
            return Ok(values.into());
        }
        self.last_loop = took;
        Ok(values.into())
    }

    fn dense(&mut self) -> Option<&mut dyn DenseKernel> {
        let (dense, feed) = (self.dense.as_mut()?, &mut self.feed);
        // A panic in set-up happens again, and is reported, when a live row needs it.
        if !dense.is_chained() {
            catch_unwind(AssertUnwindSafe(|| dense.chain(feed))).ok()??;
        }
        Some(dense)
    }

    fn last_loop(&self) -> LoopKind {
        self.last_loop
    }
}

impl DenseKernel for DensePass {
    unsafe fn run(&mut self, lanes: &[Lane], out: *mut u8, len: usize) -> bool {
        // SAFETY: as the caller promised.
        unsafe { self.run_lanes(lanes, out, len) }
    }
}

impl RowKernel {
    /// `None` leaves the batch to the loop by rows, which also finds the row of a panic.
    fn by_lanes(&mut self, arguments: &Arguments) -> Option<DenseResult> {
        let dense = self.dense.as_mut().filter(|dense| dense.suits(arguments))?;
        catch_unwind(AssertUnwindSafe(|| dense.run(&mut self.feed, arguments))).ok()?
    }

    fn by_rows(&mut self, arguments: &Arguments, given: &[Vector], errors: &mut RowErrors) -> Result<Flat> {
        let (site, live) = (self.feed.site().clone(), &arguments.live);
        let name = site.function().name;
        let mut texts = arguments.decoded.iter().filter(|argument| argument.base.kind() == TypeKind::Varchar);
        let ascii =
            self.function.ascii.filter(|_| !site.settings().once_per_row && texts.all(|text| text.base.is_ascii()));
        self.last_loop = if ascii.is_some() { LoopKind::AsciiRows } else { LoopKind::Rows };
        let (loops, stored) = ascii.unwrap_or((self.function.loops, self.function.declaration.stored));

        let inputs: Vec<_> = arguments.decoded.iter().map(|argument| &argument.base).collect();
        let mut results =
            RowResults::new(site.return_type(), stored, live.count(), &inputs, errors.is_quiet(), &mut self.leftovers);
        let (mut runs, ahead) = (self.feed.runs(arguments), StringsAhead::new(&arguments.decoded));
        let rows = runs.rows();
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            while let Some(run) = runs.next() {
                match run {
                    Ok(run) => ahead.in_steps(run, |step| results.compute(loops, step)),
                    Err((rows, cause)) => rows.iter().for_each(|_| results.fail_next(cause)),
                }
            }
        }));
        if let Err(payload) = outcome {
            let row = rows.get(results.position()).map_or(0, |row| *row as usize);
            return Err(RowError::panic(name, given, row, &*payload));
        }
        let values = results.finish(&mut self.leftovers, &mut |position, cause| {
            let row = rows[position] as usize;
            errors.push(row, || RowError::in_call(name, given, row, cause));
        });
        Ok(values.spread(live, rows))
    }
}
