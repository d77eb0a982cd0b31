//! From the syntax of RE2 to that of the `regex` crates, where they differ.

/// The pattern with the same meaning. One that is malformed stays so.
///
/// In RE2, `\d`, `\s`, `\w` and `\b` know only ASCII, `\Q` starts literal text, a `{` that starts no count is a
/// character, and a class has neither nested classes nor set operators.
pub fn translate(mut rest: &str) -> String {
    let (mut out, mut in_class) = (String::new(), false);
    while let Some(character) = rest.chars().next() {
        let kept = match character {
            '\\' => {
                rest = escape(&rest[1..], &mut out);
                continue;
            }
            '[' if !in_class => {
                in_class = true;
                // A `]` straight after the opening is a member.
                ["[^]", "[]"].iter().find(|start| rest.starts_with(*start)).map_or(1, |start| start.len())
            }
            '[' => named_class(rest),
            ']' => {
                in_class = false;
                1
            }
            '&' | '~' if in_class => 0,
            '{' if !in_class => count(rest),
            other => other.len_utf8(),
        };
        out.push_str(if kept == 0 { "\\" } else { "" });
        let (token, after) = rest.split_at(kept.max(1));
        out.push_str(token);
        rest = after;
    }
    out
}

/// The length of the `[:alpha:]` that the text starts with, or 0.
fn named_class(text: &str) -> usize {
    let Some(name) = text.strip_prefix("[:") else { return 0 };
    let after = name.trim_start_matches(|letter: char| letter.is_ascii_lowercase() || letter == '^');
    after.strip_prefix(":]").map_or(0, |after| text.len() - after.len())
}

/// The length of the `{2}`, `{2,}` or `{2,3}` that the text starts with, or 0.
fn count(text: &str) -> usize {
    let is_digit = |character: char| character.is_ascii_digit();
    let after = text[1..].trim_start_matches(is_digit);
    let after = after.strip_prefix(',').map_or(after, |most| most.trim_start_matches(is_digit));
    after.strip_prefix('}').filter(|_| text[1..].starts_with(is_digit)).map_or(0, |after| text.len() - after.len())
}

/// Appends the escape whose backslash came just before the text, and gives the text after it.
fn escape<'a>(text: &'a str, out: &mut String) -> &'a str {
    let (name, rest) = text.split_at(text.ceil_char_boundary(1));
    if name == "Q" {
        let (literal, after) = rest.split_once("\\E").unwrap_or((rest, ""));
        out.push_str(&regex_syntax::escape(literal));
        return after;
    }
    if matches!(name, "p" | "P" | "x")
        && let Some(braced) = rest.strip_prefix('{')
        && let Some((inside, after)) =
            braced.split_once(['}', '\\']).filter(|(inside, _)| braced[inside.len()..].starts_with('}'))
    {
        let (name, inside) = match (name, inside.strip_prefix('^')) {
            ("p", Some(class)) => ("P", class),
            ("P", Some(class)) => ("p", class),
            _ => (name, inside),
        };
        out.extend(["\\", name, "{", inside, "}"]);
        return after;
    }
    // `\1` alone would be a backreference, which stays an error.
    let digits = text.bytes().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
    if let Ok(code) = u32::from_str_radix(&text[..digits], 8)
        && (digits > 1 || code == 0)
    {
        out.push_str(&format!("\\x{{{code:x}}}"));
        return &text[digits..];
    }
    out.extend(match name {
        "d" => ["[0-9]", ""],
        "D" => ["[^0-9]", ""],
        "s" => [r"[\t\n\f\r\x20]", ""],
        "S" => [r"[^\t\n\f\r\x20]", ""],
        "w" => ["[0-9A-Za-z_]", ""],
        "W" => ["[^0-9A-Za-z_]", ""],
        "b" => [r"(?-u:\b)", ""],
        "B" => [r"(?-u:\B)", ""],
        "<" | ">" => [name, ""],
        _ => ["\\", name],
    });
    rest
}

#[cfg(test)]
mod tests {
    use regex::Regex;

    use super::translate;

    #[test]
    fn patterns_mean_what_they_do_in_re2() {
        let cases = [
            (r#"{"a":\d{1,2}}"#, r#"x{"a":12}"#, Some(r#"{"a":12}"#)),
            ("a{,2}", "aa{,2}", Some("a{,2}")),
            (r"\Q.*\E+", "a.**", Some(".**")),
            ("[[a]+", "x[a]", Some("[a")),
            ("[]a]+", "x]a", Some("]a")),
            ("[a-c&&x]+", "b&x", Some("b&x")),
            (r"[[:digit:]\s-]+", "a1 -b", Some("1 -")),
            (r"\<\101\>", "<A>", Some("<A>")),
            (r"\p{^L}\x{e9}", "a1é", Some("1é")),
            (r"\w\b", "é٣", None),
        ];
        for (pattern, text, found) in cases {
            assert_eq!(Regex::new(&translate(pattern)).unwrap().find(text).map(|found| found.as_str()), found);
        }
        for malformed in ["a\\", r"(a)\1", "[a", r"\p{L"] {
            assert!(Regex::new(&translate(malformed)).is_err(), "{malformed}");
        }
    }
}
