//! Safe ways between Rust values and whole vectors.

#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::{Cause, Number, Read, Reject, Source, TypeAnalysis, Write};
use crate::function::CallSite;
use crate::types::Type;
use crate::vector::{Builder, Flat};
use crate::{Error, Result};

/// A vector whose type is known to match `T`.
pub struct Reader<'a, T> {
    source: Source<'a>,
    value: PhantomData<fn() -> T>,
}

impl<'a, T: Read<'a>> Reader<'a, T> {
    /// The value in `row`.
    #[inline(always)]
    pub fn get(&self, row: usize) -> Result<T, Reject> {
        assert!(row < self.source.vector.len());
        // SAFETY: the type was checked, and the row exists.
        unsafe { self.source.get(row) }
    }

    /// The value in each row.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Result<T, Reject>> {
        (0..self.source.vector.len()).map(|row| self.get(row))
    }

    /// # Safety
    /// `T`'s pattern admits the source's type.
    #[inline(always)]
    pub(crate) unsafe fn unchecked(source: Source<'a>) -> Self {
        Self { source, value: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn vector(&self) -> &'a Flat {
        self.source.vector
    }
}

impl<T> Clone for Reader<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Reader<'_, T> {}

fn check<T: TypeAnalysis>(ty: &Type) -> Result<()> {
    let pattern = T::pattern();
    if pattern.admits(ty) { Ok(()) } else { Err(Error::Invalid(format!("a vector of {ty} does not hold {pattern}"))) }
}

impl Builder {
    /// Appends the values, if this is their type. It stops at one that fails.
    pub(crate) fn append<T: Write>(&mut self, values: impl Iterator<Item = T>) -> Result<()> {
        self.append_or(values, |_, cause| Err(Error::Function(cause)))
    }

    /// The same, but `failed` decides what becomes of a value that fails.
    #[inline(never)]
    pub(crate) fn append_or<T: Write>(
        &mut self,
        values: impl Iterator<Item = T>,
        mut failed: impl FnMut(&mut Self, String) -> Result<()>,
    ) -> Result<()> {
        check::<T>(self.ty())?;
        for value in values {
            // SAFETY: the type was checked.
            if let Err(cause) = unsafe { self.try_push(value) } {
                failed(self, cause)?;
            }
        }
        Ok(())
    }

    /// Appends a value, or else nothing and gives the cause.
    ///
    /// # Safety
    /// `T`'s pattern admits this builder's type.
    #[inline(always)]
    pub(crate) unsafe fn try_push<T: Write>(&mut self, value: T) -> Result<(), String> {
        let (row, mut cause) = (self.len(), Cause::default());
        // SAFETY: as the caller promised.
        unsafe { value.write(self, &mut cause) };
        if T::CAN_FAIL && cause.is_set() {
            self.truncate(row);
            return Err(cause.take().unwrap_or_default());
        }
        Ok(())
    }
}

impl Flat {
    /// A vector of these values, with the SQL type of `T`.
    ///
    /// # Panics
    /// If that type has variables, or a value fails. [`Flat::from_values`] does not panic.
    pub fn of<T: Write>(values: impl IntoIterator<Item = T>) -> Flat {
        let ty = T::pattern().to_type().expect("the type has variables; use `Flat::from_values`");
        Self::from_values(&ty, values).unwrap_or_else(|error| panic!("{error}"))
    }

    /// A vector of type `ty` with these values.
    pub fn from_values<T: Write>(ty: &Type, values: impl IntoIterator<Item = T>) -> Result<Flat> {
        let values = values.into_iter();
        let mut out = Builder::new(ty, values.size_hint().0);
        out.append(values)?;
        Ok(out.finish())
    }

    /// A vector of these numbers, without a copy.
    pub fn from_vec<T: Number>(numbers: Vec<T>) -> Flat {
        Flat::from_numbers(T::pattern().to_type().expect("a number has one type"), numbers, None)
    }

    /// Reads rows as `T`, if that is this vector's type.
    pub fn reader<'a, T: Read<'a>>(&'a self) -> Result<Reader<'a, T>> {
        check::<T>(self.ty())?;
        Ok(Reader { source: Source::of(self), value: PhantomData })
    }

    /// One value, unless it is NULL or not a `T`. For many rows use [`Flat::reader`].
    pub fn get<'a, T: Read<'a>>(&'a self, row: usize) -> Option<T> {
        self.reader().ok()?.get(row).ok()
    }

    /// For the constructors that unit tests use.
    pub(crate) fn leak(self) -> &'static Flat {
        Box::leak(Box::new(self))
    }
}

impl CallSite {
    /// The argument at `position`, counted from 0, if it is a constant of type `T`.
    pub fn constant<'a, T: Read<'a>>(&'a self, position: usize) -> Option<T> {
        self.constant_vector(position)?.get(0)
    }
}
