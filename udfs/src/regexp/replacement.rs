//! The replacement text of `regexp_replace`.

use std::str::FromStr;

use super::Pattern;

pub struct Replacement(Vec<Part>);

enum Part {
    Text(String),
    /// The digits after `$`. As many as name a group are its number, and the rest are text.
    Numbered(String),
    Named(String),
}

impl FromStr for Replacement {
    type Err = &'static str;

    fn from_str(mut rest: &str) -> Result<Self, Self::Err> {
        let mut parts = Vec::new();
        while !rest.is_empty() {
            let (part, length) = if let Some(escaped) = rest.strip_prefix('\\') {
                let character = escaped.chars().next().ok_or("the replacement ends in a backslash")?;
                let part = if character.is_ascii_digit() { Part::Numbered } else { Part::Text };
                (part(character.into()), 1 + character.len_utf8())
            } else if let Some(named) = rest.strip_prefix("${") {
                let (name, _) = named.split_once('}').ok_or("the replacement has `${` without `}`")?;
                (Part::Named(name.into()), name.len() + 3)
            } else if let Some(numbered) = rest.strip_prefix('$') {
                let digits = numbered.bytes().take_while(u8::is_ascii_digit).count();
                (digits > 0)
                    .then_some(())
                    .ok_or("`$` in a replacement starts a group; write `\\$` for a dollar sign")?;
                (Part::Numbered(numbered[..digits].into()), digits + 1)
            } else {
                let length = rest.find(['\\', '$']).unwrap_or(rest.len());
                (Part::Text(rest[..length].into()), length)
            };
            parts.push(part);
            rest = &rest[length..];
        }
        // A group can be empty, so the limit on the result's length does not bound this work.
        if parts.iter().filter(|part| !matches!(part, Part::Text(_))).count() > 1000 {
            return Err("a replacement can name groups at most 1,000 times");
        }
        Ok(Self(parts))
    }
}

impl Replacement {
    pub fn has_groups(&self) -> bool {
        self.0.iter().any(|part| !matches!(part, Part::Text(_)))
    }

    /// Emits the replacement of one match, whose groups `group` gives.
    #[inline]
    pub fn for_each_part<'t>(
        &self,
        pattern: &Pattern,
        group: impl Fn(usize) -> Option<&'t str>,
        mut emit: impl FnMut(&str) -> Result<(), String>,
    ) -> Result<(), String> {
        for part in &self.0 {
            match part {
                Part::Text(text) => emit(text)?,
                Part::Named(name) => emit(group(pattern.named_group(name)?).unwrap_or_default())?,
                Part::Numbered(digits) => {
                    let number = |length: usize| pattern.group(digits[..length].parse().unwrap_or(i64::MAX));
                    let length =
                        (2..=digits.len().min(9)).take_while(|length| number(*length).is_ok()).last().unwrap_or(1);
                    emit(group(number(length)?).unwrap_or_default())?;
                    emit(&digits[length..])?;
                }
            }
        }
        Ok(())
    }
}
