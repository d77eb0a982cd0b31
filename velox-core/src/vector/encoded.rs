//! Encodings, and the view that sees through them.

use std::sync::Arc;

use arrow_buffer::NullBuffer;

use super::gather::take_nulls;
use super::{Flat, Indices, Lazy, Loader, Selection};
use crate::Result;
use crate::types::Type;

/// A column in any encoding. Cheap to clone.
#[derive(Clone, Debug)]
pub enum Vector {
    /// One stored value per row.
    Flat(Flat),
    /// The first row of a flat vector, this many times.
    Constant(Flat, usize),
    /// Row numbers into another vector.
    Dictionary(Arc<Dictionary>),
    /// Not loaded yet.
    Lazy(Arc<Lazy>),
}

/// Row numbers into another vector. Even those behind a NULL are in bounds.
#[derive(Debug)]
pub struct Dictionary {
    indices: Indices,
    nulls: Option<NullBuffer>,
    values: Vector,
}

impl Dictionary {
    /// The entry that each row refers to.
    pub fn indices(&self) -> &Indices {
        &self.indices
    }

    /// The rows that are NULL whatever their entry holds.
    pub fn nulls(&self) -> Option<&NullBuffer> {
        self.nulls.as_ref()
    }

    /// The entries.
    pub fn values(&self) -> &Vector {
        &self.values
    }
}

/// Any nesting of encodings, reduced to one flat vector and one mapping into it.
#[derive(Clone, Debug)]
pub struct Decoded {
    /// The stored values.
    pub base: Flat,
    /// Which of them each row has.
    pub mapping: Mapping,
    /// The rows that are NULL, at whichever level.
    pub nulls: Option<NullBuffer>,
    /// The number of rows.
    pub len: usize,
}

/// From the rows of a vector to those of its base.
#[derive(Clone, Debug)]
pub enum Mapping {
    /// Row `i` is row `i`.
    Identity,
    /// Every row is row 0.
    Constant,
    /// Row `i` is row `indices[i]`.
    Indices(Indices),
}

impl Decoded {
    /// The row of the base that holds the value of `row`.
    #[inline]
    pub fn index(&self, row: usize) -> usize {
        match &self.mapping {
            Mapping::Identity => row,
            Mapping::Constant => 0,
            Mapping::Indices(indices) => indices[row] as usize,
        }
    }

    /// Whether `row` is NULL.
    #[inline]
    pub fn is_null(&self, row: usize) -> bool {
        self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row))
    }

    /// One stored value per row.
    pub fn flatten(&self) -> Flat {
        match &self.mapping {
            Mapping::Identity => self.base.clone(),
            Mapping::Constant if self.len == 1 => self.base.slice(0, 1),
            Mapping::Constant => self.base.take(&vec![0; self.len]),
            Mapping::Indices(indices) => self.base.take(indices).with_nulls(self.nulls.as_ref()),
        }
    }
}

impl From<Flat> for Vector {
    fn from(flat: Flat) -> Self {
        Vector::Flat(flat)
    }
}

impl Vector {
    /// `len` NULLs.
    pub fn null(ty: &Type, len: usize) -> Self {
        Vector::Constant(Flat::nulls_of(ty, 1), len)
    }

    /// Rows that refer to `values`. Indices behind a NULL may be anything; the others must be in bounds.
    pub fn dictionary(mut indices: Indices, mut nulls: Option<NullBuffer>, values: Vector) -> Self {
        assert!(nulls.as_ref().is_none_or(|nulls| nulls.len() == indices.len()));
        nulls.take_if(|nulls| nulls.null_count() == 0);
        if indices.iter().copied().max().is_some_and(|last| last as usize >= values.len()) {
            let valid = nulls.as_ref().expect("a dictionary index is out of bounds");
            if valid.null_count() == indices.len() {
                return Self::null(values.ty(), indices.len());
            }
            indices = indices.iter().zip(valid).map(|(index, is_valid)| if is_valid { *index } else { 0 }).collect();
            assert!(
                indices.iter().all(|index| (*index as usize) < values.len()),
                "a dictionary index is out of bounds"
            );
        }
        Vector::Dictionary(Arc::new(Dictionary { indices, nulls, values }))
    }

    /// A column that `loader` produces when it is first needed.
    pub fn lazy(ty: Type, len: usize, loader: impl Loader + 'static) -> Self {
        Vector::Lazy(Arc::new(Lazy::new(ty, len, Box::new(loader))))
    }

    /// The logical type.
    pub fn ty(&self) -> &Type {
        match self {
            Vector::Flat(flat) | Vector::Constant(flat, _) => flat.ty(),
            Vector::Dictionary(dictionary) => dictionary.values.ty(),
            Vector::Lazy(lazy) => &lazy.ty,
        }
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Vector::Flat(flat) => flat.len(),
            Vector::Constant(_, len) => *len,
            Vector::Dictionary(dictionary) => dictionary.indices.len(),
            Vector::Lazy(lazy) => lazy.len,
        }
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether any level is not loaded yet.
    pub fn is_lazy(&self) -> bool {
        match self {
            Vector::Dictionary(dictionary) => dictionary.values.is_lazy(),
            other => matches!(other, Vector::Lazy(_)),
        }
    }

    /// The same column with no lazy level, right for at least the selected rows.
    pub fn load(&self, rows: &Selection) -> Result<Vector> {
        match self {
            Vector::Lazy(lazy) => lazy.load(rows),
            Vector::Dictionary(dictionary) if self.is_lazy() => {
                let Dictionary { indices, nulls, values } = &**dictionary;
                let referring = rows.and_valid(nulls.as_ref());
                let needed = Selection::from_rows(values.len(), referring.iter().map(|row| indices[row] as usize));
                Ok(Self::wrap(indices.clone(), nulls.clone(), values.load(&needed)?))
            }
            _ => Ok(self.clone()),
        }
    }

    /// Sees through every encoding, loading the selected rows if need be.
    pub fn decode(&self, rows: &Selection) -> Result<Decoded> {
        let len = self.len();
        Ok(match self {
            Vector::Flat(flat) => {
                Decoded { base: flat.clone(), mapping: Mapping::Identity, nulls: flat.nulls().cloned(), len }
            }
            Vector::Constant(value, _) => {
                assert!(!value.is_empty(), "a constant needs a value");
                let nulls = value.is_null(0).then(|| NullBuffer::new_null(len));
                Decoded { base: value.clone(), mapping: Mapping::Constant, nulls, len }
            }
            Vector::Dictionary(dictionary) if !self.is_lazy() => {
                let Dictionary { indices, nulls, values } = &**dictionary;
                let inner = values.decode(&Selection::all(values.len()))?;
                let nulls = NullBuffer::union(nulls.as_ref(), take_nulls(inner.nulls.as_ref(), indices).as_ref());
                let mapping = match inner.mapping {
                    Mapping::Identity => indices.clone(),
                    _ => indices.iter().map(|index| inner.index(*index as usize) as u32).collect(),
                };
                Decoded { base: inner.base, mapping: Mapping::Indices(mapping), nulls, len }
            }
            _ => return self.load(rows)?.decode(rows),
        })
    }

    /// One stored value per row.
    pub fn flatten(&self) -> Result<Flat> {
        match self {
            Vector::Flat(flat) => Ok(flat.clone()),
            _ => super::growth::refusing(|| Ok(self.decode(&Selection::all(self.len()))?.flatten())),
        }
    }

    /// `len` rows from `start` on, without a copy.
    pub fn slice(&self, start: usize, len: usize) -> Vector {
        assert!(start + len <= self.len());
        match self {
            _ if len == self.len() => self.clone(),
            Vector::Flat(flat) => flat.slice(start, len).into(),
            Vector::Constant(value, _) => Vector::Constant(value.clone(), len),
            Vector::Dictionary(dictionary) => {
                let nulls = dictionary.nulls().map(|nulls| nulls.slice(start, len));
                Self::wrap(dictionary.indices.slice(start, len), nulls, dictionary.values.clone())
            }
            Vector::Lazy(_) => Self::wrap((start as u32..(start + len) as u32).collect(), None, self.clone()),
        }
    }

    /// The given rows. Flat values are gathered; other encodings are kept, and nothing is loaded.
    pub fn take(&self, rows: &Indices) -> Vector {
        match self {
            Vector::Flat(flat) => flat.take(rows).into(),
            Vector::Constant(value, _) => Vector::Constant(value.clone(), rows.len()),
            Vector::Dictionary(dictionary) => {
                let indices = rows.iter().map(|row| dictionary.indices[*row as usize]).collect();
                Self::wrap(indices, take_nulls(dictionary.nulls(), rows), dictionary.values.clone())
            }
            Vector::Lazy(_) => Self::dictionary(rows.clone(), None, self.clone()),
        }
    }

    /// The bytes that this vector keeps alive.
    pub fn memory_size(&self) -> usize {
        match self {
            Vector::Flat(flat) | Vector::Constant(flat, _) => flat.memory_size(),
            Vector::Dictionary(dictionary) => dictionary.indices.len() * 4 + dictionary.values.memory_size(),
            Vector::Lazy(_) => 0,
        }
    }

    /// A dictionary whose indices are known to be in bounds.
    pub(crate) fn wrap(indices: Indices, nulls: Option<NullBuffer>, values: Vector) -> Self {
        Vector::Dictionary(Arc::new(Dictionary {
            indices,
            nulls: nulls.filter(|nulls| nulls.null_count() > 0),
            values,
        }))
    }
}
