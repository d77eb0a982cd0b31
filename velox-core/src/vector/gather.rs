//! New flat vectors from the rows of old ones.

#![allow(unsafe_code)]

use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer};

use super::strings::INLINE;
use super::{Builder, Flat, Native, Parts, Selection};
use crate::types::{Type, TypeKind};

impl Flat {
    /// `len` rows from `start` on, without a copy.
    pub fn slice(&self, start: usize, len: usize) -> Flat {
        assert!(start + len <= self.len(), "rows {start}..{} of {}", start + len, self.len());
        if len == self.len() {
            return self.clone();
        }
        let mut parts = Parts { len, nulls: self.nulls().map(|nulls| nulls.slice(start, len)), ..self.parts().clone() };
        match self.kind() {
            TypeKind::Boolean => parts.values = parts.values.bit_slice(start, len),
            TypeKind::Row => parts.children.iter_mut().for_each(|field| *field = field.slice(start, len)),
            kind => {
                let slots = len + usize::from(kind.has_offsets());
                parts.values = parts.values.slice_with_length(start * kind.width(), slots * kind.width());
            }
        }
        // SAFETY: every buffer was cut to the same rows.
        unsafe { Flat::from_parts(parts) }.inheriting(self)
    }

    /// The given rows, in the given order. Strings are shared, not copied.
    ///
    /// Repeating arrays by more than 1 GiB unwinds as a panic does, and ends a query with [`Error::Limit`](crate::Error).
    pub fn take(&self, rows: &[u32]) -> Flat {
        let kind = self.kind();
        if kind.has_offsets() {
            return self.without_empty_rows(rows).unwrap_or_else(|| self.take_containers(rows));
        }
        let values = match kind.width() {
            0 => Buffer::default(),
            1 if kind == TypeKind::Boolean => take_bits(&self.bits(), rows).into_inner(),
            1 => take_slots::<u8>(self.values(), rows),
            2 => take_slots::<u16>(self.values(), rows),
            4 => take_slots::<u32>(self.values(), rows),
            8 => take_slots::<u64>(self.values(), rows),
            _ => take_slots::<u128>(self.values(), rows),
        };
        let parts = Parts {
            children: self.children().iter().map(|field| field.take(rows)).collect(),
            strings: self.parts().strings.clone(),
            objects: self.parts().objects.clone(),
            ..Parts::leaf(self.ty().clone(), rows.len(), values, take_nulls(self.nulls(), rows))
        };
        // SAFETY: each slot was copied whole, and the buffers that slots refer to are kept.
        unsafe { Flat::from_parts(parts) }.inheriting(self)
    }

    /// The given arrays or maps around the same children, if they leave out only rows that hold nothing, as
    /// dropping NULLs does.
    fn without_empty_rows(&self, rows: &[u32]) -> Option<Flat> {
        let (offsets, first) = (self.offsets(), *rows.first().filter(|_| rows.len() < self.len())?);
        let (mut end, mut gaps) = (offsets[first as usize], 0);
        let mut kept = Vec::with_capacity(rows.len() + 1);
        kept.push(end);
        kept.extend(rows.iter().map(|row| {
            gaps |= std::mem::replace(&mut end, offsets[*row as usize + 1]) ^ offsets[*row as usize];
            end
        }));
        (gaps == 0 && kept[0] == offsets[0] && end == offsets[self.len()]).then(|| {
            // SAFETY: each row starts where the last one ended, so the offsets ascend as the vector's own do.
            let offsets = unsafe { arrow_buffer::OffsetBuffer::new_unchecked(kept.into()) };
            Flat::nest(self.ty(), rows.len(), Some(offsets), self.children().to_vec(), take_nulls(self.nulls(), rows))
        })
    }

    /// The selected rows.
    pub fn filter(&self, rows: &Selection) -> Flat {
        if rows.is_all() { self.clone() } else { self.take(&rows.to_rows()) }
    }

    /// The rows of all `pieces`, which have type `ty`.
    pub fn concat(ty: &Type, pieces: &[Flat]) -> Flat {
        if let [only] = pieces {
            return only.clone();
        }
        let mut builder = Builder::new(ty, pieces.iter().map(Flat::len).sum());
        pieces.iter().for_each(|piece| builder.extend_from(piece, 0..piece.len()));
        builder.finish()
    }

    /// The same values, copied if they keep much more memory alive than they use. Whatever holds
    /// rows beyond their batch calls this.
    pub fn compact(&self) -> Flat {
        if !self.is_wasteful() {
            return self.clone();
        }
        let mut builder = Builder::new(self.ty(), self.len());
        (0..self.len()).for_each(|row| builder.push_copy_of(self, row));
        builder.finish()
    }

    fn is_wasteful(&self) -> bool {
        let is_mostly_unused = |held: usize, used: usize| held > 2 * used + 256;
        if let Some(strings) = &self.parts().strings {
            let lengths = self.values::<u128>().iter().map(|view| *view as u32 as usize);
            return is_mostly_unused(strings.byte_count(), lengths.filter(|len| *len > INLINE).sum());
        }
        let span = |offsets: &[i32]| (offsets[self.len()] - offsets[0]) as usize;
        self.kind().has_offsets() && is_mostly_unused(self.children()[0].len(), span(self.offsets()))
            || self.children().iter().any(Flat::is_wasteful)
    }

    /// Rows whose fields are `children`, all of `len` rows, or arrays or maps that `offsets` cuts
    /// them into. Nothing is copied. Map keys are not checked for NULLs or repeats.
    pub fn nest(
        ty: &Type,
        len: usize,
        offsets: Option<arrow_buffer::OffsetBuffer<i32>>,
        children: Vec<Flat>,
        nulls: Option<NullBuffer>,
    ) -> Flat {
        assert!(children.iter().map(Flat::ty).eq(ty.children()), "these are not the children of {ty}");
        assert!(nulls.as_ref().is_none_or(|nulls| nulls.len() == len));
        let values = match offsets {
            Some(offsets) => {
                assert!(ty.kind().has_offsets() && offsets.len() == len + 1);
                assert!(
                    children
                        .iter()
                        .all(|child| child.len() >= offsets[len] as usize && child.len() == children[0].len())
                );
                offsets.into_inner().into_inner()
            }
            None => {
                assert!(ty.kind() == TypeKind::Row && children.iter().all(|child| child.len() == len));
                Buffer::default()
            }
        };
        // SAFETY: an `OffsetBuffer` ascends from a non-negative start, and the rest was checked.
        unsafe { Flat::from_parts(Parts { children, ..Parts::leaf(ty.clone(), len, values, nulls) }) }
    }

    /// The offsets of an array or map vector, to share with [`Flat::nest`].
    pub fn offset_buffer(&self) -> arrow_buffer::OffsetBuffer<i32> {
        let offsets = arrow_buffer::ScalarBuffer::new(self.parts().values.clone(), 0, self.offsets().len());
        // SAFETY: a vector's offsets ascend from a non-negative start.
        unsafe { arrow_buffer::OffsetBuffer::new_unchecked(offsets) }
    }
}

fn take_slots<T: Native>(values: &[T], rows: &[u32]) -> Buffer {
    Buffer::from_vec(rows.iter().map(|row| values[*row as usize]).collect())
}

fn take_bits(bits: &BooleanBuffer, rows: &[u32]) -> BooleanBuffer {
    BooleanBuffer::collect_bool(rows.len(), |index| bits.value(rows[index] as usize))
}

pub(super) fn take_nulls(nulls: Option<&NullBuffer>, rows: &[u32]) -> Option<NullBuffer> {
    nulls.map(|nulls| NullBuffer::new(take_bits(nulls.inner(), rows)))
}
