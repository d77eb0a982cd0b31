//! How far apart two strings are.

use velox_core::prelude::*;

use super::{TextError, characters};

/// The time grows with the product of the lengths, so that is limited.
fn check_work(a: &str, b: &str) -> Result<(), TextError> {
    let is_small = characters::count(a).saturating_mul(characters::count(b)) <= 100_000_000;
    if is_small { Ok(()) } else { Err(TextError::Other("the product of the lengths is limited to 100,000,000")) }
}

/// The fewest insertions, deletions and substitutions of characters that turn one string into the other.
///
/// ```sql
/// levenshtein_distance('kitten', 'sitting') => 3
/// ```
#[udf]
fn levenshtein_distance(a: &str, b: &str) -> Result<usize, TextError> {
    check_work(a, b)?;
    Ok(rapidfuzz::distance::levenshtein::distance(a.chars(), b.chars()))
}

/// The number of positions at which two strings of one length differ.
///
/// ```sql
/// hamming_distance('karolin', 'kathrin') => 3
/// ```
#[udf(total, ascii = ascii_hamming_distance)]
fn hamming_distance(a: &str, b: &str) -> Result<usize, TextError> {
    rapidfuzz::distance::hamming::distance(a.chars(), b.chars()).map_err(|_| DIFFERENT_LENGTHS)
}

const DIFFERENT_LENGTHS: TextError = TextError::Other("the strings must have the same length");

#[inline(always)]
fn ascii_hamming_distance(a: &str, b: &str) -> Result<usize, TextError> {
    let differences = a.as_bytes().iter().zip(b.as_bytes()).map(|(a, b)| u32::from(a != b));
    if a.len() == b.len() { Ok(differences.sum::<u32>() as usize) } else { Err(DIFFERENT_LENGTHS) }
}

/// The Jaro-Winkler similarity, from 0 to 1.
///
/// ```sql
/// round(jarowinkler_similarity('martha', 'marhta'), 2) => 0.96
/// ```
#[udf]
fn jarowinkler_similarity(a: &str, b: &str) -> Result<f64, TextError> {
    check_work(a, b)?;
    Ok(rapidfuzz::distance::jaro_winkler::similarity(a.chars(), b.chars()))
}
