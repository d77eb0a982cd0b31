//! Maps, seen where they lie.

#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::fmt;
use std::iter::Zip;

use super::raw::may_reject_any;
use super::{Array, Cause, Elements, Entries, Key, Read, Reject, Source, TypeAnalysis, Write};
use crate::function::TypePattern;
use crate::vector::{Builder, Flat};

/// A map argument. With `Option` values the function sees NULLs; without, a map that holds one
/// makes the result NULL. Keys are never NULL.
pub struct Map<'a, K, V> {
    keys: Array<'a, K>,
    values: Array<'a, V>,
}

impl<K: Read<'static>, V: Read<'static>> Map<'static, K, V> {
    /// A map for a unit test. It is never freed.
    pub fn of(entries: impl IntoIterator<Item = (impl Write, impl Write)>) -> Self {
        Flat::of([Entries(entries.into_iter())]).leak().get(0).expect("the entries are not of the map's types")
    }
}

impl<'a, K, V> Map<'a, K, V> {
    /// The number of entries.
    #[inline]
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// Whether there are no entries.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// The keys.
    #[inline]
    pub fn keys(&self) -> Array<'a, K> {
        self.keys
    }

    /// The values, in the order of the keys.
    #[inline]
    pub fn values(&self) -> Array<'a, V> {
        self.values
    }
}

impl<'a, K: Read<'a>, V: Read<'a>> Map<'a, K, V> {
    /// The entries, in stored order.
    #[inline]
    pub fn iter(&self) -> Zip<Elements<'a, K>, Elements<'a, V>> {
        self.keys.iter().zip(self.values)
    }

    /// The value of `key`. It searches the entries one by one.
    #[inline]
    pub fn get<Q>(&self, key: Q) -> Option<V>
    where
        K: PartialEq<Q>,
    {
        self.values.get(self.keys.iter().position(|known| known == key)?)
    }

    /// As [`Self::get`], and several times faster, for the types that are a [`Key`].
    #[inline(always)]
    pub fn lookup(&self, key: impl Key<Shape = K::Shape>) -> Option<V> {
        self.values.get(self.keys.position(key)?)
    }
}

impl<K, V> Clone for Map<'_, K, V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K, V> Copy for Map<'_, K, V> {}

impl<K, V> fmt::Debug for Map<'_, K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "map({:?}, {:?})", self.keys, self.values)
    }
}

impl<'a, K: Read<'a>, V: Read<'a>> IntoIterator for Map<'a, K, V> {
    type Item = (K, V);
    type IntoIter = Zip<Elements<'a, K>, Elements<'a, V>>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

// SAFETY: the shape follows the key's and the value's.
unsafe impl<K: TypeAnalysis, V: TypeAnalysis> TypeAnalysis for Map<'_, K, V> {
    type Shape = BTreeMap<K::Shape, V::Shape>;

    fn pattern() -> TypePattern {
        TypePattern::map(K::pattern(), V::pattern())
    }
}

// SAFETY: a map's offsets stay within both children.
unsafe impl<'a, K: Read<'a>, V: Read<'a>> Read<'a> for Map<'a, K, V> {
    const CAN_FAIL: bool = K::CAN_FAIL || V::CAN_FAIL;
    const CAN_REJECT_NULL: bool = K::CAN_REJECT_NULL || !V::NULLABLE || V::CAN_REJECT_NULL;

    #[inline(always)]
    fn may_reject(vector: &Flat) -> bool {
        may_reject_any::<K>(&vector.children()[0]) || may_reject_any::<V>(&vector.children()[1])
    }

    #[inline(always)]
    unsafe fn read<const LANES: bool>(source: Source<'a>, row: usize) -> Result<Self, Reject> {
        let (keys, values) = (&source.vector.children()[0], &source.vector.children()[1]);
        // SAFETY: as the caller promised.
        let parts = unsafe { (Array::checked(keys, source.range(row)), Array::checked(values, source.range(row))) };
        Reject::both(parts.0, parts.1).map(|(keys, values)| Self { keys, values })
    }
}

// SAFETY: the entries' types are checked, and then the row is closed.
unsafe impl<K: TypeAnalysis, V: TypeAnalysis> Write for Map<'_, K, V> {
    #[inline]
    unsafe fn write(self, out: &mut Builder, _: &mut Cause) {
        self.keys.append_to(&mut out.children()[0]);
        self.values.append_to(&mut out.children()[1]);
        out.close_row();
    }
}
