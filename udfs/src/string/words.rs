//! Text that means something: words, check digits and sizes.

use std::borrow::Cow;
use std::str::FromStr;

use rust_stemmers::{Algorithm, Stemmer};
use velox_core::prelude::*;

struct Language(Algorithm);

impl FromStr for Language {
    type Err = &'static str;

    fn from_str(code: &str) -> Result<Self, Self::Err> {
        Ok(Self(match code {
            "ar" => Algorithm::Arabic,
            "da" => Algorithm::Danish,
            "de" => Algorithm::German,
            "el" => Algorithm::Greek,
            "en" => Algorithm::English,
            "es" => Algorithm::Spanish,
            "fi" => Algorithm::Finnish,
            "fr" => Algorithm::French,
            "hu" => Algorithm::Hungarian,
            "it" => Algorithm::Italian,
            "nl" => Algorithm::Dutch,
            "no" => Algorithm::Norwegian,
            "pt" => Algorithm::Portuguese,
            "ro" => Algorithm::Romanian,
            "ru" => Algorithm::Russian,
            "sv" => Algorithm::Swedish,
            "ta" => Algorithm::Tamil,
            "tr" => Algorithm::Turkish,
            _ => {
                return Err(
                    "the languages are ar, da, de, el, en, es, fi, fr, hu, it, nl, no, pt, ro, ru, sv, ta and tr",
                );
            }
        }))
    }
}

/// The stemmers copy the word for each change that they make, so its length is limited.
const MAX_WORD_BYTES: usize = 10_000;

/// The stem of a word, in lower case, by the Snowball stemmer of a language.
///
/// ```sql
/// word_stem('Running') => run
/// word_stem('maisons', 'fr') => maison
/// word_stem('word', 'xx') => error
/// ```
#[udf(default(language = "en"))]
fn word_stem<'a>(word: &'a str, language: Prepared<'_, Language>) -> Result<Cow<'a, str>, &'static str> {
    if word.len() > MAX_WORD_BYTES {
        return Err("a word is limited to 10,000 bytes");
    }
    let stemmer = Stemmer::create(language.get().0);
    if word.chars().any(char::is_uppercase) {
        return Ok(stemmer.stem(&word.to_lowercase()).into_owned().into());
    }
    Ok(stemmer.stem(word))
}

/// The American Soundex code of a word: its first letter and three digits. Only the letters A to Z count.
///
/// ```sql
/// soundex('Robert') => R163
/// soundex('Ashcraft') => A261
/// soundex('tymczak') => T522
/// soundex('Lee') => L000
/// ```
#[udf]
fn soundex(word: &str, out: &mut StringWriter) {
    // A vowel, which is 0, separates equal digits, and H and W do not.
    let digit = |letter: u8| b"0123012-02245501262301-202"[usize::from(letter - b'A')];
    let mut letters = word.bytes().filter(u8::is_ascii_alphabetic).map(|letter| letter.to_ascii_uppercase());
    let Some(first) = letters.next() else { return };
    let (mut code, mut last) = ([first, b'0', b'0', b'0'], digit(first));
    let is_new = |digit: &u8| *digit != b'-' && std::mem::replace(&mut last, *digit) != *digit && *digit != b'0';
    code[1..].iter_mut().zip(letters.map(digit).filter(is_new)).for_each(|(place, digit)| *place = digit);
    out.push_ascii(&code, code.len());
}

/// Whether the last digit is the Luhn check digit of those before it, as in the number of a payment card.
///
/// ```sql
/// luhn_check('79927398713') => true
/// luhn_check('79927398714') => false
/// luhn_check('7992 7398') => error
/// ```
#[udf(total)]
fn luhn_check(digits: &str) -> Result<bool, &'static str> {
    const DOUBLED: [u64; 10] = [0, 2, 4, 6, 8, 1, 3, 5, 7, 9];
    let sum = digits.bytes().rev().enumerate().try_fold(0, |sum, (place, digit)| {
        let digit = char::from(digit).to_digit(10)?;
        Some(sum + if place % 2 == 1 { DOUBLED[digit as usize] } else { digit.into() })
    });
    Ok(sum.ok_or("only digits are allowed")? % 10 == 0 && !digits.is_empty())
}

/// The whole bytes in a number followed by `B`, `kB`, `MB`, `GB`, `TB`, `PB`, `EB`, `ZB` or `YB`, each 1024 of the last.
///
/// ```sql
/// parse_presto_data_size('2.3MB') => 2411724
/// parse_presto_data_size('1 GB') => error
/// ```
#[udf(total)]
fn parse_presto_data_size(text: &str) -> Result<Decimal<38, 0>, &'static str> {
    const UNITS: [&str; 9] = ["B", "kB", "MB", "GB", "TB", "PB", "EB", "ZB", "YB"];
    let number = text.trim_end_matches(|last: char| last.is_ascii_alphabetic());
    let power = UNITS.iter().position(|unit| *unit == &text[number.len()..]).ok_or("the unit is not known")?;
    let bytes = scaled(number, 1 << (10 * power)).ok_or("a number of at most 38 digits must come before the unit")?;
    Decimal::from_unscaled(bytes).map_err(|_| "the size has more than 38 digits")
}

/// Digits with an optional point, times `unit`, rounded down.
fn scaled(number: &str, unit: i128) -> Option<i128> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digit = |byte: u8| char::from(byte).to_digit(10).map(i128::from);
    let part = fraction.bytes().rev().try_fold(0, |carry, byte| Some((digit(byte)? * unit + carry) / 10))?;
    let count = whole.bytes().try_fold(0_i128, |count, byte| count.checked_mul(10)?.checked_add(digit(byte)?))?;
    count.checked_mul(unit)?.checked_add(part).filter(|_| whole.len() + fraction.len() > 0)
}
