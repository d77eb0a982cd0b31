//! Python's plain values, typed as the same literals are in SQL.

use std::collections::HashSet;
use std::sync::Arc;

use arrow_array::{
    ArrayRef, BinaryArray, Date32Array, DurationMicrosecondArray, Time64MicrosecondArray, TimestampMicrosecondArray,
};
use arrow_schema::Field;
use serde::Deserialize;
use velox_core::cast::{self, CastMode};
use velox_core::function::mapping::{P1, S1};
use velox_core::function::{Settings, TypePattern};
use velox_core::types::Type;
use velox_core::value::Uuid;
use velox_core::value::number::AnyDecimal;
use velox_core::vector::Flat;
use velox_core::{Error, Result};

/// Times are in microseconds.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Literal {
    Null,
    Boolean(bool),
    Integer(i64),
    /// As text, since JSON has no NaN.
    Double(String),
    Decimal(String),
    Text(String),
    Bytes(Vec<u8>),
    Uuid(String),
    Date(i32),
    Time(i64),
    Timestamp(i64, Option<String>),
    Interval(i64),
    List(Vec<Literal>),
    Dict(Vec<(Literal, Literal)>),
}

impl Literal {
    /// The value, as one row. `wanted` is what the function's overloads take in its place.
    pub fn read(&self, wanted: &[&TypePattern], settings: &Settings) -> Result<Flat> {
        let unfit = |text: &str, ty| Error::Data(format!("{text:.60} is not a value of any {ty} type"));
        let array: ArrayRef = match self {
            Self::Null => return Ok(Flat::nulls_of(&Type::Unknown, 1)),
            Self::Boolean(value) => return Ok(Flat::of([*value])),
            Self::Integer(value) => {
                return Ok(i32::try_from(*value).map_or_else(|_| Flat::of([*value]), |small| Flat::of([small])));
            }
            Self::Double(text) => return Ok(Flat::of([text.parse::<f64>().map_err(|_| unfit(text, "float"))?])),
            Self::Decimal(text) => {
                let value: AnyDecimal<P1, S1> = text.parse().map_err(|_| unfit(text, "decimal"))?;
                return Flat::from_values(&Type::decimal(value.precision(), value.scale())?, [value]);
            }
            Self::Text(text) => return Ok(Flat::of([text.as_str()])),
            Self::Uuid(text) => return Ok(Flat::of([text.parse::<Uuid>().map_err(|_| unfit(text, "UUID"))?])),
            Self::List(items) => return Ok(Flat::arrays(column(items, &inside(wanted, 0), settings)?, [items.len()])),
            Self::Dict(entries) => return dict(entries, wanted, settings),
            Self::Bytes(bytes) => Arc::new(BinaryArray::from_vec(vec![bytes])),
            Self::Date(days) => Arc::new(Date32Array::from(vec![*days])),
            Self::Time(micros) => Arc::new(Time64MicrosecondArray::from(vec![*micros])),
            Self::Timestamp(micros, zone) => {
                Arc::new(TimestampMicrosecondArray::from(vec![*micros]).with_timezone_opt(zone.as_deref()))
            }
            Self::Interval(micros) => Arc::new(DurationMicrosecondArray::from(vec![*micros])),
        };
        Flat::from_arrow(&array, &Type::from_arrow(&Field::new("", array.data_type().clone(), true)))
    }
}

fn inside<'a>(wanted: &[&'a TypePattern], position: usize) -> Vec<&'a TypePattern> {
    wanted.iter().filter_map(|pattern| pattern.children().nth(position)).collect()
}

/// A map where one is wanted, or where a key is no name. Otherwise a row.
fn dict(entries: &[(Literal, Literal)], wanted: &[&TypePattern], settings: &Settings) -> Result<Flat> {
    let names = entries.iter().map(|(key, _)| if let Literal::Text(name) = key { Some(name.as_str()) } else { None });
    let wants_map = wanted.iter().any(|pattern| matches!(pattern, TypePattern::Map(_)));
    if let Some(names) = names.collect::<Option<Vec<_>>>().filter(|_| !wants_map) {
        let values = entries.iter().enumerate().map(|(at, (_, value))| value.read(&inside(wanted, at), settings));
        let values = values.collect::<Result<Vec<_>>>()?;
        let ty = Type::row(names.into_iter().zip(values.iter().map(|value| value.ty().clone())));
        return Ok(Flat::nest(&ty, 1, None, values, None));
    }
    let keys = column(entries.iter().map(|(key, _)| key), &inside(wanted, 0), settings)?;
    let values = column(entries.iter().map(|(_, value)| value), &inside(wanted, 1), settings)?;
    // Keys that Python tells apart, such as two NaNs, can be equal here.
    let mut seen = HashSet::new();
    for row in 0..keys.len() {
        let mut key = Vec::new();
        keys.comparison_key().fingerprint(row, &mut key);
        if keys.is_null(row) || !seen.insert(key) {
            return Err(Error::Data(format!("a map's keys must be distinct and not NULL: {}", keys.display(row))));
        }
    }
    Ok(Flat::arrays(keys.clone(), [keys.len()]).with_children(vec![keys, values]))
}

/// The items as rows of one type.
fn column<'a>(
    items: impl IntoIterator<Item = &'a Literal>,
    wanted: &[&TypePattern],
    settings: &Settings,
) -> Result<Flat> {
    let items = items.into_iter().map(|item| item.read(wanted, settings)).collect::<Result<Vec<_>>>()?;
    let widen = |ty: Type, item: &Flat| {
        ty.common_supertype(item.ty())
            .ok_or_else(|| Error::Invalid(format!("a list or a dict mixes {ty} and {}", item.ty())))
    };
    let ty = items.iter().try_fold(Type::Unknown, widen)?;
    let convert = |item: Flat| match *item.ty() == ty {
        true => Ok(item),
        false => cast::resolve(item.ty(), &ty, CastMode::Exact, settings)?.apply(&item.into())?.flatten(),
    };
    let items = items.into_iter().map(convert).collect::<Result<Vec<_>>>()?;
    Ok(Flat::concat(&ty, &items))
}
