//! What follows from an OR whichever operand holds, and so can move or become a join's key.

use hashbrown::HashSet;

use super::filters::is_movable;
use crate::Result;
use crate::expr::{Expr, ExprKind};

/// The operands of an OR, unless its calls must see exactly the rows that its text gives them.
fn operands(condition: &Expr) -> Option<&[Expr]> {
    let runs_as_written = condition.is_volatile() || condition.runs_once_per_row();
    (matches!(condition.kind(), ExprKind::Or) && !runs_as_written).then(|| condition.args())
}

/// `condition`, with `a AND (b OR c)` for each conjunct of the form `a AND b OR a AND c`.
pub(super) fn factored(condition: &Expr) -> Result<Expr> {
    let mut conjuncts = Vec::new();
    for conjunct in condition.conjuncts() {
        let operands = operands(conjunct).unwrap_or_default();
        let movable = |operand: &Expr| {
            HashSet::<_>::from_iter(operand.conjuncts().iter().filter(|part| is_movable(part)).map(Expr::canonical))
        };
        let common = operands.iter().map(movable).reduce(|mut common, parts| {
            common.retain(|part| parts.contains(part));
            common
        });
        let Some(common) = common.filter(|common| !common.is_empty()) else {
            conjuncts.push(conjunct.clone());
            continue;
        };
        let is_common = |part: &Expr| common.contains(&part.canonical());
        conjuncts.extend(only(&operands[0], is_common));
        let rests =
            operands.iter().map(|operand| only(operand, |part| !is_common(part)).unwrap_or(Expr::boolean(true)));
        conjuncts.push(Expr::or(rests.collect())?);
    }
    Ok(Expr::conjunction(conjuncts).unwrap_or(condition.clone()))
}

/// A movable condition that an OR implies, made of the parts of its operands that pass `is_wanted`.
pub(super) fn implied(conjunct: &Expr, is_wanted: impl Fn(&Expr) -> bool) -> Option<Expr> {
    let weaker = operands(conjunct)?.iter().map(|operand| only(operand, |part| is_movable(part) && is_wanted(part)));
    Expr::or(weaker.collect::<Option<_>>()?).ok()
}

/// The conjuncts of `condition` that pass `test`, if any does.
fn only(condition: &Expr, test: impl Fn(&Expr) -> bool) -> Option<Expr> {
    Expr::conjunction(condition.conjuncts().iter().filter(|part| test(part)).cloned().collect())
}
