//! Owned collections and iterators, as arrays and maps.

#![allow(unsafe_code)]

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque, btree_map, hash_map};
use std::hash::{BuildHasher, Hash};

use super::array::WRONG_LENGTH;
use super::{Array, Cause, Convert, FromStored, IntoStored, Map, Read, Reject, Source, TypeAnalysis, Write};
use crate::function::TypePattern;
use crate::types::Type;
use crate::vector::{Builder, Flat};

/// The most elements that an iterator may give for one value, so that an endless one ends.
const MAX_ITEMS: usize = 1 << 26;

/// An iterator as an array. A function can return an iterator bare; this is for one nested in a result.
#[derive(Clone, Debug)]
pub struct Items<I>(pub I);

/// An iterator of pairs as a map. A NULL or repeated key fails the row.
#[derive(Clone, Debug)]
pub struct Entries<I>(pub I);

#[inline(always)]
fn write_each<T>(
    items: impl Iterator<Item = T>,
    out: &mut Builder,
    cause: &mut Cause,
    mut write: impl FnMut(T, &mut [Builder], &mut Cause),
) {
    let first = out.closed_children();
    let children = out.children();
    for (count, item) in (children[0].len().saturating_sub(first)..).zip(items) {
        if count >= MAX_ITEMS {
            cause.set(&format_args!("the result has more than {MAX_ITEMS} elements"));
        }
        write(item, children, cause);
        if cause.is_set() {
            return;
        }
    }
    out.close_row();
}

// SAFETY: the shape follows the item's.
unsafe impl<I: Iterator<Item: TypeAnalysis>> TypeAnalysis for Items<I> {
    type Shape = Vec<<I::Item as TypeAnalysis>::Shape>;

    fn pattern() -> TypePattern {
        TypePattern::array(I::Item::pattern())
    }
}

// SAFETY: each item goes to the child, which only an array has, and then the row is closed.
unsafe impl<I: Iterator<Item: Write>> Write for Items<I> {
    const CAN_FAIL: bool = true;

    #[inline(always)]
    unsafe fn write(mut self, out: &mut Builder, cause: &mut Cause) {
        if let count @ 1..=MAX_ITEMS = self.0.size_hint().0 {
            // SAFETY: as the caller promised.
            unsafe { Write::write_many(&mut self.0, count, &mut out.children()[0]) };
        }
        // SAFETY: as the caller promised.
        write_each(self.0, out, cause, |item, children, cause| unsafe { item.write(&mut children[0], cause) });
    }
}

// SAFETY: the shape follows the key's and the value's.
unsafe impl<K: TypeAnalysis, V: TypeAnalysis, I: Iterator<Item = (K, V)>> TypeAnalysis for Entries<I> {
    type Shape = BTreeMap<K::Shape, V::Shape>;

    fn pattern() -> TypePattern {
        Map::<K, V>::pattern()
    }
}

// SAFETY: each pair goes to the children, and then the row is closed.
unsafe impl<K: Write, V: Write, I: Iterator<Item = (K, V)>> Write for Entries<I> {
    const CAN_FAIL: bool = true;

    #[inline(always)]
    unsafe fn write(self, out: &mut Builder, cause: &mut Cause) {
        // SAFETY: as the caller promised.
        write_each(self.0, out, cause, |(key, value), children, cause| unsafe {
            key.write(&mut children[0], cause);
            value.write(&mut children[1], cause);
        });
    }
}

macro_rules! lists {
    ($($list:ty $(, const $N:ident)?;)*) => {$(
        // SAFETY: the shape follows the element's.
        unsafe impl<T: TypeAnalysis $(, const $N: usize)?> TypeAnalysis for $list {
            type Shape = Vec<T::Shape>;

            fn pattern() -> TypePattern {
                if T::IS_BYTE { TypePattern::Exact(Type::Varbinary) } else { TypePattern::array(T::pattern()) }
            }
        }

        // SAFETY: it is written as bytes or as an iterator is.
        unsafe impl<T: Write $(, const $N: usize)?> Write for $list {
            const CAN_FAIL: bool = !T::IS_BYTE;

            #[inline(always)]
            unsafe fn write(self, out: &mut Builder, cause: &mut Cause) {
                // SAFETY: as the caller promised; `T` is `u8` where it is cast to that.
                unsafe {
                    if T::IS_BYTE {
                        std::slice::from_raw_parts(self.as_ptr().cast::<u8>(), self.len()).write(out, cause)
                    } else {
                        Items(self.into_iter()).write(out, cause)
                    }
                }
            }
        }
    )*};
}

lists! {
    Vec<T>;
    [T; N], const N;
}

/// The elements of a list in `row`.
///
/// # Safety
/// As for [`Read::read`] on `Vec<T>`.
#[inline(always)]
unsafe fn elements<'a, T: Read<'a>>(
    source: Source<'a>,
    row: usize,
) -> Result<impl ExactSizeIterator<Item = T>, Reject> {
    // SAFETY: as the caller promised.
    let (bytes, array) = unsafe {
        if T::IS_BYTE {
            (<&[u8]>::read::<false>(source, row)?, None)
        } else {
            (&[][..], Some(Array::<T>::read::<false>(source, row)?))
        }
    };
    let mut array = array.map(Array::into_iter);
    let len = array.as_ref().map_or(bytes.len(), ExactSizeIterator::len);
    Ok((0..len).map(move |index| match &mut array {
        Some(array) => array.next().expect("an array has as many elements as it says"),
        // SAFETY: `T` is `u8`.
        None => unsafe { std::mem::transmute_copy(&bytes[index]) },
    }))
}

// SAFETY: it is read as bytes or as an array is.
unsafe impl<'a, T: Read<'a>> Read<'a> for Vec<T> {
    const CAN_FAIL: bool = !T::IS_BYTE && T::CAN_FAIL;
    const CAN_REJECT_NULL: bool = !T::IS_BYTE && Array::<T>::CAN_REJECT_NULL;

    #[inline(always)]
    fn may_reject(vector: &Flat) -> bool {
        !T::IS_BYTE && Array::<T>::may_reject(vector)
    }

    #[inline(always)]
    unsafe fn read<const LANES: bool>(source: Source<'a>, row: usize) -> Result<Self, Reject> {
        // SAFETY: as the caller promised.
        Ok(unsafe { elements(source, row) }?.collect())
    }
}

// SAFETY: it is read as `Vec` is.
unsafe impl<'a, T: Read<'a>, const N: usize> Read<'a> for [T; N] {
    const CAN_FAIL: bool = true;
    const CAN_REJECT_NULL: bool = Vec::<T>::CAN_REJECT_NULL;

    #[inline(always)]
    unsafe fn read<const LANES: bool>(source: Source<'a>, row: usize) -> Result<Self, Reject> {
        // SAFETY: as the caller promised.
        let mut elements = unsafe { elements(source, row) }?;
        if elements.len() != N {
            return Err(Reject::Invalid(WRONG_LENGTH));
        }
        Ok(std::array::from_fn(|_| elements.next().expect("the length was checked")))
    }
}

/// Maps a collection through the view that reads it and the iterator that writes it.
macro_rules! collections {
    ($($owned:ty, [$($T:ident),+] $(, $S:ident)? [$($needs:tt)*]: $View:ident, $Iter:ident<$iter:ty>;)*) => {$(
        impl<$($T: TypeAnalysis),+ $(, $S)?> Convert for $owned {
            type Stored = $View<'static, $($T),+>;
        }

        impl<'a, $($T: Read<'a>),+ $(, $S: BuildHasher + Default)?> FromStored<'a> for $owned where $($needs)* {
            type From = $View<'a, $($T),+>;
            const CAN_FAIL: bool = false;

            fn from_stored(view: Self::From) -> Result<Self, &'static str> {
                Ok(view.iter().collect())
            }
        }

        impl<$($T: Write),+ $(, $S)?> IntoStored for $owned {
            type Into = $Iter<$iter>;

            fn into_stored(self) -> Self::Into {
                $Iter(self.into_iter())
            }
        }
    )*};
}

collections! {
    HashMap<K, V, S>, [K, V], S [K: Eq + Hash]: Map, Entries<hash_map::IntoIter<K, V>>;
    BTreeMap<K, V>, [K, V] [K: Ord]: Map, Entries<btree_map::IntoIter<K, V>>;
    HashSet<T, S>, [T], S [T: Eq + Hash]: Array, Items< <Self as IntoIterator>::IntoIter>;
    BTreeSet<T>, [T] [T: Ord]: Array, Items< <Self as IntoIterator>::IntoIter>;
    VecDeque<T>, [T] []: Array, Items< <Self as IntoIterator>::IntoIter>;
}
