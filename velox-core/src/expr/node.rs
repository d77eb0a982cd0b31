//! The expression tree, and what is known of each node.

use std::sync::Arc;

use super::{Conversion, FunctionCall, ValueSet, equality, limits};
use crate::Result;
use crate::types::Type;
use crate::vector::Flat;

/// A resolved and typed expression. Immutable, and cheap to clone.
#[derive(Clone)]
pub struct Expr(Arc<Node>);

struct Node {
    kind: ExprKind,
    ty: Type,
    args: Vec<Expr>,
    traits: Traits,
    is_nullable: bool,
    depth: u32,
    size: u32,
    digest: u64,
}

/// What a node does with its operands, which are [`Expr::args`].
#[derive(Clone)]
#[non_exhaustive]
pub enum ExprKind {
    /// The input column at this position.
    Column(usize),
    /// A constant, as one row.
    Literal(Flat),
    /// A lambda's parameter, or the value of a `Let`.
    Variable(Variable),
    /// A function, of operands that have its parameters' types and order.
    Call(Arc<FunctionCall>),
    /// The operand as another type.
    Cast(Arc<Conversion>),
    /// All operands hold.
    And,
    /// Any operand holds.
    Or,
    /// Pairs of a condition and a result, and then the result for the remaining rows.
    Case,
    /// The first operand that is not NULL.
    Coalesce,
    /// Whether the operand is one of these constants.
    In(Arc<ValueSet>),
    /// Whether the operand is NULL.
    IsNull,
    /// The operand, or NULL where it fails.
    Try,
    /// The operand's field at this position.
    Field(usize),
    /// An array of the operands.
    Array,
    /// A row of the operands.
    Row,
    /// A function of these parameters, whose body is the operand.
    Lambda(Arc<[Variable]>),
    /// The second operand, in which the variable stands for the first, evaluated once.
    Let(Variable),
}

/// A name that a lambda or a `Let` introduces. Two are equal only if one is a clone of the other.
#[derive(Clone)]
pub struct Variable(Arc<str>);

impl Variable {
    pub(super) fn new(name: &str) -> Self {
        Self(name.into())
    }

    /// The name, as written.
    pub fn name(&self) -> &str {
        &self.0
    }
}

impl PartialEq for Variable {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Variable {}

/// What holds of a node if it holds of its own operation or of any operand.
#[derive(Clone, Copy, Default)]
pub(super) struct Traits {
    pub volatile: bool,
    /// Not total.
    pub partial: bool,
    pub fallible: bool,
    once_per_row: bool,
    reads_columns: bool,
    reads_variables: bool,
}

impl Traits {
    /// Those of the operation alone.
    pub fn of(kind: &ExprKind) -> Self {
        let none = Self::default();
        match kind {
            ExprKind::Column(_) => Self { reads_columns: true, ..none },
            ExprKind::Variable(_) => Self { reads_variables: true, ..none },
            ExprKind::Call(call) => {
                let function = &call.bound().function;
                let partial = function.volatile || !function.total;
                Self {
                    volatile: function.volatile,
                    partial,
                    fallible: call.can_fail(),
                    once_per_row: call.runs_once_per_row(),
                    ..none
                }
            }
            ExprKind::Cast(cast) => Self { partial: !cast.is_total(), fallible: cast.can_fail(), ..none },
            _ => none,
        }
    }

    pub fn with(self, other: Self) -> Self {
        Self {
            volatile: self.volatile | other.volatile,
            partial: self.partial | other.partial,
            fallible: self.fallible | other.fallible,
            once_per_row: self.once_per_row | other.once_per_row,
            reads_columns: self.reads_columns | other.reads_columns,
            reads_variables: self.reads_variables | other.reads_variables,
        }
    }
}

fn is_nullable(kind: &ExprKind, args: &[Expr]) -> bool {
    let any_operand = || args.iter().any(Expr::is_nullable);
    match kind {
        ExprKind::Column(_) | ExprKind::Variable(_) | ExprKind::Field(_) | ExprKind::Try => true,
        ExprKind::IsNull | ExprKind::Array | ExprKind::Row | ExprKind::Lambda(_) => false,
        ExprKind::Literal(value) => value.is_null(0),
        ExprKind::Call(call) => {
            let mut args = args.iter().enumerate();
            call.can_return_null() || args.any(|(index, arg)| arg.is_nullable() && call.bound().propagates_null(index))
        }
        ExprKind::Cast(cast) => cast.can_return_null() || any_operand(),
        ExprKind::In(set) => set.values().nulls().is_some() || any_operand(),
        ExprKind::And | ExprKind::Or => any_operand(),
        ExprKind::Case => args.chunks(2).any(|branch| branch[branch.len() - 1].is_nullable()),
        ExprKind::Coalesce => args.iter().all(Expr::is_nullable),
        ExprKind::Let(_) => args[1].is_nullable(),
    }
}

impl Expr {
    /// The input column at `index`.
    pub fn column(index: usize, ty: Type) -> Expr {
        Self::unchecked(ExprKind::Column(index), ty, Vec::new())
    }

    /// A constant, given as one row.
    pub fn literal(value: Flat) -> Expr {
        assert_eq!(value.len(), 1, "a literal is one row");
        let ty = value.ty().clone();
        Self::unchecked(ExprKind::Literal(value), ty, Vec::new())
    }

    /// The NULL of a type.
    pub fn null(ty: &Type) -> Expr {
        Self::literal(Flat::nulls_of(ty, 1))
    }

    /// TRUE or FALSE.
    pub fn boolean(value: bool) -> Expr {
        Self::literal(Flat::from_bits([value].into_iter().collect(), None))
    }

    pub(super) fn variable(variable: Variable, ty: Type) -> Expr {
        Self::unchecked(ExprKind::Variable(variable), ty, Vec::new())
    }

    /// A node within the limits, exactly as given.
    pub(super) fn new(kind: ExprKind, ty: Type, args: Vec<Expr>) -> Result<Expr> {
        limits::check_type(&ty)?;
        let expr = Self::unchecked(kind, ty, args);
        limits::check(expr.0.depth, expr.0.size).map(|()| expr)
    }

    pub(super) fn unchecked(kind: ExprKind, ty: Type, args: Vec<Expr>) -> Expr {
        let mut traits = args.iter().fold(Traits::of(&kind), |traits, arg| traits.with(arg.0.traits));
        traits.fallible &= !matches!(kind, ExprKind::Try);
        if traits.reads_variables && !traits.reads_columns && matches!(kind, ExprKind::Lambda(_) | ExprKind::Let(_)) {
            traits.reads_variables = !super::traverse::captures(&kind, &args).is_empty();
        }
        Expr(Arc::new(Node {
            traits,
            is_nullable: is_nullable(&kind, &args),
            depth: args.iter().map(|arg| arg.0.depth + 1).max().unwrap_or(0),
            size: args.iter().fold(1, |size, arg| arg.0.size.saturating_add(size)),
            digest: equality::digest(&kind, &ty, &args),
            kind,
            ty,
            args,
        }))
    }

    /// The type of the result.
    pub fn ty(&self) -> &Type {
        &self.0.ty
    }

    /// The operation at the top.
    pub fn kind(&self) -> &ExprKind {
        &self.0.kind
    }

    /// The operands.
    pub fn args(&self) -> &[Expr] {
        &self.0.args
    }

    /// The position, if this is a column.
    pub fn as_column(&self) -> Option<usize> {
        if let ExprKind::Column(index) = self.kind() { Some(*index) } else { None }
    }

    /// The one row, if this is a constant.
    pub fn as_literal(&self) -> Option<&Flat> {
        if let ExprKind::Literal(value) = self.kind() { Some(value) } else { None }
    }

    /// The function's name and arguments, if this is a call.
    pub fn as_call(&self) -> Option<(&'static str, &[Expr])> {
        if let ExprKind::Call(call) = self.kind() { Some((call.name(), self.args())) } else { None }
    }

    /// Whether two evaluations on one row may differ.
    pub fn is_volatile(&self) -> bool {
        self.0.traits.volatile
    }

    /// Whether it returns on any row, perhaps with an error, and has no effect.
    pub fn is_total(&self) -> bool {
        !self.0.traits.partial
    }

    /// Whether a row could fail or notice being evaluated. If not, it needs no guard.
    pub fn can_fail(&self) -> bool {
        self.0.traits.partial || self.0.traits.fallible
    }

    /// Whether a row could be NULL.
    pub fn is_nullable(&self) -> bool {
        self.0.is_nullable
    }

    /// Whether every row gets the same value, or the same error.
    pub fn is_foldable(&self) -> bool {
        let Traits { volatile, reads_columns, reads_variables, .. } = self.0.traits;
        !(volatile || reads_columns || reads_variables)
    }

    /// Whether a NULL in the operand at `index` makes the result NULL, whatever the others are.
    pub(super) fn propagates_null(&self, index: usize) -> bool {
        match self.kind() {
            ExprKind::Call(call) => !self.args()[index].is_lambda() && call.bound().propagates_null(index),
            kind => matches!(kind, ExprKind::Cast(_) | ExprKind::In(_) | ExprKind::Field(_)),
        }
    }

    pub(super) fn as_variable(&self) -> Option<&Variable> {
        if let ExprKind::Variable(variable) = self.kind() { Some(variable) } else { None }
    }

    pub(super) fn is_lambda(&self) -> bool {
        matches!(self.kind(), ExprKind::Lambda(_))
    }

    pub(crate) fn runs_once_per_row(&self) -> bool {
        self.0.traits.once_per_row
    }

    pub(super) fn traits(&self) -> Traits {
        self.0.traits
    }

    pub(super) fn digest(&self) -> u64 {
        self.0.digest
    }

    /// What tells this node from all others that are alive.
    pub(super) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(super) fn is_same_node(&self, other: &Expr) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        if self.depth % 32 == 31 {
            limits::deeper(|| self.args.clear());
        }
    }
}
