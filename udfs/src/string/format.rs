//! `format`, with the specifiers of Java's `Formatter`.

use std::str::FromStr;

use velox_core::prelude::*;
use velox_core::types::Type;

use super::digits::Digits;
use super::{TextError, characters, checked_size};

/// Literal text, and the specifier after it.
struct Template(Vec<(String, Option<Specifier>)>);

/// `%[argument$][flags][width][.precision]conversion`
struct Specifier {
    argument: usize,
    flags: Box<str>,
    width: usize,
    precision: Option<usize>,
    conversion: char,
}

const MALFORMED: TextError = TextError::Other(
    "a specifier is `%[argument$][flags][width][.precision]` and one of `sSdfeExXob`, or is `%%` or `%n`",
);

/// The number that the text starts with, if any, which is then passed.
fn number(text: &mut &str) -> Result<Option<usize>, TextError> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    *text = rest;
    Ok((!digits.is_empty()).then(|| checked_size(digits.parse().unwrap_or(usize::MAX))).transpose()?)
}

impl Specifier {
    /// Reads what follows a `%`. `next` is the argument of the next specifier that names none.
    fn read(text: &mut &str, next: &mut usize) -> Result<Self, TextError> {
        let mut ahead = *text;
        let argument = match (number(&mut ahead)?, ahead.strip_prefix('$')) {
            (Some(position), Some(rest)) => {
                *text = rest;
                position.checked_sub(1).ok_or(TextError::Other("arguments count from 1"))?
            }
            _ => std::mem::replace(next, *next + 1),
        };
        let (flags, mut rest) = text.split_at(text.bytes().take(6).take_while(|flag| b"-+ 0,(".contains(flag)).count());
        let (width, mut precision) = (number(&mut rest)?.unwrap_or(0), None);
        if let Some(digits) = rest.strip_prefix('.') {
            rest = digits;
            precision = Some(number(&mut rest)?.ok_or(MALFORMED)?);
        }
        let conversion = rest.chars().next().ok_or(MALFORMED)?;
        let (allowed, has_precision) = match conversion {
            's' | 'S' | 'b' => ("-", true),
            'x' | 'X' | 'o' => ("-0", false),
            'd' => ("-+ 0,(", false),
            'f' => ("-+ 0,(", true),
            'e' | 'E' => ("-+ 0(", true),
            _ => return Err(MALFORMED),
        };
        if !flags.chars().all(|flag| allowed.contains(flag)) || precision.is_some() && !has_precision {
            return Err(TextError::Other("a specifier has a flag or a precision that its conversion does not take"));
        }
        *text = &rest[1..];
        Ok(Self { argument, flags: flags.into(), width, precision, conversion })
    }

    /// The text of a value, and the bytes of its sign if zeros may follow that.
    fn convert(&self, value: Option<Any<'_>>) -> Result<(String, Option<usize>), TextError> {
        let cut = |text: &str| {
            (text[..self.precision.map_or(text.len(), |count| characters::offset(text, count))].into(), None)
        };
        let Some(value) = value else { return Ok(cut(if self.conversion == 'b' { "false" } else { "null" })) };
        let (ty, text) = (value.ty(), value.to_string());
        let bits = || text.parse::<i64>().expect("an integer prints as one");
        Ok(match self.conversion {
            's' | 'S' => cut(&text),
            'b' if *ty == Type::Boolean => cut(&text),
            'x' | 'X' if ty.is_integer() => (format!("{:x}", bits()), Some(0)),
            'o' if ty.is_integer() => (format!("{:o}", bits()), Some(0)),
            'd' if ty.is_integer() => self.signed(&text, 0),
            'f' | 'e' | 'E' if ty.is_integer() || ty.is_float() || matches!(ty, Type::Decimal(_)) => {
                self.signed(&text, self.precision.unwrap_or(6))
            }
            _ => return Err(TextError::Other("an argument is not of a type that its specifier takes")),
        })
    }

    fn signed(&self, number: &str, places: usize) -> (String, Option<usize>) {
        let magnitude = number.trim_start_matches('-');
        let (before, after) = match number.starts_with('-') {
            true if self.flags.contains('(') => ("(", ")"),
            true => ("-", ""),
            false => (["+", " "].into_iter().find(|sign| self.flags.contains(sign)).unwrap_or(""), ""),
        };
        let digits = Digits::of(magnitude).map(|digits| match self.conversion {
            'e' | 'E' => digits.scientific(places),
            _ => digits.fixed(places, self.flags.contains(',')),
        });
        ([before, digits.as_deref().unwrap_or(magnitude), after].concat(), digits.map(|_| before.len()))
    }

    fn write(&self, value: Option<Any<'_>>, out: &mut StringWriter) -> Result<(), TextError> {
        let (text, sign) = self.convert(value)?;
        let text = if self.conversion.is_uppercase() { text.to_uppercase() } else { text };
        let missing = self.width.saturating_sub(characters::count(&text));
        checked_size(out.as_mut_str().len() + text.len() + missing)?;
        let (before, filler) = match sign {
            _ if self.flags.contains('-') => (text.len(), b' '),
            Some(sign) if self.flags.contains('0') => (sign, b'0'),
            _ => (0, b' '),
        };
        out.push_str(&text[..before]);
        out.fill_ascii(missing, |space| space.fill(filler));
        out.push_str(&text[before..]);
        Ok(())
    }
}

impl FromStr for Template {
    type Err = TextError;

    fn from_str(mut rest: &str) -> Result<Self, TextError> {
        let (mut parts, mut literal, mut next) = (Vec::new(), String::new(), 0);
        while let Some((before, after)) = rest.split_once('%') {
            literal.push_str(before);
            rest = after;
            if let Some(after) = rest.strip_prefix(['%', 'n']) {
                literal.push(if rest.starts_with('n') { '\n' } else { '%' });
                rest = after;
            } else if parts.len() < 1000 {
                parts.push((std::mem::take(&mut literal), Some(Specifier::read(&mut rest, &mut next)?)));
            } else {
                return Err(TextError::Other("a format has at most 1,000 specifiers"));
            }
        }
        parts.push((literal + rest, None));
        Ok(Self(parts))
    }
}

/// The format, with an argument in the place of each specifier: `%[argument$][flags][width][.precision]conversion`.
///
/// The conversions are Java's: `s` for any value, `b` for a boolean, `d`, `x` and `o` for an integer, and `f` and `e`
/// for any number; `S`, `X` and `E` give upper case. The flags are `-` to pad on the right, `0` to pad with zeros, `,`
/// for groups, `+` or a space before a positive number, and `(` for brackets around a negative one. `%%` is a percent
/// sign and `%n` a new line. For dates and times, use `%s` or `date_format`.
///
/// ```sql
/// format('%s has %d%%', 'Ada', 99) => Ada has 99%
/// format('%,.2f and %+08.1f', 1234567.895, 2.25e0) => 1,234,567.90 and +00002.3
/// format('[%-5s|%5.2S|%04X|%(d]', 'é', 'abc', 255, -7) => [é    |   AB|00FF|(7)]
/// format('%2$s %1$.1e %3$s', 12345, DATE '2027-01-02', NULL) => 2027-01-02 1.2e+04 null
/// format('%d', 1.5) => error
/// format('%s %s', 1) => error
/// format('%999999999s', 1) => error
/// ```
#[udf(name = "format")]
fn format_values(
    format: Prepared<'_, Template>,
    arguments: Variadic<'_, Option<Any<'_>>>,
    out: &mut StringWriter,
) -> Result<(), TextError> {
    for (literal, specifier) in &format.get().0 {
        out.push_str(literal);
        if let Some(specifier) = specifier {
            specifier.write(
                arguments.get(specifier.argument).ok_or(TextError::Other("a specifier has no argument"))?,
                out,
            )?;
        }
    }
    Ok(())
}
