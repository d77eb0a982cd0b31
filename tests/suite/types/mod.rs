//! The type system from end to end: built-in, custom and opaque types in queries and in files.

mod casts;
mod definitions;
mod equality;
mod files;
mod vectors;

use velox_core::Result;
use velox_sql::Session;
use velox_testing::{Generator, rows_text};

/// The generators of one test: one, or as many as `VELOX_TEST_SECONDS` has time for.
fn generators() -> impl Iterator<Item = Generator> {
    crate::seeds::seeds().map(Generator::new)
}

fn text(session: &Session, query: &str) -> String {
    let rows = session.query(query).and_then(|rows| rows_text(&rows.collect::<Result<Vec<_>>>()?));
    rows.unwrap_or_else(|error| format!("error: {error}"))
}

/// Each line is `query => rows`, or `query => error: ` and a part of the message.
#[track_caller]
fn check(session: &Session, lines: &str) {
    let wrong = lines.trim().lines().filter_map(|line| {
        let (query, expected) = line.trim().rsplit_once(" => ").unwrap();
        let got = text(session, query);
        let is_right = match expected.strip_prefix("error: ") {
            Some(part) => got.starts_with("error: ") && got.contains(part),
            None => got == expected,
        };
        (!is_right).then(|| format!("{line}\n  got: {got}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "\n{wrong}");
}
