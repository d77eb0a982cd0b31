//! What DuckDB knows of a call when it binds it, as a resolved call.

#![allow(unsafe_code)]

use std::ptr::null_mut;
use std::sync::Arc;

use arrow_array::{ArrayRef, new_null_array};
use velox_core::Error;
use velox_core::function::{ArgumentSource, FunctionKind, Implementation, Settings, TypePattern};
use velox_core::types::Type;

use super::api::{Context, Factory, Outcome, Owned, VectorHandle, duck, get, lent, own, sys, text, text_of};
use super::read;
use super::strings::Loan;
use super::types::{LogicalType, Storage, Stored};
use crate::export::Library;
use crate::foreign::{Operand, Resolved, Session};

pub type BindInfo = sys::duckdb_v2_function_bind_info_handle;

/// The user data of each registered function.
#[derive(Clone, Copy)]
pub struct Named {
    pub library: &'static Library,
    pub name: &'static str,
    pub kind: FunctionKind,
}

/// The bind data of each call.
pub struct Bound {
    pub resolved: Resolved,
    /// The arguments that are not constants, each with its position.
    pub columns: Vec<(u64, Stored)>,
}

/// The DuckDB option that holds a library's named settings, as a JSON object.
pub fn settings_option(library: &Library) -> String {
    format!("{}_settings", library.name.to_lowercase())
}

impl Bound {
    /// A constant that is no value of its type is tried as a column, so that only a row that needs it fails.
    pub fn new(info: BindInfo, context: Context) -> Outcome<Self> {
        Self::folding(info, context, true).or_else(|fault| match fault.is_of_a_value() {
            true => Self::folding(info, context, false).map_err(|_| fault),
            false => Err(fault),
        })
    }

    /// `folds` is whether constants are read now.
    pub fn folding(info: BindInfo, context: Context, folds: bool) -> Outcome<Self> {
        let data = get!(duckdb_v2_function_bind_get_user_data(info))?;
        // SAFETY: every function is registered with a `Named`.
        let &Named { library, name, kind } = unsafe { lent(data) }?;
        let (factory, settings) = (get!(duckdb_v2_context_get_factory(context))?, settings(library, context)?);
        let zone = settings.time_zone.to_string();
        let mut counts = [0; 4];
        let [fixed, variadic, named, named_variadic] = counts.each_mut();
        duck!(duckdb_v2_function_bind_get_arg_count(info, fixed, variadic, named, named_variadic))?;

        let (mut operands, mut columns) = (Vec::new(), Vec::new());
        for position in 0..counts.iter().sum() {
            let ty = own!(duckdb_v2_function_bind_get_arg_type(info, position), duckdb_v2_logical_type_destroy)?;
            let stored = Stored::of(&ty, "", &zone)?;
            let operand = match folds.then(|| constant(info, factory, position, &ty, &stored)).flatten() {
                Some(value) => Operand::constant(&stored.field, value),
                None => Operand::column(&columns.push_mut((position, stored)).1.field),
            };
            let name = text_of(get!(duckdb_v2_function_bind_get_arg_name(info, position))?);
            operands.push(Operand { name: Some(name).filter(|name| !name.is_empty()), ..operand });
        }
        Ok(Self { resolved: Resolved::new(library.registry()?, name, kind, &operands, &Arc::new(settings))?, columns })
    }

    /// The arrays of the columns among the arguments.
    pub fn read(
        &self,
        argument: impl Fn(u64) -> Outcome<VectorHandle>,
        rows: usize,
        loan: Option<&Loan>,
    ) -> Outcome<Vec<ArrayRef>> {
        let column = |(position, stored): &(u64, Stored)| {
            read::column(argument(*position)?, stored, rows, loan.filter(|_| self.is_only_borrowed(*position)))
        };
        self.columns.iter().map(column).collect()
    }

    /// Whether the function has no way to keep the strings that are given at `position`.
    fn is_only_borrowed(&self, position: u64) -> bool {
        let call = self.resolved.call.site().call();
        let is_given = |source: &ArgumentSource| matches!(source, ArgumentSource::Given(at) if *at as u64 == position);
        let parameter = call.sources.iter().position(is_given).map(|at| call.function.signature.parameter_at(at));
        matches!(&call.function.implementation, Implementation::Scalar(code) if !code.sees_vectors())
            && parameter.is_some_and(|it| matches!(it.pattern, TypePattern::Exact(Type::Varchar | Type::Varbinary)))
    }
}

/// `None` if DuckDB cannot fold it. One that fails is left to fail on the first row that needs it.
fn constant(info: BindInfo, factory: Factory, position: u64, ty: &LogicalType, stored: &Stored) -> Option<ArrayRef> {
    let value = own!(duckdb_v2_function_bind_get_arg_value(info, position), duckdb_v2_value_destroy).ok()?;
    if matches!(stored.storage, Storage::Null) {
        return Some(new_null_array(stored.field.data_type(), 1));
    }
    let chunk = own!(duckdb_v2_data_chunk_create(factory, &ty.0, 1), duckdb_v2_data_chunk_destroy).ok()?;
    let vector = get!(duckdb_v2_data_chunk_get_vector(chunk.0, 0)).ok()?;
    duck!(duckdb_v2_vector_make_constant(vector, value.0, 1)).ok()?;
    read::column(vector, stored, 1, None).ok()
}

fn settings(library: &Library, context: Context) -> Outcome<Settings> {
    let config = get!(duckdb_v2_context_get_config(context))?;
    let option = |name: &str| {
        let mut value = Owned(null_mut(), sys::duckdb_v2_value_destroy);
        let _scope = get!(duckdb_v2_config_get_option_value(config, &text(name), &mut value.0)).ok()?;
        get!(duckdb_v2_value_get_varchar(value.0)).ok().map(text_of)
    };
    let name = settings_option(library);
    let values = serde_json::from_str(option(&name).as_deref().unwrap_or("{}"));
    let mut session: Session =
        values.map_err(|cause| Error::Invalid(format!("{name} is no JSON object of strings: {cause}")))?;
    // Without its ICU extension DuckDB has no time zone. ICU's name for one that it cannot tell means UTC.
    if let Some(zone) = option("TimeZone").filter(|zone| zone != "Etc/Unknown") {
        session.0.entry("time_zone".into()).or_insert(zone);
    }
    Ok(session.settings()?)
}
