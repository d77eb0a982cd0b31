//! The table behind the aggregates that give sets and maps.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use velox_core::function::mapping::{Convert, FromStored, IntoStored, Read, TypeAnalysis, Write};
use velox_core::prelude::*;

/// A value for each distinct key, in the order that the keys first came. NULL is a key too.
/// As a SQL value it is an array of pairs.
///
/// A lookup is compiled into the loop over the rows, where the key stays in registers. `IndexMap`'s is not.
pub(super) struct Keyed<V, const NEEDS: u8 = 1> {
    entries: Vec<(Option<OwnedAny<T1, NEEDS>>, V)>,
    index: HashTable<Slot>,
    hasher: RandomState,
}

/// It keeps the hash, so that the table grows without a look at the keys.
#[derive(Clone, Copy)]
struct Slot {
    hash: u32,
    position: u32,
}

/// The table reads the lowest bits and the highest.
#[inline(always)]
fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl<V, const NEEDS: u8> Default for Keyed<V, NEEDS> {
    fn default() -> Self {
        Self { entries: Vec::new(), index: HashTable::new(), hasher: RandomState::default() }
    }
}

impl<V, const NEEDS: u8> Keyed<V, NEEDS>
where
    OwnedAny<T1, NEEDS>: Hash + Eq,
    for<'a> Any<'a, T1, NEEDS>: Hash + PartialEq<OwnedAny<T1, NEEDS>>,
{
    /// The position and value of `key`. `first` makes the value if the key is new.
    #[inline(always)]
    pub fn slot(&mut self, key: Option<Any<'_, T1, NEEDS>>, first: impl FnOnce() -> V) -> (usize, &mut V) {
        let hash = self.hash(key.as_ref());
        let position = self.find(hash, key.as_ref()).unwrap_or_else(
            #[inline(always)]
            || self.push(hash, owned(key), first()),
        );
        (position, &mut self.entries[position].1)
    }

    #[inline(always)]
    #[expect(clippy::manual_hash_one, reason = "`hash_one` is not always inlined")]
    fn hash(&self, key: Option<&impl Hash>) -> u32 {
        let Some(key) = key else { return 0 };
        let mut state = self.hasher.build_hasher();
        key.hash(&mut state);
        (state.finish() >> 32) as u32
    }

    #[inline(always)]
    fn find(&self, hash: u32, key: Option<&impl PartialEq<OwnedAny<T1, NEEDS>>>) -> Option<usize> {
        for slot in self.index.iter_hash(spread(hash)) {
            match (key, &self.entries[slot.position as usize].0) {
                (Some(key), Some(known)) if slot.hash == hash && *key == *known => return Some(slot.position as usize),
                (None, None) => return Some(slot.position as usize),
                _ => {}
            }
        }
        None
    }

    #[inline(always)]
    fn push(&mut self, hash: u32, key: Option<OwnedAny<T1, NEEDS>>, value: V) -> usize {
        let position = self.entries.len();
        self.entries.push((key, value));
        self.note(hash, position);
        position
    }

    #[inline(never)]
    fn note(&mut self, hash: u32, position: usize) {
        let position = position.try_into().expect("a group is limited to 2^32 keys");
        self.index.insert_unique(spread(hash), Slot { hash, position }, |slot| spread(slot.hash));
    }

    fn index_entries(&mut self) {
        self.index.clear();
        self.index.reserve(self.entries.len(), |slot| spread(slot.hash));
        for position in 0..self.entries.len() {
            self.note(self.hash(self.entries[position].0.as_ref()), position);
        }
    }

    /// Adds the keys of a later table. `combine` gets the two values of a key that both have.
    pub fn merge(&mut self, other: &Self, combine: impl Fn(&mut V, &V))
    where
        V: Clone,
    {
        match self.is_empty() {
            true => {
                *self =
                    Self { entries: other.entries.clone(), index: other.index.clone(), hasher: other.hasher.clone() }
            }
            false => self.merging(other, combine).for_each(drop),
        }
    }

    /// Does the same key by key, and gives the position that each has here.
    pub fn merging(&mut self, other: &Self, combine: impl Fn(&mut V, &V)) -> impl Iterator<Item = usize>
    where
        V: Clone,
    {
        other.entries.iter().map(move |(key, theirs)| {
            let hash = self.hash(key.as_ref());
            let known = self.find(hash, key.as_ref()).inspect(|known| combine(&mut self.entries[*known].1, theirs));
            known.unwrap_or_else(|| self.push(hash, key.clone(), theirs.clone()))
        })
    }

    /// Keeps the entries whose value passes `test`, which may change it.
    pub fn retain(&mut self, mut test: impl FnMut(&mut V) -> bool) {
        self.entries.retain_mut(|(_, value)| test(value));
        self.index_entries();
    }
}

impl<V, const NEEDS: u8> Keyed<V, NEEDS> {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn keys(&self) -> impl Iterator<Item = Option<&OwnedAny<T1, NEEDS>>> {
        self.entries.iter().map(|(key, _)| key.as_ref())
    }

    /// The entries whose key is not NULL, each value as `result` gives it.
    pub fn to_map<'s, R>(
        &'s self,
        result: impl Fn(&'s V) -> R,
    ) -> Entries<impl Iterator<Item = (&'s OwnedAny<T1, NEEDS>, R)>> {
        Entries(self.entries.iter().filter_map(move |(key, value)| Some((key.as_ref()?, result(value)))))
    }

    pub fn heap_size(&self, of_value: impl Fn(&V) -> usize) -> usize {
        let room = self.entries.capacity() * size_of::<(OwnedAny<T1>, V)>() + self.index.allocation_size();
        room + self.entries.iter().map(|(key, value)| heap_of(key) + of_value(value)).sum::<usize>()
    }
}

/// A copy. `Option::map` and `Into` are not always compiled in line, and the value then takes a slow way through memory.
#[inline(always)]
pub(super) fn owned<T, const NEEDS: u8>(value: Option<Any<'_, T, NEEDS>>) -> Option<OwnedAny<T, NEEDS>> {
    Some(OwnedAny::from(value?))
}

pub(super) fn heap_of<T, const NEEDS: u8>(value: &Option<OwnedAny<T, NEEDS>>) -> usize {
    value.as_ref().map_or(0, OwnedAny::heap_size)
}

pub(super) fn heap_of_all<T>(values: &Vec<Option<OwnedAny<T>>>) -> usize {
    values.capacity() * size_of::<OwnedAny<T>>() + values.iter().map(heap_of).sum::<usize>()
}

impl<V: TypeAnalysis, const NEEDS: u8> Convert for Keyed<V, NEEDS> {
    type Stored = Vec<(Option<OwnedAny<T1, NEEDS>>, V)>;
}

impl<'a, V: Read<'a>, const NEEDS: u8> FromStored<'a> for Keyed<V, NEEDS>
where
    OwnedAny<T1, NEEDS>: Hash + Eq,
    for<'v> Any<'v, T1, NEEDS>: Hash + PartialEq<OwnedAny<T1, NEEDS>>,
{
    type From = Array<'a, (Option<OwnedAny<T1, NEEDS>>, V)>;

    fn from_stored(pairs: Self::From) -> Result<Self, &'static str> {
        let mut table = Self { entries: pairs.iter().collect(), ..Self::default() };
        table.index_entries();
        Ok(table)
    }
}

impl<V: Write, const NEEDS: u8> IntoStored for Keyed<V, NEEDS> {
    type Into = Items<std::vec::IntoIter<(Option<OwnedAny<T1, NEEDS>>, V)>>;

    fn into_stored(self) -> Self::Into {
        Items(self.entries.into_iter())
    }
}
