//! Cutting text into maps.

use std::borrow::Cow;

use velox_core::prelude::*;
use velox_core::vector::Flat;

use super::TextError;
use super::characters::{find, pieces};
use crate::array::Seen;

fn entries<'a>(
    text: &'a str,
    between_entries: &'a str,
    within_entry: &'a str,
) -> Result<impl Iterator<Item = Result<(&'a str, &'a str), TextError>>, TextError> {
    if between_entries.is_empty() || within_entry.is_empty() || between_entries == within_entry {
        return Err(TextError::Other("the two delimiters must differ, and neither can be empty"));
    }
    let pair = move |entry: &'a str| {
        let at = find(entry, within_entry)?;
        let value = &entry[at + within_entry.len()..];
        find(value, within_entry).is_none().then_some((&entry[..at], value))
    };
    // A delimiter at the end starts no entry.
    let mut found = pieces(text, between_entries, usize::MAX).peekable();
    Ok(std::iter::from_fn(move || found.next().filter(|entry| !entry.is_empty() || found.peek().is_some()))
        .map(move |entry| pair(entry).ok_or(TextError::Other("each entry must have the key delimiter exactly once"))))
}

/// A map of the entries between the first delimiter, each cut into key and value at the second.
///
/// ```sql
/// split_to_map('a=1,b=2', ',', '=') => {a=1, b=2}
/// split_to_map('a=1,a=2', ',', '=') => error
/// ```
#[udf]
fn split_to_map(
    text: &str,
    entry_delimiter: &str,
    key_delimiter: &str,
    out: &mut MapWriter<String, String>,
) -> Result<(), TextError> {
    entries(text, entry_delimiter, key_delimiter)?.try_for_each(|entry| entry.map(|(key, value)| out.push(key, value)))
}

/// With a lambda, a repeated key has its result for the key, the value so far and the next value.
///
/// ```sql
/// split_to_map('a=1,b=2,a=3,a=4', ',', '=', (key, old, new) -> old || new) => {a=134, b=2}
/// ```
#[vector_udf(name = "split_to_map")]
fn split_to_map_merging<'a>(
    texts: Column<'a, &'a str>,
    entry_delimiter: Column<'a, &'a str>,
    key_delimiter: Column<'a, &'a str>,
    merge: Lambda<'a, (&'a str, &'a str, &'a str), &'a str>,
) -> Values<Map<'a, &'a str, &'a str>> {
    let (mut keys, mut values, mut ends, mut failures) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    // Round `n` has the row, the entry and the value of each key that is repeated for the `n`th time.
    let (mut rounds, mut repeats, mut pairs) = (Vec::<Vec<(u32, usize, &str)>>::new(), Vec::new(), Vec::new());
    for (row, text) in texts.iter().enumerate() {
        let (mut seen, first) = (Seen::new(), keys.len());
        let add = |(key, value): (&'a str, &'a str)| {
            let entry = first + seen.number(key);
            let Some(round) = repeats.get_mut(entry) else {
                keys.push(key);
                values.push(Some(Cow::from(value)));
                return repeats.push(0);
            };
            rounds.resize_with(rounds.len().max(*round + 1), Vec::new);
            rounds[*round].push((row as u32, entry, value));
            *round += 1;
        };
        pairs.clear();
        let found = entries(text, entry_delimiter.get(row), key_delimiter.get(row));
        match found.and_then(|mut found| found.try_for_each(|pair| pair.map(|pair| pairs.push(pair)))) {
            Ok(()) => pairs.iter().copied().for_each(add),
            Err(error) => failures.push((row, error)),
        }
        ends.push(keys.len());
    }
    for round in rounds {
        let arguments = [
            Flat::of(round.iter().map(|(_, entry, _)| keys[*entry])),
            Flat::of(round.iter().map(|(_, entry, _)| values[*entry].as_deref())),
            Flat::of(round.iter().map(|(_, _, value)| *value)),
        ];
        let merged = merge.call(&arguments, &round.iter().map(|(row, ..)| *row).collect::<Vec<_>>());
        for (index, (_, entry, _)) in round.iter().enumerate() {
            values[*entry] = merged.get::<String>(index).map(Cow::from);
        }
    }
    let keys = Values::<String>::collect(&[texts.vector()], keys).vector().clone();
    let values = Values::<String>::collect(&[texts.vector()], values).vector().clone();
    let mut maps = Values::new(Flat::arrays(keys.clone(), ends).with_children(vec![keys, values]));
    failures.into_iter().for_each(|(row, error)| maps.fail(row, error));
    maps
}

/// As `split_to_map`, with an array of all the values of each key.
///
/// ```sql
/// split_to_multimap('a=1,b=2,a=3', ',', '=') => {a=[1, 3], b=[2]}
/// ```
#[udf]
fn split_to_multimap(
    text: &str,
    entry_delimiter: &str,
    key_delimiter: &str,
    out: &mut MapWriter<String, Vec<String>>,
) -> Result<(), TextError> {
    let mut keys = Seen::new();
    let numbered = entries(text, entry_delimiter, key_delimiter)?
        .map(|entry| entry.map(|(key, value)| (keys.number(key), key, value)));
    let mut numbered = numbered.collect::<Result<Vec<_>, _>>()?;
    numbered.sort_by_key(|entry| entry.0);
    numbered
        .chunk_by(|a, b| a.0 == b.0)
        .for_each(|group| out.push(group[0].1, Items(group.iter().map(|entry| entry.2))));
    Ok(())
}
