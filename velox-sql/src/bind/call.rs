//! Calls: scalar functions, the special forms that look like them, and the way to aggregates and windows.

use std::cell::RefCell;

use sqlparser::ast::{
    self, DuplicateTreatment, Function, FunctionArg, FunctionArgExpr, FunctionArgumentClause, FunctionArgumentList,
    FunctionArguments, Ident, LambdaFunction, LambdaFunctionParameter, NullTreatment, ObjectName, OrderByExpr,
};
use velox_core::Error;
use velox_core::expr::{Argument, Binder, Expr};
use velox_core::function::{BoundCall, FunctionKind};
use velox_core::types::Type;

use super::block::{Context, Parameters, Slot};
use super::scope::same_name;
use crate::syntax::{At, Bound, invalid, refuse_any, unsupported};

/// A call as it is written, without the clauses that are refused everywhere.
pub(super) struct CallSyntax<'t> {
    pub name: &'t Ident,
    /// The name in lower case.
    pub function: String,
    pub args: Vec<Arg<'t>>,
    pub distinct: bool,
    pub order: &'t [OrderByExpr],
    pub filter: Option<&'t ast::Expr>,
    pub nulls: Option<NullTreatment>,
}

pub(super) struct Arg<'t> {
    pub name: Option<&'t Ident>,
    pub value: &'t ast::Expr,
}

pub(super) fn simple_name<'t>(name: &'t ObjectName, what: &str) -> Bound<&'t Ident> {
    let ident = name.0.first().and_then(|part| part.as_ident()).filter(|_| name.0.len() == 1);
    ident.ok_or_else(|| unsupported(format!("a schema before the name of a {what}"), name))
}

impl<'t> CallSyntax<'t> {
    pub fn new(name: &'t ObjectName, args: &'t [FunctionArg]) -> Bound<Self> {
        let name = simple_name(name, "function")?;
        let function = name.value.to_lowercase();
        let args = match args {
            [FunctionArg::Unnamed(FunctionArgExpr::Wildcard)] if function == "count" => &[],
            _ => args,
        };
        let argument = |arg: &'t FunctionArg| match arg {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(value)) => Ok(Arg { name: None, value }),
            FunctionArg::Named { name, arg: FunctionArgExpr::Expr(value), operator: _ } => {
                Ok(Arg { name: Some(name), value })
            }
            _ => Err(invalid("`*` is an argument only in count(*)", name)),
        };
        let args = args.iter().map(argument).collect::<Bound<_>>()?;
        Ok(Self { name, function, args, distinct: false, order: &[], filter: None, nulls: None })
    }

    /// Everything but `OVER`.
    pub fn of(call: &'t Function) -> Bound<Self> {
        let Function { name, uses_odbc_syntax, parameters, args, within_group, filter, null_treatment, over: _ } = call;
        let FunctionArguments::List(FunctionArgumentList { duplicate_treatment, args, clauses }) = args else {
            return Err(unsupported("a call without a list of arguments", name));
        };
        let refused = [
            (*uses_odbc_syntax, "ODBC's {fn ..}"),
            (!matches!(parameters, FunctionArguments::None), "a second list of arguments"),
            (!within_group.is_empty(), "WITHIN GROUP (put ORDER BY after the arguments)"),
        ];
        refuse_any(&refused, name)?;
        let mut syntax = Self::new(name, args)?;
        syntax.distinct = *duplicate_treatment == Some(DuplicateTreatment::Distinct);
        syntax.filter = filter.as_deref();
        syntax.nulls = *null_treatment;
        for clause in clauses {
            match clause {
                FunctionArgumentClause::OrderBy(order) => syntax.order = order,
                FunctionArgumentClause::IgnoreOrRespectNulls(nulls) => syntax.nulls = Some(*nulls),
                other => return Err(unsupported(format!("`{other}` among the arguments"), name)),
            }
        }
        Ok(syntax)
    }

    /// Refuses the clauses that only an aggregate or a window takes.
    pub fn check_plain(&self) -> Bound<()> {
        let clauses =
            [(self.distinct, "DISTINCT"), (!self.order.is_empty(), "ORDER BY"), (self.filter.is_some(), "FILTER")];
        match clauses.into_iter().find(|(present, _)| *present) {
            Some((_, clause)) => {
                Err(invalid(format!("{clause} is for aggregates, and `{}` is not one", self.function), self.name))
            }
            None => Ok(()),
        }
    }
}

impl Context<'_> {
    pub fn call(self, call: &Function) -> Bound<Expr> {
        let syntax = CallSyntax::of(call)?;
        let (name, function) = (syntax.name, syntax.function.as_str());
        if function == "reduce_agg" && self.block.env.planner.kind_of(function).is_none() {
            return self.reduce_agg(syntax, call.over.as_ref());
        }
        if let Some(over) = &call.over {
            return self.window(&syntax, over);
        }
        let kind = self.block.env.planner.kind_of(function);
        let defined = &self.block.env.planner.catalog.functions;
        match kind {
            Some(FunctionKind::Window) => {
                return Err(invalid(format!("the window function `{function}` needs OVER"), name));
            }
            Some(FunctionKind::Table) => {
                return Err(invalid(format!("the table function `{function}` belongs in FROM"), name));
            }
            _ if syntax.nulls.is_some() => {
                return Err(invalid("IGNORE NULLS and RESPECT NULLS need OVER", name));
            }
            Some(FunctionKind::Aggregate) => return self.aggregate(&syntax),
            // The name is unknown, which is reported below.
            None if !is_special_form(function) && defined.iter().all(|defined| defined.name != function) => {}
            _ => syntax.check_plain()?,
        }
        if is_special_form(function) {
            return self.special_form(&syntax);
        }
        if kind.is_none()
            && let Some(inlined) = self.sql_function(&syntax)?
        {
            return Ok(inlined);
        }
        self.with_arguments(&syntax, |binder, args| binder.call_with(function, args))
    }

    /// Aggregates take no lambdas, so the values are gathered and then reduced.
    fn reduce_agg(self, mut call: CallSyntax, over: Option<&ast::WindowType>) -> Bound<Expr> {
        if call.args.len() != 4 || call.nulls.is_some() {
            return Err(invalid("write reduce_agg(x, initial, (state, x) -> state, (a, b) -> state)", call.name));
        }
        let rest = CallSyntax { args: call.args.split_off(1), function: call.function, ..call };
        let gathering = CallSyntax { function: "array_agg".into(), ..call };
        let items = over.map_or_else(|| self.aggregate(&gathering), |over| self.window(&gathering, over))?;
        self.with_arguments(&rest, |binder, rest| {
            binder.call_with("reduce_pairwise", [Argument::value(items)].into_iter().chain(rest).collect())
        })
    }

    /// The overload of an aggregate, window or table function, and its converted arguments.
    pub fn resolve(self, call: &CallSyntax, kind: FunctionKind) -> Bound<(BoundCall, Vec<Expr>)> {
        self.with_arguments(call, |binder, args| binder.resolve(&call.function, kind, args))
    }

    fn with_arguments<T>(
        self,
        call: &CallSyntax,
        bind: impl FnOnce(Binder, Vec<Argument>) -> Result<T, Error>,
    ) -> Bound<T> {
        // The binder passes on a lambda's error without its place, so the whole of it is kept here.
        let failure = &RefCell::new(None);
        let mut args = Vec::with_capacity(call.args.len());
        for Arg { name, value } in &call.args {
            let argument = match value {
                ast::Expr::Lambda(LambdaFunction { params, body, syntax: _ }) => {
                    let names = parameter_names(params)?;
                    Argument::lambda(names.clone(), move |values: &[Expr]| {
                        let lambda = Parameters { names: &names, values, parent: self.lambda };
                        let inside = Context { lambda: Some(&lambda), ..self };
                        inside.bind(body).map_err(|diagnostic| failure.borrow_mut().insert(diagnostic).error().clone())
                    })
                }
                _ => Argument::value(self.bind(value)?),
            };
            args.push(match name {
                Some(name) => argument.named(name.value.to_lowercase()),
                None => argument,
            });
        }
        let result = bind(self.binder(), args);
        match (result, failure.take()) {
            (Err(error), Some(diagnostic)) if *diagnostic.error() == error => Err(diagnostic),
            (result, _) => result.at(call.name),
        }
    }

    fn special_form(self, call: &CallSyntax) -> Bound<Expr> {
        if let Some(name) = call.args.iter().find_map(|arg| arg.name) {
            return Err(invalid(format!("`{}` has no named arguments", call.function), name));
        }
        let binder = self.binder();
        let args = self.bind_all(call.args.iter().map(|arg| arg.value))?;
        Ok(match (call.function.as_str(), &args[..]) {
            ("coalesce", _) => binder.coalesce(args)?,
            ("row", [_, ..]) => self.row(args)?,
            ("try", [value]) => binder.try_(value.clone())?,
            ("typeof", [value]) => binder.type_of(value)?,
            ("nullif", [value, other]) => binder.null_if(value.clone(), other.clone())?,
            ("if", [condition, then, otherwise @ ..]) if otherwise.len() <= 1 => {
                binder.case(vec![(condition.clone(), then.clone())], otherwise.first().cloned())?
            }
            ("grouping", [_, ..]) if args.len() < 64 => {
                self.check_allowed(self.allows_aggregates, "grouping", call)?;
                self.block.add(Slot::Grouping(args), Type::BigInt, call.name)
            }
            (function, _) => {
                let usage = SPECIAL_FORMS.iter().find(|(name, _)| *name == function).map_or("", |(_, usage)| usage);
                return Err(invalid(format!("wrong number of arguments; write {function}({usage})"), call.name));
            }
        })
    }

    /// Refuses an aggregate or window in a place that does not allow it.
    pub fn check_allowed(self, is_allowed: bool, what: &str, call: &CallSyntax) -> Bound<()> {
        let place = if self.lambda.is_some() { "a lambda" } else { self.clause };
        match is_allowed && self.lambda.is_none() {
            true => Ok(()),
            false => Err(invalid(format!("{what} cannot be used in {place}"), call.name)),
        }
    }
}

/// Calls that are part of the language, with their parameters.
pub(super) const SPECIAL_FORMS: &[(&str, &str)] = &[
    ("coalesce", "value, ..."),
    ("grouping", "key, ..."),
    ("if", "condition, then[, otherwise]"),
    ("nullif", "value, other"),
    ("row", "field, ..."),
    ("try", "value"),
    ("typeof", "value"),
];

pub(super) fn is_special_form(function: &str) -> bool {
    SPECIAL_FORMS.iter().any(|(name, _)| *name == function)
}

fn parameter_names(parameters: &[LambdaFunctionParameter]) -> Bound<Vec<String>> {
    let mut names: Vec<String> = Vec::new();
    for LambdaFunctionParameter { name, data_type } in parameters {
        refuse_any(&[(data_type.is_some(), "a type on a lambda's parameter")], name)?;
        if names.iter().any(|earlier| same_name(earlier, &name.value)) {
            return Err(invalid(format!("the lambda has two parameters named `{}`", name.value), name));
        }
        names.push(name.value.clone());
    }
    Ok(names)
}
