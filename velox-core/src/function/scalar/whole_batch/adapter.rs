//! Gives a vector function just the live rows, and spreads its results back over the batch.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::results::{BatchRet, BatchReturns, Results};
use crate::function::argument::{Arguments, Declaration, Feed, Input, LambdaCall, Params, Role, lambda_types};
use crate::function::mapping::Reject;
use crate::function::scalar::map_keys::{fail_invalid_maps, shares_keys};
use crate::function::{Call, CallSite, Implementation, RowError, RowErrors, ScalarFunction, ScalarKernel, Signature};
use crate::types::Type;
use crate::types::TypeKind;
use crate::vector::{Flat, Selection, Vector};
use crate::{Error, Result};

/// What a call came to. `None` makes every row NULL, and `Err` fails every row.
type Outcome = Option<Result<Results, String>>;

/// Something for a vector function to do. Only the adapter makes one.
#[doc(hidden)]
pub struct BatchTask<'a>(Work<'a>);

enum Work<'a> {
    Declare(&'a mut Option<Declaration>),
    Run(&'a [Input<'a>], &'a Type, &'a mut Outcome),
}

impl<'a> BatchTask<'a> {
    /// Does the task for `function`, whose parameters are `params`.
    pub fn run<P: Params<'a>, R, W: BatchReturns<R>>(self, params: P, _: W, function: impl Fn(P::Values) -> R) {
        match self.0 {
            Work::Declare(declared) => *declared = Some(Declaration::new(params, W::Ret::pattern())),
            // SAFETY: the feed made the inputs for these parameters, and a run has a position 0.
            Work::Run(inputs, ty, outcome) => match unsafe { P::get::<false>(P::inputs(inputs), 0) } {
                Ok(arguments) => *outcome = Some(W::Ret::from(function(arguments)).into_results(ty)),
                Err(Reject::Invalid(cause)) => *outcome = Some(Err(cause.into())),
                Err(Reject::Null) => {}
            },
        }
    }
}

/// A scalar function that was written for a whole batch.
#[derive(Clone)]
pub struct VectorFunction {
    run: for<'a> fn(BatchTask<'a>),
    declaration: Arc<Declaration>,
}

impl VectorFunction {
    /// The function that `run` passes its task to.
    pub fn new(run: for<'a> fn(BatchTask<'a>)) -> Result<Self> {
        let mut declaration = None;
        run(BatchTask(Work::Declare(&mut declaration)));
        let declaration = declaration.expect("a function runs its task");
        let mut arguments =
            declaration.roles.iter().filter(|role| role.takes_argument()).zip(&declaration.signature.parameters);
        if let Some((_, by_row)) =
            arguments.find(|(role, parameter)| !parameter.constant && !matches!(role, Role::Column(_) | Role::Lambda))
        {
            return Err(Error::Invalid(format!(
                "a vector function sees many rows, so `{}` must be a `Column`, a `Lambda` or a `Const`",
                by_row.name
            )));
        }
        Ok(Self { run, declaration: Arc::new(declaration) })
    }

    /// The signature that the Rust types give, and the implementation.
    pub fn into_parts(self) -> (Signature, Implementation) {
        (self.declaration.signature.clone(), Implementation::Scalar(Arc::new(self)))
    }

    fn argument_roles(&self) -> impl Iterator<Item = &Role> {
        self.declaration.roles.iter().filter(|role| role.takes_argument())
    }
}

impl ScalarFunction for VectorFunction {
    fn instantiate(&self, site: &CallSite) -> Result<Box<dyn ScalarKernel>> {
        Ok(Box::new(VectorKernel { feed: Feed::new(site, &self.declaration)?, function: self.clone() }))
    }
}

struct VectorKernel {
    function: VectorFunction,
    feed: Feed,
}

impl ScalarKernel for VectorKernel {
    fn apply(&mut self, mut call: Call<'_, '_>) -> Result<Vector> {
        let site = self.feed.site().clone();
        let (name, len, given) = (site.function().name, call.rows.len(), call.arguments);
        let mut live = self.feed.decode(given, call.rows)?.live;
        let (arguments, outer_rows) = loop {
            if live.is_none() {
                return Ok(Vector::null(site.return_type(), len));
            }
            let outer_rows = (!live.is_all()).then(|| live.to_rows().into());
            let arguments = self.live_arguments(given, outer_rows.as_ref(), live.count())?;
            let outer = |row: usize| outer_rows.as_ref().map_or(row, |rows| rows[row] as usize);
            let rejected = self.screen(&arguments);
            if rejected.is_empty() {
                break (arguments, outer_rows);
            }
            let undecided = live.difference(&Selection::from_rows(
                len,
                rejected.iter().filter(|(_, why)| *why == Reject::Null).map(|(row, _)| outer(*row)),
            ));
            for &(row, why) in &rejected {
                if let (Reject::Invalid(cause), true) = (why, undecided.contains(outer(row))) {
                    call.errors.push(outer(row), || RowError::in_call(name, given, outer(row), cause));
                }
            }
            live = live.difference(&Selection::from_rows(len, rejected.iter().map(|(row, _)| outer(*row))));
        };
        let outer = |row: usize| outer_rows.as_ref().map_or(row, |rows| rows[row] as usize);

        let (outcome, mut errors) = self.call(&site, &arguments, outer_rows.as_deref(), &mut call)?;
        let count = live.count();
        let Results { values, failures, has_known_keys } = match outcome {
            Some(Ok(results)) => results,
            Some(Err(cause)) => Results {
                values: Flat::nulls_of(site.return_type(), count),
                failures: (0..count).map(|row| (row, cause.clone())).collect(),
                has_known_keys: false,
            },
            None => return Ok(Vector::null(site.return_type(), len)),
        };
        let Some(values) = values.relabel(site.return_type()).filter(|values| values.len() == count) else {
            let (rows, ty, wanted) = (values.len(), values.ty(), site.return_type());
            return Err(Error::Function(format!(
                "{name} returned {rows} rows of {ty} in place of {count} rows of {wanted}"
            )));
        };
        let mut fail = |row, cause| errors.push(row, || RowError::in_call(name, given, outer(row), cause));
        failures.into_iter().for_each(|(row, cause)| fail(row, cause));
        let is_checked = has_known_keys
            || values.kind() == TypeKind::Map
                && arguments.decoded.iter().any(|argument| shares_keys(&values, &argument.flatten()));
        let mut values = if is_checked { values } else { fail_invalid_maps(values, &mut fail) };
        if !errors.is_empty() {
            values = values.with_nulls(Selection::all(count).difference(&errors.rows(count)).to_nulls().as_ref());
            errors.iter().for_each(|(row, error)| call.errors.push(outer(row), || error.clone()));
        }
        let Some(outer_rows) = &outer_rows else { return Ok(values.into()) };
        let mut indices = vec![0; len];
        outer_rows.iter().zip(0..).for_each(|(row, index)| indices[*row as usize] = index);
        Ok(Vector::dictionary(indices.into(), live.to_nulls(), values.into()))
    }
}

impl VectorKernel {
    /// The `count` live rows of each argument, with each column flat.
    fn live_arguments(
        &self,
        given: &[Vector],
        rows: Option<&crate::vector::Indices>,
        count: usize,
    ) -> Result<Arguments> {
        let live = |(argument, role): (&Vector, &Role)| {
            let argument = rows.map_or_else(|| argument.clone(), |rows| argument.take(rows));
            Ok(if matches!(role, Role::Column(_)) { argument.flatten()?.into() } else { argument })
        };
        let arguments = given.iter().zip(self.function.argument_roles()).map(live).collect::<Result<Vec<_>>>()?;
        self.feed.decode(&arguments, &Selection::all(count))
    }

    /// The rows that a column's Rust type cannot hold.
    fn screen(&self, arguments: &Arguments) -> Vec<(usize, Reject)> {
        let mut rejected = Vec::new();
        for (argument, role) in arguments.decoded.iter().zip(self.function.argument_roles()) {
            if let Role::Column(screen) = role {
                // SAFETY: the function declared this role, and its code holds for any lifetime.
                unsafe { screen(&argument.base, &mut |row, why| rejected.push((row, why))) };
            }
        }
        rejected
    }

    /// Calls the function, and returns also the errors of its lambdas.
    fn call(
        &mut self,
        site: &CallSite,
        arguments: &Arguments,
        outer_rows: Option<&[u32]>,
        call: &mut Call<'_, '_>,
    ) -> Result<(Outcome, RowErrors)> {
        let mut errors = RowErrors::new(call.errors.is_quiet());
        let lambdas = lambda_types(site).zip(call.lambdas.iter_mut());
        let lambdas: Vec<_> = lambdas
            .map(|((_, ty), body)| {
                RefCell::new(LambdaCall { body: &mut **body, ty, outer_rows, errors: errors.clone(), fatal: None })
            })
            .collect();
        let mut outcome = None;
        let finished = catch_unwind(AssertUnwindSafe(|| {
            self.feed.for_each_run(arguments, &mut |run| match run {
                Err((_, cause)) => outcome = Some(Err(cause.into())),
                Ok(rows) => {
                    let mut inputs = rows.inputs.to_vec();
                    let places = inputs
                        .iter_mut()
                        .zip(&self.function.declaration.roles)
                        .filter(|(_, role)| **role == Role::Lambda);
                    places
                        .zip(&lambdas)
                        .for_each(|((input, _), lambda)| input.extra = std::ptr::from_ref(lambda).cast());
                    (self.function.run)(BatchTask(Work::Run(&inputs, site.return_type(), &mut outcome)));
                }
            });
        }));
        for lambda in lambdas {
            let lambda = lambda.into_inner();
            lambda.fatal.map_or(Ok(()), Err)?;
            errors.append(lambda.errors);
        }
        finished.map_err(|payload| RowError::panic(site.function().name, &[], 0, &*payload))?;
        Ok((outcome, errors))
    }
}
