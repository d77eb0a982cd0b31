//! The check that a function's maps have distinct keys, none of them NULL.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::types::{Type, TypeKind};
use crate::vector::{Flat, Selection, WordForm};

/// Up to this many keys, comparing all pairs beats hashing.
const FEW_KEYS: usize = 8;

/// `values`, with NULL in each row that holds a bad map at any depth. `fail` gets those rows.
pub(crate) fn fail_invalid_maps(values: Flat, fail: &mut dyn FnMut(usize, String)) -> Flat {
    if !has_maps(&values) {
        return values;
    }
    let mut seen = HashTable::new();
    let failed = suspects(&values).into_iter().filter_map(|row| {
        fail(row, fault(&values, row, &mut seen)?);
        Some(row)
    });
    let failed = Selection::from_rows(values.len(), failed);
    if failed.is_none() {
        return values;
    }
    values.with_nulls(Selection::all(values.len()).difference(&failed).to_nulls().as_ref())
}

fn has_maps(values: &Flat) -> bool {
    values.kind() == TypeKind::Map || values.children().iter().any(has_maps)
}

fn fault(values: &Flat, row: usize, seen: &mut HashTable<usize>) -> Option<String> {
    if values.is_null(row) {
        return None;
    }
    let rows = if values.kind().has_offsets() { values.range(row) } else { row..row + 1 };
    if values.kind() == TypeKind::Map {
        let keys = &values.children()[0];
        if keys.nulls().is_some() && rows.clone().any(|key| keys.is_null(key)) {
            return Some("a map key cannot be NULL".into());
        }
        if let Some(key) = keys.ty().is_comparable().then(|| repeated(keys, rows.clone(), seen)).flatten() {
            return Some(format!("the map key {} is repeated", keys.display(key)));
        }
    }
    let mut children = values.children().iter().filter(|child| has_maps(child));
    children.find_map(|child| rows.clone().find_map(|row| fault(child, row, seen)))
}

fn repeated(keys: &Flat, mut rows: Range<usize>, seen: &mut HashTable<usize>) -> Option<usize> {
    let first = rows.start;
    if rows.len() <= FEW_KEYS {
        return rows.find(|key| (first..*key).any(|earlier| keys.equals(earlier, keys, *key)));
    }
    let state = DefaultHashBuilder::default();
    let hash = |key: &usize| {
        let mut hasher = state.build_hasher();
        keys.hash(*key, &mut hasher);
        hasher.finish()
    };
    seen.clear();
    seen.shrink_to(rows.len() * 4, hash);
    rows.find(|key| *seen.entry(hash(key), |known| keys.equals(*known, keys, *key), hash).or_insert(*key).get() != *key)
}

/// The rows that a quick test cannot clear. It clears most plain maps whose keys are numbers or text.
fn suspects(values: &Flat) -> Vec<usize> {
    let is_plain = is_flat_map(values) && values.children()[0].nulls().is_none();
    let keys = is_plain.then(|| values.children()[0].comparison_key());
    match keys.map(|keys| (keys, WordForm::of(keys.ty()))) {
        Some((keys, Some(WordForm::BigInt | WordForm::Double))) => {
            let keys = keys.values::<u64>();
            with_repeats(values, |entry| keys[entry])
        }
        Some((keys, Some(WordForm::Integer | WordForm::Real))) => {
            let keys = keys.values::<u32>();
            with_repeats(values, |entry| keys[entry].into())
        }
        Some((keys, _)) if *keys.ty() == Type::Varchar => {
            let state = DefaultHashBuilder::default();
            with_repeats(values, |entry| state.hash_one(keys.bytes(entry)))
        }
        _ => (0..values.len()).collect(),
    }
}

/// The maps that are large, or in which two entries have the same fingerprint.
fn with_repeats(maps: &Flat, fingerprint: impl Fn(usize) -> u64) -> Vec<usize> {
    const SLOTS: usize = 1024;
    // Each slot has an entry, counted from 1. Those of earlier maps count as empty.
    let mut slots = [0_u32; SLOTS];
    let mut is_new = |entry: usize, first: usize| {
        let key = fingerprint(entry);
        let mut slot = ((key ^ key >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOTS.ilog2())) as usize;
        while slots[slot] as usize > first {
            if fingerprint(slots[slot] as usize - 1) == key {
                return false;
            }
            slot = (slot + 1) % SLOTS;
        }
        slots[slot] = entry as u32 + 1;
        true
    };
    let offsets = maps.offsets();
    let is_suspect = |row: &usize| {
        let (first, end) = (offsets[*row] as usize, offsets[row + 1] as usize);
        end - first > SLOTS / 2 || !(first..end).all(|entry| is_new(entry, first))
    };
    (0..maps.len()).filter(is_suspect).collect()
}

fn is_flat_map(maps: &Flat) -> bool {
    maps.kind() == TypeKind::Map && !maps.children().iter().any(has_maps)
}

/// Whether the maps have the very keys of other maps, and no maps inside, so that they need no check.
pub(crate) fn shares_keys(values: &Flat, other: &Flat) -> bool {
    if !is_flat_map(values) || !is_flat_map(other) || other.nulls().is_some() {
        return false;
    }
    let (values, other) = (values.tightened(), other.tightened());
    let (keys, other_keys) = (&values.children()[0], &other.children()[0]);
    let is_leaf = keys.children().is_empty() && keys.kind() != TypeKind::Boolean && keys.nulls().is_none();
    let strings = |keys: &Flat| keys.parts().strings.as_ref().map(std::sync::Arc::as_ptr);
    is_leaf
        && keys.ty() == other_keys.ty()
        && keys.parts().values.as_ptr() == other_keys.parts().values.as_ptr()
        && strings(keys) == strings(other_keys)
        && values.offsets() == other.offsets()
}
