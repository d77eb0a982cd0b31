//! Resolving a host's call.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::argument::{Argument, Operand};
use super::run::is_identity;
use super::{ArgumentImporter, Converter, DecimalPass, Scalar};
use crate::Result;
use crate::expr::{Binder, Expr, Program};
use crate::function::{ArgumentSource, BoundCall, CallSite, FunctionKind, Registry, Settings};
use crate::types::Type;

/// The overload and types of a call, for a host that asks before it has folded its constants.
///
/// A column is accepted where a constant is required, since it may yet become one. If it does not,
/// [`Call::resolve`] refuses it.
pub fn bind(registry: &Registry, name: &str, kind: FunctionKind, arguments: &[Argument<'_>]) -> Result<BoundCall> {
    let attempt = |columns_are_constant| choose(registry, name, kind, arguments, columns_are_constant);
    attempt(false).or_else(|error| attempt(true).map_err(|_| error)).map(|(bound, _)| bound)
}

/// The overload, and the arguments as it reads them. Some hosts have no decimal literals, so a call
/// that no overload accepts is tried again with its float constants as decimals.
fn choose<'s, 'a>(
    registry: &Registry,
    name: &str,
    kind: FunctionKind,
    arguments: &'s [Argument<'a>],
    columns_are_constant: bool,
) -> Result<(BoundCall, Cow<'s, [Argument<'a>]>)> {
    let attempt = |arguments: Cow<'s, [Argument<'a>]>| {
        let described: Vec<_> = arguments.iter().map(|argument| argument.described(columns_are_constant)).collect();
        let bound = registry.bind(name, kind, &described)?;
        Ok((bound, arguments))
    };
    attempt(arguments.into())
        .or_else(|error| attempt(arguments.iter().map(Argument::as_written).collect()).map_err(|_| error))
}

/// A call of any kind whose overload, conversions and constants are settled. Threads share it.
#[derive(Clone)]
pub struct Call {
    site: CallSite,
    /// Each argument but the lambdas, as the host gives it: a column or a literal.
    given: Arc<[Expr]>,
    /// Each bound argument, computed from those.
    converted: Arc<[Expr]>,
    /// The whole call, unless it has lambdas or is not scalar.
    program: Option<Arc<Program>>,
}

impl Call {
    /// Picks the overload. A constant that does not convert exactly fails the first row that needs it.
    pub fn resolve(
        registry: &Registry,
        name: &str,
        kind: FunctionKind,
        arguments: &[Argument<'_>],
        settings: &Arc<Settings>,
    ) -> Result<Call> {
        let (bound, arguments) = choose(registry, name, kind, arguments, false)?;
        let mut given = Vec::new();
        let mut by_position = Vec::new();
        for argument in arguments.iter() {
            let value = match &argument.operand {
                Operand::Column(ty) => Some(Expr::column(given.len(), ty.clone())),
                Operand::Constant(value) => Some(Expr::literal(value.clone())),
                Operand::Lambda(..) => None,
            };
            given.extend(value.clone());
            by_position.push(value);
        }

        let binder = Binder::new(registry, settings);
        let convert = |(source, ty): (&ArgumentSource, &Type)| match source {
            ArgumentSource::Default(value) => binder.coerce(Expr::literal(value.clone()), ty),
            ArgumentSource::Given(position) => {
                by_position[*position].clone().map_or_else(|| Ok(Expr::null(ty)), |value| binder.coerce(value, ty))
            }
        };
        let converted: Vec<_> = bound.sources.iter().zip(&bound.argument_types).map(convert).collect::<Result<_>>()?;
        let program = match kind == FunctionKind::Scalar && given.len() == arguments.len() {
            true => Some(Program::compile(None, &[binder.bound_call(bound.clone(), converted.clone())?])?),
            false => None,
        };
        let constant = |(position, value): (usize, &Expr)| match value.as_literal() {
            _ if matches!(value.ty(), Type::Function(_)) => Ok(None),
            None if program.is_none() && bound.function.signature.parameter_at(position).constant => {
                value.constant_value().map(Some)
            }
            literal => Ok(literal.cloned()),
        };
        let constants = converted.iter().enumerate().map(constant).collect::<Result<_>>()?;
        let in_program = program.as_ref().and_then(|program| program.call_site(&bound, &converted)).cloned();
        let site = in_program.unwrap_or_else(|| CallSite::new(bound, constants, settings.clone()));
        Ok(Call { site, given: given.into(), converted: converted.into(), program })
    }

    /// The overload, its types and its constants. It also gives an aggregate's, window's or table function's code.
    pub fn site(&self) -> &CallSite {
        &self.site
    }

    /// The result's type.
    pub fn return_type(&self) -> &Type {
        self.site.return_type()
    }

    /// What reads one stream's Arrow arrays.
    pub fn importer(&self) -> ArgumentImporter {
        ArgumentImporter::new(&self.given)
    }

    /// What turns one stream's arguments into those of an aggregate, window or table function.
    pub fn converter(&self) -> Result<Converter> {
        Converter::new(&self.given, &self.converted)
    }

    /// What a host whose decimals are `Decimal128` tries before the [`Scalar`], if the call allows it.
    pub fn decimal_pass(&self) -> Option<DecimalPass> {
        self.program.as_ref().and_then(|_| DecimalPass::new(&self.site, &self.converted))
    }

    /// What runs a scalar function on one stream. No two share their random numbers.
    pub fn scalar(&self) -> Result<Scalar> {
        static STREAMS: AtomicU64 = AtomicU64::new(0);
        let stream = STREAMS.fetch_add(1, Ordering::Relaxed);
        let site = self.site.for_partition(stream);
        // A call of no arguments is computed once, and one that is made for every row keeps one local state.
        let is_per_row = site.function().volatile || site.settings().once_per_row;
        let is_direct = !self.given.is_empty() && !is_per_row && is_identity(&self.given, &self.converted);
        match &self.program {
            Some(program) => Scalar::compiled(program.evaluator(stream), is_direct.then_some(&site)),
            None => Scalar::with_lambdas(&site, self.converter()?),
        }
    }
}
