//! DuckDB's types: how it stores those that it passes, and what it calls ours.

#![allow(unsafe_code)]

use std::sync::Arc;

use arrow_array::{ArrayRef, StringArray};
use arrow_schema::{DataType, Field, Fields, IntervalUnit, TimeUnit as Unit};
use sys::DUCKDB_V2_LOGICAL_TYPE_ID::*;
use velox_core::Error;
use velox_core::types::{TimeUnit, Type};

use super::api::{Factory, Fault, Outcome, Owned, get, own, sys, text, text_of};

pub type LogicalType = Owned<sys::duckdb_v2_logical_type_handle>;

/// How DuckDB stores a type, and the Arrow field that it is read into.
#[derive(Clone)]
pub struct Stored {
    pub storage: Storage,
    pub field: Field,
}

#[derive(Clone)]
pub enum Storage {
    Null,
    /// One byte for each value.
    Boolean,
    /// Arrow's own bytes, of this width.
    Plain(usize),
    /// A decimal in a signed integer of this width, which is less than Arrow's.
    Narrow(usize),
    Interval,
    Uuid,
    Strings,
    /// The width of a label's number, and the labels.
    Enum(usize, ArrayRef),
    /// The elements, and their number if it is fixed. A map is a list of entries.
    List(Box<Stored>, Option<usize>),
    Struct(Vec<Stored>),
}

impl Stored {
    /// DuckDB shows every instant in the session's `zone`.
    pub fn of(ty: &LogicalType, name: &str, zone: &str) -> Outcome<Self> {
        let plain = |ty: DataType| (Storage::Plain(ty.primitive_width().unwrap_or_default()), ty);
        let instant = |unit, zone: Option<&str>| plain(DataType::Timestamp(unit, zone.map(Into::into)));
        let id = get!(duckdb_v2_logical_type_get_id(ty.0))?;
        let (storage, data_type) = match id {
            DUCKDB_V2_LOGICAL_TYPE_ID_UNKNOWN => return Err(Fault::unresolved_parameter()),
            DUCKDB_V2_LOGICAL_TYPE_ID_SQLNULL => (Storage::Null, DataType::Null),
            DUCKDB_V2_LOGICAL_TYPE_ID_BOOLEAN => (Storage::Boolean, DataType::Boolean),
            DUCKDB_V2_LOGICAL_TYPE_ID_TINYINT => plain(DataType::Int8),
            DUCKDB_V2_LOGICAL_TYPE_ID_SMALLINT => plain(DataType::Int16),
            DUCKDB_V2_LOGICAL_TYPE_ID_INTEGER => plain(DataType::Int32),
            DUCKDB_V2_LOGICAL_TYPE_ID_BIGINT => plain(DataType::Int64),
            DUCKDB_V2_LOGICAL_TYPE_ID_UTINYINT => plain(DataType::UInt8),
            DUCKDB_V2_LOGICAL_TYPE_ID_USMALLINT => plain(DataType::UInt16),
            DUCKDB_V2_LOGICAL_TYPE_ID_UINTEGER => plain(DataType::UInt32),
            DUCKDB_V2_LOGICAL_TYPE_ID_UBIGINT => plain(DataType::UInt64),
            // A value of 39 digits is refused when it is read.
            DUCKDB_V2_LOGICAL_TYPE_ID_HUGEINT => plain(DataType::Decimal128(38, 0)),
            DUCKDB_V2_LOGICAL_TYPE_ID_FLOAT => plain(DataType::Float32),
            DUCKDB_V2_LOGICAL_TYPE_ID_DOUBLE => plain(DataType::Float64),
            DUCKDB_V2_LOGICAL_TYPE_ID_DATE => plain(DataType::Date32),
            DUCKDB_V2_LOGICAL_TYPE_ID_TIME => plain(DataType::Time64(Unit::Microsecond)),
            DUCKDB_V2_LOGICAL_TYPE_ID_TIME_NS => plain(DataType::Time64(Unit::Nanosecond)),
            DUCKDB_V2_LOGICAL_TYPE_ID_TIMESTAMP_SEC => instant(Unit::Second, None),
            DUCKDB_V2_LOGICAL_TYPE_ID_TIMESTAMP_MS => instant(Unit::Millisecond, None),
            DUCKDB_V2_LOGICAL_TYPE_ID_TIMESTAMP => instant(Unit::Microsecond, None),
            DUCKDB_V2_LOGICAL_TYPE_ID_TIMESTAMP_NS => instant(Unit::Nanosecond, None),
            DUCKDB_V2_LOGICAL_TYPE_ID_TIMESTAMP_TZ => instant(Unit::Microsecond, Some(zone)),
            DUCKDB_V2_LOGICAL_TYPE_ID_TIMESTAMP_TZ_NS => instant(Unit::Nanosecond, Some(zone)),
            DUCKDB_V2_LOGICAL_TYPE_ID_INTERVAL => (Storage::Interval, DataType::Interval(IntervalUnit::MonthDayNano)),
            DUCKDB_V2_LOGICAL_TYPE_ID_VARCHAR => (Storage::Strings, DataType::Utf8View),
            DUCKDB_V2_LOGICAL_TYPE_ID_BLOB => (Storage::Strings, DataType::BinaryView),
            DUCKDB_V2_LOGICAL_TYPE_ID_UUID => {
                return Ok(Self { storage: Storage::Uuid, field: Type::Uuid.to_arrow(name) });
            }
            DUCKDB_V2_LOGICAL_TYPE_ID_DECIMAL => {
                let digits = |index| parameter(ty, index).and_then(|(_, n)| get!(duckdb_v2_value_get_utinyint(n.0)));
                let (precision, scale) = (digits(0)?, digits(1)? as i8);
                match decimal_width(precision) {
                    16 => plain(DataType::Decimal128(precision, scale)),
                    8 => plain(DataType::Decimal64(precision, scale)),
                    width => (Storage::Narrow(width), DataType::Decimal64(precision, scale)),
                }
            }
            DUCKDB_V2_LOGICAL_TYPE_ID_ENUM => {
                let label = |index| {
                    let (_, label) = parameter(ty, index)?;
                    get!(duckdb_v2_value_get_varchar(label.0)).map(text_of)
                };
                let labels = (0..parameter_count(ty)?).map(label).collect::<Outcome<Vec<_>>>()?;
                let width = [1, 2].into_iter().find(|width| labels.len() < 1 << (8 * width)).unwrap_or(4);
                let data_type = DataType::Dictionary(DataType::UInt32.into(), DataType::Utf8.into());
                (Storage::Enum(width, Arc::new(StringArray::from(labels))), data_type)
            }
            DUCKDB_V2_LOGICAL_TYPE_ID_LIST | DUCKDB_V2_LOGICAL_TYPE_ID_ARRAY => {
                let size = (id == DUCKDB_V2_LOGICAL_TYPE_ID_ARRAY).then(|| parameter(ty, 1)).transpose()?;
                let size = size.map(|(_, size)| get!(duckdb_v2_value_get_bigint(size.0))).transpose()?;
                let element = child(ty, 0, zone)?;
                let data_type = DataType::List(element.field.clone().into());
                (Storage::List(element.into(), size.map(|size| size as usize)), data_type)
            }
            DUCKDB_V2_LOGICAL_TYPE_ID_MAP => {
                let (storage, entry) = structure(ty, zone)?;
                let field = Field::new("entries", entry, false);
                let data_type = DataType::Map(field.clone().into(), false);
                (Storage::List(Self { storage, field }.into(), None), data_type)
            }
            DUCKDB_V2_LOGICAL_TYPE_ID_STRUCT | DUCKDB_V2_LOGICAL_TYPE_ID_TUPLE => structure(ty, zone)?,
            _ => {
                let name = text_of(get!(duckdb_v2_logical_type_get_name(ty.0))?);
                return Err(Error::Invalid(format!("an argument of type {name} cannot be read; cast it")).into());
            }
        };
        Ok(Self { storage, field: Field::new(name, data_type, true) })
    }
}

pub fn decimal_width(precision: u8) -> usize {
    match precision {
        ..=4 => 2,
        5..=9 => 4,
        10..=18 => 8,
        _ => 16,
    }
}

fn parameter_count(ty: &LogicalType) -> Outcome<u64> {
    get!(duckdb_v2_logical_type_get_param_count(ty.0))
}

fn parameter(ty: &LogicalType, index: u64) -> Outcome<(String, Owned<sys::duckdb_v2_value_handle>)> {
    let mut name = sys::duckdb_v2_str::default();
    let value = own!(duckdb_v2_logical_type_get_param(ty.0, index, &mut name), duckdb_v2_value_destroy)?;
    Ok((text_of(name), value))
}

fn child(ty: &LogicalType, index: u64, zone: &str) -> Outcome<Stored> {
    let (name, value) = parameter(ty, index)?;
    Stored::of(&own!(duckdb_v2_value_get_type(value.0), duckdb_v2_logical_type_destroy)?, &name, zone)
}

fn structure(ty: &LogicalType, zone: &str) -> Outcome<(Storage, DataType)> {
    let children = (0..parameter_count(ty)?).map(|index| child(ty, index, zone)).collect::<Outcome<Vec<_>>>()?;
    let fields: Fields = children.iter().map(|child| child.field.clone()).collect();
    Ok((Storage::Struct(children), DataType::Struct(fields)))
}

/// The type that Arrow stores `ty` as, if DuckDB has nothing nearer.
pub fn stand_in(ty: &Type) -> Option<Type> {
    let storage = || Type::from_arrow(&Field::new("", ty.to_arrow("").data_type().clone(), true));
    matches!(ty, Type::TimestampTz | Type::TimestampTzNanos | Type::Opaque(_)).then(storage)
}

pub fn logical_type(factory: Factory, ty: &Type) -> Outcome<LogicalType> {
    let part = |ty: &Type| {
        let ty = logical_type(factory, ty)?;
        own!(duckdb_v2_value_create_type(factory, ty.0), duckdb_v2_value_destroy)
    };
    let digits = |count: u8| own!(duckdb_v2_value_create_utinyint(factory, count), duckdb_v2_value_destroy);
    let ty = &stand_in(ty).unwrap_or_else(|| ty.clone());
    let (mut names, mut parameters) = (Vec::new(), ty.children().map(part).collect::<Outcome<Vec<_>>>()?);
    let id = match ty {
        Type::Boolean => DUCKDB_V2_LOGICAL_TYPE_ID_BOOLEAN,
        Type::TinyInt => DUCKDB_V2_LOGICAL_TYPE_ID_TINYINT,
        Type::SmallInt => DUCKDB_V2_LOGICAL_TYPE_ID_SMALLINT,
        Type::Integer | Type::Unknown => DUCKDB_V2_LOGICAL_TYPE_ID_INTEGER,
        Type::BigInt => DUCKDB_V2_LOGICAL_TYPE_ID_BIGINT,
        Type::Real => DUCKDB_V2_LOGICAL_TYPE_ID_FLOAT,
        Type::Double => DUCKDB_V2_LOGICAL_TYPE_ID_DOUBLE,
        Type::Varchar | Type::Json => DUCKDB_V2_LOGICAL_TYPE_ID_VARCHAR,
        Type::Varbinary => DUCKDB_V2_LOGICAL_TYPE_ID_BLOB,
        Type::Uuid => DUCKDB_V2_LOGICAL_TYPE_ID_UUID,
        Type::Date => DUCKDB_V2_LOGICAL_TYPE_ID_DATE,
        Type::Time => DUCKDB_V2_LOGICAL_TYPE_ID_TIME,
        Type::Timestamp(TimeUnit::Micro) => DUCKDB_V2_LOGICAL_TYPE_ID_TIMESTAMP,
        Type::Timestamp(TimeUnit::Nano) => DUCKDB_V2_LOGICAL_TYPE_ID_TIMESTAMP_NS,
        Type::TimestampInZone(TimeUnit::Micro, _) => DUCKDB_V2_LOGICAL_TYPE_ID_TIMESTAMP_TZ,
        Type::TimestampInZone(TimeUnit::Nano, _) => DUCKDB_V2_LOGICAL_TYPE_ID_TIMESTAMP_TZ_NS,
        Type::IntervalDayTime | Type::IntervalYearMonth => DUCKDB_V2_LOGICAL_TYPE_ID_INTERVAL,
        Type::Array(_) => DUCKDB_V2_LOGICAL_TYPE_ID_LIST,
        Type::Map(_) => DUCKDB_V2_LOGICAL_TYPE_ID_MAP,
        Type::Decimal(spec) => {
            parameters = vec![digits(spec.precision())?, digits(spec.scale())?];
            DUCKDB_V2_LOGICAL_TYPE_ID_DECIMAL
        }
        Type::Row(fields) => {
            names.extend(fields.iter().enumerate().map(|(position, field)| match &*field.name {
                "" => format!("field{position}"),
                name => name.into(),
            }));
            DUCKDB_V2_LOGICAL_TYPE_ID_STRUCT
        }
        _ => return Err(Error::Invalid(format!("DuckDB has no type for {ty}")).into()),
    };
    built(factory, id, &names, &parameters)
}

pub fn any_type(factory: Factory) -> Outcome<LogicalType> {
    built(factory, DUCKDB_V2_LOGICAL_TYPE_ID_ANY, &[], &[])
}

/// There is a name for each parameter, or for none.
fn built(
    factory: Factory,
    id: sys::DUCKDB_V2_LOGICAL_TYPE_ID,
    names: &[String],
    parameters: &[Owned<sys::duckdb_v2_value_handle>],
) -> Outcome<LogicalType> {
    let names: Vec<_> =
        (0..parameters.len()).map(|at| names.get(at).map(|name| text(name)).unwrap_or_default()).collect();
    let values: Vec<_> = parameters.iter().map(|value| value.0).collect();
    own!(
        duckdb_v2_factory_create_type_from_id(factory, id, names.as_ptr(), values.as_ptr(), values.len() as u64),
        duckdb_v2_logical_type_destroy
    )
}
