//! What an expression of a script gives.

use std::rc::Rc;
use std::sync::Arc;

use arrow_array::{ArrayRef, DurationMicrosecondArray, IntervalYearMonthArray};
use indexmap::IndexMap;
use velox_core::Error;
use velox_core::expr::Expr;
use velox_core::types::Type;
use velox_core::vector::Flat;

use super::Interpreter;
use super::names::{Builtin, Scope};
use crate::engine::{Engine, TIME, string, type_name};
use crate::stream::{Column, Stream};
use crate::syntax::{Diagnostic, Located, deeper, invalid, tree};
use crate::time::{Duration, SECOND, narrow};

const MAX_NESTED_VALUES: usize = 1_000_000;

pub(crate) type Record = IndexMap<Arc<str>, Value>;

#[derive(Clone)]
pub(crate) enum Value {
    /// A constant, or in a function of rows any expression of their columns.
    Scalar(Expr),
    Duration(Duration),
    Regex(Arc<str>),
    Array(Rc<[Value]>),
    Record(Rc<Record>),
    Function(Function),
    Stream(Rc<Stream>),
    Package(&'static str),
}

#[derive(Clone)]
pub(crate) enum Function {
    /// With the name that errors call it by.
    Closure(Rc<tree::Function>, Scope, Arc<str>),
    Builtin(&'static Builtin),
    Registered(Arc<str>),
}

impl From<Expr> for Value {
    fn from(expr: Expr) -> Self {
        Self::Scalar(expr)
    }
}

impl From<Stream> for Value {
    fn from(stream: Stream) -> Self {
        Self::Stream(Rc::new(stream))
    }
}

impl Value {
    pub fn null() -> Self {
        Expr::null(&Type::Unknown).into()
    }

    pub fn record<N: Into<Arc<str>>>(fields: impl IntoIterator<Item = (N, Value)>) -> Self {
        Self::Record(Rc::new(fields.into_iter().map(|(name, value)| (name.into(), value)).collect()))
    }

    /// The record of a row.
    pub fn row<'a>(columns: impl IntoIterator<Item = &'a Column>) -> Self {
        Self::record(columns.into_iter().map(|column| (column.name.clone(), column.expr.clone().into())))
    }

    /// The type, for messages.
    pub fn kind(&self) -> String {
        match self {
            Self::Scalar(expr) => return type_name(expr.ty()),
            Self::Duration(_) => "duration",
            Self::Regex(_) => "regexp",
            Self::Array(_) => "array",
            Self::Record(_) => "record",
            Self::Function(_) => "function",
            Self::Stream(_) => "stream",
            Self::Package(_) => "package",
        }
        .into()
    }

    /// What a column can hold, and a registered function can take.
    pub fn to_expr(&self, engine: &Engine) -> Located<Expr> {
        self.check_size()?;
        self.convert(engine)
    }

    /// Variables share their arrays and records, so a short script can make one that is too large to write out.
    pub(super) fn check_size(&self) -> Located<()> {
        let (mut pending, mut count) = (self.parts(), 0);
        while let Some(value) = pending.pop() {
            let parts = value.parts();
            count += parts.len();
            if count > MAX_NESTED_VALUES {
                let message = format!("an array or a record has more than {MAX_NESTED_VALUES} nested values");
                return Err(Error::Limit(message).into());
            }
            pending.extend(parts);
        }
        Ok(())
    }

    fn parts(&self) -> Vec<&Value> {
        match self {
            Self::Array(items) => items.iter().collect(),
            Self::Record(fields) => fields.values().collect(),
            _ => Vec::new(),
        }
    }

    fn convert(&self, engine: &Engine) -> Located<Expr> {
        let inner = |value: &Value| deeper(|| value.convert(engine));
        let literal = |array: ArrayRef, ty| Flat::from_arrow(&array, &ty).map(Expr::literal);
        Ok(match self {
            Self::Scalar(expr) => expr.clone(),
            Self::Regex(pattern) => string(pattern),
            Self::Array(items) => engine.binder().array(items.iter().map(inner).collect::<Located<_>>()?)?,
            Self::Record(fields) if !fields.is_empty() => {
                let fields = fields.iter().map(|(name, value)| Ok((name.clone(), inner(value)?)));
                engine.binder().row(fields.collect::<Located<_>>()?)?
            }
            &Self::Duration(Duration { months: 0, nanos }) if nanos % 1000 == 0 => {
                literal(Arc::new(DurationMicrosecondArray::from(vec![nanos / 1000])), Type::IntervalDayTime)?
            }
            &Self::Duration(Duration { months, nanos: 0 }) => {
                literal(Arc::new(IntervalYearMonthArray::from(vec![months as i32])), Type::IntervalYearMonth)?
            }
            Self::Duration(duration) => return Err(invalid(format!("no SQL interval holds the duration {duration}"))),
            other => {
                return Err(invalid(format!("a {} cannot be the value of a column or a SQL argument", other.kind())));
            }
        })
    }

    /// A time, a duration from now, or seconds since 1970.
    pub fn instant(&self, interpreter: &Interpreter<'_>) -> Located<i64> {
        match self {
            Self::Duration(duration) => Ok(narrow(duration.added_to(interpreter.now.get().into(), 1))?),
            Self::Scalar(expr) if *expr.ty() == Type::BigInt => {
                Ok(narrow(i128::from(self.constant(&Type::BigInt)?.values::<i64>()[0]) * i128::from(SECOND))?)
            }
            _ => Ok(self.constant(&TIME)?.values::<i64>()[0]),
        }
    }

    /// The one row of a constant of this type, which is not null.
    pub(super) fn constant(&self, ty: &Type) -> Located<Flat> {
        match self {
            Self::Scalar(expr) if expr.ty() == ty && !expr.references().is_empty() => {
                Err(invalid("this must be the same for all rows"))
            }
            Self::Scalar(expr) if expr.ty() == ty => {
                Some(expr.constant_value()?).filter(|value| !value.is_null(0)).ok_or_else(|| invalid("this is null"))
            }
            _ => Err(self.is_not(&type_name(ty))),
        }
    }

    pub fn is_not(&self, expected: &str) -> Diagnostic {
        invalid(format!("expected {expected}, found {}", self.kind()))
    }
}
