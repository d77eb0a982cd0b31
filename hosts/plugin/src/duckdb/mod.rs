//! The library as a DuckDB extension, through the v2 C API.
//!
//! Each name is registered once, as taking anything. Our resolver then picks the overload and the
//! result's type when DuckDB binds a call, so DuckDB never casts an argument.

#![allow(unsafe_code)]

mod aggregate;
mod api;
mod bind;
mod dense;
mod names;
mod read;
mod register;
mod scalar;
mod strings;
mod table;
mod types;
mod view;
mod write;

pub use names::build;

use crate::export::Library;

/// What DuckDB passes to an extension's entry point.
pub type ExtensionInput = api::sys::duckdb_v2_extension_input;

/// Registers the library's functions.
///
/// # Safety
/// `input` is what DuckDB passed.
pub unsafe fn load(library: &'static Library, input: &ExtensionInput) {
    // SAFETY: as the caller promised. If this fails, DuckDB knows why and raises the error.
    if unsafe { api::sys::duckdb_rs_extension_api_v2_init(input, names::RELEASE) } == Ok(true) {
        api::callback(input.err, || register::all(library, input));
    }
}
