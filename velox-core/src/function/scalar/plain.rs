//! One call of the author's `fn`, with nothing between it and its arguments.
//!
//! Tests compare batches with this, so it shares no shortcut with them: no encodings, selection,
//! lanes, ASCII variant, cache of prepared arguments, reused state or borrowed strings.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::row_results::{Leftovers, RowResults};
use super::{Call, RowLoops};
use crate::function::argument::{Declaration, Feed, Input, Role, Rows, lambda_types};
use crate::function::{CallSite, RowError, RowErrors};
use crate::vector::{Flat, Object, Selection, Vector};
use crate::{Error, Result};

pub(super) fn call(loops: RowLoops, declaration: &Declaration, site: &CallSite, call: Call<'_, '_>) -> Result<Vector> {
    // The loop reads without checks, and these are what make that sound.
    declaration.check_result(site)?;
    Feed::new(site, declaration)?;
    let Call { arguments: given, lambdas, errors, .. } = call;
    if !given.iter().map(Vector::ty).eq(site.argument_types())
        || given.iter().any(|argument| argument.len() != 1)
        || lambda_types(site).count() != lambdas.len()
    {
        return Err(Error::Invalid(format!("a plain call of {} takes one row of its bound types", site.function())));
    }
    let (name, null) = (site.function().name, Vector::null(site.return_type(), 1));
    let mut arguments = given.iter().map(Vector::flatten).collect::<Result<Vec<_>>>()?;
    let decides = |position: usize| !declaration.signature.parameter_at(position).nullable;
    if (0..arguments.len()).any(|position| arguments[position].is_null(0) && decides(position)) {
        return Ok(null);
    }
    for ((position, ty), lambda) in lambda_types(site).zip(lambdas) {
        if arguments[0].is_null(0) {
            return Ok(null);
        }
        let elements: Vec<_> = arguments[0].tightened().children().iter().cloned().map(Vector::Flat).collect();
        let (count, mut failed) = (elements[0].len(), RowErrors::default());
        let results = lambda.call(&elements, &vec![0; count], &Selection::all(count), &mut failed)?.flatten()?;
        if let Some((_, error)) = failed.iter().next() {
            errors.push(0, || error.clone());
            return Ok(null);
        }
        if *results.ty() != ty.returns {
            return Err(Error::Invalid(format!("a lambda of {name} gave {} for {}", results.ty(), ty.returns)));
        }
        arguments[position] = Flat::arrays(results, [count]);
    }
    match catch_unwind(AssertUnwindSafe(|| run(loops, declaration, site, &arguments))) {
        Ok(Ok(value)) => Ok(value.into()),
        Ok(Err(cause)) => {
            errors.push(0, || RowError::in_call(name, given, 0, cause));
            Ok(null)
        }
        Err(payload) => Err(RowError::panic(name, given, 0, &*payload)),
    }
}

/// What a parameter reads, which must outlive the call.
enum Held {
    Argument(usize),
    ArgumentsFrom(usize),
    Shared(Object),
    Local(Box<dyn Any + Send>),
    TypeOf(Flat),
}

fn run(loops: RowLoops, declaration: &Declaration, site: &CallSite, arguments: &[Flat]) -> Result<Flat, String> {
    const ONLY_ROW: &[u32] = &[0];
    let (mut held, mut position) = (Vec::new(), 0);
    for role in &declaration.roles {
        held.push(match role {
            Role::Variadic => Held::ArgumentsFrom(position),
            Role::Prepared(_, make) => Held::Shared(make(&arguments[position], 0)?),
            Role::Shared(ty, make) => Held::Shared(site.shared_state((*ty, None), || make(site))?),
            Role::Local(_, make) => Held::Local(make(site)?),
            Role::BoundType(pattern) => {
                Held::TypeOf(Flat::nulls_of(site.call().type_of(pattern).expect("the feed found the type"), 0))
            }
            _ if role.takes_argument() => Held::Argument(position),
            _ => return Err("only a window function has a partition".into()),
        });
        position += usize::from(role.takes_argument());
    }
    let columns: Vec<_> = arguments.iter().map(|argument| Input::new(argument, ONLY_ROW.as_ptr())).collect();
    let blank = Flat::of([false]);
    let with = |extra, count| Input { extra, count, ..Input::new(&blank, std::ptr::null()) };
    let inputs = held.iter_mut().map(|held| match held {
        Held::Argument(position) => columns[*position],
        Held::ArgumentsFrom(first) => with(columns[*first..].as_ptr().cast(), columns.len() - *first),
        Held::Shared(object) => with(Arc::as_ptr(object).cast(), 0),
        Held::Local(object) => with(std::ptr::from_mut(&mut **object).cast_const().cast(), 0),
        Held::TypeOf(empty) => Input::new(empty, std::ptr::null()),
    });
    let inputs: Vec<_> = inputs.collect();
    let (mut leftovers, mut failure) = (Leftovers::default(), None);
    let mut results = RowResults::new(site.return_type(), declaration.stored, 1, &[], false, &mut leftovers);
    results.compute(loops, Rows { inputs: &inputs, rows: ONLY_ROW, positions: 0..1 });
    let value = results.finish(&mut leftovers, &mut |_, cause| failure = Some(cause));
    failure.map_or(Ok(value), Err)
}
