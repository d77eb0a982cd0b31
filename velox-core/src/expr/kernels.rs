//! The operations that evaluate all their operands, each as a [`ScalarKernel`].

use std::sync::Arc;

use arrow_buffer::{BooleanBuffer, OffsetBuffer};

use super::{Expr, ExprKind, ValueSet};
use crate::cast::{self, Cast, CastMode};
use crate::function::{
    BoundCall, Call, CallSite, DenseKernel, Implementation, LoopKind, RowErrors, ScalarFunction, ScalarKernel, Settings,
};
use crate::types::Type;
use crate::vector::{Flat, Mapping, Vector};
use crate::{Error, Result};

/// The function of a call.
pub struct FunctionCall {
    bound: BoundCall,
    code: Arc<dyn ScalarFunction>,
    settings: Arc<Settings>,
}

impl FunctionCall {
    pub(super) fn new(bound: BoundCall, settings: Arc<Settings>) -> Result<Self> {
        let Implementation::Scalar(code) = bound.function.implementation.clone() else {
            return Err(Error::Invalid(format!("`{}` is not a scalar function", bound.function.name)));
        };
        Ok(Self { bound, code, settings })
    }

    /// The SQL name.
    pub fn name(&self) -> &'static str {
        self.bound.function.name
    }

    /// The overload and its types.
    pub fn bound(&self) -> &BoundCall {
        &self.bound
    }

    pub(super) fn can_fail(&self) -> bool {
        self.code.can_fail()
    }

    pub(super) fn can_return_null(&self) -> bool {
        self.code.can_return_null()
    }

    pub(super) fn runs_once_per_row(&self) -> bool {
        self.settings.once_per_row
    }

    pub(super) fn is_same_function(&self, other: &Self) -> bool {
        let (a, b) = (&self.bound.function, &other.bound.function);
        Arc::ptr_eq(a, b) || a.name == b.name && a.origin == b.origin && a.id() == b.id()
    }
}

/// How a cast was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum CastStyle {
    /// By the binder. A value that does not fit exactly fails.
    Implicit,
    /// By `CAST`.
    Explicit,
    /// By `TRY_CAST`.
    Try,
}

/// The conversion of a cast.
pub struct Conversion {
    cast: Cast,
    style: CastStyle,
    is_total: bool,
}

impl Conversion {
    pub(super) fn new(from: &Type, to: &Type, style: CastStyle, settings: &Arc<Settings>) -> Result<Self> {
        let mode = if style == CastStyle::Implicit { CastMode::Exact } else { CastMode::Explicit };
        // A custom type's casts are its library's code.
        let is_total = [from, to].iter().all(|ty| !ty.contains(&|ty| matches!(ty, Type::Custom(_))));
        Ok(Self { cast: cast::resolve(from, to, mode, settings)?, style, is_total })
    }

    /// How it was asked for.
    pub fn style(&self) -> CastStyle {
        self.style
    }

    /// Whether it changes only the type's name, and no stored value.
    pub fn is_relabel(&self) -> bool {
        self.cast.is_relabel()
    }

    pub(super) fn can_return_null(&self) -> bool {
        self.style == CastStyle::Try || !self.is_total || self.cast.can_return_null()
    }

    pub(super) fn is_total(&self) -> bool {
        self.is_total
    }

    pub(super) fn can_fail(&self) -> bool {
        self.style != CastStyle::Try && self.cast.can_fail()
    }
}

/// One place where an operation is applied. It makes a kernel for each thread.
#[derive(Clone)]
pub(super) struct Site {
    pub expr: Expr,
    pub call: Option<CallSite>,
}

impl Site {
    pub fn new(expr: &Expr) -> Self {
        let call = if let ExprKind::Call(call) = expr.kind() { Some(call) } else { None };
        let constants = || expr.args().iter().map(|arg| arg.as_literal().cloned()).collect();
        Self {
            expr: expr.clone(),
            call: call.map(|call| CallSite::new(call.bound.clone(), constants(), call.settings.clone())),
        }
    }

    /// A kernel that draws any randomness from `stream`.
    pub fn kernel(&self, stream: u64) -> Result<Box<dyn ScalarKernel>> {
        let ty = || self.expr.ty().clone();
        Ok(match (self.expr.kind(), &self.call) {
            (ExprKind::Call(call), Some(site)) => call.code.instantiate(&site.for_partition(stream))?,
            (ExprKind::Cast(cast), _) if cast.style == CastStyle::Try => Box::new(Quiet(cast.cast.kernel())),
            (ExprKind::Cast(cast), _) => cast.cast.kernel(),
            (ExprKind::In(set), _) => Box::new(Form::In(set.clone())),
            (ExprKind::IsNull, _) => Box::new(Form::IsNull),
            (ExprKind::Field(index), _) => Box::new(Form::Field(*index)),
            (ExprKind::Array, _) => Box::new(Form::Array(ty())),
            (ExprKind::Row, _) => Box::new(Form::Row(ty())),
            _ => unreachable!("only operations that evaluate all their operands have a site"),
        })
    }
}

/// The number of the `index`th random stream within `stream`.
pub(super) fn substream(stream: u64, index: u64) -> u64 {
    xxhash_rust::xxh64::xxh64(&index.to_le_bytes(), stream)
}

/// A kernel whose failed rows are merely NULL.
struct Quiet(Box<dyn ScalarKernel>);

impl ScalarKernel for Quiet {
    fn apply(&mut self, call: Call<'_, '_>) -> Result<Vector> {
        self.0.apply(Call { errors: &mut RowErrors::new(true), ..call })
    }

    fn dense(&mut self) -> Option<&mut dyn DenseKernel> {
        self.0.dense()
    }

    fn last_loop(&self) -> LoopKind {
        self.0.last_loop()
    }
}

enum Form {
    In(Arc<ValueSet>),
    IsNull,
    Field(usize),
    Array(Type),
    Row(Type),
}

impl ScalarKernel for Form {
    fn apply(&mut self, Call { arguments, rows, .. }: Call<'_, '_>) -> Result<Vector> {
        let len = rows.len();
        let flat = |argument: &Vector| Ok(argument.decode(rows)?.flatten());
        let flats = || arguments.iter().map(flat).collect::<Result<Vec<_>>>();
        Ok(match self {
            Form::In(set) => set.search(&flat(&arguments[0])?, rows).into(),
            Form::IsNull => {
                let nulls = arguments[0].decode(rows)?.nulls;
                Flat::from_bits(nulls.map_or_else(|| BooleanBuffer::new_unset(len), |nulls| !nulls.inner()), None)
                    .into()
            }
            Form::Field(index) => {
                let row = arguments[0].decode(rows)?;
                let field = row.base.children()[*index].with_nulls(row.base.nulls());
                match row.mapping {
                    Mapping::Identity => field.into(),
                    Mapping::Constant => Vector::Constant(field, len),
                    Mapping::Indices(indices) => Vector::dictionary(indices, row.nulls, field.into()),
                }
            }
            Form::Row(ty) => Flat::nest(ty, len, None, flats()?, None).into(),
            Form::Array(ty) => {
                let (width, columns) = (arguments.len(), flats()?);
                crate::vector::growth::check_joining(&columns)?;
                let columns = Flat::concat(ty.children().next().expect("an array has elements"), &columns);
                let by_row = rows.iter().flat_map(|row| (0..width).map(move |column| (column * len + row) as u32));
                let elements = columns.take(&by_row.collect::<Vec<_>>());
                let offsets =
                    OffsetBuffer::from_lengths((0..len).map(|row| if rows.contains(row) { width } else { 0 }));
                Flat::nest(ty, len, Some(offsets), vec![elements], None).into()
            }
        })
    }
}
