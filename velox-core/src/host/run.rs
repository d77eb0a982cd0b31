//! What one of a host's threads keeps to run a call.

use std::sync::Arc;

use arrow_array::ArrayRef;

use crate::expr::{Evaluator, Expr, Program};
use crate::function::{self, CallSite, Implementation, LambdaBody, RowErrors, ScalarKernel};
use crate::vector::{Batch, Flat, Importer, Selection, Vector};
use crate::{Error, Result};

/// Reads the arguments of one call from Arrow arrays in any layout.
pub struct ArgumentImporter(Vec<Source>);

enum Source {
    Column(Importer),
    Constant(Flat),
}

impl ArgumentImporter {
    pub(super) fn new(given: &[Expr]) -> Self {
        let source = |value: &Expr| match value.as_literal() {
            Some(constant) => Source::Constant(constant.clone()),
            None => Source::Column(Importer::new(value.ty().clone())),
        };
        Self(given.iter().map(source).collect())
    }

    /// Takes an array for each argument that is not a lambda. An array of one row stands for all
    /// `rows`, and those of the call's constants are not read.
    pub fn import(&mut self, arrays: &[ArrayRef], rows: usize) -> Result<Vec<Vector>> {
        check_count(arrays.len(), self.0.len())?;
        let import = |(source, array): (&mut Source, &ArrayRef)| match (source, array.len()) {
            (Source::Constant(value), _) => Ok(Vector::Constant(value.clone(), rows)),
            (Source::Column(importer), len) if len == rows => importer.import(array),
            (Source::Column(importer), 1) => Ok(Vector::Constant(importer.import(array)?.flatten()?, rows)),
            (_, len) => Err(Error::Invalid(format!("an argument has {len} rows, and the call has {rows}"))),
        };
        self.0.iter_mut().zip(arrays).map(import).collect()
    }
}

fn check_count(found: usize, expected: usize) -> Result<()> {
    match found == expected {
        true => Ok(()),
        false => Err(Error::Invalid(format!("the call has {expected} arguments, and {found} were passed"))),
    }
}

/// Orders and converts a call's arguments, and adds the defaults.
pub struct Converter {
    given: usize,
    /// `None` if the arguments are right as they are.
    evaluator: Option<Evaluator>,
}

/// Whether the bound arguments are just the host's columns, in their order.
pub(super) fn is_identity(given: &[Expr], converted: &[Expr]) -> bool {
    given.len() == converted.len()
        && converted.iter().enumerate().all(|(position, value)| value.as_column() == Some(position))
}

impl Converter {
    pub(super) fn new(given: &[Expr], converted: &Arc<[Expr]>) -> Result<Self> {
        let program = (!is_identity(given, converted)).then(|| Program::compile(None, converted)).transpose()?;
        Ok(Self { given: given.len(), evaluator: program.map(|program| program.evaluator(0)) })
    }

    /// The bound arguments, right for `rows`, from a vector for each argument that is not a lambda.
    /// Fails if one of those rows does not convert exactly.
    pub fn convert(&mut self, values: Vec<Vector>, rows: &Selection) -> Result<Vec<Vector>> {
        check_count(values.len(), self.given)?;
        match &mut self.evaluator {
            Some(evaluator) => evaluator.evaluate(&Batch::new(values, rows.len()), rows),
            None => Ok(values),
        }
    }
}

/// A scalar function on one stream of batches.
pub struct Scalar(Engine);

enum Engine {
    /// The kernel is there if the arguments need no conversion. A batch with nothing to peel goes straight to it.
    Compiled(Evaluator, Option<Box<dyn ScalarKernel>>),
    WithLambdas(Converter, Box<dyn ScalarKernel>),
}

pub(super) fn kernel(site: &CallSite) -> Result<Box<dyn ScalarKernel>> {
    match &site.function().implementation {
        Implementation::Scalar(function) => function.instantiate(site),
        _ => Err(Error::Invalid(format!("`{}` is not a scalar function", site.function().name))),
    }
}

fn apply(
    kernel: &mut dyn ScalarKernel,
    arguments: &[Vector],
    lambdas: &mut [&mut dyn LambdaBody],
    rows: &Selection,
) -> Result<Vector> {
    let mut errors = RowErrors::new(false);
    let results = kernel.apply(function::Call { arguments, lambdas, rows, errors: &mut errors })?;
    errors.check().map(|()| results)
}

impl Scalar {
    /// `unconverted` is the call's site, if it takes the host's arguments as they are.
    pub(super) fn compiled(evaluator: Evaluator, unconverted: Option<&CallSite>) -> Result<Self> {
        Ok(Self(Engine::Compiled(evaluator, unconverted.map(kernel).transpose()?)))
    }

    pub(super) fn with_lambdas(site: &CallSite, converter: Converter) -> Result<Self> {
        Ok(Self(Engine::WithLambdas(converter, kernel(site)?)))
    }

    /// The results of `rows` rows, from a vector for each argument, in the type that the host gave.
    /// The first row that fails, or a panic, is the error.
    pub fn run(&mut self, values: Vec<Vector>, rows: usize) -> Result<Vector> {
        self.run_with(values, &mut [], &Selection::all(rows))
    }

    /// The same for some of the rows, and with the call's lambdas in the order of its parameters.
    /// Each lambda must give the result type that [`CallSite::argument_types`] names for it.
    pub fn run_with(
        &mut self,
        values: Vec<Vector>,
        lambdas: &mut [&mut dyn LambdaBody],
        rows: &Selection,
    ) -> Result<Vector> {
        match &mut self.0 {
            Engine::Compiled(_, Some(kernel)) if values.iter().all(|values| matches!(values, Vector::Flat(_))) => {
                apply(&mut **kernel, &values, &mut [], rows)
            }
            Engine::Compiled(evaluator, _) => Ok(evaluator.evaluate(&Batch::new(values, rows.len()), rows)?.remove(0)),
            Engine::WithLambdas(converter, kernel) => {
                apply(&mut **kernel, &converter.convert(values, rows)?, lambdas, rows)
            }
        }
    }
}
