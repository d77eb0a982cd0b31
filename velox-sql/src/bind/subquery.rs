//! Subqueries in expressions. Each becomes a slot, which a join fills.

use std::cell::RefCell;

use sqlparser::ast::{self, Query};
use velox_core::exec::{Correlation, Join, JoinKind, Plan};
use velox_core::expr::Expr;
use velox_core::types::Type;

use super::block::{Context, Slot};
use super::correlation::Enclosing;
use super::scope::count;
use super::stage::{Stage, columns, project};
use crate::syntax::{Bound, invalid, refuse_any};

pub(super) struct Subquery {
    /// The results and then, if there are parameters, their number.
    pub plan: Plan,
    /// What it reads of the query around it, over that query's slots.
    pub parameters: Vec<Expr>,
}

impl Subquery {
    /// The number of results.
    pub fn width(&self) -> usize {
        self.plan.schema().len() - usize::from(self.is_correlated())
    }

    pub fn is_correlated(&self) -> bool {
        !self.parameters.is_empty()
    }

    /// The same rows with other results.
    pub fn with_results(self, results: Vec<Expr>) -> Bound<Self> {
        let own = columns(&self.plan);
        let results = own.iter().zip(results).map(|((name, _), result)| (name.clone(), result));
        let projection = results.chain(own[self.width()..].iter().cloned()).collect();
        Ok(Self { plan: project(self.plan, projection)?, ..self })
    }

    /// Without duplicates, if it is correlated: its joins can make far more rows than its tables have.
    fn into_set(self) -> Bound<Self> {
        if self.is_correlated() || self.width() == 0 {
            Ok(Self { plan: self.plan.distinct()?, ..self })
        } else {
            Ok(self)
        }
    }
}

impl Context<'_> {
    pub fn subquery(self, query: &Query) -> Bound<Subquery> {
        let enclosing = Enclosing { context: self, parameters: RefCell::default() };
        let plan = self.block.env.nested(self.block.scope, |env| env.query_within(query, Some(&enclosing)))?;
        Ok(Subquery { plan, parameters: enclosing.parameters.take().into_iter().map(|(_, value)| value).collect() })
    }

    fn subquery_of(self, query: &Query, width: usize) -> Bound<Subquery> {
        let subquery = self.subquery(query)?;
        match subquery.width() {
            found if found == width => Ok(subquery),
            found => Err(invalid(format!("this subquery must return {}, not {found}", count(width, "column")), query)),
        }
    }

    pub fn scalar_subquery(self, query: &Query) -> Bound<Expr> {
        let subquery = self.subquery_of(query, 1)?;
        let ty = subquery.plan.schema()[0].ty.clone();
        Ok(self.block.add(Slot::Scalar(subquery), ty, query))
    }

    pub fn exists(self, query: &Query) -> Bound<Expr> {
        let subquery = self.subquery(query)?.with_results(Vec::new())?.into_set()?;
        Ok(self.block.add(Slot::In(Vec::new(), subquery), Type::Boolean, query))
    }

    /// `values` and the results of `query`, each pair converted to one type.
    pub fn compared(self, values: Vec<Expr>, query: &Query) -> Bound<(Vec<Expr>, Subquery)> {
        let subquery = self.subquery_of(query, values.len())?;
        let (mut probes, mut keys) = (Vec::new(), Vec::new());
        for (value, (_, key)) in values.into_iter().zip(columns(&subquery.plan)) {
            let mut pair = self.binder().unify(vec![value, key])?;
            keys.push(pair.remove(1));
            probes.append(&mut pair);
        }
        Ok((probes, subquery.with_results(keys)?))
    }

    pub fn in_subquery(self, value: &ast::Expr, query: &Query) -> Bound<Expr> {
        refuse_any(&[(self.lambda.is_some(), "IN with a subquery inside a lambda")], query)?;
        let values = match value {
            ast::Expr::Tuple(fields) => self.bind_all(fields)?,
            _ => vec![self.bind(value)?],
        };
        let (probes, subquery) = self.compared(values, query)?;
        let subquery = subquery.into_set()?;
        // The join may see rows on which a later operand of AND or OR would have cancelled an error.
        // So the join does not fail; the value is evaluated again in its place, for its error alone.
        let Some(fallible) =
            probes.first().filter(|value| probes.len() == 1 && value.can_fail() && !value.is_volatile())
        else {
            return Ok(self.block.add(Slot::In(probes, subquery), Type::Boolean, query));
        };
        let binder = self.binder();
        let found = self.block.add(Slot::In(vec![binder.try_(fallible.clone())?], subquery), Type::Boolean, query);
        let null_is_found = Expr::and(vec![found.clone(), Expr::null(&Type::Boolean)])?;
        Ok(binder.case(vec![(binder.is_null(fallible.clone())?, null_is_found)], Some(found))?)
    }
}

impl Stage<'_> {
    /// Joins in the value of a subquery's slot, and returns its column. Only rows that pass `guard` need it.
    pub fn fill(&mut self, values: Option<&[Expr]>, query: &Subquery, guard: Option<Expr>) -> Bound<usize> {
        let Some(values) = values else {
            if query.is_correlated() {
                let correlation = Some(Correlation { is_scalar: true, ..self.correlation(query, guard)? });
                let join = Join { correlation, ..Join::new(JoinKind::Left, Vec::new()) };
                self.plan = self.plan.clone().join(query.plan.clone(), join)?;
            } else {
                self.plan = self.plan.clone().cross_join(query.plan.clone().enforce_single_row()?)?;
            }
            return Ok(self.width() - query.plan.schema().len());
        };
        self.look_up(values, query, guard, JoinKind::Mark)?;
        Ok(self.width() - 1)
    }

    pub fn look_up(&mut self, values: &[Expr], query: &Subquery, guard: Option<Expr>, kind: JoinKind) -> Bound<()> {
        let keys = self.columns_for(values)?.into_iter().zip(0..).collect();
        let correlation = query.is_correlated().then(|| self.correlation(query, guard)).transpose()?;
        let null_aware = kind != JoinKind::Semi && !values.is_empty();
        let join = Join { null_aware, correlation, ..Join::new(kind, keys) };
        self.plan = self.plan.clone().join(query.plan.clone(), join)?;
        Ok(())
    }

    /// Makes the parameters of `query` columns, after one that says whether a row needs its result.
    pub fn correlation(&mut self, query: &Subquery, guard: Option<Expr>) -> Bound<Correlation> {
        let needed = guard.unwrap_or(Expr::boolean(true));
        let parameters = self.columns_for(&[&[needed], &query.parameters[..]].concat())?;
        Ok(Correlation { parameters, number: query.width(), is_scalar: false })
    }
}
