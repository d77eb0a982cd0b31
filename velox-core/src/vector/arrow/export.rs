//! Vectors as Arrow arrays.

use std::sync::Arc;

use arrow_array::builder::BinaryViewBuilder;
use arrow_array::types::{BinaryViewType, StringViewType};
use arrow_array::{
    ArrayRef, BooleanArray, FixedSizeBinaryArray, ListArray, MapArray, NullArray, PrimitiveArray, RecordBatch,
    RecordBatchOptions, StructArray, downcast_primitive,
};
use arrow_buffer::{Buffer, NullBuffer, ScalarBuffer};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{DataType, Field, SchemaRef};

use super::column::in_column;
use super::{decimals, schema, zoned};
use crate::types::{Type, TypeKind};
use crate::vector::{Batch, Builder, Flat, OpaqueCodec, Spare, Vector};
use crate::{Error, Result};

/// Writes successive vectors of one column as Arrow arrays. Where the layout needs a copy of the
/// numbers, it is written over the last array's, once no one reads that.
#[derive(Debug, Default)]
pub struct Exporter(Spare);

impl Exporter {
    /// As [`Flat::to_arrow_as`].
    pub fn export(&mut self, values: &Flat, layout: &DataType) -> Result<ArrayRef> {
        values.to_layout(layout, &mut self.0)
    }
}

impl Batch {
    /// The rows as an Arrow batch. `schema` is [`RowType::to_arrow`](crate::types::RowType::to_arrow) of the columns.
    pub fn to_arrow(&self, schema: &SchemaRef) -> Result<RecordBatch> {
        let columns = self.columns().iter().enumerate().map(|(position, column)| {
            let name = schema.fields().get(position).map_or("", |field| field.name());
            column.flatten()?.to_arrow().map_err(|error| in_column(name, error))
        });
        let options = RecordBatchOptions::new().with_row_count(Some(self.len()));
        Ok(RecordBatch::try_new_with_options(schema.clone(), columns.collect::<Result<_>>()?, &options)?)
    }
}

impl Vector {
    /// The values in the layout of [`Type::to_arrow`], whatever the encoding.
    pub fn to_arrow(&self) -> Result<ArrayRef> {
        self.flatten()?.to_arrow()
    }

    /// The values in another layout of their type. See [`Flat::to_arrow_as`].
    pub fn to_arrow_as(&self, layout: &DataType) -> Result<ArrayRef> {
        self.flatten()?.to_arrow_as(layout)
    }
}

impl Flat {
    /// The values in the layout of [`Type::to_arrow`]. Strings share their buffers with this vector,
    /// so call [`Flat::compact`] first where the buffers are written out whole.
    pub fn to_arrow(&self) -> Result<ArrayRef> {
        self.export(&schema::data_type(self.ty()), &mut Spare::default())
    }

    /// The values as `layout`, which must be one that their type is read from. Fails rather than lose a digit.
    pub fn to_arrow_as(&self, layout: &DataType) -> Result<ArrayRef> {
        self.to_layout(layout, &mut Spare::default())
    }

    fn to_layout(&self, layout: &DataType, spare: &mut Spare) -> Result<ArrayRef> {
        let is_in_shape = match (self.ty().backing(), layout) {
            (Type::Decimal(spec), DataType::Decimal64(precision, scale)) => {
                spec.is_short() && (*precision, *scale) == (spec.precision(), spec.scale() as i8)
            }
            (Type::Array(_), DataType::List(_)) | (Type::Map(_), DataType::Map(..)) => true,
            (Type::Row(fields), DataType::Struct(wanted)) => fields.len() == wanted.len(),
            _ => *layout == schema::data_type(self.ty()),
        };
        if is_in_shape {
            return self.export(layout, spare);
        }
        let refusal = || Error::Data(format!("these values of {} cannot be written as Arrow's {layout}", self.ty()));
        let read_as = |layout: &DataType| Type::from_arrow(&Field::new("", layout.clone(), true));
        let source = match layout {
            DataType::LargeList(item) if self.kind() == TypeKind::Array => {
                self.export(&DataType::List(item.clone()), spare)?
            }
            _ if read_as(layout) == read_as(&schema::data_type(self.ty())) => self.to_arrow()?,
            _ => return Err(refusal()),
        };
        let cast =
            |array: &ArrayRef, to| cast_with_options(array, to, &CastOptions { safe: false, ..Default::default() });
        let array = cast(&source, layout)?;
        let may_round = layout.is_temporal() || layout.is_floating();
        if may_round && *cast(&array, source.data_type())? != *source { Err(refusal()) } else { Ok(array) }
    }

    /// `data_type` is the usual layout, or one that differs from it only in its children or as `Decimal64`.
    fn export(&self, data_type: &DataType, spare: &mut Spare) -> Result<ArrayRef> {
        let nulls = self.nulls().cloned();
        Ok(match (self.ty().backing(), data_type) {
            (ty @ (Type::Function(_) | Type::Unsupported(_)), _) => {
                return Err(Error::Invalid(format!("values of {ty} cannot be written")));
            }
            (Type::Decimal(spec), DataType::Decimal128(..)) if spec.is_short() => {
                self.primitive(data_type.clone(), decimals::widened(self.values(), spare))
            }
            (Type::Uuid, _) => {
                let bytes: Vec<i128> = self.values::<i128>().iter().map(|uuid| uuid.to_be()).collect();
                Arc::new(FixedSizeBinaryArray::try_new(16, Buffer::from_vec(bytes), nulls)?)
            }
            (Type::TimestampTz | Type::TimestampTzNanos, _) => zoned::to_portable(self)?.export(data_type, spare)?,
            (Type::Opaque(opaque), _) => self.encode_objects(OpaqueCodec::require(&opaque.name)?)?,
            (_, DataType::Struct(fields)) => {
                self.export_fields(fields, self.children(), self.len(), nulls).map(Arc::new)?
            }
            (_, DataType::List(item)) => {
                let (offsets, children) = self.trimmed();
                Arc::new(ListArray::try_new(item.clone(), offsets, children[0].to_arrow_as(item.data_type())?, nulls)?)
            }
            (_, DataType::Map(entries, _)) => {
                let DataType::Struct(fields) = entries.data_type() else {
                    unreachable!("a map's entries are a struct")
                };
                let (offsets, children) = self.without_hidden_null_keys().trimmed();
                let pairs = self.export_fields(fields, &children, children[0].len(), None)?;
                Arc::new(MapArray::try_new(entries.clone(), offsets, pairs, nulls, false)?)
            }
            _ if self.kind().is_number() => self.primitive(data_type.clone(), self.parts().values.clone()),
            _ => self.to_storage(),
        })
    }

    fn export_fields(
        &self,
        fields: &arrow_schema::Fields,
        children: &[Flat],
        len: usize,
        nulls: Option<NullBuffer>,
    ) -> Result<StructArray> {
        let arrays = children.iter().zip(fields).map(|(child, field)| child.to_arrow_as(field.data_type()));
        Ok(StructArray::try_new_with_length(fields.clone(), arrays.collect::<Result<_>>()?, nulls, len)?)
    }

    /// Arrow allows no NULL key, even behind a NULL map.
    fn without_hidden_null_keys(&self) -> Flat {
        if self.children()[0].nulls().is_none() {
            return self.clone();
        }
        let mut maps = Builder::new(self.ty(), self.len());
        (0..self.len()).for_each(|row| maps.push_copy_of(self, row));
        maps.finish()
    }

    fn encode_objects(&self, codec: &OpaqueCodec) -> Result<ArrayRef> {
        let mut encoded = BinaryViewBuilder::with_capacity(self.len());
        for row in 0..self.len() {
            let bytes = self.object(row).map(codec.encode).transpose();
            encoded.append_option(bytes.map_err(|cause| Error::Data(format!("cannot encode {}: {cause}", self.ty())))?);
        }
        Ok(Arc::new(encoded.finish()))
    }

    /// The physical layout as an Arrow array, without a copy, for Arrow's kernels. It depends on the
    /// kinds alone: a date is `Int32`, an `i128` is `Decimal128(38, 0)`, a map is a list of structs.
    pub fn to_storage(&self) -> ArrayRef {
        let nulls = self.nulls().cloned();
        let fields = |len, nulls| -> ArrayRef {
            let arrays: Vec<ArrayRef> = self.children().iter().map(Flat::to_storage).collect();
            let fields = arrays
                .iter()
                .enumerate()
                .map(|(position, array)| Field::new(position.to_string(), array.data_type().clone(), true));
            let fields = StructArray::try_new_with_length(fields.collect(), arrays, nulls, len);
            Arc::new(fields.expect("the children of a vector have one length"))
        };
        let data_type = match self.kind() {
            TypeKind::Unknown | TypeKind::Function => return Arc::new(NullArray::new(self.len())),
            TypeKind::Boolean => return Arc::new(BooleanArray::new(self.bits(), nulls)),
            TypeKind::Varchar => return self.views::<StringViewType>(),
            TypeKind::Varbinary => return self.views::<BinaryViewType>(),
            TypeKind::Row => return fields(self.len(), nulls),
            TypeKind::Array | TypeKind::Map => {
                let items = match self.children() {
                    [elements] => elements.to_storage(),
                    entries => fields(entries[0].len(), None),
                };
                let item = Field::new_list_field(items.data_type().clone(), true);
                return Arc::new(ListArray::new(item.into(), self.offset_buffer(), items, nulls));
            }
            TypeKind::TinyInt => DataType::Int8,
            TypeKind::SmallInt => DataType::Int16,
            TypeKind::Integer => DataType::Int32,
            TypeKind::BigInt => DataType::Int64,
            TypeKind::HugeInt => DataType::Decimal128(38, 0),
            TypeKind::Real => DataType::Float32,
            TypeKind::Double => DataType::Float64,
            TypeKind::Opaque => DataType::UInt32,
        };
        self.primitive(data_type, self.parts().values.clone())
    }

    fn primitive(&self, data_type: DataType, values: Buffer) -> ArrayRef {
        macro_rules! typed {
            ($T:ty) => {{
                let values = ScalarBuffer::new(values, 0, self.len());
                Arc::new(PrimitiveArray::<$T>::new(values, self.nulls().cloned()).with_data_type(data_type))
            }};
        }
        downcast_primitive! {
            data_type => (typed),
            _ => unreachable!("numbers are not written as {data_type}"),
        }
    }

    /// The offsets from 0, and just the child rows that they span.
    pub(crate) fn trimmed(&self) -> (arrow_buffer::OffsetBuffer<i32>, Vec<Flat>) {
        let (first, last) = (self.offsets()[0], self.offsets()[self.len()]);
        let children = self.children().iter().map(|child| child.slice(first as usize, (last - first) as usize));
        (self.offset_buffer().subtract(first), children.collect())
    }
}
