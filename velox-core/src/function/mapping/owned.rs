//! An [`Any`] that outlives its row.

#![allow(unsafe_code)]

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use super::held::Held;
use super::{Any, Cause, Comparable, Orderable, Read, Reject, Source, TypeAnalysis, Variable, Write};
use crate::function::TypePattern;
use crate::vector::Builder;

/// A copy of an [`Any`], for an aggregate's state. Make one with `.into()`.
///
/// It takes 24 bytes. Only a string of more than 21 bytes, or a nested value, allocates.
pub struct OwnedAny<T, const NEEDS: u8 = 0>(Held, PhantomData<fn() -> T>);

/// A copy of a [`Comparable`]. It equals and hashes as that does, so a set can be probed without a copy.
pub type OwnedComparable<T> = OwnedAny<T, 1>;

/// A copy of an [`Orderable`], which it can be compared with.
pub type OwnedOrderable<T> = OwnedAny<T, 2>;

impl<T, const NEEDS: u8> OwnedAny<T, NEEDS> {
    /// The bytes that it holds on the heap.
    pub fn heap_size(&self) -> usize {
        self.0.heap_size()
    }
}

impl<T, const NEEDS: u8> From<Any<'_, T, NEEDS>> for OwnedAny<T, NEEDS> {
    #[inline(always)]
    fn from(value: Any<'_, T, NEEDS>) -> Self {
        let (vector, row) = value.location();
        Self(Held::new(vector, row), PhantomData)
    }
}

impl<T, const NEEDS: u8> Clone for OwnedAny<T, NEEDS> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T, const NEEDS: u8> std::fmt::Debug for OwnedAny<T, NEEDS> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("OwnedAny").finish_non_exhaustive()
    }
}

#[inline(always)]
fn compare<T, const NEEDS: u8>(value: &Any<'_, T, NEEDS>, owned: &OwnedAny<T, NEEDS>) -> Ordering {
    let (vector, row) = value.location();
    owned.0.order_of(vector, row)
}

macro_rules! equality {
    ($($Owned:ident $Borrowed:ident)*) => {$(
        impl<T> PartialEq for $Owned<T> {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.0.key().compare(other.0.key()).is_eq()
            }
        }

        impl<T> Eq for $Owned<T> {}

        impl<T> Hash for $Owned<T> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.0.key().hash(state);
            }
        }

        impl<T> PartialEq<$Owned<T>> for $Borrowed<'_, T> {
            #[inline(always)]
            fn eq(&self, other: &$Owned<T>) -> bool {
                compare(self, other).is_eq()
            }
        }

        impl<T> hashbrown::Equivalent<$Owned<T>> for $Borrowed<'_, T> {
            #[inline]
            fn equivalent(&self, key: &$Owned<T>) -> bool {
                self == key
            }
        }
    )*};
}

equality!(OwnedComparable Comparable OwnedOrderable Orderable);

impl<T> PartialOrd for OwnedOrderable<T> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for OwnedOrderable<T> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.key().compare(other.0.key())
    }
}

impl<T> PartialOrd<OwnedOrderable<T>> for Orderable<'_, T> {
    #[inline]
    fn partial_cmp(&self, other: &OwnedOrderable<T>) -> Option<Ordering> {
        Some(compare(self, other))
    }
}

macro_rules! written {
    ($($Value:ty),*) => {$(
        // SAFETY: it is stored as `Any` is.
        unsafe impl<T: Variable, const NEEDS: u8> TypeAnalysis for $Value {
            type Shape = Any<'static, T>;

            fn pattern() -> TypePattern {
                Any::<T, NEEDS>::pattern()
            }
        }

        // SAFETY: one row is appended, and the kinds are checked at every level.
        unsafe impl<T: Variable, const NEEDS: u8> Write for $Value {
            #[inline]
            unsafe fn write(self, out: &mut Builder, _: &mut Cause) {
                self.0.write(out);
            }
        }
    )*};
}

written!(OwnedAny<T, NEEDS>, &OwnedAny<T, NEEDS>);

// SAFETY: the copy is made through the vector's safe methods.
unsafe impl<'a, T: Variable, const NEEDS: u8> Read<'a> for OwnedAny<T, NEEDS> {
    #[inline]
    unsafe fn read<const LANES: bool>(source: Source<'a>, row: usize) -> Result<Self, Reject> {
        Ok(Self(Held::new(source.vector, row), PhantomData))
    }
}
