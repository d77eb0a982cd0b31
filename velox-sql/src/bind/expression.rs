//! Expressions: each form is sent to the code that binds it.

use sqlparser::ast::{
    self, AccessExpr, Array, BinaryOperator, CaseWhen, CastKind, DateTimeField, InTarget, Subscript, TrimWhereField,
};
use velox_core::Error;
use velox_core::expr::Expr;

use super::block::Context;
use super::literal::{data_type, number};
use super::{interval, literal};
use crate::syntax::{At, Bound, invalid, refuse_any, unsupported};

impl Context<'_> {
    pub fn bind(self, expr: &ast::Expr) -> Bound<Expr> {
        // Postfix operators chain without limit in the parser.
        stacker::maybe_grow(256 << 10, 4 << 20, || self.bind_node(expr)).at(expr)
    }

    pub fn bind_all<'e>(self, exprs: impl IntoIterator<Item = &'e ast::Expr>) -> Bound<Vec<Expr>> {
        exprs.into_iter().map(|expr| self.bind(expr)).collect()
    }

    pub fn condition(self, expr: &ast::Expr) -> Bound<Expr> {
        self.binder().condition(self.bind(expr)?).at(expr)
    }

    pub fn apply<'e>(self, function: &str, args: impl IntoIterator<Item = &'e ast::Expr>) -> Bound<Expr> {
        Ok(self.binder().call(function, self.bind_all(args)?)?)
    }

    fn bind_node(self, expr: &ast::Expr) -> Bound<Expr> {
        use ast::Expr::*;
        let binder = self.binder();
        let not_if =
            |negated: bool, value: Expr| -> Bound<Expr> { Ok(if negated { binder.not(value)? } else { value }) };
        let is = |operand, truth: bool| -> Bound<Expr> {
            let value = not_if(!truth, self.condition(operand)?)?;
            Ok(binder.coalesce(vec![value, Expr::boolean(false)])?)
        };
        match expr {
            Identifier(name) => self.name(std::slice::from_ref(name)),
            CompoundIdentifier(parts) => self.name(parts),
            CompoundFieldAccess { root, access_chain } => self.access(root, access_chain),
            Nested(inner) => self.bind(inner),
            Value(value) => literal::plain(&value.value),
            TypedString(typed) => literal::typed(binder, typed),
            Interval(literal) => interval::literal(literal),
            Function(call) => self.call(call),
            UnaryOp { op, expr } => self.unary(op, expr),
            BinaryOp { left: _, op: op @ (BinaryOperator::And | BinaryOperator::Or), right: _ } => self.chain(expr, op),
            BinaryOp { left: _, op: _, right: _ } => self.operators(expr),
            IsNull(operand) => Ok(binder.is_null(self.bind(operand)?)?),
            IsNotNull(operand) => not_if(true, binder.is_null(self.bind(operand)?)?),
            IsUnknown(operand) => Ok(binder.is_null(self.condition(operand)?)?),
            IsNotUnknown(operand) => not_if(true, binder.is_null(self.condition(operand)?)?),
            IsTrue(operand) => is(operand, true),
            IsFalse(operand) => is(operand, false),
            IsNotTrue(operand) => not_if(true, is(operand, true)?),
            IsNotFalse(operand) => not_if(true, is(operand, false)?),
            IsDistinctFrom(a, b) => Ok(binder.distinct_from(self.bind(a)?, self.bind(b)?)?),
            IsNotDistinctFrom(a, b) => not_if(true, binder.distinct_from(self.bind(a)?, self.bind(b)?)?),
            Between { expr, negated, low, high } => {
                not_if(*negated, binder.between(self.bind(expr)?, self.bind(low)?, self.bind(high)?)?)
            }
            In { expr: value, target, negated, global: false } => match target {
                InTarget::List(items) => not_if(*negated, binder.in_list(self.bind(value)?, self.bind_all(items)?)?),
                InTarget::Subquery(query) => not_if(*negated, self.in_subquery(value, query)?),
                InTarget::Unnest(_) | InTarget::Table { .. } => Err(unsupported("IN over an array or a table", expr)),
            },
            AnyOp { left, compare_op, right, is_some: _ } if let Subquery(query) = &**right => {
                self.for_any(left, compare_op, query)
            }
            AllOp { left, compare_op, right } if let Subquery(query) = &**right => {
                self.for_all(left, compare_op, query)
            }
            Like { negated, any: false, expr, pattern, escape_char } => {
                not_if(*negated, self.apply("like", [&**expr, pattern].into_iter().chain(escape_char.as_deref()))?)
            }
            Cast { kind, expr: value, data_type: ty, format } => {
                refuse_any(&[(format.is_some(), "FORMAT in a cast")], ty)?;
                let (value, ty) = (self.bind(value)?, data_type(ty)?);
                Ok(match kind {
                    CastKind::Cast | CastKind::DoubleColon => binder.cast(value, &ty)?,
                    CastKind::TryCast | CastKind::SafeCast => binder.try_cast(value, &ty)?,
                })
            }
            Case { case_token: _, end_token: _, operand, conditions, else_result } => {
                self.case(operand.as_deref(), conditions, else_result.as_deref())
            }
            AtTimeZone { timestamp, time_zone } => self.apply("at_timezone", [&**timestamp, time_zone]),
            Extract { field, syntax: _, expr } => self.apply(extractor(field)?, [&**expr]),
            Position { expr, r#in } => self.apply("strpos", [&**r#in, expr]),
            Substring { expr, substring_from, substring_for, special: _, shorthand: _ } => {
                let start = substring_from.as_ref().map_or_else(|| number("1"), |start| self.bind(start))?;
                let length = self.bind_all(substring_for.as_deref())?;
                Ok(binder.call("substr", [self.bind(expr)?, start].into_iter().chain(length).collect())?)
            }
            Trim { trim_where, trim_what, expr, trim_characters } => {
                let function = match trim_where {
                    Some(TrimWhereField::Leading) => "ltrim",
                    Some(TrimWhereField::Trailing) => "rtrim",
                    Some(TrimWhereField::Both) | None => "trim",
                };
                self.apply(
                    function,
                    [&**expr].into_iter().chain(trim_what.as_deref()).chain(trim_characters.iter().flatten()),
                )
            }
            Tuple(fields) => self.row(self.bind_all(fields)?),
            Array(self::Array { elem, named: _ }) => Ok(binder.array(self.bind_all(elem)?)?),
            Subquery(query) => self.scalar_subquery(query),
            Exists { subquery, negated } => not_if(*negated, self.exists(subquery)?),
            Lambda(_) => Err(invalid("a lambda can only be the argument of a function that takes one", expr)),
            Wildcard(_) | QualifiedWildcard(..) => Err(invalid("`*` is not a value", expr)),
            other => Err(unsupported(refused_form(other), expr)),
        }
    }

    pub fn row(self, fields: Vec<Expr>) -> Bound<Expr> {
        Ok(self.binder().row(fields.into_iter().map(|field| ("", field)).collect())?)
    }

    fn case(self, operand: Option<&ast::Expr>, branches: &[CaseWhen], otherwise: Option<&ast::Expr>) -> Bound<Expr> {
        let operand = operand.map(|operand| self.bind(operand)).transpose()?;
        let branch = |CaseWhen { condition, result }: &CaseWhen| {
            Ok((if operand.is_some() { self.bind(condition)? } else { self.condition(condition)? }, self.bind(result)?))
        };
        let branches = branches.iter().map(branch).collect::<Bound<_>>()?;
        let otherwise = otherwise.map(|otherwise| self.bind(otherwise)).transpose()?;
        Ok(match operand {
            Some(operand) => self.binder().simple_case(operand, branches, otherwise)?,
            None => self.binder().case(branches, otherwise)?,
        })
    }

    /// `t.column[1].field`, whose leading names may be a table and a column.
    fn access(self, root: &ast::Expr, chain: &[AccessExpr]) -> Bound<Expr> {
        let (start, rest) = match root {
            ast::Expr::Identifier(first) => {
                let names = chain.iter().map_while(|step| match step {
                    AccessExpr::Dot(ast::Expr::Identifier(name)) => Some(name),
                    _ => None,
                });
                let parts: Vec<_> = std::iter::once(first).chain(names).cloned().collect();
                (self.name(&parts)?, &chain[parts.len() - 1..])
            }
            _ => (self.bind(root)?, chain),
        };
        rest.iter().try_fold(start, |value, step| match step {
            AccessExpr::Dot(ast::Expr::Identifier(name)) => self.field(value, name),
            AccessExpr::Dot(other) => Err(invalid("expected the name of a field", other)),
            AccessExpr::Subscript(Subscript::Index { index }) => {
                Ok(self.binder().subscript(value, self.bind(index)?)?)
            }
            AccessExpr::Subscript(Subscript::Slice { .. }) => {
                Err(unsupported("a range in a subscript (see slice)", root))
            }
        })
    }
}

/// The function behind `EXTRACT(field FROM ..)`.
fn extractor(field: &DateTimeField) -> Result<&'static str, Error> {
    const FIELDS: &[&str] = &[
        "year",
        "quarter",
        "month",
        "week",
        "day",
        "day_of_week",
        "day_of_year",
        "year_of_week",
        "hour",
        "minute",
        "second",
        "millisecond",
        "timezone_hour",
        "timezone_minute",
    ];
    let name = field.to_string().to_lowercase();
    let name = match name.as_str() {
        "dow" => "day_of_week",
        "doy" => "day_of_year",
        "yow" => "year_of_week",
        "day_of_month" => "day",
        other => other,
    };
    let found = FIELDS.iter().find(|field| **field == name);
    found
        .copied()
        .ok_or_else(|| Error::Invalid(format!("cannot extract {field}; the fields are: {}", FIELDS.join(", "))))
}

fn refused_form(expr: &ast::Expr) -> &'static str {
    use ast::Expr::*;
    match expr {
        ILike { .. } => "ILIKE",
        Like { .. } => "LIKE ANY",
        SimilarTo { .. } => "SIMILAR TO (see regexp_like)",
        RLike { .. } => "RLIKE (see regexp_like)",
        AnyOp { .. } | AllOp { .. } => "ANY or ALL over an array (see any_match and all_match)",
        IsJson { .. } => "IS JSON",
        IsNormalized { .. } => "IS NORMALIZED",
        Collate { .. } => "COLLATE",
        JsonAccess { .. } => "a JSON path after `:` (see json_extract)",
        MemberOf(_) => "MEMBER OF",
        GroupingSets(_) | Cube(_) | Rollup(_) => "a grouping set outside GROUP BY",
        _ => "this kind of expression",
    }
}
