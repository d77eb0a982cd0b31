//! Ordering the tables of a comma list so that no two are paired in full where an equality links them
//! through a later one.

use std::collections::BTreeSet;

use crate::Result;
use crate::exec::plan::Node;
use crate::exec::{JoinKind, Plan};
use crate::expr::Expr;

/// The same rows and columns as `plan`. Each next table is the first that `condition` equates with
/// one before it, or else the first that is left.
pub(super) fn linked(plan: &Plan, condition: &Expr) -> Result<Plan> {
    let tables = crossed_tables(plan);
    if tables.len() < 3 {
        return Ok(plan.clone());
    }
    let table_of: Vec<usize> =
        tables.iter().enumerate().flat_map(|(number, table)| vec![number; table.width()]).collect();
    let only_table = |operand: &Expr| {
        let columns = operand.references();
        Some(table_of[*columns.first()?]).filter(|table| *table == table_of[columns[columns.len() - 1]])
    };
    let mut links = vec![Vec::new(); tables.len()];
    for operands in condition.conjuncts().iter().filter_map(|part| part.as_equality().or(part.as_sameness())) {
        if let [Some(a), Some(b)] = operands.map(only_table) {
            links[a].push(b);
            links[b].push(a);
        }
    }
    let (mut order, mut left, mut reached) = (Vec::new(), BTreeSet::from_iter(0..tables.len()), BTreeSet::new());
    while let Some(next) = reached.pop_first().or(left.first().copied()) {
        left.remove(&next);
        reached.extend(links[next].iter().filter(|table| left.contains(*table)));
        order.push(next);
    }
    if order.is_sorted() {
        return Ok(plan.clone());
    }
    let (mut joined, mut starts) = (tables[order[0]].clone(), vec![0; tables.len()]);
    for table in &order[1..] {
        starts[*table] = joined.width();
        joined = joined.cross_join(tables[*table].clone())?;
    }
    Ok(joined.keep(&Vec::from_iter(tables.iter().zip(starts).flat_map(|(table, start)| start..start + table.width()))))
}

/// The inputs of the cross joins down the left side of `plan`.
fn crossed_tables(mut plan: &Plan) -> Vec<&Plan> {
    let mut tables = Vec::new();
    while let Node::Join(join) = plan.node()
        && join.kind == JoinKind::Inner
        && join.is_cross()
        && join.filter.is_none()
    {
        tables.push(&plan.inputs()[1]);
        plan = plan.input();
    }
    tables.push(plan);
    tables.reverse();
    tables
}
