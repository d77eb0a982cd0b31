//! From a node of the tree to its value.

use std::rc::Rc;

use velox_core::Error;
use velox_core::expr::Expr;
use velox_core::types::Type;

use super::names::Scope;
use super::{Argument, FromValue, Function, Interpreter, Mode, Record, Value};
use crate::engine::{float, int, string, time};
use crate::syntax::tree::{Kind, Node, Suffix};
use crate::syntax::{At, Located, Span, deeper, invalid};

/// The deepest nesting of expressions, through all calls.
const MAX_DEPTH: usize = 1000;

impl Interpreter<'_> {
    pub(super) fn evaluate(&self, node: &Node, scope: Scope) -> Located<Value> {
        if self.depth.get() == MAX_DEPTH {
            return Err(Error::Limit(format!("calls are nested more than {MAX_DEPTH} levels deep"))).at(node.span);
        }
        self.depth.update(|depth| depth + 1);
        let value = deeper(|| self.value_of(node, scope));
        self.depth.update(|depth| depth - 1);
        match value.at(node.span)? {
            // What could not be folded fails, or is volatile, and either is settled here.
            Value::Scalar(expr) if self.mode.get() == Mode::Script && expr.as_literal().is_none() => {
                Ok(Expr::literal(expr.constant_value().map_err(|error| invalid(error).at(node.span))?).into())
            }
            value => Ok(value),
        }
    }

    fn value_of(&self, node: &Node, scope: Scope) -> Located<Value> {
        let (engine, inner) = (self.engine, |node| self.evaluate(node, scope));
        Ok(match &node.kind {
            Kind::Identifier(name) => self.look_up(name, scope)?,
            Kind::Int(value) => int(*value).into(),
            Kind::Float(value) => float(*value).into(),
            Kind::Text(text) => string(text).into(),
            Kind::Duration(duration) => Value::Duration(*duration),
            Kind::Time(written) => time(written.instant(self.location.get())?).into(),
            Kind::Interpolation(pieces) => {
                let texts = pieces.iter().map(|piece| self.text(&inner(piece)?).at(piece.span));
                engine.concatenated(texts.collect::<Located<_>>()?)?.into()
            }
            Kind::Regex(pattern) => {
                engine.call("regexp_like", [string(""), string(pattern)])?.constant_value().map_err(invalid)?;
                Value::Regex(pattern.as_str().into())
            }
            Kind::Array(items) => Value::Array(items.iter().map(inner).collect::<Located<_>>()?),
            Kind::Record { base, fields } => {
                let base = base.as_deref().map(|base| <Rc<Record>>::from_value(&inner(base)?, self).at(base.span));
                let mut record = base.transpose()?.map(Rc::unwrap_or_clone).unwrap_or_default();
                for (name, node) in fields {
                    record.insert(name.text.clone(), inner(node)?);
                }
                Value::Record(Rc::new(record))
            }
            Kind::Function(code) => Value::Function(Function::Closure(code.clone(), scope, "fn".into())),
            Kind::Prefix(operator, operand) => self.prefix(*operator, inner(operand)?)?,
            Kind::Infix(first, rest) => rest.iter().try_fold(inner(first)?, |left, (operator, right)| {
                self.infix(&operator.text, &left, &inner(right)?).at(operator.span)
            })?,
            Kind::And(operands) => Expr::and(self.conditions(operands, scope, false)?)?.into(),
            Kind::Or(operands) => Expr::or(self.conditions(operands, scope, true)?)?.into(),
            Kind::If(nodes) => {
                let [condition, then, otherwise] = &**nodes;
                let condition = self.condition(&inner(condition)?).at(condition.span)?;
                match condition.as_literal() {
                    Some(known) => inner(if !known.is_null(0) && known.bit(0) { then } else { otherwise })?,
                    None => {
                        let (then, otherwise) = (inner(then)?, inner(otherwise)?);
                        then.check_size().and(otherwise.check_size())?;
                        self.either(&condition, &then, &otherwise)?
                    }
                }
            }
            Kind::Postfix(..) => self.postfix(node, scope, None)?,
            Kind::Pipe(first, calls) => {
                calls.iter().try_fold(inner(first)?, |piped, call| self.postfix(call, scope, Some(piped)))?
            }
        })
    }

    /// The operands up to one that is known to equal `decider`.
    fn conditions(&self, operands: &[Node], scope: Scope, decider: bool) -> Located<Vec<Expr>> {
        let mut conditions = Vec::new();
        for operand in operands {
            let condition = match self.evaluate(operand, scope).and_then(|value| self.condition(&value)) {
                Err(failure) if self.mode.get() == Mode::GuardedRows => self.engine.failing(failure.error().clone())?,
                condition => condition.at(operand.span)?,
            };
            conditions.push(condition);
            if conditions.last() == Some(&Expr::boolean(decider)) {
                break;
            }
        }
        Ok(conditions)
    }

    /// `piped` goes to the last call.
    fn postfix(&self, node: &Node, scope: Scope, mut piped: Option<Value>) -> Located<Value> {
        let Kind::Postfix(base, suffixes) = &node.kind else { unreachable!("a pipe leads to a call") };
        let (mut value, mut callee) = (self.evaluate(base, scope)?, base.span);
        for (position, suffix) in (1..).zip(suffixes) {
            value = match suffix {
                Suffix::Member(name) => {
                    callee = Span(callee.0.zip(name.span.0).map(|((start, _), (_, end))| (start, end)));
                    self.member(&value, &name.text).at(callee)?
                }
                Suffix::Index(index) => self.index(&value, &self.evaluate(index, scope)?).at(index.span)?,
                Suffix::Call(arguments) => {
                    // `join` is both a function and a package.
                    let namesake =
                        if let Value::Package(name) = value { self.builtin(name).transpose()? } else { None };
                    let function = Function::from_value(namesake.as_ref().unwrap_or(&value), self).at(callee)?;
                    let arguments = arguments.iter().map(|(name, node)| {
                        let short = if let Kind::Identifier(name) = &node.kind { Some(name.clone()) } else { None };
                        Ok(Argument { name: name.clone(), short, value: self.evaluate(node, scope)?, span: node.span })
                    });
                    let piped = piped.take_if(|_| position == suffixes.len());
                    self.call(&function, arguments.collect::<Located<_>>()?, piped, callee)?
                }
            };
        }
        Ok(value)
    }

    /// A field that a record lacks is null.
    fn member(&self, value: &Value, name: &str) -> Located<Value> {
        match value {
            Value::Record(fields) => Ok(fields.get(name).cloned().unwrap_or_else(Value::null)),
            Value::Package(package) => self.package_member(package, name),
            Value::Scalar(row) if matches!(row.ty().backing(), Type::Row(_)) => {
                Ok(self.engine.normalized(self.engine.binder().field(row.clone(), name)?)?.into())
            }
            other => Err(invalid(format!("{} has no field `{name}`", other.kind()))),
        }
    }

    fn index(&self, value: &Value, index: &Value) -> Located<Value> {
        let engine = self.engine;
        match (value, index) {
            (Value::Array(items), Value::Scalar(at)) if at.is_foldable() => {
                let at = i64::from_value(index, self)?;
                let item = usize::try_from(at).ok().and_then(|at| items.get(at)).cloned();
                item.ok_or_else(|| invalid(format!("there is no element {at} in an array of {}", items.len())))
            }
            (Value::Record(_) | Value::Package(_), _) => self.member(value, &String::from_value(index, self)?),
            _ => {
                let (container, index) = (value.to_expr(engine)?, index.to_expr(engine)?);
                let key = match container.ty() {
                    Type::Array(_) => engine.call("plus", [index, int(1)])?,
                    Type::Map(_) => index,
                    _ => return self.member(value, &String::from_value(&index.into(), self)?),
                };
                Ok(engine.normalized(engine.binder().subscript(container, key)?)?.into())
            }
        }
    }
}
