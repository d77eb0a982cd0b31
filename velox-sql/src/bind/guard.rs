//! Keeping a correlated subquery, and the value before `IN (subquery)`, from the rows that a condition decides.
//!
//! The subquery is joined before the expression around it is evaluated, so the conditions that
//! guard it are repeated for the join.

use velox_core::Result;
use velox_core::expr::{Binder, Expr, ExprKind};

use super::block::Slot;
use super::stage::Stage;
use crate::syntax::{Bound, unsupported};

impl Stage<'_> {
    /// Joins in each subquery of `expr` that has a guard, and is not safe to compute without it.
    pub fn look_up_guarded(&mut self, expr: &Expr) -> Bound<()> {
        let binder = self.block.env.binder();
        // In the order written, so that a subquery is there before the guards that repeat it.
        let mut numbers = Vec::new();
        expr.visit(&mut |part| numbers.extend(part.as_column()));
        for number in numbers {
            let slot = self.block.slot(number).filter(|_| !self.is_placed(number));
            let (values, query) = match slot.as_deref() {
                Some(Slot::In(values, query)) if values.len() <= 1 => (Some(values), query),
                Some(Slot::Scalar(query)) => (None, query),
                _ => continue,
            };
            if !query.is_correlated() && values.into_iter().flatten().all(Expr::is_total) {
                continue;
            }
            let Some(guards) = self.guards(expr, number)? else { continue };
            let Some(guard) = Expr::conjunction(guards) else {
                self.position(number)?;
                continue;
            };
            if guard.is_volatile() {
                let feature = "a subquery that depends on the row, under a volatile condition,";
                return Err(unsupported(feature, &self.block.place_of(number)));
            }
            let guard = binder.try_(guard)?;
            let guarded = |value: &Expr| binder.case(vec![(guard.clone(), value.clone())], None);
            let values = values.map(|values| values.iter().map(guarded).collect::<Result<Vec<_>>>()).transpose()?;
            let position = self.fill(values.as_deref(), query, Some(guard))?;
            self.place_guarded(number, position);
        }
        Ok(())
    }

    /// The conditions under which `expr` reads a slot, outermost first. `None` if a grouping key stands in for it.
    fn guards(&self, expr: &Expr, slot: usize) -> Result<Option<Vec<Expr>>> {
        let (mut expr, mut guards) = (expr.clone(), Vec::new());
        while self.reads_outside_keys(&expr, slot) {
            let mut readers = expr.args().iter().enumerate().filter(|(_, arg)| arg.references().contains(&slot));
            let (Some((position, reader)), None) = (readers.next(), readers.next()) else { return Ok(Some(guards)) };
            guards.extend(reaching(self.block.env.binder(), &expr, position)?);
            // A guard is evaluated outside `expr`, where no variable has a value.
            expr = match expr.kind() {
                ExprKind::Lambda(_) => return Ok(Some(guards)),
                ExprKind::Let(variable) => reader.replace(&mut |part| {
                    matches!(part.kind(), ExprKind::Variable(other) if other == variable)
                        .then(|| expr.args()[0].clone())
                })?,
                _ => reader.clone(),
            };
        }
        Ok(None)
    }

    fn reads_outside_keys(&self, expr: &Expr, slot: usize) -> bool {
        let mut pending = vec![expr];
        while let Some(part) = pending.pop() {
            match part.as_column() {
                _ if self.is_key(part) => {}
                Some(column) if column == slot => return true,
                _ => pending.extend(part.args()),
            }
        }
        false
    }
}

/// What must be true for a row to reach the operand at `position`.
fn reaching(binder: Binder<'_>, expr: &Expr, position: usize) -> Result<Vec<Expr>> {
    let or_else = |value: &Expr, truth| binder.coalesce(vec![value.clone(), Expr::boolean(truth)]);
    let is_not_true = |value: &Expr| binder.not(or_else(value, false)?);
    let earlier = &expr.args()[..position];
    match expr.kind() {
        ExprKind::And => earlier.iter().map(|value| or_else(value, true)).collect(),
        ExprKind::Or => earlier.iter().map(is_not_true).collect(),
        ExprKind::Coalesce => earlier.iter().map(|value| binder.is_null(value.clone())).collect(),
        // A condition without its result is that of the operand's own branch.
        ExprKind::Case => earlier
            .chunks(2)
            .map(|branch| if branch.len() == 2 { is_not_true(&branch[0]) } else { Ok(branch[0].clone()) })
            .collect(),
        _ => Ok(Vec::new()),
    }
}
