//! From the arguments that DataFusion describes to a resolved call.

use std::collections::VecDeque;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use datafusion::arrow::datatypes::{Field, FieldRef};
use datafusion::common::ScalarValue;
use datafusion::config::ConfigOptions;
use datafusion::logical_expr::{ColumnarValue, Signature};
use datafusion::physical_expr::PhysicalExpr;
use datafusion::physical_expr::expressions::Literal;
use velox_core::function::{BoundCall, CallSite, Settings};
use velox_core::host::{self, Argument, Call, Layout, Strings};
use velox_core::types::Type;

use crate::binding::{Binding, Session};
use crate::error::Result;
use crate::overloads::Overloads;
use crate::resolved::Resolved;

/// A call's constants can change between batches, as a file's partition values do.
const REMEMBERED_CALLS: usize = 16;

/// One argument as DataFusion describes it.
#[derive(Clone, Copy)]
pub(crate) struct Operand<'a> {
    /// For a lambda, the field of its body.
    pub field: &'a FieldRef,
    pub constant: Option<&'a ScalarValue>,
    pub is_lambda: bool,
}

impl<'a> Operand<'a> {
    pub fn new(field: &'a FieldRef, constant: Option<&'a ScalarValue>) -> Self {
        Self { field, constant, is_lambda: false }
    }

    pub fn of_value(field: &'a FieldRef, value: &'a ColumnarValue) -> Self {
        Self::new(field, if let ColumnarValue::Scalar(constant) = value { Some(constant) } else { None })
    }

    pub fn of_fields(fields: &'a [FieldRef]) -> Vec<Self> {
        fields.iter().map(|field| Self::new(field, None)).collect()
    }

    pub fn of_exprs(fields: &'a [FieldRef], exprs: &'a [Arc<dyn PhysicalExpr>]) -> Vec<Self> {
        let constants = exprs.iter().map(|expr| expr.downcast_ref::<Literal>().map(Literal::value));
        fields.iter().zip(constants).map(|(field, constant)| Self::new(field, constant)).collect()
    }
}

/// The part of a DataFusion function that is the same for every kind.
#[derive(Clone)]
pub(crate) struct Bridge {
    pub overloads: Arc<Overloads>,
    pub signature: Signature,
    /// `None` for the function that is registered, and in plans that were not analyzed.
    pub binding: Option<Arc<Binding>>,
    resolved: Arc<Mutex<VecDeque<Arc<Resolved>>>>,
}

/// Where a scalar call is being evaluated.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    /// Each physical expression has its own, so it tells apart the queries that share an unbound function.
    pub return_field: &'a FieldRef,
    pub config: &'a ConfigOptions,
}

impl Bridge {
    pub fn new(overloads: Arc<Overloads>, binding: Option<Binding>) -> Self {
        let signature = overloads.signature(binding.is_some());
        Self { overloads, signature, binding: binding.map(Arc::new), resolved: Arc::default() }
    }

    pub fn name(&self) -> &str {
        &self.overloads.name
    }

    pub fn field(&self, ty: &Type, name: &str) -> FieldRef {
        self.layout(ty).field(ty, name).into()
    }

    /// The layout that was asked for, as far as it suits values of `ty`.
    pub fn layout(&self, ty: &Type) -> Layout {
        let mut layout = self.overloads.library.layout;
        // DataFusion's `map['key']` compares the keys with a `Utf8` literal, and converts neither.
        if ty.contains(&|part| matches!(part, Type::Map(entry) if entry[0] == Type::Varchar)) {
            layout.strings = Strings::Offsets;
        }
        layout
    }

    pub fn settings(&self, config: Option<&ConfigOptions>) -> Result<Arc<Settings>> {
        match &self.binding {
            Some(binding) => binding.session.settings(),
            None => Session::new(&self.overloads.library, config).settings(),
        }
    }

    /// The field of the argument at `position`, with the extension type that it had in the query.
    pub fn restored(&self, position: usize, field: &Field) -> Field {
        match self.binding.as_ref().map(|binding| &binding.arguments[position]) {
            Some(metadata) if !metadata.is_empty() => field.clone().with_metadata(metadata.clone()),
            _ => field.clone(),
        }
    }

    /// The overload and types, while the plan may still change.
    pub fn bind(&self, operands: &[Operand<'_>]) -> Result<BoundCall> {
        let Overloads { function, form, library, .. } = &*self.overloads;
        self.with_arguments(operands, |arguments| host::bind(&library.registry, function, form.kind(), arguments))
    }

    /// A call site that knows types and no constants.
    pub fn typed_site(&self, operands: &[Operand<'_>]) -> Result<CallSite> {
        Ok(CallSite::new(self.bind(operands)?, Vec::new(), self.settings(None)?))
    }

    /// The call that is run. Threads, batches and window partitions share it.
    pub fn resolve(&self, operands: &[Operand<'_>], place: Option<Place<'_>>) -> Result<Arc<Resolved>> {
        let operands = self.written(operands);
        let owner = place.filter(|_| self.binding.is_none()).map(|place| place.return_field);
        if let Some(known) = lock(&self.resolved).iter().find(|known| known.is_for(operands, owner)) {
            return Ok(known.clone());
        }
        let Overloads { function, form, library, .. } = &*self.overloads;
        let settings = self.settings(place.map(|place| place.config))?;
        let call = self.with_arguments(operands, |arguments| {
            Call::resolve(&library.registry, function, form.kind(), arguments, &settings)
        })?;
        let resolved = Arc::new(Resolved::new(call, operands, owner)?);
        if self.binding.is_some() || owner.is_some() {
            let mut remembered = lock(&self.resolved);
            remembered.truncate(REMEMBERED_CALLS - 1);
            remembered.push_front(resolved.clone());
        }
        Ok(resolved)
    }

    /// Without the arguments that the rule added.
    pub fn written<'s, T>(&self, arguments: &'s [T]) -> &'s [T] {
        &arguments[..self.binding.as_ref().map_or(arguments.len(), |binding| binding.arguments.len())]
    }

    fn with_arguments<T>(
        &self,
        operands: &[Operand<'_>],
        work: impl FnOnce(&[Argument<'_>]) -> velox_core::Result<T>,
    ) -> Result<T> {
        let operands = self.written(operands);
        let bodies: Vec<_> = operands.iter().map(|operand| |_: &[Type]| Ok(plain_type(operand.field))).collect();
        let argument = |(position, operand): (usize, &Operand<'_>)| {
            if operand.is_lambda {
                // DataFusion does not tell how many parameters a lambda has, and lets it leave out the
                // last ones. Offering the fewest keeps a key function from passing for a comparator.
                let fewest = self.overloads.lambdas_at(position).map(|patterns| patterns.len() - 1).min();
                return Ok(Argument::lambda(fewest.unwrap_or(1), &bodies[position]));
            }
            let literal = operand.constant.map(ScalarValue::to_array).transpose()?;
            Ok(Argument::from_arrow(&self.restored(position, operand.field), literal.as_ref())?)
        };
        Ok(work(&operands.iter().enumerate().map(argument).collect::<Result<Vec<_>>>()?)?)
    }
}

/// The type of a field that DataFusion does not always give its metadata: a lambda's body or a sort key.
pub(crate) fn plain_type(field: &Field) -> Type {
    Type::from_arrow(&Field::new("", field.data_type().clone(), true))
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl PartialEq for Bridge {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.overloads, &other.overloads) && self.binding == other.binding
    }
}

impl Eq for Bridge {}

impl Hash for Bridge {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

impl fmt::Debug for Bridge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
