//! Whole Arrow columns and batches, which keep their encodings.

use arrow_array::cast::AsArray;
use arrow_array::types::{Int16Type, Int32Type, Int64Type, RunEndIndexType};
use arrow_array::{AnyDictionaryArray, Array, ArrayRef, RecordBatch, RunArray};
use arrow_buffer::{ArrowNativeType, BooleanBuffer};
use arrow_schema::DataType;

use super::decimals::narrowed;
use super::import::{Source, stored};
use crate::types::{RowType, Type};
use crate::vector::{Batch, Flat, Indices, Selection, Spare, Vector};
use crate::{Error, Result};

/// Reads successive Arrow arrays of one column. While the same Arrow dictionary returns, the
/// vectors share one vector of values, so that what was computed on it can be remembered.
#[derive(Clone, Debug)]
pub struct Importer {
    ty: Type,
    /// Holding the Arrow array keeps its addresses from being reused by another.
    dictionary: Option<(ArrayRef, Flat)>,
    spare: Spare,
}

impl Importer {
    /// An importer for a column of type `ty`.
    pub fn new(ty: Type) -> Self {
        Self { ty, dictionary: None, spare: Spare::default() }
    }

    /// The values of `array`. Fails if one is not a value of the type.
    pub fn import(&mut self, array: &ArrayRef) -> Result<Vector> {
        if matches!(self.ty, Type::Unsupported(_)) {
            return Ok(Vector::null(&self.ty, array.len()));
        }
        if let Some(values) = narrowed(array, &self.ty, &mut self.spare) {
            return Ok(values.into());
        }
        if let Some(dictionary) = array.as_any_dictionary_opt() {
            return self.import_dictionary(dictionary);
        }
        Ok(match runs(array)? {
            Some((values, _)) if values.len() == 1 => {
                Vector::Constant(Flat::from_arrow(&values, &self.ty)?, array.len())
            }
            Some((values, indices)) => Vector::dictionary(indices, None, Flat::from_arrow(&values, &self.ty)?.into()),
            None => Flat::from_arrow(array, &self.ty)?.into(),
        })
    }

    fn import_dictionary(&mut self, array: &dyn AnyDictionaryArray) -> Result<Vector> {
        let (keys, entries) = (array.keys(), array.values());
        u32::try_from(entries.len()).map_err(|_| Error::Limit("a dictionary is limited to 2^32 entries".into()))?;
        // Keys that are not NULL are in bounds, so their sign does not matter.
        let indices: Indices = match keys.data_type().primitive_width() {
            Some(1) => stored::<u8>(keys).iter().map(|key| u32::from(*key)).collect(),
            Some(2) => stored::<u16>(keys).iter().map(|key| u32::from(*key)).collect(),
            Some(4) => stored(keys),
            _ => stored::<u64>(keys).iter().map(|key| *key as u32).collect(),
        };
        let values = self.shared_values(entries).or_else(|_| {
            // A bad entry matters only if a row refers to it. The next batch may, so this is not kept.
            let used = || -> BooleanBuffer {
                let rows = (0..keys.len()).filter(|row| keys.is_valid(*row));
                Selection::from_rows(entries.len(), rows.map(|row| indices[row] as usize)).to_mask()
            };
            Source { array: entries, ty: &self.ty, reachable: &used }.import()
        })?;
        Ok(Vector::dictionary(indices, keys.nulls().cloned(), values.into()))
    }

    fn shared_values(&mut self, entries: &ArrayRef) -> Result<Flat> {
        if let Some((known, values)) = &self.dictionary
            && (std::sync::Arc::ptr_eq(known, entries) || known.to_data().ptr_eq(&entries.to_data()))
        {
            return Ok(values.clone());
        }
        let values = Flat::from_arrow(entries, &self.ty)?;
        self.dictionary = Some((entries.clone(), values.clone()));
        Ok(values)
    }
}

/// The values of a run-end encoded array, and which of them each row has.
pub(super) fn runs(array: &dyn Array) -> Result<Option<(ArrayRef, Indices)>> {
    fn expand<R: RunEndIndexType>(array: &RunArray<R>) -> (ArrayRef, Indices) {
        let mut indices = Vec::with_capacity(array.len());
        for (run, end) in (0..).zip(array.run_ends().sliced_values()) {
            indices.resize(end.as_usize(), run);
        }
        (array.values_slice(), indices.into())
    }
    let DataType::RunEndEncoded(ends, _) = array.data_type() else {
        return Ok(None);
    };
    super::nested::element_count(array.len())?;
    Ok(Some(match ends.data_type() {
        DataType::Int16 => expand(array.as_run::<Int16Type>()),
        DataType::Int32 => expand(array.as_run::<Int32Type>()),
        _ => expand(array.as_run::<Int64Type>()),
    }))
}

/// Reads successive Arrow batches of one table, with an [`Importer`] for each column.
#[derive(Clone, Debug)]
pub struct BatchImporter {
    schema: RowType,
    columns: Vec<Importer>,
}

impl BatchImporter {
    /// An importer for batches with these columns, matched by position.
    pub fn new(schema: &RowType) -> Self {
        Self { schema: schema.clone(), columns: schema.types().cloned().map(Importer::new).collect() }
    }

    /// The rows of `batch`. An error names its column.
    pub fn import(&mut self, batch: &RecordBatch) -> Result<Batch> {
        if batch.num_columns() != self.columns.len() {
            return Err(Error::Data(format!("expected {} columns, found {}", self.columns.len(), batch.num_columns())));
        }
        let columns = self.columns.iter_mut().zip(batch.columns()).zip(self.schema.iter());
        let columns = columns
            .map(|((importer, array), field)| importer.import(array).map_err(|error| in_column(&field.name, error)));
        Ok(Batch::new(columns.collect::<Result<_>>()?, batch.num_rows()))
    }
}

pub(super) fn in_column(name: &str, error: Error) -> Error {
    Error::Data(format!("column {name}: {error}"))
}

impl Vector {
    /// The values of an Arrow array as type `ty`, which is usually [`Type::from_arrow`] of its field.
    /// Dictionaries and runs stay encoded. For a stream of arrays use an [`Importer`].
    pub fn from_arrow(array: &ArrayRef, ty: &Type) -> Result<Vector> {
        Importer::new(ty.clone()).import(array)
    }
}

impl Batch {
    /// The rows of an Arrow batch. For a stream of batches use a [`BatchImporter`].
    pub fn from_arrow(batch: &RecordBatch, schema: &RowType) -> Result<Batch> {
        BatchImporter::new(schema).import(batch)
    }
}
