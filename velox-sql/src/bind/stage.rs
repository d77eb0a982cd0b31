//! A block's plan as far as it is built, and where each slot is in it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use velox_core::exec::{Call, JoinKind, Plan, SortKey};
use velox_core::expr::{Canonical, Expr};
use velox_core::function::BoundCall;
use velox_core::types::Type;

use super::block::{Block, Slot};
use crate::syntax::{Bound, Diagnostic, invalid, unsupported};

/// One key of an `ORDER BY`, over slots.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Order {
    pub expr: Expr,
    pub descending: bool,
    pub nulls_first: bool,
}

/// Every column of `plan`, as a projection.
pub(super) fn columns(plan: &Plan) -> Vec<(Arc<str>, Expr)> {
    let fields = plan.schema().iter().enumerate();
    fields.map(|(position, field)| (field.name.clone(), Expr::column(position, field.ty.clone()))).collect()
}

/// `plan.project(exprs)`, unless that would change nothing.
pub(super) fn project(plan: Plan, exprs: Vec<(Arc<str>, Expr)>) -> Bound<Plan> {
    let is_same = |(position, (name, expr)): (usize, &(Arc<str>, Expr))| {
        expr.as_column() == Some(position) && *name == plan.schema()[position].name
    };
    if exprs.len() == plan.schema().len() && exprs.iter().enumerate().all(is_same) {
        return Ok(plan);
    }
    Ok(plan.project(exprs)?)
}

/// The first `width` columns of `plan`.
pub(super) fn truncate(plan: Plan, width: usize) -> Bound<Plan> {
    let kept = columns(&plan).into_iter().take(width).collect();
    project(plan, kept)
}

pub(super) struct Stage<'a> {
    pub block: &'a Block<'a>,
    pub plan: Plan,
    /// The slots that are the plan's first columns. Grouping leaves none.
    inputs: Range<usize>,
    /// The columns of other slots.
    placed: HashMap<usize, usize>,
    /// The placed slots that have their value only where a guard holds.
    guarded: Vec<usize>,
    /// The columns of the expressions that were grouped by.
    keys: HashMap<Canonical, usize>,
    /// What to say of a column that is gone.
    rule: &'static str,
}

/// Expressions that the next operator needs as columns. They are added in one projection.
pub(super) struct Operands<'s, 'a> {
    stage: &'s mut Stage<'a>,
    exprs: Vec<Expr>,
    known: HashMap<Canonical, usize>,
}

/// The position of an operand, once [`Operands::finish`] has said where they are.
pub(super) struct Positions(Vec<usize>);

impl<'a> Stage<'a> {
    pub fn new(block: &'a Block<'a>, plan: Plan) -> Self {
        Self::starting_at(block, plan, 0)
    }

    /// A plan that has only some of the block's columns, from `first` on: one side of a join.
    pub fn starting_at(block: &'a Block<'a>, plan: Plan, first: usize) -> Self {
        let inputs = first..first + plan.schema().len();
        Self {
            block,
            plan,
            inputs,
            placed: HashMap::new(),
            guarded: Vec::new(),
            keys: HashMap::new(),
            rule: "is on the other side of the join",
        }
    }

    /// Continues with a plan whose first columns are `keys`. Nothing else of the input is left.
    #[allow(clippy::mutable_key_type, reason = "the caches in an expression change neither its hash nor its equality")]
    pub fn regroup(&mut self, plan: Plan, keys: &[Expr], rule: &'static str) {
        // A constant stays one, for the functions that need that.
        let keys = keys.iter().enumerate().filter(|(_, key)| key.as_literal().is_none());
        let keys = keys.map(|(position, key)| (key.canonical(), position)).collect();
        *self = Self { block: self.block, plan, inputs: 0..0, placed: HashMap::new(), guarded: Vec::new(), keys, rule };
    }

    pub fn width(&self) -> usize {
        self.plan.schema().len()
    }

    pub fn place(&mut self, slot: usize, position: usize) {
        self.placed.insert(slot, position);
    }

    pub fn place_guarded(&mut self, slot: usize, position: usize) {
        self.place(slot, position);
        self.guarded.push(slot);
    }

    /// Through an alias, a later expression may read the same slot under other guards.
    pub fn forget_guarded(&mut self) {
        for slot in self.guarded.drain(..) {
            self.placed.remove(&slot);
        }
    }

    pub fn is_placed(&self, slot: usize) -> bool {
        self.placed.contains_key(&slot)
    }

    /// Whether `expr` was grouped by.
    pub fn is_key(&self, expr: &Expr) -> bool {
        !self.keys.is_empty() && self.keys.contains_key(&expr.canonical())
    }

    /// Moves `expr` from slots to the plan's columns, joining in the subqueries that it reads.
    pub fn lower(&mut self, expr: &Expr) -> Bound<Expr> {
        if self.inputs == (0..self.block.scope.len()) && self.keys.is_empty() && !self.block.has_slots() {
            return Ok(expr.clone());
        }
        self.look_up_guarded(expr)?;
        let mut failure = None;
        let lowered = expr.replace(&mut |part| {
            let key = (!self.keys.is_empty()).then(|| self.keys.get(&part.canonical()).copied()).flatten();
            let position = match key {
                Some(position) => position,
                None if failure.is_some() => return Some(part.clone()),
                None => self.position(part.as_column()?).map_err(|error| failure = Some(error)).ok()?,
            };
            Some(Expr::column(position, part.ty().clone()))
        });
        failure.map_or_else(|| Ok(lowered?), Err)
    }

    pub fn position(&mut self, number: usize) -> Bound<usize> {
        if self.inputs.contains(&number) {
            return Ok(number - self.inputs.start);
        }
        if let Some(position) = self.placed.get(&number) {
            return Ok(*position);
        }
        let position = match self.block.slot(number).as_deref() {
            Some(Slot::Once(expr)) => self.columns_for(std::slice::from_ref(expr))?[0],
            Some(Slot::Scalar(query)) => self.fill(None, query, None)?,
            Some(Slot::In(values, query)) if values.len() <= 1 => self.fill(Some(values), query, None)?,
            Some(Slot::In(..)) => {
                let feature = "IN over several columns of a subquery, other than as a condition of WHERE,";
                return Err(unsupported(feature, &self.block.place_of(number)));
            }
            Some(Slot::Parameter) => {
                self.restore_parameters()?;
                self.placed[&number]
            }
            _ => return Err(self.missing(number)),
        };
        self.place(number, position);
        Ok(position)
    }

    fn missing(&self, number: usize) -> Diagnostic {
        let what = self.block.scope.columns.get(number).map_or("this".into(), |column| format!("column {column}"));
        invalid(format!("{what} {}", self.rule), &self.block.place_of(number))
    }

    /// Keeps the rows that pass. Each conjunct, and the subqueries in it, sees only rows that passed those before.
    pub fn filter(&mut self, condition: &Expr) -> Bound<()> {
        let mut conjuncts = Vec::from_iter(condition.conjuncts().iter().map(|part| (self.needs_join(part), part)));
        // Conditions that need no guard go ahead of the subqueries, where they can link the tables of FROM.
        if let Some(first) = conjuncts.iter().position(|(joins, _)| *joins).filter(|_| !condition.is_volatile()) {
            conjuncts[first..].sort_by_key(|(joins, conjunct)| *joins || conjunct.can_fail());
        }
        let mut waiting = Vec::new();
        for (joins, conjunct) in conjuncts {
            if joins {
                self.apply(std::mem::take(&mut waiting))?;
            }
            let (test, kind) = match conjunct.as_call() {
                Some(("not", [test])) => (test, JoinKind::Anti),
                _ => (conjunct, JoinKind::Semi),
            };
            match test.as_column().and_then(|number| self.block.slot(number)).as_deref() {
                Some(Slot::In(values, query)) if kind == JoinKind::Semi || values.len() <= 1 => {
                    self.look_up(values, query, None, kind)?
                }
                _ => waiting.push(self.lower(conjunct)?),
            }
            self.forget_guarded();
        }
        self.apply(waiting)
    }

    /// Whether `expr` reads a slot that is not computed yet.
    fn needs_join(&self, expr: &Expr) -> bool {
        self.block.has_slots()
            && expr.references().iter().any(|slot| *slot >= self.block.scope.len() && !self.is_placed(*slot))
    }

    fn apply(&mut self, conjuncts: Vec<Expr>) -> Bound<()> {
        if let Some(condition) = Expr::conjunction(conjuncts) {
            self.plan = self.plan.clone().filter(condition)?;
        }
        Ok(())
    }

    pub fn operands(&mut self) -> Operands<'_, 'a> {
        Operands { stage: self, exprs: Vec::new(), known: HashMap::new() }
    }

    /// Makes each expression a column.
    pub fn columns_for(&mut self, exprs: &[Expr]) -> Bound<Vec<usize>> {
        let mut operands = self.operands();
        let numbers = operands.add_all(exprs)?;
        Ok(operands.finish()?.all(&numbers))
    }
}

impl Operands<'_, '_> {
    /// The number of the operand, for [`Positions`].
    pub fn add(&mut self, expr: &Expr) -> Bound<usize> {
        let lowered = self.stage.lower(expr)?;
        let next = self.exprs.len();
        let number = if lowered.is_volatile() { next } else { *self.known.entry(lowered.canonical()).or_insert(next) };
        self.exprs.extend((number == next).then_some(lowered));
        Ok(number)
    }

    pub fn add_all(&mut self, exprs: &[Expr]) -> Bound<Vec<usize>> {
        exprs.iter().map(|expr| self.add(expr)).collect()
    }

    /// Like [`Self::add_all`], for expressions that may name the same result.
    pub fn add_keys(&mut self, keys: &[Expr]) -> Bound<Vec<usize>> {
        keys.iter().map(|key| self.add(key).inspect(|_| self.stage.forget_guarded())).collect()
    }

    pub fn add_order(&mut self, order: &[Order]) -> Bound<Vec<SortKey>> {
        let key = |Order { expr, descending, nulls_first }: &Order| {
            Ok(SortKey { column: self.add(expr)?, descending: *descending, nulls_first: *nulls_first })
        };
        order.iter().map(key).collect()
    }

    /// An operand that is evaluated only on the rows that pass a `FILTER`, which is given over slots.
    pub fn add_filtered(&mut self, expr: &Expr, filter: Option<&Expr>) -> Bound<usize> {
        match filter {
            Some(filter) if expr.can_fail() || expr.is_volatile() => {
                self.add(&self.stage.block.env.binder().case(vec![(filter.clone(), expr.clone())], None)?)
            }
            _ => self.add(expr),
        }
    }

    pub fn finish(self) -> Bound<Positions> {
        let Self { stage, exprs, known: _ } = self;
        if let Some(positions) = exprs.iter().map(Expr::as_column).collect() {
            return Ok(Positions(positions));
        }
        let mut projection = columns(&stage.plan);
        let position = |expr: Expr| {
            expr.as_column().unwrap_or_else(|| {
                projection.push((format!("_{}", projection.len()).into(), expr));
                projection.len() - 1
            })
        };
        let positions = exprs.into_iter().map(position).collect();
        stage.plan = stage.plan.clone().project(projection)?;
        Ok(Positions(positions))
    }
}

impl Positions {
    pub fn of(&self, operand: usize) -> usize {
        self.0[operand]
    }

    pub fn all(&self, operands: &[usize]) -> Vec<usize> {
        operands.iter().map(|operand| self.of(*operand)).collect()
    }

    pub fn order(&self, keys: &[SortKey]) -> Vec<SortKey> {
        keys.iter().map(|key| SortKey { column: self.of(key.column), ..*key }).collect()
    }

    pub fn call(&self, function: &BoundCall, args: &[usize]) -> Call {
        Call { function: function.clone(), args: self.all(args) }
    }
}

pub(super) fn check_comparable(ty: &Type, role: &str, place: &(impl crate::syntax::Place + ?Sized)) -> Bound<()> {
    match ty.is_comparable() {
        true => Ok(()),
        false => Err(invalid(format!("{role} cannot compare values of type {ty}"), place)),
    }
}
