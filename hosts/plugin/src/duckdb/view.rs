//! One of DuckDB's vectors, whatever its encoding.

#![allow(unsafe_code)]

use std::borrow::Cow;

use arrow_buffer::{ArrowNativeType, BooleanBuffer, Buffer, NullBuffer};
use sys::DUCKDB_V2_VECTOR_TYPE::*;

use super::api::{Outcome, VectorHandle, duck, get, sys};

/// Some rows of a vector, seen through its encoding.
pub struct View<'a> {
    data: *const u8,
    /// Where each row is stored, unless they are stored in order.
    picks: Option<Cow<'a, [u32]>>,
    pub len: usize,
    pub nulls: Option<NullBuffer>,
}

impl<'a> View<'a> {
    /// The first `len` rows, or those that `picks` names.
    pub fn new(vector: VectorHandle, is_nested: bool, picks: Option<&'a [u32]>, len: usize) -> Outcome<Self> {
        let mut kind = get!(duckdb_v2_vector_get_vector_type(vector))?;
        // The children of a nested vector follow its rows only when it is flat.
        if kind == DUCKDB_V2_VECTOR_TYPE_OTHER || is_nested && kind != DUCKDB_V2_VECTOR_TYPE_FLAT {
            duck!(duckdb_v2_vector_flatten(vector))?;
            kind = DUCKDB_V2_VECTOR_TYPE_FLAT;
        }
        let view = get!(duckdb_v2_vector_get_view(vector))?;
        let picks = match picks {
            _ if kind == DUCKDB_V2_VECTOR_TYPE_CONSTANT => Some(vec![0; len].into()),
            _ if view.sel.is_null() => picks.map(Cow::Borrowed),
            // SAFETY: a selection has an entry for each of the vector's rows.
            Some(picks) => Some(picks.iter().map(|row| unsafe { *view.sel.add(*row as usize) }).collect()),
            // SAFETY: as above.
            None => Some(unsafe { std::slice::from_raw_parts(view.sel, len) }.into()),
        };
        let bits = (!view.validity.is_null()).then(|| match &picks {
            Some(picks) => BooleanBuffer::collect_bool(len, |row| {
                // SAFETY: the mask has a bit for each stored value.
                unsafe { *view.validity.add(picks[row] as usize / 64) >> (picks[row] % 64) & 1 == 1 }
            }),
            None => {
                // SAFETY: as above.
                let words = unsafe { std::slice::from_raw_parts(view.validity, len.div_ceil(64)) };
                BooleanBuffer::new(Buffer::from_vec(words.to_vec()), 0, len)
            }
        });
        let nulls = bits.map(NullBuffer::new).filter(|nulls| nulls.null_count() > 0);
        Ok(Self { data: view.data.cast(), picks, len, nulls })
    }

    /// The address of the values, if they lie in order.
    pub fn in_order(&self) -> Option<*const u8> {
        self.picks.is_none().then_some(self.data)
    }

    /// If the rows repeat a few stored values: which one each row has, and those values. One that no row has is NULL.
    pub fn as_dictionary(&self) -> Option<(&[u32], Self)> {
        let picks = self.picks.as_deref()?;
        let len = picks.iter().fold(0, |most, pick| most.max(*pick)) as usize + 1;
        (2 * len <= self.len).then(|| {
            let mut is_used = vec![false; len];
            picks.iter().enumerate().for_each(|(row, pick)| is_used[*pick as usize] = self.is_valid(row));
            (picks, Self { data: self.data, picks: None, len, nulls: Some(is_used.into()) })
        })
    }

    /// Appends each row's value, mapped. Those behind a NULL may be anything.
    ///
    /// # Safety
    /// The vector stores `T`, of which any bits are a value.
    #[inline]
    pub unsafe fn extend<T: Copy, U>(&self, out: &mut Vec<U>, mut map: impl FnMut(T) -> U) {
        // SAFETY: as the caller promised. DuckDB aligns to no more than 8 bytes.
        let mut value = |at: usize| map(unsafe { self.data.cast::<T>().add(at).read_unaligned() });
        match &self.picks {
            Some(picks) => out.extend(picks.iter().map(|at| value(*at as usize))),
            None => out.extend((0..self.len).map(value)),
        }
    }

    /// # Safety
    /// As for [`Self::extend`].
    pub unsafe fn mapped<T: Copy, U>(&self, map: impl FnMut(T) -> U) -> Vec<U> {
        let mut values = Vec::with_capacity(self.len);
        // SAFETY: as the caller promised.
        unsafe { self.extend(&mut values, map) };
        values
    }

    /// # Safety
    /// As for [`Self::extend`].
    pub unsafe fn buffer<T: Copy, U: ArrowNativeType>(&self, map: impl FnMut(T) -> U) -> Buffer {
        // SAFETY: as the caller promised.
        Buffer::from_vec(unsafe { self.mapped(map) })
    }

    pub fn is_valid(&self, row: usize) -> bool {
        self.nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row))
    }

    pub fn position(&self, row: usize) -> usize {
        self.picks.as_ref().map_or(row, |picks| picks[row] as usize)
    }
}
