//! Lambda arguments. A lambda always runs over all the elements of a batch at once.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::marker::PhantomData;
use std::ops::Deref;

use arrow_buffer::BooleanBufferBuilder;

use super::place::{PerBatch, PerElement};
use super::{Arg, Arguments, Input, Role};
use crate::function::mapping::{Array, Read, Reject, TypeAnalysis};
use crate::function::{Call, CallSite, LambdaBody, Parameter, RowErrors, TypePattern};
use crate::types::{FunctionType, Type};
use crate::vector::growth::refusing;
use crate::vector::{Flat, Selection, Vector};
use crate::{Error, Result};

fn parameter<Parameters: TypeAnalysis, R: TypeAnalysis>(name: &'static str) -> Parameter {
    let patterns = Parameters::pattern().children().cloned().chain([R::pattern()]).collect();
    // Its place among the arguments holds a NULL, which must not decide the row.
    Parameter { nullable: true, ..Parameter::new(name, TypePattern::Function(patterns)) }
}

/// A lambda that has been applied to each element, or each key and value, of the function's first
/// argument. It derefs to the array of results. `Parameters` is a tuple: `Each<'_, (i64,), bool>`.
pub struct Each<'a, Parameters, R>(Array<'a, R>, PhantomData<fn(Parameters)>);

impl<'a, Parameters, R> Each<'a, Parameters, R> {
    /// For a unit test: the results that the lambda would give.
    pub fn new(results: Array<'a, R>) -> Self {
        Self(results, PhantomData)
    }
}

impl<'a, Parameters, R> Deref for Each<'a, Parameters, R> {
    type Target = Array<'a, R>;

    #[inline(always)]
    fn deref(&self) -> &Array<'a, R> {
        &self.0
    }
}

// SAFETY: `apply_lambdas` puts the array of results in the argument's place.
unsafe impl<'a, Parameters: TypeAnalysis, R: Read<'a>> Arg<'a> for Each<'a, Parameters, R> {
    type Place = PerElement;
    const DENSE: bool = false;
    const CAN_FAIL: bool = true;
    const CAN_REJECT_NULL: bool = <Array<R> as Read>::CAN_REJECT_NULL;

    fn declare(name: &'static str) -> (Role, Option<Parameter>) {
        (Role::Each, Some(parameter::<Parameters, R>(name)))
    }

    #[inline(always)]
    unsafe fn get<const LANES: bool>(input: Input<'a>, position: usize) -> Result<Self, Reject> {
        assert!(input.source.vector.kind().has_offsets(), "only a scalar function takes an `Each`");
        // SAFETY: the results were checked to be of the bound type, which `R` admits.
        unsafe { <Array<R> as Arg>::get::<false>(input, position) }.map(Self::new)
    }
}

/// One lambda argument during one batch.
pub(crate) struct LambdaCall<'c> {
    pub body: &'c mut dyn LambdaBody,
    pub ty: &'c FunctionType,
    /// For each row that the function sees, the row of the evaluator's batch, if they differ.
    pub outer_rows: Option<&'c [u32]>,
    /// By the rows that the function sees.
    pub errors: RowErrors,
    /// What must end the query once the function has returned.
    pub fatal: Option<Error>,
}

impl LambdaCall<'_> {
    /// `parent` gives the row that an element belongs to, and `parents` the same for all of them.
    fn call(
        &mut self,
        arguments: &[Flat],
        rows: &Selection,
        parents: impl FnOnce() -> Vec<u32>,
        parent: impl Fn(usize) -> usize,
    ) -> Flat {
        let mut parents = if self.body.has_captures() { parents() } else { Vec::new() };
        if let Some(outer) = self.outer_rows {
            parents.iter_mut().for_each(|parent| *parent = outer[*parent as usize]);
        }
        let mut errors = RowErrors::new(self.errors.is_quiet());
        let results = self.evaluate(arguments, &parents, rows, &mut errors);
        errors.iter().for_each(|(element, error)| self.errors.push(parent(element), || error.clone()));
        results.unwrap_or_else(|error| {
            self.fatal.get_or_insert(error);
            Flat::nulls_of(&self.ty.returns, rows.len())
        })
    }

    fn evaluate(
        &mut self,
        arguments: &[Flat],
        parents: &[u32],
        rows: &Selection,
        errors: &mut RowErrors,
    ) -> Result<Flat> {
        let misuse = || {
            Error::Invalid(format!("a lambda of {} was used with other types", Type::Function(self.ty.clone().into())))
        };
        if !arguments.iter().map(Flat::ty).eq(&self.ty.parameters)
            || arguments.iter().any(|argument| argument.len() != rows.len())
        {
            return Err(misuse());
        }
        if rows.is_none() || self.fatal.is_some() {
            return Ok(Flat::nulls_of(&self.ty.returns, rows.len()));
        }
        let arguments: Vec<_> = arguments.iter().cloned().map(Vector::Flat).collect();
        let mut results = refusing(|| Ok(self.body.call(&arguments, parents, rows, errors)?.decode(rows)?.flatten()))?;
        if !errors.is_empty() && results.len() == rows.len() {
            // The evaluator leaves any value in a failed row, which a function must not take for a verdict.
            let succeeded = Selection::all(rows.len()).difference(&errors.rows(rows.len()));
            results = results.with_nulls(succeeded.to_nulls().as_ref());
        }
        if *results.ty() == self.ty.returns && results.len() == rows.len() { Ok(results) } else { Err(misuse()) }
    }

    /// For each array or map, the array of results for its entries. Only `rows` are evaluated.
    pub fn over_elements(&mut self, containers: &Flat, rows: &Selection) -> Flat {
        let (offsets, children) = containers.trimmed();
        let (rows, count) = (rows.and_valid(containers.nulls()), children[0].len());
        let elements = rows.mask().map_or(Selection::all(count), |live| {
            let mut mask = BooleanBufferBuilder::new(count);
            offsets.lengths().zip(live).for_each(|(length, is_live)| mask.append_n(length, is_live));
            Selection::from_mask(mask.finish())
        });
        let parents = || {
            // Each row after the first starts at a mark, so a running sum numbers the elements without a branch.
            let mut parents = vec![0u32; count + 1];
            offsets[1..].iter().for_each(|start| parents[*start as usize] += 1);
            parents.truncate(count);
            let mut row = 0;
            parents.iter_mut().for_each(|mark| (row, *mark) = (row + *mark, row + *mark));
            parents
        };
        let results = self.call(&children, &elements, parents, |element| {
            offsets.partition_point(|start| *start as usize <= element) - 1
        });
        Flat::nest(
            &Type::array(results.ty().clone()),
            containers.len(),
            Some(offsets),
            vec![results],
            containers.nulls().cloned(),
        )
    }
}

/// The lambda arguments of a call: each one's position and type.
pub(crate) fn lambda_types(site: &CallSite) -> impl Iterator<Item = (usize, &FunctionType)> {
    site.argument_types().iter().enumerate().filter_map(|(position, ty)| match ty {
        Type::Function(ty) => Some((position, &**ty)),
        _ => None,
    })
}

/// Replaces each lambda by its results over the first argument. Rows that it fails on stop being live.
pub(crate) fn apply_lambdas(site: &CallSite, arguments: &mut Arguments, call: &mut Call<'_, '_>) -> Result<()> {
    for ((position, ty), body) in lambda_types(site).zip(call.lambdas.iter_mut()) {
        let containers = arguments.decoded[0].flatten();
        if !containers.kind().has_offsets() {
            return Err(Error::Invalid(format!(
                "{} takes an `Each`, so its first argument must be an array or a map",
                site.function()
            )));
        }
        let mut lambda = LambdaCall {
            body: &mut **body,
            ty,
            outer_rows: None,
            errors: RowErrors::new(call.errors.is_quiet()),
            fatal: None,
        };
        let results = lambda.over_elements(&containers, &arguments.live);
        lambda.fatal.map_or(Ok(()), Err)?;
        if !lambda.errors.is_empty() {
            arguments.live = arguments.live.difference(&lambda.errors.rows(containers.len()));
            call.errors.append(lambda.errors);
        }
        arguments.decoded[position] = Vector::Flat(results).decode(&arguments.live)?;
        arguments.live = arguments.live.and_valid(containers.nulls());
    }
    Ok(())
}

/// A lambda that a `#[vector_udf]` calls itself. `Parameters` is a tuple: `Lambda<'_, (i64,), bool>`.
///
/// Where the lambda fails its result is NULL, and the row that the element belongs to fails.
pub struct Lambda<'a, Parameters, R>(&'a RefCell<LambdaCall<'a>>, PhantomData<fn(Parameters) -> R>);

impl<Parameters, R> Lambda<'_, Parameters, R> {
    /// For each of the batch's arrays or maps, the array of results for its elements or entries.
    pub fn over_elements(&self, containers: &Flat) -> Flat {
        self.0.borrow_mut().over_elements(containers, &Selection::all(containers.len()))
    }

    /// The results for one vector per parameter. `rows` has the batch's row that each element belongs to.
    pub fn call(&self, arguments: &[Flat], rows: &[u32]) -> Flat {
        self.0.borrow_mut().call(
            arguments,
            &Selection::all(rows.len()),
            || rows.to_vec(),
            |element| rows[element] as usize,
        )
    }

    /// The rows, out of `len`, on which the lambda has failed.
    pub fn failed_rows(&self, len: usize) -> Option<Selection> {
        let errors = &self.0.borrow().errors;
        (!errors.is_empty()).then(|| errors.rows(len))
    }

    /// Cancels the lambda's failures in the rows whose result does not depend on them.
    pub fn forgive(&self, is_decided: impl Fn(usize) -> bool) {
        self.0.borrow_mut().errors.retain(|row| !is_decided(row));
    }
}

// SAFETY: the vector adapter points `extra` at the call, and no other adapter accepts the role.
unsafe impl<'a, Parameters: TypeAnalysis, R: TypeAnalysis> Arg<'a> for Lambda<'a, Parameters, R> {
    type Place = PerBatch;
    const DENSE: bool = false;
    const CAN_FAIL: bool = true;

    fn declare(name: &'static str) -> (Role, Option<Parameter>) {
        (Role::Lambda, Some(parameter::<Parameters, R>(name)))
    }

    unsafe fn get<const LANES: bool>(input: Input<'a>, _: usize) -> Result<Self, Reject> {
        // SAFETY: see above; the call outlives the function's run.
        Ok(Self(
            unsafe { input.extra.cast::<RefCell<LambdaCall<'a>>>().as_ref() }
                .expect("only a vector function takes a `Lambda`"),
            PhantomData,
        ))
    }
}
