//! Subqueries that read the columns of the query around them.
//!
//! Such a query is computed for all values of those *parameters* at once. Its `FROM` is joined with
//! the values, which are numbered, and each later step keeps the rows of different numbers apart.

use std::cell::RefCell;

use sqlparser::ast::Ident;
use velox_core::exec::{AggregateCall, Join, JoinKind, Plan};
use velox_core::expr::Expr;
use velox_core::types::{Field, Type};

use super::block::{Block, Context, Slot};
use super::stage::{Stage, columns, project};
use crate::syntax::{Bound, refuse_any, unsupported};

/// The place of a subquery, and the values that it has read from there.
pub(super) struct Enclosing<'a> {
    pub context: Context<'a>,
    pub parameters: RefCell<Vec<(Field, Expr)>>,
}

/// The columns of [`Plan::parameters`] before those that the text names: the number, and whether a row needs the result.
const HIDDEN: usize = 2;

impl Block<'_> {
    /// The column of an enclosing query that a dotted name starts with, and how many of its parts that takes.
    pub fn outer_name(&self, parts: &[Ident]) -> Bound<(Expr, usize)> {
        let Some(Enclosing { context, parameters }) = self.enclosing else {
            let feature = "reading a column of an outer query from FROM (without LATERAL), ON, WITH or a set operation";
            return Err(unsupported(feature, parts));
        };
        refuse_any(&[(context.lambda_parameter(&parts[0]).is_some(), "a lambda's parameter in a subquery")], parts)?;
        let (value, used) = Context { outputs: &[], ..*context }.root(parts)?;
        let mut parameters = parameters.borrow_mut();
        let (ty, position) = (value.ty().clone(), parameters.iter().position(|(_, known)| *known == value));
        if let Some(position) = position {
            return Ok((Expr::column(self.parameter_slots()[position + 1], ty), used));
        }
        if parameters.is_empty() {
            self.add(Slot::Number, Type::Integer, parts);
        }
        parameters.push((Field::new(parts[used - 1].value.as_str(), ty.clone()), value));
        Ok((self.add(Slot::Parameter, ty, parts), used))
    }

    /// The slot of the number, and then of each parameter.
    fn parameter_slots(&self) -> Vec<usize> {
        let slots = self.slots().into_iter().filter(|(_, slot)| matches!(**slot, Slot::Number | Slot::Parameter));
        slots.map(|(number, _)| number).collect()
    }

    /// The number of the parameters' values, if the block is correlated.
    pub fn number(&self) -> Option<Expr> {
        self.enclosing.filter(|enclosing| !enclosing.parameters.borrow().is_empty())?;
        Some(Expr::column(self.parameter_slots()[0], Type::Integer))
    }

    /// Whether `exprs` read parameters and nothing else.
    pub fn read_only_parameters(&self, exprs: &[Expr]) -> bool {
        let slots = Vec::from_iter(exprs.iter().flat_map(Expr::references));
        !slots.is_empty() && slots.iter().all(|slot| matches!(self.slot(*slot).as_deref(), Some(Slot::Parameter)))
    }

    /// The values of the parameters for which some row needs the result.
    fn parameter_values(&self) -> Bound<Plan> {
        let named = self.enclosing.iter().flat_map(|enclosing| enclosing.parameters.borrow().clone());
        let fields = [Field::new("needed", Type::Boolean)].into_iter().chain(named.map(|(field, _)| field));
        Ok(Plan::parameters(fields).filter(Expr::column(1, Type::Boolean))?)
    }
}

impl Stage<'_> {
    /// Pairs the rows of a correlated block's `FROM` with each value of its parameters.
    pub fn correlate(&mut self) -> Bound<()> {
        if self.block.number().is_some() {
            self.place(self.block.parameter_slots()[0], self.width());
            self.join_parameters(Vec::new())?;
        }
        Ok(())
    }

    /// Brings back the parameters after a grouping, which keeps only their number.
    pub fn restore_parameters(&mut self) -> Bound<()> {
        let keys = self.number_column()?.into_iter().map(|number| (number, 0)).collect();
        self.join_parameters(keys)
    }

    fn join_parameters(&mut self, keys: Vec<(usize, usize)>) -> Bound<()> {
        for (slot, position) in self.block.parameter_slots()[1..].iter().zip(self.width() + HIDDEN..) {
            self.place(*slot, position);
        }
        self.plan = self.plan.clone().join(self.block.parameter_values()?, Join::new(JoinKind::Inner, keys))?;
        Ok(())
    }

    /// Where the number is, if the block is correlated.
    pub fn number_column(&mut self) -> Bound<Option<usize>> {
        Ok(self.block.number().map(|number| self.lower(&number)).transpose()?.and_then(|number| number.as_column()))
    }

    /// `grouped` has the results of `calls` by number. An aggregate without `GROUP BY` has a result for no rows too,
    /// which this adds for the other numbers.
    pub fn with_empty_groups(&self, grouped: Plan, calls: &[AggregateCall]) -> Bound<Plan> {
        let (binder, values) = (self.block.env.binder(), self.block.parameter_values()?);
        let of_no_rows = self.plan.clone().limit(0, Some(0))?.aggregate(Vec::new(), calls.to_vec())?;
        let first = values.schema().len();
        let plan = values.join(grouped, Join::new(JoinKind::Left, vec![(0, 0)]))?.cross_join(of_no_rows)?;
        let all = columns(&plan);
        let is_empty = binder.is_null(all[first].1.clone())?;
        let (found, otherwise) = all[first + 1..].split_at(calls.len());
        let mut results = vec![all[0].clone()];
        for ((name, found), (_, otherwise)) in found.iter().zip(otherwise) {
            results
                .push((name.clone(), binder.case(vec![(is_empty.clone(), otherwise.clone())], Some(found.clone()))?));
        }
        project(plan, results)
    }
}
