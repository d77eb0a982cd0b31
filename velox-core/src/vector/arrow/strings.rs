//! Arrow's strings and binaries, and the types that are stored as them.

#![allow(unsafe_code)]

use std::hint::select_unpredictable;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{ByteArrayType, ByteViewType};
use arrow_array::{ArrayRef, GenericByteArray, GenericByteViewArray};
use arrow_buffer::{ArrowNativeType, Buffer, ScalarBuffer};
use arrow_schema::DataType;

use super::import::Source;
use crate::types::{Type, TypeKind};
use crate::vector::strings::{INLINE, make_view};
use crate::vector::{Builder, Flat, OpaqueCodec, Parts, StringBuffers};
use crate::{Error, Result};

/// The most bytes that views can address in one buffer.
const BUFFER_LIMIT: usize = i32::MAX as usize;

/// For each length up to that of the longest inline string, the bits of 16 loaded bytes that it covers.
static LENGTH_MASKS: [u128; INLINE + 1] = {
    let mut masks = [0; INLINE + 1];
    let mut len = 0;
    while len <= INLINE {
        masks[len] = (1 << (8 * len)) - 1;
        len += 1;
    }
    masks
};

/// The view of `data[start..end]`, where `data` is buffer 0.
#[inline(always)]
fn view_of(data: &[u8], start: usize, end: usize) -> u128 {
    // All but the last few strings can be loaded whole and masked, whatever their length.
    let Some(window) = data[start..].first_chunk() else {
        return make_view(&data[start..end], 0, start as u32);
    };
    let len = end - start;
    let bytes = u128::from_le_bytes(*window) & LENGTH_MASKS[len.min(INLINE)];
    let rest = select_unpredictable(len <= INLINE, (bytes >> 32) as u64, (start as u64) << 32);
    u128::from(len as u64 | (bytes as u64) << 32) | u128::from(rest) << 64
}

impl Flat {
    /// The strings as Arrow's views, without a copy.
    pub(super) fn views<T: ByteViewType>(&self) -> ArrayRef {
        assert!(!T::IS_UTF8 || self.kind() == TypeKind::Varchar);
        let views = ScalarBuffer::new(self.parts().values.clone(), 0, self.len());
        let buffers = self.parts().strings.as_ref().expect("strings have buffers").buffers().clone();
        // SAFETY: every view is in bounds, and only a VARCHAR vector is given Arrow's string type.
        Arc::new(unsafe { GenericByteViewArray::<T>::new_unchecked(views, buffers, self.nulls().cloned()) })
    }
}

impl Source<'_> {
    pub(super) fn strings(self) -> Result<Flat> {
        let array = self.array;
        match (array.data_type(), self.ty) {
            (DataType::Utf8View, _) => Ok(self.shared_views(array.as_string_view())),
            (DataType::Utf8, _) => self.offset_strings(array.as_string::<i32>()),
            (DataType::LargeUtf8, _) => self.offset_strings(array.as_string::<i64>()),
            (DataType::BinaryView, Type::Varbinary) => Ok(self.shared_views(array.as_binary_view())),
            (DataType::Binary, Type::Varbinary) => self.offset_strings(array.as_binary::<i32>()),
            (DataType::LargeBinary, Type::Varbinary) => self.offset_strings(array.as_binary::<i64>()),
            (DataType::FixedSizeBinary(size), Type::Varbinary) => {
                let ends = (0..=array.len()).map(|row| row * *size as usize);
                self.cut(array.as_fixed_size_binary().values(), &ends.map(|end| end as u64).collect::<Vec<_>>())
            }
            _ => self.mismatch(),
        }
    }

    fn shared_views<T: ByteViewType>(self, array: &GenericByteViewArray<T>) -> Flat {
        let (views, buffers, _) = array.clone().into_parts();
        self.with_views(views.into_inner(), buffers)
    }

    fn offset_strings<T: ByteArrayType>(self, array: &GenericByteArray<T>) -> Result<Flat> {
        self.cut(array.values(), array.value_offsets())
    }

    /// Views of the pieces that `offsets` cuts `data` into, keeping just those bytes as the buffer.
    fn cut<O: ArrowNativeType>(self, data: &Buffer, offsets: &[O]) -> Result<Flat> {
        let mut views = Vec::with_capacity(offsets.len() - 1);
        let mut buffers = Vec::new();
        let mut rest = offsets;
        while let [first, _, ..] = rest {
            let first = first.as_usize();
            let rows = rest.partition_point(|end| end.as_usize() - first <= BUFFER_LIMIT) - 1;
            if rows == 0 {
                return Err(Error::Limit("a string is limited to 2 GiB".into()));
            }
            let buffer = data.slice_with_length(first, rest[rows].as_usize() - first);
            let (bytes, done): (&[u8], _) = (&buffer, views.len());
            views.extend(
                rest[..=rows]
                    .windows(2)
                    .map(|ends| view_of(bytes, ends[0].as_usize() - first, ends[1].as_usize() - first)),
            );
            if !buffers.is_empty() {
                views[done..]
                    .iter_mut()
                    .for_each(|view| *view = crate::vector::strings::shift_buffer(*view, buffers.len() as u32));
            }
            buffers.push(buffer);
            rest = &rest[rows..];
        }
        Ok(self.with_views(Buffer::from_vec(views), buffers.into()))
    }

    fn with_views(self, views: Buffer, buffers: Arc<[Buffer]>) -> Flat {
        let leaf = Parts::leaf(self.ty.clone(), self.array.len(), views, self.nulls());
        // SAFETY: there is one view per row, of a string of a valid Arrow array. `strings` lets only
        // Arrow's UTF-8 layouts become VARCHAR, and Arrow checks those behind NULLs too.
        unsafe { Flat::from_parts(Parts { strings: Some(StringBuffers::new(buffers)), ..leaf }) }
    }

    pub(super) fn json(self) -> Result<Flat> {
        let texts = self.strings()?;
        let fault = |row| {
            let error = serde_json::from_slice::<serde::de::IgnoredAny>(texts.bytes(row)).err()?;
            Some(format!("a JSON value is malformed: {error}"))
        };
        if (0..texts.len()).any(|row| !texts.is_null(row) && fault(row).is_some()) {
            return Ok(texts.with_nulls(self.hide_faults(fault)?.as_ref()));
        }
        Ok(texts)
    }

    pub(super) fn uuids(self) -> Result<Flat> {
        let bytes = Source { ty: &Type::Varbinary, ..self }.strings()?;
        let uuid = |row| bytes.bytes(row).try_into().ok().map(i128::from_be_bytes);
        let nulls = match self.array.data_type() {
            DataType::FixedSizeBinary(16) => self.nulls(),
            _ => self.hide_faults(|row| uuid(row).is_none().then_some("a UUID has 16 bytes"))?,
        };
        let values: Vec<i128> = (0..bytes.len()).map(|row| uuid(row).unwrap_or(0)).collect();
        Ok(Flat::from_numbers::<i128>(Type::Uuid, values, nulls))
    }

    pub(super) fn objects(self, name: &str) -> Result<Flat> {
        let codec = OpaqueCodec::require(name)?;
        let (encoded, live) = (Source { ty: &Type::Varbinary, ..self }.strings()?, self.live());
        let mut objects = Builder::new(self.ty, encoded.len());
        for row in 0..encoded.len() {
            if live.contains(row) {
                let decoded = (codec.decode)(encoded.bytes(row));
                objects
                    .push_object(decoded.map_err(|cause| Error::Data(format!("cannot decode {}: {cause}", self.ty)))?);
            } else {
                objects.push_null();
            }
        }
        Ok(objects.finish())
    }
}
