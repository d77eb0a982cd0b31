//! The names by which SQL's operators are found in the registry, and the laws that they obey.

use super::{Expr, ExprKind};

pub(super) const EQUAL: &str = "eq";
pub(super) const AT_LEAST: &str = "gte";
pub(super) const AT_MOST: &str = "lte";
pub(super) const NOT: &str = "not";
pub(super) const DISTINCT_FROM: &str = "distinct_from";
pub(super) const SUBSCRIPT: &str = "subscript";

/// How SQL writes a function of two operands, if it is an operator.
pub(super) fn symbol(name: &str) -> Option<&'static str> {
    Some(match name {
        "plus" => "+",
        "minus" => "-",
        "multiply" => "*",
        "divide" => "/",
        EQUAL => "=",
        "neq" => "<>",
        "lt" => "<",
        AT_MOST => "<=",
        "gt" => ">",
        AT_LEAST => ">=",
        DISTINCT_FROM => "IS DISTINCT FROM",
        _ => return None,
    })
}

impl Expr {
    /// The operands, if this is `a = b`.
    pub fn as_equality(&self) -> Option<[&Expr; 2]> {
        if let (EQUAL, [a, b]) = self.as_call()? { Some([a, b]) } else { None }
    }

    /// The operands, if this is `a IS NOT DISTINCT FROM b`.
    pub fn as_sameness(&self) -> Option<[&Expr; 2]> {
        let (NOT, [operand]) = self.as_call()? else { return None };
        if let (DISTINCT_FROM, [a, b]) = operand.as_call()? { Some([a, b]) } else { None }
    }
}

/// An operator that can also be written with its operands swapped.
#[derive(Clone, Copy)]
pub(super) struct Symmetry {
    /// The name that both spellings share.
    pub name: &'static str,
    /// Whether the operands are swapped relative to `name`; `None` if their order is immaterial.
    pub is_mirrored: Option<bool>,
}

impl Symmetry {
    pub fn of(kind: &ExprKind, args: &[Expr]) -> Option<Self> {
        let (ExprKind::Call(call), [a, b]) = (kind, args) else {
            return None;
        };
        // A library may overload an operator for its own types, with other laws.
        let is_number = |arg: &Expr| arg.ty().is_float() || arg.ty().exact_digits().is_some();
        let are_numbers = is_number(a) && is_number(b);
        let are_alike = are_numbers || a.ty() == b.ty() && a.ty() == a.ty().backing();
        let (name, is_mirrored) = match call.name() {
            _ if !are_alike => return None,
            "plus" if are_numbers => ("plus", None),
            "multiply" if are_numbers => ("multiply", None),
            EQUAL => (EQUAL, None),
            "neq" => ("neq", None),
            DISTINCT_FROM => (DISTINCT_FROM, None),
            name @ ("lt" | "gt") => ("lt", Some(name == "gt")),
            name @ (AT_MOST | AT_LEAST) => (AT_MOST, Some(name == AT_LEAST)),
            _ => return None,
        };
        Some(Self { name, is_mirrored })
    }
}
