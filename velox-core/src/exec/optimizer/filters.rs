//! Moving conditions towards the scans.
//!
//! Only a conjunct that can neither fail nor have an effect moves to where it sees more rows, and
//! nothing moves past a volatile condition, which has to see exactly the rows that it was given.

use super::disjunctions::{factored, implied};
use crate::Result;
use crate::exec::plan::{Node, Scan};
use crate::exec::{Join, JoinKind, Plan};
use crate::expr::{Binder, Expr, deeper};
use crate::function::Registry;

pub(super) fn is_movable(expr: &Expr) -> bool {
    !expr.can_fail() && !expr.is_volatile()
}

/// Moves the conditions of one node, whose inputs have been rewritten.
pub(super) fn push_down(plan: Plan) -> Result<Plan> {
    match plan.node() {
        Node::Filter(condition) if condition.is_volatile() => Ok(plan),
        Node::Filter(condition) => {
            let condition = factored(condition)?;
            filtered(&super::join_order::linked(plan.input(), &condition)?, &condition)
        }
        Node::Join(join) => push_join_condition(
            &plan,
            &Join { filter: join.filter.as_ref().map(factored).transpose()?, ..join.clone() },
        ),
        _ => Ok(plan),
    }
}

/// The rows of `plan` that pass `condition`, with its parts as far down as they can go.
fn filtered(plan: &Plan, condition: &Expr) -> Result<Plan> {
    if condition.is_volatile() {
        return Ok(plan.clone().under(Node::Filter(condition.clone())));
    }
    deeper(|| match plan.node() {
        // A projection passes on every row, so even a condition that can fail may go below it.
        Node::Project(exprs) if only_renames(exprs, condition) => {
            Ok(plan.with_inputs(vec![filtered(plan.input(), &condition.substitute(exprs)?)?]))
        }
        // A pair's condition sees the rows that a filter above the join would.
        Node::Join(join) if join.kind == JoinKind::Inner && join.filter.is_none() => {
            push_join_condition(plan, &Join { filter: Some(condition.clone()), ..join.clone() })
        }
        _ => {
            let (plan, rest) = distribute(plan, condition, |conjunct| beneath(plan, conjunct))?;
            Ok(match (rest, plan.node()) {
                (None, _) => plan,
                // Conditions that cannot fail need no guard, so they may share the pair's condition.
                (Some(rest), Node::Join(join))
                    if join.kind == JoinKind::Inner && is_movable(&rest) && join.filter.iter().all(is_movable) =>
                {
                    let both = join.filter.iter().chain([&rest]).flat_map(Expr::conjuncts).cloned().collect();
                    with_join(&plan, Join { filter: Expr::conjunction(both), ..join.clone() })
                }
                (Some(rest), _) => plan.under(Node::Filter(rest)),
            })
        }
    })
}

fn only_renames(exprs: &[Expr], condition: &Expr) -> bool {
    condition
        .references()
        .iter()
        .all(|column| exprs[*column].as_column().is_some() || exprs[*column].as_literal().is_some())
}

fn with_join(plan: &Plan, join: Join) -> Plan {
    Plan::assemble(Node::Join(join), plan.inputs().to_vec(), plan.schema().clone())
}

/// Each input that a conjunct moves to, and its form there.
type Moves = Vec<(usize, Expr)>;

/// Moves each movable conjunct to the inputs that `route` names, and returns what is left.
fn distribute(plan: &Plan, condition: &Expr, route: impl Fn(&Expr) -> Result<Moves>) -> Result<(Plan, Option<Expr>)> {
    let (mut moved, mut rest) = (vec![Vec::new(); plan.inputs().len()], Vec::new());
    for conjunct in condition.conjuncts() {
        let mut moves = match plan.node() {
            _ if is_movable(conjunct) => route(conjunct)?,
            Node::Join(_) if conjunct.is_total() => route(&unless_false(conjunct)?)?,
            _ => Vec::new(),
        };
        rest.extend((moves.is_empty() || !is_movable(conjunct)).then(|| conjunct.clone()));
        if moves.is_empty() && matches!(plan.node(), Node::Join(_)) {
            for is_left in [true, false] {
                let is_on_side = |column: &usize| (*column < plan.input().width()) == is_left;
                let weaker = implied(conjunct, |part| part.references().iter().all(is_on_side));
                moves.extend(weaker.as_ref().map(&route).transpose()?.into_iter().flatten());
            }
        }
        moves.into_iter().for_each(|(input, conjunct)| moved[input].push(conjunct));
    }
    let inputs = plan.inputs().iter().zip(moved).map(|(input, moved)| match Expr::conjunction(moved) {
        Some(condition) => filtered(input, &condition),
        None => Ok(input.clone()),
    });
    Ok((plan.with_inputs(inputs.collect::<Result<_>>()?), Expr::conjunction(rest)))
}

/// A total condition that can fail stays in its place, to raise its errors there. This copy, which
/// cannot fail, goes ahead of it and drops the rows for which it is false.
fn unless_false(conjunct: &Expr) -> Result<Expr> {
    let (registry, settings) = (Registry::default(), Default::default());
    let binder = Binder::new(&registry, &settings);
    binder.coalesce(vec![binder.try_(conjunct.clone())?, Expr::boolean(true)])
}

/// Where a movable condition on a node's result can be applied to its inputs instead.
fn beneath(plan: &Plan, conjunct: &Expr) -> Result<Moves> {
    let columns = conjunct.references();
    let unchanged = || vec![(0, conjunct.clone())];
    // Equal keys can differ, as -0.0 and 0.0 do, and then a condition could split a group.
    let is_plain_key = |column: &usize| plan.schema()[*column].ty.is_own_key();
    Ok(match plan.node() {
        Node::Project(exprs) if only_renames(exprs, conjunct) => vec![(0, conjunct.substitute(exprs)?)],
        Node::Filter(guard)
            if !guard.is_volatile() && !matches!(plan.input().node(), Node::Scan(_) | Node::Values(_)) =>
        {
            unchanged()
        }
        Node::Sort { limit: None, .. } => unchanged(),
        Node::UnionAll => (0..plan.inputs().len()).map(|input| (input, conjunct.clone())).collect(),
        Node::Aggregate { keys, .. }
            if !keys.is_empty() && columns.iter().all(|column| *column < keys.len() && is_plain_key(column)) =>
        {
            vec![(0, conjunct.remap(|column| keys[column]))]
        }
        Node::Window(window)
            if columns.iter().all(|column| window.partition.contains(column) && is_plain_key(column)) =>
        {
            unchanged()
        }
        Node::TableFunction(table)
            if !table.call.function.function.volatile
                && columns.iter().all(|column| *column < plan.input().width()) =>
        {
            unchanged()
        }
        Node::Join(join) if !join.filter.as_ref().is_some_and(Expr::is_volatile) => {
            let right_is_whole = matches!(join.kind, JoinKind::Inner | JoinKind::Right);
            to_one_side(plan, conjunct, !join.kind.keeps_unmatched_right(), right_is_whole)
        }
        _ => Vec::new(),
    })
}

/// Moves the parts of a join's own condition to a side whose unmatched rows are dropped anyway.
fn push_join_condition(plan: &Plan, join: &Join) -> Result<Plan> {
    let Some(condition) = join.filter.as_ref().filter(|condition| !condition.is_volatile()) else {
        return Ok(plan.clone());
    };
    let drops_left = matches!(join.kind, JoinKind::Inner | JoinKind::Right | JoinKind::Semi);
    let route = |conjunct: &Expr| Ok(to_one_side(plan, conjunct, drops_left, !join.kind.keeps_unmatched_right()));
    let (plan, filter) = distribute(plan, condition, route)?;
    Ok(with_join(&plan, Join { filter, ..join.clone() }))
}

fn to_one_side(join: &Plan, conjunct: &Expr, left_is_open: bool, right_is_open: bool) -> Moves {
    let (columns, left_width) = (conjunct.references(), join.input().width());
    if left_is_open && columns.iter().all(|column| *column < left_width) {
        vec![(0, conjunct.clone())]
    } else if right_is_open && columns.iter().all(|column| *column >= left_width) {
        vec![(1, conjunct.remap(|column| column - left_width))]
    } else {
        Vec::new()
    }
}

/// Tells a scan of the filter above it, and of any between the two.
pub(super) fn hint_scan(filter: Plan) -> Plan {
    fn hinted(plan: &Plan, condition: &Expr) -> Plan {
        match plan.node() {
            Node::Filter(guard) if !guard.is_volatile() => {
                plan.with_inputs(vec![deeper(|| hinted(plan.input(), condition))])
            }
            Node::Scan(scan) => {
                let both = scan.filter.iter().chain([condition]).flat_map(Expr::conjuncts).cloned().collect();
                Plan::assemble(
                    Node::Scan(Scan { filter: Expr::conjunction(both), ..scan.clone() }),
                    Vec::new(),
                    plan.schema().clone(),
                )
            }
            _ => plan.clone(),
        }
    }
    match filter.node() {
        Node::Filter(condition) => hinted(&filter, condition),
        _ => filter,
    }
}
