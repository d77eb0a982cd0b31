//! The callbacks of scalar functions, and of table functions in the form that returns a list.

#![allow(unsafe_code)]

use std::sync::Mutex;

use super::api::{Context, Slot, callback, duck, get, lent, opaque, sys};
use super::bind::{BindInfo, Bound};
use super::dense::Dense;
use super::strings::Loan;
use super::types::logical_type;
use super::write::write;
use crate::foreign::Runner;
use crate::serve::locked;

/// What one thread keeps for one call.
type Local = Mutex<(Runner, Option<Dense>)>;

pub extern "C" fn resolve_types(
    info: BindInfo,
    result: sys::duckdb_v2_scalar_function_resolve_types_info_handle,
    context: Context,
    slot: Slot,
) {
    callback(slot, || {
        let ty = Bound::new(info, context)?.resolved.result_type();
        let ty = logical_type(get!(duckdb_v2_context_get_factory(context))?, &ty)?;
        duck!(duckdb_v2_scalar_function_resolve_types_set_return_type(result, ty.0))
    });
}

pub extern "C" fn bind(
    info: BindInfo,
    result: sys::duckdb_v2_scalar_function_bind_info_handle,
    context: Context,
    slot: Slot,
) {
    callback(slot, || {
        let mut bound = opaque(Bound::new(info, context)?);
        duck!(duckdb_v2_scalar_function_bind_set_bind_data(result, &mut bound))
    });
}

pub extern "C" fn init(info: sys::duckdb_v2_scalar_function_init_info_handle, _: Context, slot: Slot) {
    callback(slot, || {
        let data = get!(duckdb_v2_scalar_function_init_get_bind_data(info))?;
        // SAFETY: `bind` made it.
        let bound: &Bound = unsafe { lent(data) }?;
        let mut local = opaque(Local::new((Runner::new(bound.resolved.clone())?, Dense::new(bound))));
        duck!(duckdb_v2_scalar_function_init_set_init_data(info, &mut local))
    });
}

pub extern "C" fn exec(info: sys::duckdb_v2_scalar_function_exec_info_handle, _: Context, slot: Slot) {
    callback(slot, || {
        let data = get!(duckdb_v2_scalar_function_exec_get_bind_data(info))?;
        // SAFETY: `bind` made it.
        let bound: &Bound = unsafe { lent(data) }?;
        let data = get!(duckdb_v2_scalar_function_exec_get_init_data(info))?;
        // SAFETY: `init` made it.
        let local: &Local = unsafe { lent(data) }?;
        let (runner, dense) = &mut *locked(local);
        let rows = get!(duckdb_v2_scalar_function_exec_get_row_count(info))? as usize;
        let result = get!(duckdb_v2_scalar_function_exec_get_result(info))?;
        let argument = |position| get!(duckdb_v2_scalar_function_exec_get_arg(info, position));
        if rows == 0 || dense.as_mut().map_or(Ok(false), |dense| dense.run(argument, result, rows))? {
            return Ok(());
        }
        // SAFETY: `read` lends only what the function cannot keep, and the evaluator keeps no flat argument.
        let loan = unsafe { Loan::new() };
        write(result, &runner.map(&bound.read(argument, rows, Some(&loan))?, rows)?, 0)?;
        assert!(loan.is_returned(), "a string of DuckDB's outlived its batch");
        Ok(())
    });
}
