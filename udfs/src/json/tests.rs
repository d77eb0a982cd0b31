//! The scanner against serde_json, on generated values whose tokens fall on every side of a block's edge.

use proptest::prelude::*;
use serde_json::Value;
use velox_core::function::mapping::Writer;
use velox_core::prelude::{Json, StringWriter};

use super::Scratch;
use super::path::Member;

const TEXT: &str = r#"[a-c "\\\n{}\[\],:é😀]{0,24}"#;

fn values() -> impl Strategy<Value = Value> {
    let scalars = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        TEXT.prop_map(Value::from),
    ];
    scalars.prop_recursive(4, 40, 6, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..6).prop_map(Value::from),
            prop::collection::btree_map(TEXT, inner, 0..6).prop_map(Value::from_iter),
        ]
    })
}

fn check_members(cursor: super::cursor::Cursor<'_, '_>, value: &Value) {
    assert_eq!(serde_json::from_str::<Value>({ cursor }.value().unwrap()).unwrap(), *value);
    let members: Vec<_> = match value {
        Value::Object(object) => object.iter().map(|(key, value)| (key.clone(), None, value)).collect(),
        Value::Array(array) => (0..).zip(array).map(|(index, value)| (String::new(), Some(index), value)).collect(),
        Value::String(text) => return assert_eq!(cursor.scalar().unwrap(), *text),
        _ => Vec::new(),
    };
    assert_eq!(cursor.size(), Some(members.len()));
    for (key, index, value) in members {
        let mut inner = cursor;
        inner.enter(&Member { key: key.into(), index }).unwrap();
        check_members(inner, value);
    }
}

fn normal_form(text: &str, scratch: &mut Scratch) -> String {
    StringWriter::capture(|out| super::normalize(text, scratch, out))
}

/// Tokens, and near misses of them.
fn token_soup() -> impl Strategy<Value = String> {
    let tokens = [
        "[",
        "]",
        "{",
        "}",
        ",",
        ",",
        ",",
        ":",
        " ",
        "\n",
        "\x0b",
        "1",
        "-0",
        "01",
        "1.",
        "1.5e+3",
        "1e",
        "-",
        "true",
        "nul",
        "\"a\"",
        "\"b\":",
        "\"a,]\"",
        "\"\\u00e9\"",
        "\"\\x\"",
        "\"\\ud800\"",
        "\"\t\"",
        "\"",
        "é",
        "[]",
        "{}",
    ];
    prop::collection::vec(prop::sample::select(tokens.to_vec()), 0..3).prop_map(|tokens| tokens.concat())
}

proptest! {
    #![proptest_config(crate::testing::config())]

    #[test]
    fn every_member_is_found_and_the_normal_form_keeps_the_value(value in values(), indent in 0..64_usize) {
        let mut scratch = Scratch::default();
        let texts = [format!("{:indent$}{value:#}", ""), value.to_string()];
        for text in &texts {
            check_members(scratch.index.open(text).unwrap(), &value);
        }
        let [pretty, compact] = texts.map(|text| normal_form(&text, &mut scratch));
        prop_assert_eq!(serde_json::from_str::<Value>(&pretty).unwrap(), value);
        prop_assert_eq!(pretty, compact);
    }

    #[test]
    fn parsing_takes_what_serde_does(value in values(), changes in prop::array::uniform16((any::<prop::sample::Index>(), 0..2_usize, token_soup()))) {
        let mut scratch = Scratch::default();
        for (place, removed, added) in changes {
            let mut text = value.to_string();
            let start = text.ceil_char_boundary(place.index(text.len() + 1));
            text.replace_range(start..text.ceil_char_boundary(start + removed), &added);
            let normal: Option<String> = StringWriter::capture(|out| super::normalize(&text, &mut scratch, out));
            prop_assert_eq!(normal.is_some(), Json::parse(&text).is_ok(), "{}", text);
            if let (Some(normal), Ok(value)) = (normal, serde_json::from_str::<Value>(&text)) {
                prop_assert_eq!(normal_form(&normal, &mut scratch), &*normal);
                prop_assert_eq!(serde_json::from_str::<Value>(&normal).unwrap(), value);
            }
        }
    }

    #[test]
    fn a_list_has_the_elements_that_a_cursor_finds(count in 0..30_usize, soup in prop::array::uniform16(token_soup()), indent in 0..64_usize) {
        let mut scratch = Scratch::default();
        for soup in soup.iter().map(String::as_str).chain(["1"]) {
            let text = format!("[{:indent$}{}{soup}]", "", "123, \"a, b\",".repeat(count));
            let list = scratch.index.list(&text, 0..=u8::MAX);
            let Some(listed) = list.map(|list| (0..list.count()).map(|index| list.nth(index).unwrap()).map(|start| list.token(start)).collect::<Vec<_>>()) else {
                prop_assert_ne!(soup, "1");
                continue;
            };
            let mut walked = Vec::new();
            let ended = scratch.index.open(&text).unwrap().any(|mut element| {
                walked.extend(element.value());
                false
            });
            prop_assert_eq!((ended, walked), (Some(false), listed));
        }
    }

    #[test]
    fn malformed_text_never_panics_and_is_never_returned_as_json(text in r#"[{\[]["a1\\u,:{}\[\] é]{0,90}[}\]]"#) {
        let mut scratch = Scratch::default();
        for path in ["$", "$.a", "$[0]", "$[-1][1]", "$..*"] {
            let extract = |out: &mut StringWriter| super::extract::extract(&text, &path.parse().unwrap(), &mut scratch, out);
            let found: Option<String> = StringWriter::capture(extract);
            prop_assert!(found.is_none_or(|json| Json::parse(json).is_ok()));
        }
    }
}

#[test]
fn depth_has_no_limit() {
    let deep = "{\"a\":[".repeat(50_000) + &"]}".repeat(50_000);
    assert_eq!(normal_form(&deep, &mut Scratch::default()), deep);
}
