//! One expression: its type when a query is planned, and its values for each morsel or group.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use arrow_array::new_null_array;
use arrow_schema::{DataType, Field, FieldRef};
use serde::Deserialize;
use velox_core::function::Settings;
use velox_core::host::{Layout, Strings};
use velox_core::types::Type;
use velox_core::{Error, Result};

use crate::export::Library;
use crate::foreign::arrow::Chunked;
use crate::foreign::{Columns, Operand, Request, Resolved, Runner};

const LAYOUT: Layout = Layout { strings: Strings::Views, large_lists: true, decimal64: false };

/// How many expressions a thread keeps ready.
const KEPT: usize = 64;

/// When Polars last planned an expression. It gives a plugin no state and no sign of a new query but
/// that, so this is the clock that functions see, and what was set up earlier is not used again.
static PLANNED_AT: AtomicI64 = AtomicI64::new(0);

struct Ready {
    kwargs: Vec<u8>,
    inputs: Vec<Field>,
    planned_at: i64,
    /// How many inputs are arguments. One more only gives the number of rows.
    arguments: usize,
    result: Field,
    runner: Runner,
}

thread_local! {
    static READY: RefCell<VecDeque<Ready>> = RefCell::default();
}

fn request(kwargs: &[u8]) -> Result<Request> {
    #[derive(Deserialize)]
    struct Kwargs {
        call: String,
    }
    let unreadable = |cause: &dyn std::fmt::Display| Error::Invalid(format!("the expression cannot be read: {cause}"));
    let kwargs: Kwargs = serde_pickle::from_slice(kwargs, Default::default()).map_err(|cause| unreadable(&cause))?;
    serde_json::from_str(&kwargs.call).map_err(|cause| unreadable(&cause))
}

pub fn plan(library: &Library, kwargs: &[u8], inputs: &[Field]) -> Result<Field> {
    PLANNED_AT.store(Settings::default().start_micros, Relaxed);
    let request = request(kwargs)?;
    // `pl.lit` looks like a column until it runs.
    let literal = |field: &Field| Ok(Operand::constant(field, new_null_array(field.data_type(), 1)));
    let resolved = request
        .resolve(library, inputs.iter().map(|field| Ok(Operand::column(field))), None)
        .or_else(|error| request.resolve(library, inputs.iter().map(literal), None).map_err(|_| error))?;
    result_field(&resolved, inputs.first())
}

pub fn run(library: &Library, kwargs: &[u8], inputs: &[Chunked]) -> Result<Chunked> {
    let planned_at = PLANNED_AT.load(Relaxed);
    let fields = || inputs.iter().map(|input| &input.field);
    let known = READY.with_borrow_mut(|ready| {
        ready.retain(|ready| ready.planned_at == planned_at);
        ready.remove(ready.iter().position(|ready| ready.kwargs == kwargs && ready.inputs.iter().eq(fields()))?)
    });
    let mut ready = match known {
        Some(ready) => ready,
        None => {
            let (request, clock) = (request(kwargs)?, Some(planned_at).filter(|micros| *micros != 0));
            let resolved = match request.resolve(library, fields().map(|field| Ok(Operand::column(field))), clock) {
                Ok(resolved) => resolved,
                Err(_) => return run_with_literals(library, &request, inputs, clock),
            };
            let (result, arguments) = (result_field(&resolved, fields().next())?, request.input_count());
            let (inputs, runner) = (fields().cloned().collect(), Runner::new(resolved)?);
            Ready { kwargs: kwargs.to_vec(), inputs, planned_at, arguments, result, runner }
        }
    };
    let columns = Columns::broadcast(inputs.iter().take(ready.arguments).collect(), row_count(inputs))?;
    let result = ready.runner.run(&columns, ready.result.clone())?;
    READY.with_borrow_mut(|kept| {
        kept.push_front(ready);
        kept.truncate(KEPT);
    });
    Ok(result)
}

/// Takes the inputs of one row as constants. That call holds their values, so it is not kept.
fn run_with_literals(library: &Library, request: &Request, inputs: &[Chunked], clock: Option<i64>) -> Result<Chunked> {
    let operand = |input: &Chunked| match input.chunks.iter().find(|chunk| !chunk.is_empty()) {
        Some(value) if input.rows() == 1 => Ok(Operand::constant(&input.field, value.clone())),
        _ => Ok(Operand::column(&input.field)),
    };
    let resolved = request.resolve(library, inputs.iter().map(operand), clock)?;
    let field = result_field(&resolved, inputs.first().map(|input| &input.field))?;
    let columns = inputs.iter().take(request.input_count()).filter(|input| input.rows() != 1).collect();
    Runner::new(resolved)?.run(&Columns::broadcast(columns, row_count(inputs))?, field)
}

fn row_count(inputs: &[Chunked]) -> usize {
    inputs.iter().map(Chunked::rows).find(|rows| *rows != 1).unwrap_or(1)
}

/// Like any expression, it is named after its first input.
fn result_field(resolved: &Resolved, first: Option<&Field>) -> Result<Field> {
    let ty = resolved.result_type();
    if ty.contains(&|part| *part == Type::IntervalYearMonth) {
        return Err(Error::Invalid("Polars has no type for an interval of months".into()));
    }
    Ok(without_extensions(&LAYOUT.field(&ty, first.map_or("", |field| field.name()))))
}

/// Polars can do little with an extension type, so it gets the storage.
fn without_extensions(field: &Field) -> Field {
    let child = |field: &FieldRef| FieldRef::new(without_extensions(field));
    let data_type = match field.data_type() {
        DataType::LargeList(item) => DataType::LargeList(child(item)),
        DataType::Map(entries, is_sorted) => DataType::Map(child(entries), *is_sorted),
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(child).collect()),
        other => other.clone(),
    };
    Field::new(field.name(), data_type, field.is_nullable())
}
