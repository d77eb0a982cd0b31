//! The slots of one `SELECT`, and the names that its expressions can see.

use std::cell::RefCell;
use std::iter::successors;
use std::rc::Rc;
use std::sync::Arc;

use sqlparser::ast::{Ident, NamedWindowDefinition};
use sqlparser::tokenizer::Span;
use velox_core::expr::{Binder, Expr};
use velox_core::types::Type;

use super::correlation::Enclosing;
use super::grouping::Aggregate;
use super::planner::Env;
use super::scope::{Scope, check_readable, matching, no_such};
use super::subquery::Subquery;
use super::window::Window;
use crate::syntax::{At, Bound, Place, invalid};

/// Functions that SQL calls without parentheses.
const NILADIC: &[&str] = &["current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"];

/// A value that an operator computes, and that an expression reads as a column.
pub(super) enum Slot {
    Aggregate(Aggregate),
    Window(Window),
    /// `GROUPING(keys)`.
    Grouping(Vec<Expr>),
    /// A volatile result that another clause also names, and that must be the same there.
    Once(Expr),
    Scalar(Subquery),
    /// Values, and a query with one column of the same type for each. `EXISTS` has none.
    In(Vec<Expr>, Subquery),
    /// A value of the enclosing query.
    Parameter,
    /// The number of the parameters' values.
    Number,
}

pub(super) struct Block<'a> {
    pub env: Env<'a>,
    pub scope: &'a Scope,
    pub named_windows: &'a [NamedWindowDefinition],
    /// The query whose columns this one may read.
    pub enclosing: Option<&'a Enclosing<'a>>,
    /// The slots after the scope's columns.
    slots: RefCell<Vec<(Rc<Slot>, Span)>>,
    /// Where columns are named outside an aggregate, for the error if they are not grouped.
    mentions: RefCell<Vec<(usize, Span)>>,
}

/// A column of the result.
#[derive(Clone)]
pub(super) struct Output {
    pub name: Arc<str>,
    pub expr: Expr,
}

/// What an expression may contain and name at one place in a block.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub block: &'a Block<'a>,
    /// The place, as errors name it.
    pub clause: &'static str,
    pub allows_aggregates: bool,
    pub allows_windows: bool,
    pub in_aggregate: bool,
    /// Results that may be named, and whether their names hide the columns of `FROM`.
    pub outputs: &'a [Output],
    pub outputs_first: bool,
    pub lambda: Option<&'a Parameters<'a>>,
}

/// The parameters of a lambda, and of those around it.
pub(super) struct Parameters<'a> {
    pub names: &'a [String],
    pub values: &'a [Expr],
    pub parent: Option<&'a Parameters<'a>>,
}

impl<'a> Block<'a> {
    pub fn new(env: Env<'a>, scope: &'a Scope) -> Self {
        Self {
            env,
            scope,
            named_windows: &[],
            enclosing: None,
            slots: RefCell::default(),
            mentions: RefCell::default(),
        }
    }

    /// A place that allows neither aggregates nor windows.
    pub fn clause(&self, clause: &'static str) -> Context<'_> {
        Context {
            block: self,
            clause,
            allows_aggregates: false,
            allows_windows: false,
            in_aggregate: false,
            outputs: &[],
            outputs_first: false,
            lambda: None,
        }
    }

    /// The select list or `ORDER BY`.
    pub fn results(&self, clause: &'static str) -> Context<'_> {
        Context { allows_aggregates: true, allows_windows: true, ..self.clause(clause) }
    }

    pub fn add(&self, slot: Slot, ty: Type, place: &(impl Place + ?Sized)) -> Expr {
        let mut slots = self.slots.borrow_mut();
        slots.push((Rc::new(slot), place.place()));
        Expr::column(self.scope.len() + slots.len() - 1, ty)
    }

    pub fn has_slots(&self) -> bool {
        !self.slots.borrow().is_empty()
    }

    /// The slots after the scope's columns, by number.
    pub fn slots(&self) -> Vec<(usize, Rc<Slot>)> {
        (self.scope.len()..).zip(self.slots.borrow().iter().map(|(slot, _)| slot.clone())).collect()
    }

    pub fn slot(&self, number: usize) -> Option<Rc<Slot>> {
        Some(self.slots.borrow()[number.checked_sub(self.scope.len())?].0.clone())
    }

    /// Where the text first names a slot or a column.
    pub fn place_of(&self, number: usize) -> Span {
        match number.checked_sub(self.scope.len()) {
            Some(index) => self.slots.borrow()[index].1,
            None => self
                .mentions
                .borrow()
                .iter()
                .find(|(column, _)| *column == number)
                .map_or(Span::empty(), |found| found.1),
        }
    }

    pub fn mention(&self, column: usize, span: Span) {
        self.mentions.borrow_mut().push((column, span));
    }
}

impl<'a> Context<'a> {
    pub fn binder(self) -> Binder<'a> {
        self.block.env.binder()
    }

    /// The value of a dotted name: a lambda's parameter, a column or a result, and then its fields.
    pub fn name(self, parts: &[Ident]) -> Bound<Expr> {
        let (value, used) = self.root(parts)?;
        parts[used..].iter().try_fold(value, |row, name| self.field(row, name))
    }

    pub fn field(self, row: Expr, name: &Ident) -> Bound<Expr> {
        match row.ty().backing() {
            Type::Row(fields) if fields.position(&name.value).is_none() => {
                Err(no_such("field", name, fields.iter().map(|field| &*field.name)))
            }
            _ => self.binder().field(row, &name.value).at(name),
        }
    }

    pub fn root(self, parts: &[Ident]) -> Bound<(Expr, usize)> {
        let (scope, first) = (self.block.scope, &parts[0]);
        if let Some(value) = self.lambda_parameter(first) {
            return Ok((value.clone(), 1));
        }
        if self.outputs_first
            && (parts.len() == 1 || scope.of_table(&first.value).is_empty())
            && let Some(value) = self.output(first)?
        {
            return Ok((value, 1));
        }
        if let Some((position, used)) = scope.resolve(parts)? {
            let column = &scope.columns[position];
            if matches!(column.ty, Type::Unsupported(_)) {
                check_readable(&column.name, &column.ty).at(parts)?;
            }
            if self.allows_aggregates && !self.in_aggregate {
                self.block.mention(position, parts.place());
            }
            return Ok((scope.expr(position), used));
        }
        if let Some(value) = self.output(first)? {
            return Ok((value, 1));
        }
        let niladic = NILADIC.iter().find(|name| first.quote_style.is_none() && first.value.eq_ignore_ascii_case(name));
        if let Some(name) = niladic {
            return Ok((self.binder().call(name, Vec::new()).at(first)?, 1));
        }
        if successors(self.block.env.outer, |outer| outer.parent)
            .any(|outer| !matches!(outer.scope.resolve(parts), Ok(None)))
        {
            return self.block.outer_name(parts);
        }
        let parameters = self.lambdas().flat_map(|lambda| lambda.names.iter().map(String::as_str));
        Err(scope.not_found(parts, parameters.chain(self.outputs.iter().map(|output| &*output.name))))
    }

    pub fn lambda_parameter(self, name: &Ident) -> Option<&'a Expr> {
        let find = |lambda: &'a Parameters| {
            matching(lambda.names.iter().zip(lambda.values), &name.value, |found| found.0).pop()
        };
        self.lambdas().find_map(find).map(|(_, value)| value)
    }

    fn lambdas(self) -> impl Iterator<Item = &'a Parameters<'a>> {
        successors(self.lambda, |lambda| lambda.parent)
    }

    fn output(self, name: &Ident) -> Bound<Option<Expr>> {
        let found = matching(self.outputs, &name.value, |output| &output.name);
        if found.iter().any(|other| other.expr != found[0].expr) {
            return Err(invalid(format!("`{}` is ambiguous: several results have that name", name.value), name));
        }
        Ok(found.first().map(|output| output.expr.clone()))
    }
}
