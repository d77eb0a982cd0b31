//! Operations on all rows at once, for vector functions.

#![allow(unsafe_code)]

use arrow_buffer::{BooleanBuffer, Buffer};

use super::{Flat, Parts};
use crate::types::Type;

impl Flat {
    /// For an array or map vector, the same rows around other children: arrays around one, maps
    /// around two. The children have one row for each of the present ones.
    pub fn with_children(&self, children: Vec<Flat>) -> Flat {
        let ty = match &children[..] {
            [elements] => Type::array(elements.ty().clone()),
            [keys, values] => Type::map(keys.ty().clone(), values.ty().clone()),
            _ => panic!("an array has one child, and a map two"),
        };
        Flat::nest(&ty, self.len(), Some(self.offset_buffer()), children, self.nulls().cloned())
    }

    /// The same array or map vector, with children that hold nothing before the first row or after the last.
    pub fn tightened(&self) -> Flat {
        let (offsets, children) = self.trimmed();
        Flat::nest(self.ty(), self.len(), Some(offsets), children, self.nulls().cloned())
    }

    /// Arrays of `elements`, each ending where `ends` says.
    pub fn arrays(elements: Flat, ends: impl IntoIterator<Item = usize>) -> Flat {
        let offsets: Vec<_> =
            [0].into_iter().chain(ends).map(|end| i32::try_from(end).expect("a vector has under 2^31 rows")).collect();
        let ty = Type::array(elements.ty().clone());
        Flat::nest(&ty, offsets.len() - 1, Some(arrow_buffer::OffsetBuffer::new(offsets.into())), vec![elements], None)
    }

    /// VARCHAR or JSON as VARCHAR or VARBINARY, without a copy.
    pub fn text_as(&self, ty: Type) -> Flat {
        assert!(matches!(self.ty(), Type::Varchar | Type::Json) && matches!(ty, Type::Varchar | Type::Varbinary));
        // SAFETY: all are stored as views, and both sources hold UTF-8.
        unsafe { Flat::from_parts(Parts { ty, ..self.parts().clone() }) }
    }

    /// The same rows, NULL also where `keep` is false.
    #[inline]
    pub fn null_unless(&self, keep: impl FnMut(usize) -> bool) -> Flat {
        self.with_nulls(Some(&BooleanBuffer::collect_bool(self.len(), keep).into()))
    }

    /// The same strings, compacted if their buffers have more than `bytes_per_row`.
    pub(super) fn compact_beyond(&self, bytes_per_row: usize) -> Flat {
        let held: usize = self.string_buffers().iter().map(Buffer::len).sum();
        if held <= bytes_per_row * self.len() { self.clone() } else { self.compact() }
    }

    pub(super) fn string_buffers(&self) -> &[Buffer] {
        self.parts().strings.as_ref().expect("a vector of strings").buffers()
    }
}
