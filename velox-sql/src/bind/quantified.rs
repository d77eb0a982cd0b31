//! Comparisons with `ANY` or `ALL` values of a subquery.

use sqlparser::ast::{self, BinaryOperator, Query};
use velox_core::exec::AggregateCall;
use velox_core::expr::Expr;
use velox_core::function::FunctionKind;
use velox_core::types::Type;

use super::block::{Context, Slot};
use super::stage::columns;
use super::subquery::Subquery;
use crate::syntax::{Bound, invalid};

impl Context<'_> {
    /// A comparison holds for all values if its opposite holds for none.
    pub fn for_all(self, value: &ast::Expr, operator: &BinaryOperator, query: &Query) -> Bound<Expr> {
        use BinaryOperator::*;
        let opposite = match operator {
            Eq => &NotEq,
            NotEq => &Eq,
            Lt => &GtEq,
            GtEq => &Lt,
            Gt => &LtEq,
            LtEq => &Gt,
            other => other,
        };
        Ok(self.binder().not(self.for_any(value, opposite, query)?)?)
    }

    /// Apart from `=`, a comparison holds for some value if it does for the least or the greatest.
    pub fn for_any(self, value: &ast::Expr, operator: &BinaryOperator, query: &Query) -> Bound<Expr> {
        if *operator == BinaryOperator::Eq {
            return self.in_subquery(value, query);
        }
        let binder = self.binder();
        let (mut values, subquery) = self.compared(vec![self.bind(value)?], query)?;
        let subquery = self.summary(subquery)?;
        let ty = subquery.plan.schema()[0].ty.clone();
        let (probe, summary) = (values.remove(0), self.block.add(Slot::Scalar(subquery), ty, query));
        let [least, greatest, values, rows] = [0, 1, 2, 3].map(|field| binder.field_at(summary.clone(), field));
        let holds = match operator {
            BinaryOperator::NotEq => binder.not(binder.between(probe, greatest?, least?)?)?,
            BinaryOperator::Lt => binder.call("lt", vec![probe, greatest?])?,
            BinaryOperator::LtEq => binder.call("lte", vec![probe, greatest?])?,
            BinaryOperator::Gt => binder.call("gt", vec![probe, least?])?,
            BinaryOperator::GtEq => binder.call("gte", vec![probe, least?])?,
            other => return Err(invalid(format!("ANY and ALL follow a comparison, not {other}"), value)),
        };
        let (values, rows) = (values?, rows?);
        let has_rows = binder.call("gt", vec![rows.clone(), super::literal::bigint(0)])?;
        let unknown_if_null = Expr::and(vec![binder.call("gt", vec![rows, values])?, Expr::null(&Type::Boolean)])?;
        Ok(binder.case(vec![(has_rows, Expr::or(vec![holds, unknown_if_null])?)], Some(Expr::boolean(false)))?)
    }

    /// One row value: the least and greatest result, how many are not NULL, and how many there are.
    fn summary(self, subquery: Subquery) -> Bound<Subquery> {
        let Subquery { plan, parameters } = subquery;
        let call = |(name, args): (&str, &[usize])| {
            Ok(AggregateCall::new(
                name,
                plan.call(self.block.env.planner.registry, FunctionKind::Aggregate, name, args)?,
            ))
        };
        let calls = [("min", &[0][..]), ("max", &[0]), ("count", &[0]), ("count", &[])].into_iter().map(call);
        let (number, calls) = (Vec::from_iter(1..plan.schema().len()), calls.collect::<Bound<_>>()?);
        let plan = plan.aggregate(number.clone(), calls)?;
        let mut projection = columns(&plan);
        let fields = projection.drain(number.len()..).map(|(_, field)| field).collect();
        projection.insert(0, ("summary".into(), self.row(fields)?));
        Ok(Subquery { plan: plan.project(projection)?, parameters })
    }
}
