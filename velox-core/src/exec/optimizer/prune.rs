//! Dropping the columns, and the calls, that nothing reads.

use super::Subset;
use crate::exec::plan::{Node, Scan};
use crate::exec::{Correlation, Join, Plan, pick, select};
use crate::expr::{Expr, deeper};

/// A plan of just the columns `needed`.
pub(super) fn prune(plan: &Plan, needed: &Subset) -> Plan {
    let (node, inputs, kept) = deeper(|| prune_node(plan, needed));
    let kept = kept.as_ref().unwrap_or(needed);
    let pruned = match node {
        Node::Window(window) if window.calls.is_empty() => inputs[0].clone(),
        node => Plan::assemble(node, inputs, kept.fields(plan.schema())),
    };
    pruned.keep(&Vec::from_iter(needed.iter().map(|column| kept.position(*column))))
}

/// The new node and inputs, and the columns that they give, if those are more than are needed.
fn prune_node(plan: &Plan, needed: &Subset) -> (Node, Vec<Plan>, Option<Subset>) {
    match plan.node() {
        Node::Scan(scan) => {
            (Node::Scan(Scan { columns: pick(&scan.columns, needed), ..scan.clone() }), Vec::new(), None)
        }
        Node::Values(batches) => {
            (Node::Values(batches.iter().map(|batch| select(batch, needed)).collect()), Vec::new(), None)
        }
        Node::Parameters => (Node::Parameters, Vec::new(), Some((0..plan.width()).collect())),
        Node::UnionAll => (Node::UnionAll, plan.inputs().iter().map(|input| prune(input, needed)).collect(), None),
        Node::Project(exprs) => {
            let exprs = pick(exprs, needed);
            let used = exprs.iter().flat_map(Expr::references).collect();
            let input = prune(plan.input(), &used);
            let exprs = exprs.iter().map(|expr| used.remap(expr));
            // A projection that only picks columns is absorbed.
            match input.node() {
                Node::Project(picked) if picked.iter().all(|expr| expr.as_column().is_some()) => {
                    let source = |column: usize| picked[column].as_column().unwrap_or(column);
                    (Node::Project(exprs.map(|expr| expr.remap(source)).collect()), input.inputs().to_vec(), None)
                }
                _ => (Node::Project(exprs.collect()), vec![input], None),
            }
        }
        Node::Filter(condition) => {
            let used: Subset = needed.iter().copied().chain(condition.references()).collect();
            (Node::Filter(used.remap(condition)), vec![prune(plan.input(), &used)], Some(used))
        }
        Node::Join(join) => prune_join(plan, join, needed),
        _ => prune_by_named_columns(plan, needed),
    }
}

fn prune_by_named_columns(plan: &Plan, needed: &Subset) -> (Node, Vec<Plan>, Option<Subset>) {
    let (mut node, input_width) = (plan.node().clone(), plan.input().width());
    let needed_from = |first: usize| needed.iter().copied().filter(move |column| *column >= first);
    let calls_from = |first: usize| Vec::from_iter(needed_from(first).map(|column| column - first));
    // Which of the input's columns are passed on, and which columns follow them.
    let (passed, made): (usize, Vec<usize>) = match &mut node {
        Node::Aggregate { keys, calls } => {
            *calls = pick(calls, &calls_from(keys.len()));
            (0, (0..keys.len()).chain(needed_from(keys.len())).collect())
        }
        Node::Window(window) => {
            window.calls = pick(&window.calls, &calls_from(input_width));
            (input_width, needed_from(input_width).collect())
        }
        _ => (input_width, (input_width..plan.width()).collect()),
    };
    let mut named = node.columns_mut();
    let used: Subset =
        named.iter().map(|column| **column).chain(needed.iter().copied().filter(|column| *column < passed)).collect();
    named.iter_mut().for_each(|column| **column = used.position(**column));
    let kept = used.iter().copied().filter(|column| *column < passed).chain(made).collect();
    (node, vec![prune(plan.input(), &used)], Some(kept))
}

fn prune_join(plan: &Plan, join: &Join, needed: &Subset) -> (Node, Vec<Plan>, Option<Subset>) {
    let left_width = plan.input().width();
    let returned = needed.iter().copied().filter(|column| join.kind.returns_pairs() || *column < left_width);
    let keys = join.keys.iter().flat_map(|(left, right)| [*left, left_width + right]);
    let correlated = join
        .correlation
        .iter()
        .flat_map(|Correlation { parameters, number, .. }| parameters.iter().copied().chain([left_width + number]));
    let used: Subset =
        returned.chain(keys).chain(correlated).chain(join.filter.iter().flat_map(Expr::references)).collect();
    let left: Subset = used.iter().copied().filter(|column| *column < left_width).collect();
    let right: Subset = used.iter().filter_map(|column| column.checked_sub(left_width)).collect();
    let join = Join {
        keys: join.keys.iter().map(|key| (left.position(key.0), right.position(key.1))).collect(),
        filter: join.filter.as_ref().map(|filter| used.remap(filter)),
        correlation: join.correlation.as_ref().map(|correlation| Correlation {
            parameters: correlation.parameters.iter().map(|column| left.position(*column)).collect(),
            number: right.position(correlation.number),
            ..*correlation
        }),
        ..*join
    };
    let inputs = vec![prune(&plan.inputs()[0], &left), prune(&plan.inputs()[1], &right)];
    let kept =
        if join.kind.returns_pairs() { used } else { left.iter().copied().chain(left_width..plan.width()).collect() };
    (Node::Join(join), inputs, Some(kept))
}
