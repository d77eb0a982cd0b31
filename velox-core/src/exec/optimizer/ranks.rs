//! Telling a window that only the first rows of each partition are kept.

use crate::exec::Plan;
use crate::exec::plan::{Node, Window};
use crate::expr::Expr;

/// Keeping track of more rows of each partition is no faster than sorting them all.
const MAX_RANK: i64 = 1000;

/// `filter`, and if it bounds the only result of a window below it, that window with the bound.
pub(super) fn hint_window(filter: Plan) -> Plan {
    let Node::Filter(condition) = filter.node() else { return filter };
    let mut bounds = condition.conjuncts().iter().filter_map(upper_bound).filter(|_| !condition.is_volatile());
    let input = bounds.find_map(|(column, bound)| bounded(filter.input(), column, bound));
    input.map(|input| filter.with_inputs(vec![input])).unwrap_or(filter.clone())
}

/// The column that a comparison with a constant keeps small, and a value that it is not above.
fn upper_bound(conjunct: &Expr) -> Option<(usize, usize)> {
    let (("eq" | "lt" | "lte", [column, bound]) | ("gt" | "gte", [bound, column])) = conjunct.as_call()? else {
        return None;
    };
    let bound = bound.as_literal().filter(|bound| *bound.ty() == crate::types::Type::BigInt && !bound.is_null(0))?;
    let bound = bound.values::<i64>()[0];
    (1..=MAX_RANK).contains(&bound).then_some((column.as_column()?, bound as usize))
}

fn bounded(plan: &Plan, column: usize, bound: usize) -> Option<Plan> {
    match plan.node() {
        Node::Project(exprs) if !exprs.iter().any(Expr::is_volatile) => {
            let input = crate::expr::deeper(|| bounded(plan.input(), exprs[column].as_column()?, bound))?;
            Some(plan.with_inputs(vec![input]))
        }
        Node::Window(window) if column == plan.input().width() && !window.order.is_empty() => {
            let [call] = &window.calls[..] else { return None };
            let window = Window { leading_rows: Some(bound), ..window.clone() };
            let hinted = Plan::assemble(Node::Window(window), plan.inputs().to_vec(), plan.schema().clone());
            call.is_rank.then_some(hinted)
        }
        _ => None,
    }
}
