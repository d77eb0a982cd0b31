//! The distinct values of one row.

use std::hash::{BuildHasher, Hash, Hasher};

use arrayvec::ArrayVec;
use foldhash::fast::{FixedState, RandomState};
use hashbrown::HashMap;

/// Up to this many values are kept with no allocation. They are too few to be made to collide to much effect.
const FEW: usize = 128;
const SLOTS: usize = 4 * FEW;

/// Numbers distinct values in the order that they come.
pub struct Seen<T> {
    /// Each has the number of one of the few, plus 1, or else 0.
    slots: [u8; SLOTS],
    few: ArrayVec<T, FEW>,
    /// Takes the place of both, once there are more.
    many: Option<HashMap<T, usize, RandomState>>,
}

impl<T: Copy + Eq + Hash> Seen<T> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { slots: [0; SLOTS], few: ArrayVec::new(), many: None }
    }

    /// The number of `value` among the few, or else the slot for it.
    #[inline(always)]
    #[allow(clippy::manual_hash_one)]
    fn probe(&self, value: T) -> Result<usize, usize> {
        // `hash_one` is left out of line, and then a large value goes through memory.
        let mut hasher = FixedState::default().build_hasher();
        value.hash(&mut hasher);
        let mut slot = (hasher.finish() >> (64 - SLOTS.ilog2())) as usize;
        while let Some(number) = usize::from(self.slots[slot]).checked_sub(1) {
            if self.few[number] == value {
                return Ok(number);
            }
            slot = (slot + 1) % SLOTS;
        }
        Err(slot)
    }

    /// The number of `value`, if it was seen.
    #[inline(always)]
    pub fn find(&self, value: T) -> Option<usize> {
        match &self.many {
            None => self.probe(value).ok(),
            Some(many) => many.get(&value).copied(),
        }
    }

    /// Adds `value`, and tells whether it is new.
    #[inline(always)]
    pub fn insert(&mut self, value: T) -> bool {
        self.add(value).1
    }

    /// The number of `value`, which is added if it is new.
    #[inline(always)]
    pub fn number(&mut self, value: T) -> usize {
        self.add(value).0
    }

    #[inline(always)]
    fn add(&mut self, value: T) -> (usize, bool) {
        if self.few.is_full() {
            return self.add_to_many(value);
        }
        match self.probe(value) {
            Ok(number) => (number, false),
            Err(slot) => {
                self.few.push(value);
                self.slots[slot] = self.few.len() as u8;
                (self.few.len() - 1, true)
            }
        }
    }

    #[inline(never)]
    fn add_to_many(&mut self, value: T) -> (usize, bool) {
        let many = self.many.get_or_insert_with(|| {
            let mut many = HashMap::with_capacity_and_hasher(SLOTS, RandomState::default());
            many.extend(self.few.iter().copied().zip(0..));
            many
        });
        let next = many.len();
        let number = *many.entry(value).or_insert(next);
        (number, number == next)
    }
}

/// The distinct elements of arrays, of which NULL can be one. It is kept apart, so that hashing an element stays in line.
pub struct Members<T> {
    values: Seen<T>,
    has_null: bool,
}

impl<T: Copy + Eq + Hash> Members<T> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { values: Seen::new(), has_null: false }
    }

    /// Adds `element`, and tells whether it is new.
    #[inline(always)]
    pub fn insert(&mut self, element: Option<T>) -> bool {
        match element {
            Some(value) => self.values.insert(value),
            None => !std::mem::replace(&mut self.has_null, true),
        }
    }

    #[inline(always)]
    pub fn extend(&mut self, elements: impl IntoIterator<Item = Option<T>>) {
        for element in elements {
            self.insert(element);
        }
    }

    /// The number of `element`, if it is a member: 0 for NULL, and for the others from 1 on.
    #[inline(always)]
    pub fn find(&self, element: Option<T>) -> Option<usize> {
        match element {
            Some(value) => Some(self.values.find(value)? + 1),
            None => self.has_null.then_some(0),
        }
    }

    #[inline(always)]
    pub fn contains(&self, element: Option<T>) -> bool {
        self.find(element).is_some()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn values_keep_their_numbers_as_the_table_grows() {
        let mut seen = super::Seen::new();
        for number in 0..3 * super::FEW {
            assert_eq!(seen.find(number * 7), None);
            assert!(seen.insert(number * 7) && !seen.insert(number * 7));
            assert!((0..=number).all(|known| seen.find(known * 7) == Some(known) && seen.number(known * 7) == known));
        }
    }
}
