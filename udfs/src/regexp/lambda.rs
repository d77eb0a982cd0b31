//! Replacing matches by what a lambda gives.

use std::cell::RefCell;

use velox_core::prelude::*;

use super::{Pattern, Scratch};
use crate::string::checked_size;

/// Where a match starts and ends, and its groups.
type Match<'a> = (i32, i32, Array<'a, Option<&'a str>>);

/// Replaces each match by the lambda's result for the array of its groups. NULL if a result is.
///
/// ```sql
/// regexp_replace('new york', '(\w)(\w*)', g -> upper(g[1]) || g[2]) => New York
/// regexp_replace('ab', '(a)|b', g -> g[1]) => NULL
/// ```
#[vector_udf(name = "regexp_replace")]
fn replace_with<'a>(
    texts: Column<'a, &'a str>,
    pattern: Const<Prepared<'_, Pattern>>,
    function: Lambda<'a, (Array<'a, Option<&'a str>>,), &'a str>,
    mut scratch: Local<'_, Scratch>,
) -> Values<String> {
    let (searcher, width) = (pattern.searcher(&mut scratch), pattern.group_count());
    let mut failures = Vec::new();
    let searching = RefCell::new((searcher, &mut failures));
    let matches_in = |(row, text): (usize, &'a str)| {
        let searching = &searching;
        written(move |out: &mut ArrayWriter<Match<'_>>| {
            let (searcher, failures) = &mut *searching.borrow_mut();
            let searched = searcher.for_each_match(text, 0, width, |found, searcher| {
                out.push((
                    found.start as i32,
                    found.end as i32,
                    Items((1..=width).map(|group| searcher.group(text, group))),
                ));
                Ok(true)
            });
            searched.map_err(|cause| failures.push((row, cause))).ok()
        })
    };
    let matches = Values::<Array<'_, Match<'_>>>::collect(&[texts.vector()], texts.iter().enumerate().map(matches_in));
    let (matches, mut rows) = (matches.vector(), Vec::new());
    matches.offsets()[1..].iter().zip(0..).for_each(|(end, row)| rows.resize(*end as usize, row));
    let fields = matches.children()[0].children();
    let (starts, ends) = (fields[0].values::<i32>(), fields[1].values::<i32>());
    let results = function.call(&fields[2..], &rows);
    let replacements = &results.reader::<&str>().expect("the lambda gives text");
    let replaced = texts.iter().enumerate().map(|(row, text)| {
        let added = matches.range(row).flat_map(|index| replacements.get(index)).map(str::len);
        checked_size(added.sum()).map(|_| {
            written(move |out: &mut StringWriter| {
                let mut copied = 0;
                for index in matches.range(row) {
                    out.push_str(&text[copied..starts[index] as usize]);
                    out.push_str(replacements.get(index).ok()?);
                    copied = ends[index] as usize;
                }
                out.push_str(&text[copied..]);
                Some(())
            })
        })
    });
    let mut values = Values::collect(&[texts.vector(), &results], replaced);
    failures.into_iter().for_each(|(row, cause)| values.fail(row, cause));
    values
}
