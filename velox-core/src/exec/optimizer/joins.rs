//! Finding a join's keys in its condition, and choosing which input to hold.

use super::filters::is_movable;
use crate::Result;
use crate::exec::plan::Node;
use crate::exec::{BATCH_ROWS, Join, JoinKind, Plan};
use crate::expr::{Binder, Expr, deeper};
use crate::function::Registry;
use crate::types::Field;

pub(super) fn choose_keys_and_sides(plan: &Plan, join: &Join) -> Result<Plan> {
    let widths = [plan.inputs()[0].width(), plan.inputs()[1].width()];
    // Each side's computed keys, which become further columns of it.
    let mut computed = [Vec::new(), Vec::new()];
    let (mut keys, mut rest) = (join.keys.clone(), Vec::new());
    let is_volatile = join.filter.as_ref().is_some_and(Expr::is_volatile);
    for conjunct in join.filter.iter().flat_map(Expr::conjuncts) {
        // A key is computed for all rows, so one that can fail must not have had a guard.
        let is_unguarded = keys.is_empty() && rest.is_empty();
        let operands = equated(conjunct, widths[0])
            .filter(|operands| !is_volatile && (is_unguarded || operands.iter().all(is_movable)));
        let Some(operands) = operands else {
            rest.push(conjunct.clone());
            continue;
        };
        // `=` is unknown for values with a NULL inside, where keys are equal.
        rest.extend(operands[0].ty().children().next().map(|_| conjunct.clone()));
        let [left, right] = [0, 1].map(|side| {
            operands[side].as_column().unwrap_or_else(|| {
                computed[side].push(operands[side].clone());
                widths[side] + computed[side].len() - 1
            })
        });
        keys.push((left, right));
    }
    let [mut left, mut right] = [0, 1].map(|side| extended(&plan.inputs()[side], &computed[side]));
    let swaps = join.kind.returns_pairs()
        && join.correlation.is_none()
        && match (estimated_rows(&left), estimated_rows(&right)) {
            (Some(left), Some(right)) => left < right / 2 && right > BATCH_ROWS as u64,
            // An input of unknown size, such as a series, may have no end.
            (Some(left), None) => left <= BATCH_ROWS as u64,
            (None, _) => false,
        };
    let starts = if swaps { [right.width(), 0] } else { [0, left.width()] };
    let moved = |column: usize| column.checked_sub(widths[0]).map_or(starts[0] + column, |column| starts[1] + column);
    let kind = match join.kind {
        JoinKind::Left if swaps => JoinKind::Right,
        JoinKind::Right if swaps => JoinKind::Left,
        kind => kind,
    };
    if swaps {
        std::mem::swap(&mut left, &mut right);
        keys.iter_mut().for_each(|(left, right)| std::mem::swap(left, right));
    }
    let filter = Expr::conjunction(rest).map(|filter| filter.remap(moved));
    let added = if join.kind.returns_pairs() { &right.schema()[..] } else { &plan.schema()[widths[0]..] };
    let schema = left.schema().iter().chain(added).cloned().collect();
    let joined = Plan::assemble(Node::Join(Join { kind, keys, filter, ..join.clone() }), vec![left, right], schema);
    Ok(joined.keep(&Vec::from_iter((0..plan.width()).map(moved))))
}

/// The keys that a conjunct between the two sides requires to be equal.
fn equated(conjunct: &Expr, left_width: usize) -> Option<[Expr; 2]> {
    let Some(operands) = conjunct.as_sameness() else { return by_side(conjunct.as_equality()?, left_width) };
    // A key that is NULL matches nothing, but one that holds a NULL does.
    let in_row = |operand| Binder::new(&Registry::default(), &Default::default()).row(vec![("", operand)]).ok();
    let [left, right] = by_side(operands, left_width)?.map(in_row);
    Some([left?, right?])
}

/// The left and the right operand, of one type, each over its own side's columns.
fn by_side([a, b]: [&Expr; 2], left_width: usize) -> Option<[Expr; 2]> {
    let is_on = |is_left: bool, operand: &Expr| {
        let columns = operand.references();
        !columns.is_empty() && columns.iter().all(|column| (*column < left_width) == is_left)
    };
    let (left, right) = [(a, b), (b, a)].into_iter().find(|(left, right)| is_on(true, left) && is_on(false, right))?;
    let operands = [left.clone(), right.remap(|column| column - left_width)];
    if left.ty() == right.ty() {
        return left.ty().is_comparable().then_some(operands);
    }
    let (left, right) = (left.ty().exact_digits()?, right.ty().exact_digits()?);
    let is_lossless = left.union(right).holds(left) && left.union(right).holds(right);
    let unified = Binder::new(&Registry::default(), &Default::default()).unify(operands.into());
    unified.ok().filter(|_| is_lossless)?.try_into().ok()
}

fn extended(plan: &Plan, more: &[Expr]) -> Plan {
    if more.is_empty() {
        return plan.clone();
    }
    let exprs = (0..plan.width()).map(|column| plan.column(column)).chain(more.iter().cloned()).collect();
    let fields = more.iter().map(|expr| Field::new("key", expr.ty().clone()));
    Plan::assemble(Node::Project(exprs), vec![plan.clone()], plan.schema().iter().cloned().chain(fields).collect())
}

/// A rough count of a plan's rows, where its tables give theirs.
fn estimated_rows(plan: &Plan) -> Option<u64> {
    let inputs = deeper(|| plan.inputs().iter().map(estimated_rows).collect::<Option<Vec<_>>>());
    match plan.node() {
        Node::Scan(scan) => scan.table.estimated_rows(),
        Node::Values(batches) => Some(batches.iter().map(|batch| batch.len() as u64).sum()),
        // They are in memory already, so they make the better side to hold.
        Node::Parameters => Some(BATCH_ROWS as u64),
        Node::SingleRow => Some(1),
        Node::Aggregate { keys, .. } if keys.is_empty() => Some(1),
        Node::Limit { count: Some(count), .. } => Some(inputs.map_or(*count, |rows| rows[0].min(*count))),
        Node::TableFunction(_) => None,
        Node::Filter(_) | Node::Aggregate { .. } => Some(inputs?[0] / 4),
        Node::UnionAll => inputs?.into_iter().reduce(u64::saturating_add),
        _ => inputs?.into_iter().max(),
    }
}
