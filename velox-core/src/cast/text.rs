//! Casts to and from VARCHAR and VARBINARY.

use super::integer_text::{integer_text, parsing_integers};
use super::numbers::{Given, Wanted, rounding};
use super::route::Router;
use super::scalar::loops;
use super::{Cast, CastMode};
use crate::function::mapping::{BinaryWriter, Displayed, StringWriter, Write, written};
use crate::types::{TimeUnit, Type};
use crate::value::Uuid;
use crate::value::time::{Date, IntervalDayTime, IntervalYearMonth, Time, Timestamp, ZonedTimestamp};

impl Router<'_> {
    pub(super) fn printing(self, from: &Type) -> Option<Cast> {
        let text = &Type::Varchar;
        let cast = match from {
            Type::Varbinary => {
                return self.scalar(from, text, loops!(|bytes: &[u8]| str::from_utf8(bytes)));
            }
            Type::TinyInt | Type::SmallInt | Type::Integer => self.through(from, &Type::BigInt, text),
            Type::TimestampInZone(..) => self.through(from, &Type::TimestampTzNanos, text),
            _ => self.scalar(
                from,
                text,
                match from {
                    Type::Boolean => loops!(|value: bool| if value { "true" } else { "false" }),
                    Type::BigInt => loops!(|value: i64| integer_text(value)),
                    Type::Real => loops!(|value: f32| float_text(value)),
                    Type::Double => loops!(|value: f64| float_text(value)),
                    Type::Decimal(_) => loops!(|value: Given| written(
                        move |out: &mut StringWriter| out.push_str(value.to_text().as_str())
                    )),
                    Type::Uuid => loops!(|value: Uuid| Displayed(value)),
                    Type::Date => loops!(|value: Date| Displayed(value)),
                    Type::Time => loops!(|value: Time| Displayed(value)),
                    Type::Timestamp(TimeUnit::Micro) => {
                        loops!(|value: Timestamp<6>| Displayed(value))
                    }
                    Type::Timestamp(TimeUnit::Nano) => {
                        loops!(|value: Timestamp<9>| Displayed(value))
                    }
                    Type::TimestampTz => loops!(|value: ZonedTimestamp<3>| Displayed(value)),
                    Type::TimestampTzNanos => loops!(|value: ZonedTimestamp<9>| Displayed(value)),
                    Type::IntervalDayTime => loops!(|value: IntervalDayTime| Displayed(value)),
                    Type::IntervalYearMonth => loops!(|value: IntervalYearMonth| Displayed(value)),
                    _ => return None,
                },
            ),
        };
        Some(cast?.failing_if(false))
    }

    pub(super) fn parsing(self, to: &Type) -> Option<Cast> {
        let text = &Type::Varchar;
        let loops = match to {
            Type::TinyInt | Type::SmallInt | Type::Integer => {
                return self.through(text, &Type::BigInt, to);
            }
            Type::Boolean => loops!(|text: &str| parse_boolean(text)),
            Type::BigInt => return Some(parsing_integers(self.settings.cpu)),
            Type::Real => loops!(|text: &str| parse_float::<f32>(text)),
            Type::Double => loops!(|text: &str| parse_float::<f64>(text)),
            Type::Decimal(_) if self.mode == CastMode::Exact => {
                loops!(|text: &str, out: Wanted| out.parse(text, rounding(true)))
            }
            Type::Decimal(_) => loops!(|text: &str, out: Wanted| out.parse(text, rounding(false))),
            Type::Varbinary => loops!(|text: &str| text.as_bytes()),
            Type::Uuid => loops!(|text: &str| text.parse::<Uuid>()),
            Type::Date => loops!(|text: &str| text.parse::<Date>()),
            Type::Time => loops!(|text: &str| text.parse::<Time>()),
            Type::IntervalDayTime => loops!(|text: &str| text.parse::<IntervalDayTime>()),
            Type::IntervalYearMonth => loops!(|text: &str| text.parse::<IntervalYearMonth>()),
            _ => return self.between_times(text, to),
        };
        self.scalar(text, to, loops)
    }

    pub(super) fn uuid_bytes(self, from: &Type, to: &Type) -> Option<Cast> {
        if *from == Type::Uuid {
            let bytes =
                loops!(|value: Uuid| written(move |out: &mut BinaryWriter| out.extend_from_slice(&value.to_bytes())));
            return Some(self.scalar(from, to, bytes)?.failing_if(false));
        }
        self.scalar(
            from,
            to,
            loops!(|bytes: &[u8]| bytes.try_into().map(Uuid::from_bytes).map_err(|_| "a UUID has 16 bytes")),
        )
    }
}

#[inline(always)]
fn parse_boolean(text: &str) -> Result<bool, &'static str> {
    let is_one_of = |spellings: [&str; 3]| spellings.iter().any(|spelling| text.eq_ignore_ascii_case(spelling));
    match is_one_of(["true", "t", "1"]) {
        false if !is_one_of(["false", "f", "0"]) => Err("expected true, false, t, f, 1 or 0"),
        value => Ok(value),
    }
}

#[inline(always)]
fn parse_float<F: std::str::FromStr>(text: &str) -> Result<F, &'static str> {
    let text = text.trim_ascii();
    // Rust would also read `inf` and `nan`, which are more often words than numbers.
    let is_other_word = text.ends_with(|last: char| last.is_ascii_alphabetic())
        && !text.ends_with("Infinity")
        && !text.ends_with("NaN");
    text.parse().ok().filter(|_| !is_other_word).ok_or("not a number")
}

/// The fewest digits that read back the same, laid out as Presto does: `0.001` to `9999999.0`
/// plainly, and others as `1.0E7`.
#[inline(always)]
fn float_text<F: zmij::Float + Into<f64> + Copy>(value: F) -> impl Write<Shape = String> {
    written(move |out: &mut StringWriter| match value.into() {
        f64::INFINITY => out.push_str("Infinity"),
        f64::NEG_INFINITY => out.push_str("-Infinity"),
        wide if wide.is_nan() || wide == 0.0 || (1e-3..1e7).contains(&wide.abs()) => {
            out.push_str(zmij::Buffer::new().format(value))
        }
        _ => push_scientific(zmij::Buffer::new().format_finite(value), out),
    })
}

/// Rewrites a number that is not zero, with or without an exponent, to have one digit before the point.
fn push_scientific(number: &str, out: &mut StringWriter) {
    let (mantissa, exponent) = number.split_once('e').unwrap_or((number, "0"));
    let magnitude = mantissa.trim_start_matches('-');
    let significant = magnitude.trim_start_matches(['0', '.']);
    let (point, first) =
        (magnitude.find('.').unwrap_or(magnitude.len()) as i32, (magnitude.len() - significant.len()) as i32);
    let exponent = exponent.parse().unwrap_or(0) + point - first - i32::from(first < point);
    let (lead, rest) = significant.trim_end_matches(['0', '.']).split_at(1);
    let (before, after) = rest.split_once('.').unwrap_or((rest, if rest.is_empty() { "0" } else { "" }));
    for piece in [
        &mantissa[..mantissa.len() - magnitude.len()],
        lead,
        ".",
        before,
        after,
        "E",
        itoa::Buffer::new().format(exponent),
    ] {
        out.push_str(piece);
    }
}
