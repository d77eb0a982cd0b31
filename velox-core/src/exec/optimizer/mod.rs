//! Rewrites that do less work for the same result. There is no cost model.

mod disjunctions;
mod distinct;
mod filters;
mod join_order;
mod joins;
mod limits;
mod prune;
mod ranks;

use std::ops::Deref;

use super::plan::Node;
use super::{Plan, pick};
use crate::Result;
use crate::expr::{Expr, deeper};
use crate::types::RowType;

impl Plan {
    pub(super) fn optimize(&self) -> Result<Plan> {
        let plan = rewrite(&rewrite(self, &filters::push_down)?, &|plan| match plan.node() {
            Node::Join(join) => joins::choose_keys_and_sides(&plan, join),
            Node::Aggregate { keys, calls } => distinct::split(&plan, keys, calls),
            Node::Limit { offset, count } => Ok(limits::push_down(plan.input(), *offset, *count)),
            Node::Filter(_) => Ok(ranks::hint_window(filters::hint_scan(plan))),
            _ => Ok(plan),
        })?;
        Ok(prune::prune(&plan, &(0..plan.width()).collect()))
    }
}

/// Applies `rule` to every node, inputs first.
fn rewrite(plan: &Plan, rule: &dyn Fn(Plan) -> Result<Plan>) -> Result<Plan> {
    let inputs = deeper(|| plan.inputs().iter().map(|input| rewrite(input, rule)).collect::<Result<_>>())?;
    rule(plan.with_inputs(inputs))
}

/// Some columns, ascending and without repeats.
pub(super) struct Subset(Vec<usize>);

impl Subset {
    /// Where one of the columns is among them.
    fn position(&self, column: usize) -> usize {
        self.0.binary_search(&column).expect("the subset has every column that is used")
    }

    /// The same expression, over these columns alone.
    pub fn remap(&self, expr: &Expr) -> Expr {
        expr.remap(|column| self.position(column))
    }

    pub fn fields(&self, schema: &RowType) -> RowType {
        pick(schema, self).into_iter().collect()
    }
}

impl FromIterator<usize> for Subset {
    fn from_iter<I: IntoIterator<Item = usize>>(columns: I) -> Self {
        let mut columns = Vec::from_iter(columns);
        columns.sort_unstable();
        columns.dedup();
        Self(columns)
    }
}

impl Deref for Subset {
    type Target = [usize];

    fn deref(&self) -> &[usize] {
        &self.0
    }
}
