//! What a vector function returns.

use std::fmt::Display;
use std::marker::PhantomData;

use crate::function::TypePattern;
use crate::function::argument::Column;
use crate::function::mapping::{TypeAnalysis, Write};
use crate::types::Type;
use crate::vector::{Builder, Flat, Selection};

/// A vector of `T` as the result of a `#[vector_udf]`. Its type and length are checked on return.
pub struct Values<T>(Results, PhantomData<fn() -> T>);

pub struct Results {
    pub(super) values: Flat,
    pub(super) failures: Vec<(usize, String)>,
    /// Whether all its maps are parts of an argument's, and so need no check.
    pub(super) has_known_keys: bool,
}

impl Results {
    /// Fills an empty builder. A value that fails is NULL.
    fn collect<T: Write>(mut out: Builder, values: impl Iterator<Item = T>) -> Self {
        let mut failures = Vec::new();
        let appended = out.append_or(values, |out, cause| {
            failures.push((out.len(), cause));
            out.push_null();
            Ok(())
        });
        appended.expect("the values have the builder's type");
        Self { values: out.finish(), failures, has_known_keys: false }
    }
}

impl<T> Values<T> {
    /// The result that is this vector.
    pub fn new(values: Flat) -> Self {
        Self(Results { values, failures: Vec::new(), has_known_keys: false }, PhantomData)
    }

    /// The result with one of `values` in each row; an `Err` fails its row. As for a function of one row, text that
    /// lies in `inputs` is not copied, and a result far larger than they are ends the query.
    ///
    /// # Panics
    /// If `T` has type variables.
    pub fn collect(inputs: &[&Flat], values: impl IntoIterator<Item: Write<Shape = T::Shape>>) -> Self
    where
        T: TypeAnalysis,
    {
        let (ty, values) = (T::pattern().to_type().expect("the type has variables"), values.into_iter());
        Self(Results::collect(Builder::for_results(&ty, values.size_hint().0, inputs), values), PhantomData)
    }

    /// The arrays or maps of an argument with just the selected entries, numbered from the first row's first.
    pub fn filtered<C>(containers: Column<'_, C>, kept: &Selection) -> Self {
        let values = containers.vector().filter_entries(kept);
        Self(Results { values, failures: Vec::new(), has_known_keys: true }, PhantomData)
    }

    /// Fails one row.
    pub fn fail(&mut self, row: usize, cause: impl Display) {
        assert!(row < self.0.values.len());
        self.0.failures.push((row, cause.to_string()));
    }

    /// The vector.
    pub fn vector(&self) -> &Flat {
        &self.0.values
    }
}

#[diagnostic::on_unimplemented(
    message = "a vector function cannot return `{Self}`",
    label = "expected a value for each row",
    note = "return a `Vec` of SQL values, or `Values<T>`, or a `Result` of either"
)]
pub trait BatchRet {
    fn pattern() -> TypePattern;

    /// The results as a vector of `ty`, or why every row fails.
    fn into_results(self, ty: &Type) -> Result<Results, String>;
}

#[diagnostic::do_not_recommend]
impl<T: TypeAnalysis> BatchRet for Values<T> {
    fn pattern() -> TypePattern {
        T::pattern()
    }

    fn into_results(self, _: &Type) -> Result<Results, String> {
        Ok(self.0)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Write> BatchRet for Vec<T> {
    fn pattern() -> TypePattern {
        T::pattern()
    }

    fn into_results(self, ty: &Type) -> Result<Results, String> {
        Ok(Results::collect(Builder::new(ty, self.len()), self.into_iter()))
    }
}

#[diagnostic::do_not_recommend]
impl<R: BatchRet, E: Display> BatchRet for Result<R, E> {
    fn pattern() -> TypePattern {
        R::pattern()
    }

    fn into_results(self, ty: &Type) -> Result<Results, String> {
        self.map_err(|error| format!("{error:#}"))?.into_results(ty)
    }
}

/// Proof that `R` can be returned, so that a wrong type is reported once.
pub trait BatchReturns<R> {
    type Ret: BatchRet + From<R>;
}

impl<R: BatchRet> BatchReturns<R> for () {
    type Ret = R;
}

#[doc(hidden)]
pub fn batch_returns<R: BatchRet>() -> impl BatchReturns<R> {}
