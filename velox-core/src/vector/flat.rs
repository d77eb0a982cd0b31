//! A column with one stored value per row.

#![allow(unsafe_code)]

use std::any::Any;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use arrow_buffer::{ArrowNativeType, BooleanBuffer, Buffer, NullBuffer};

use super::strings::INLINE;
use super::{Builder, StringBuffers, StringReader};
use crate::types::{Type, TypeKind};

/// A value of an opaque type.
pub type Object = Arc<dyn Any + Send + Sync>;

/// A number as a vector's buffer stores it.
pub trait Native: ArrowNativeType + bytemuck::Pod {}

impl<T: ArrowNativeType + bytemuck::Pod> Native for T {}

/// Immutable values of one logical type, in Arrow's layout. Cheap to clone. A constant is one row.
///
/// Invariants: buffers are aligned and long enough; offsets ascend and stay within the children;
/// every view, even behind a NULL, is in bounds, and is UTF-8 for VARCHAR; a row that is not NULL
/// holds a value of the logical type (a decimal is within its precision).
#[derive(Clone)]
pub struct Flat(Arc<Stored>);

struct Stored {
    parts: Parts,
    kind: TypeKind,
    ascii: OnceLock<bool>,
    /// The comparison key, or `None` where it is the vector itself.
    key: OnceLock<Option<Flat>>,
}

/// What a [`Flat`] is made of.
#[derive(Clone)]
pub(crate) struct Parts {
    pub ty: Type,
    pub len: usize,
    pub nulls: Option<NullBuffer>,
    /// Numbers, bits from bit 0, views, object numbers, or `len + 1` offsets.
    pub values: Buffer,
    pub children: Vec<Flat>,
    pub strings: Option<Arc<StringBuffers>>,
    pub objects: Option<Arc<[Object]>>,
}

impl Parts {
    /// Parts with no children, string buffers or objects.
    #[inline]
    pub fn leaf(ty: Type, len: usize, values: Buffer, nulls: Option<NullBuffer>) -> Self {
        Self { ty, len, nulls, values, children: Vec::new(), strings: None, objects: None }
    }
}

impl Flat {
    /// # Safety
    /// The parts keep the invariants of [`Flat`].
    #[inline]
    pub(crate) unsafe fn from_parts(mut parts: Parts) -> Self {
        debug_assert!(parts.nulls.as_ref().is_none_or(|nulls| nulls.len() == parts.len));
        parts.nulls.take_if(|nulls| nulls.null_count() == 0);
        Self(Arc::new(Stored { kind: parts.ty.kind(), parts, ascii: OnceLock::new(), key: OnceLock::new() }))
    }

    #[inline]
    pub(crate) fn parts(&self) -> &Parts {
        &self.0.parts
    }

    /// `len` NULLs.
    pub fn nulls_of(ty: &Type, len: usize) -> Self {
        let mut builder = Builder::new(ty, len);
        builder.pad_to(len);
        builder.finish_within(Some(NullBuffer::new_null(len)))
    }

    /// A BOOLEAN vector.
    pub fn from_bits(values: BooleanBuffer, nulls: Option<NullBuffer>) -> Self {
        assert!(nulls.as_ref().is_none_or(|nulls| nulls.len() == values.len()));
        // SAFETY: `sliced` starts the bits at bit 0, and the lengths agree.
        unsafe { Self::from_parts(Parts::leaf(Type::Boolean, values.len(), values.sliced(), nulls)) }
    }

    /// A vector of numbers stored as `T`. The caller vouches for the range of the logical type;
    /// a value outside it gives wrong answers but no undefined behaviour.
    pub(crate) fn from_numbers<T: Native>(
        ty: Type,
        values: impl Into<arrow_buffer::ScalarBuffer<T>>,
        nulls: Option<NullBuffer>,
    ) -> Self {
        let values = values.into();
        assert!(ty.kind().is_number() && ty.kind().width() == size_of::<T>(), "{ty} is not stored as this Rust type");
        assert!(nulls.as_ref().is_none_or(|nulls| nulls.len() == values.len()));
        // SAFETY: a `ScalarBuffer` is aligned, and the width and lengths were checked.
        unsafe { Self::from_parts(Parts::leaf(ty, values.len(), values.into_inner(), nulls)) }
    }

    /// The logical type.
    #[inline]
    pub fn ty(&self) -> &Type {
        &self.parts().ty
    }

    /// The physical type.
    #[inline]
    pub fn kind(&self) -> TypeKind {
        self.0.kind
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.parts().len
    }

    /// Whether there are no rows.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The validity bitmap, if any row is NULL.
    #[inline]
    pub fn nulls(&self) -> Option<&NullBuffer> {
        self.parts().nulls.as_ref()
    }

    /// Whether `row` is NULL.
    #[inline]
    pub fn is_null(&self, row: usize) -> bool {
        self.nulls().is_some_and(|nulls| nulls.is_null(row))
    }

    /// The stored numbers, or string views as `u128`. Those behind a NULL mean nothing.
    #[inline]
    pub fn values<T: Native>(&self) -> &[T] {
        let kind = self.kind();
        assert!(kind.width() == size_of::<T>() && kind != TypeKind::Boolean, "{kind} is not stored as this Rust type");
        bytemuck::cast_slice(&self.parts().values[..self.len() * size_of::<T>()])
    }

    /// The values of a BOOLEAN vector. Those behind a NULL mean nothing.
    pub fn bits(&self) -> BooleanBuffer {
        assert_eq!(self.kind(), TypeKind::Boolean);
        BooleanBuffer::new(self.parts().values.clone(), 0, self.len())
    }

    /// One value of a BOOLEAN vector.
    #[inline]
    pub fn bit(&self, row: usize) -> bool {
        assert!(row < self.len());
        arrow_buffer::bit_util::get_bit(&self.parts().values, row)
    }

    /// The bytes of one string. Those behind a NULL mean nothing.
    #[inline]
    pub fn bytes(&self, row: usize) -> &[u8] {
        assert!(row < self.len() && self.kind().is_string());
        // SAFETY: the row exists, and every view is in bounds.
        unsafe { self.string_reader().get(row) }
    }

    #[inline]
    pub(crate) fn string_reader(&self) -> StringReader<'_> {
        StringReader::new(&self.parts().values, self.parts().strings.as_deref())
    }

    /// One value of an opaque vector, unless it is NULL.
    pub fn object(&self, row: usize) -> Option<&Object> {
        let objects = self.parts().objects.as_ref().filter(|_| !self.is_null(row))?;
        objects.get(self.values::<u32>()[row] as usize)
    }

    /// The `len + 1` offsets of an array or map vector. The first need not be 0.
    #[inline]
    pub fn offsets(&self) -> &[i32] {
        assert!(self.kind().has_offsets(), "{} has no offsets", self.ty());
        bytemuck::cast_slice(&self.parts().values[..(self.len() + 1) * 4])
    }

    /// The child rows of one array or map. A NULL row's range need not be empty.
    #[inline]
    pub fn range(&self, row: usize) -> Range<usize> {
        let offsets = self.offsets();
        offsets[row] as usize..offsets[row + 1] as usize
    }

    /// The elements of arrays, the keys and values of maps, or the fields of rows.
    #[inline]
    pub fn children(&self) -> &[Flat] {
        &self.parts().children
    }

    /// Whether both are the very same vector, not merely equal.
    #[inline]
    pub fn is_same(&self, other: &Flat) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Whether all strings are known to be ASCII. It looks once, at whole buffers where it can.
    pub fn is_ascii(&self) -> bool {
        let Some(strings) = &self.parts().strings else {
            return false;
        };
        *self.0.ascii.get_or_init(|| {
            const HIGH_BITS: u64 = 0x8080_8080_8080_8080;
            let inline = || {
                let seen = self.values::<u128>().iter().fold(0, |seen, view| {
                    let tail = std::hint::select_unpredictable(*view as u32 as usize <= INLINE, (view >> 64) as u64, 0);
                    seen | tail | *view as u64 >> 32
                });
                seen & HIGH_BITS == 0
            };
            // A slice of a long column has a stretch of its buffers. Scattered rows are checked one by one.
            let budget = self.len() * 256;
            match strings.is_ascii_within(budget) {
                Some(is_ascii) => is_ascii && inline(),
                None if strings.is_ascii_around(self.values(), budget) => inline(),
                None => (0..self.len()).all(|row| self.bytes(row).is_ascii()),
            }
        })
    }

    /// The comparison key, made by `make` the first time. `None` stands for the vector itself.
    pub(super) fn cached_key(&self, make: impl FnOnce() -> Option<Flat>) -> &Flat {
        self.0.key.get_or_init(make).as_ref().unwrap_or(self)
    }

    /// Passes on what is known about `source`, whose strings these are a subset of.
    pub(super) fn inheriting(self, source: &Flat) -> Self {
        if source.0.ascii.get() == Some(&true) {
            self.0.ascii.get_or_init(|| true);
        }
        self
    }

    /// The same rows, NULL also where `nulls` says so.
    pub fn with_nulls(&self, nulls: Option<&NullBuffer>) -> Self {
        let Some(extra) = nulls.filter(|nulls| nulls.null_count() > 0) else {
            return self.clone();
        };
        assert_eq!(extra.len(), self.len());
        let nulls = NullBuffer::union(self.nulls(), nulls);
        // SAFETY: more NULLs break no invariant.
        unsafe { Self::from_parts(Parts { nulls, ..self.parts().clone() }) }.inheriting(self)
    }

    /// The same storage under another logical type of the same kinds. The caller vouches that
    /// values keep their meaning; see [`Flat::relabel`].
    pub(crate) fn reinterpret(&self, ty: &Type) -> Self {
        if self.ty() == ty {
            return self.clone();
        }
        assert!(ty.kind() == self.kind() && ty.children().count() == self.children().len());
        let children = self.children().iter().zip(ty.children()).map(|(child, ty)| child.reinterpret(ty)).collect();
        // SAFETY: the kinds are the same at every level, and so is the layout.
        unsafe { Self::from_parts(Parts { ty: ty.clone(), children, ..self.parts().clone() }) }.inheriting(self)
    }

    /// The same storage as another type, if every value keeps its meaning there: a wider decimal
    /// precision of the same scale and kind, or other field names.
    pub fn relabel(&self, ty: &Type) -> Option<Self> {
        self.ty().relabels_to(ty).then(|| self.reinterpret(ty))
    }

    /// The bytes that this vector keeps alive.
    pub fn memory_size(&self) -> usize {
        let Parts { nulls, values, children, strings, .. } = self.parts();
        values.len()
            + nulls.as_ref().map_or(0, |nulls| nulls.len() / 8)
            + strings.as_ref().map_or(0, |strings| strings.byte_count())
            + children.iter().map(Flat::memory_size).sum::<usize>()
    }

    /// Appends bytes that are the same for two rows of one type only if they store the same value.
    /// Unlike SQL equality it tells -0.0 from 0.0, so it can stand for a function's argument.
    pub fn fingerprint(&self, row: usize, out: &mut Vec<u8>) {
        out.push(self.is_null(row).into());
        match self.kind() {
            _ if self.is_null(row) => {}
            TypeKind::Boolean => out.push(self.bit(row).into()),
            TypeKind::Varchar | TypeKind::Varbinary => {
                out.extend(self.bytes(row).len().to_le_bytes());
                out.extend(self.bytes(row));
            }
            TypeKind::Array | TypeKind::Map => {
                out.extend(self.range(row).len().to_le_bytes());
                for child in self.children() {
                    self.range(row).for_each(|item| child.fingerprint(item, out));
                }
            }
            TypeKind::Row => self.children().iter().for_each(|child| child.fingerprint(row, out)),
            TypeKind::Opaque => {
                out.extend(self.object(row).map_or(0, |object| Arc::as_ptr(object).addr()).to_le_bytes())
            }
            kind => out.extend(&self.parts().values[row * kind.width()..][..kind.width()]),
        }
    }
}
