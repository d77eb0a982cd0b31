//! The ways to make a cast: from a function of vectors, from one of rows, or from other casts.

use std::sync::Arc;

use super::{Cast, run};
use crate::Result;
use crate::function::scalar::fail_invalid_maps;
use crate::function::{Call, LoopKind, RowError, RowErrors, ScalarKernel};
use crate::types::Type;
use crate::vector::{Builder, Flat, Selection, Vector};

impl Cast {
    pub(super) fn new<K: ScalarKernel + 'static>(
        from: &Type,
        to: &Type,
        can_fail: bool,
        kernel: impl Fn() -> K + Send + Sync + 'static,
    ) -> Cast {
        Cast {
            from: from.clone(),
            to: to.clone(),
            can_fail,
            is_identity: false,
            make_kernel: Arc::new(move || Box::new(kernel())),
        }
    }

    /// The same storage under another type of the same kinds.
    pub(super) fn reinterpreting(from: &Type, to: &Type) -> Cast {
        let target = to.clone();
        Cast { is_identity: from == to, ..Cast::new(from, to, false, move || Reinterpret(target.clone())) }
    }

    /// A cast that `make` gives each thread a function for. That gets the rows that are selected and not NULL.
    pub(super) fn by_vector<F>(
        from: &Type,
        to: &Type,
        can_fail: bool,
        make: impl Fn() -> F + Send + Sync + 'static,
    ) -> Cast
    where
        F: FnMut(&Flat, &Selection, &mut RowErrors) -> Result<Flat> + Send + 'static,
    {
        Cast::new(from, to, can_fail, move || ByVector(make()))
    }

    /// A cast that appends one value for each row, with a text buffer to work in.
    pub(super) fn by_row<F>(from: &Type, to: &Type, can_fail: bool, append: F) -> Cast
    where
        F: Fn(&Flat, usize, &mut Builder, &mut Vec<u8>) -> Result<(), String> + Clone + Send + Sync + 'static,
    {
        let target = to.clone();
        Cast::by_vector(from, to, can_fail, move || {
            let (append, target, mut scratch) = (append.clone(), target.clone(), Vec::new());
            move |values: &Flat, live: &Selection, errors: &mut RowErrors| {
                let mut out = Builder::for_results(&target, values.len(), &[values]);
                let mut fail = failing(values, &target, errors);
                for row in live.iter() {
                    out.pad_to(row);
                    scratch.clear();
                    if let Err(cause) = append(values, row, &mut out, &mut scratch) {
                        out.truncate(row);
                        out.push_null();
                        fail(row, cause);
                    }
                }
                out.pad_to(values.len());
                Ok(fail_invalid_maps(out.finish_within(live.to_nulls()), &mut fail))
            }
        })
    }

    /// This cast and then `next`.
    pub(super) fn then(self, next: Cast) -> Cast {
        if self.is_identity {
            return next;
        }
        if next.is_identity {
            return self;
        }
        let (from, to, can_fail) = (self.from.clone(), next.to.clone(), self.can_fail || next.can_fail);
        // A failed element says more than the array that holds it.
        let target = next.to.children().next().is_none().then(|| to.clone());
        Cast::new(&from, &to, can_fail, move || Chain { steps: [self.kernel(), next.kernel()], target: target.clone() })
    }

    /// The same cast, for when the types prove that no row fails.
    pub(super) fn failing_if(self, can_fail: bool) -> Cast {
        Cast { can_fail: self.can_fail && can_fail, ..self }
    }
}

struct Reinterpret(Type);

impl Reinterpret {
    fn keeping_encoding(&self, values: &Vector) -> Vector {
        match values {
            Vector::Flat(flat) => flat.reinterpret(&self.0).into(),
            Vector::Constant(value, len) => Vector::Constant(value.reinterpret(&self.0), *len),
            Vector::Dictionary(dictionary) => Vector::dictionary(
                dictionary.indices().clone(),
                dictionary.nulls().cloned(),
                self.keeping_encoding(dictionary.values()),
            ),
            Vector::Lazy(_) => unreachable!("the argument is loaded"),
        }
    }
}

impl ScalarKernel for Reinterpret {
    fn apply(&mut self, call: Call<'_, '_>) -> Result<Vector> {
        Ok(self.keeping_encoding(&call.arguments[0].load(call.rows)?))
    }
}

struct ByVector<F>(F);

impl<F: FnMut(&Flat, &Selection, &mut RowErrors) -> Result<Flat> + Send> ScalarKernel for ByVector<F> {
    fn apply(&mut self, call: Call<'_, '_>) -> Result<Vector> {
        let values = call.arguments[0].decode(call.rows)?.flatten();
        self.0(&values, &call.rows.and_valid(values.nulls()), call.errors).map(Vector::Flat)
    }
}

struct Chain {
    steps: [Box<dyn ScalarKernel>; 2],
    /// What errors name as the target, in place of a type that the query never mentions.
    target: Option<Type>,
}

impl ScalarKernel for Chain {
    fn apply(&mut self, call: Call<'_, '_>) -> Result<Vector> {
        let mut errors = RowErrors::new(call.errors.is_quiet());
        let mut values = call.arguments[0].clone();
        for step in &mut self.steps {
            values = run(&mut **step, values, call.rows, &mut errors)?;
        }
        match &self.target {
            Some(target) => reword(errors, call, target),
            None => call.errors.append(errors),
        }
        Ok(values)
    }

    fn last_loop(&self) -> LoopKind {
        self.steps[1].last_loop()
    }
}

/// Records `errors` as those of the cast of the call's argument to `target`.
pub(super) fn reword(errors: RowErrors, call: Call<'_, '_>, target: &Type) {
    if errors.is_quiet() {
        return call.errors.append(errors);
    }
    for (row, error) in errors.iter() {
        call.errors.push(row, || error.in_cast(&call.arguments[0], row, target));
    }
}

/// Records a row and a cause as a failure of the cast of `values` to `target`.
pub(super) fn failing(values: &Flat, target: &Type, errors: &mut RowErrors) -> impl FnMut(usize, String) {
    move |row, cause| errors.push(row, || RowError::new(cause).in_cast(&values.clone().into(), row, target))
}
