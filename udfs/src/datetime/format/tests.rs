use proptest::prelude::*;
use velox_core::prelude::*;

use super::{Format, JodaFormat, MySqlFormat};
use crate::datetime::moment::Moment;

fn joda(text: &str) -> Format {
    text.parse::<JodaFormat>().unwrap().0
}

fn mysql(text: &str) -> Format {
    text.parse::<MySqlFormat>().unwrap().0
}

fn print(format: &Format, moment: impl Moment) -> String {
    StringWriter::capture(|out| format.print(moment, out))
}

/// From the year -1200 to 11400.
fn timestamps() -> impl Strategy<Value = Timestamp> {
    (-100_000_000_000_000_000i64..300_000_000_000_000_000).prop_map(Timestamp::from_micros)
}

proptest! {
    #![proptest_config(crate::testing::config())]

    #[test]
    fn the_stencil_prints_what_the_items_do(moment in timestamps()) {
        for mut format in [mysql("%Y-%m-%d %T.%f"), mysql("%d.%m.%y"), joda("YYYYMMdd'T'ss.SSS"), joda("HH:mm")] {
            let stencilled = print(&format, moment);
            assert!(format.stencil.take().is_some());
            assert_eq!(stencilled, print(&format, moment));
        }
    }

    #[test]
    fn printed_text_reads_back(moment in timestamps()) {
        for text in ["y-M-d H:m:s.SSSSSS", "G Y D K a m s SSSSSSSSSSS", "x w EEEE k m s SSSSSS", "d MMMM yyyy, h a mmss SSSSSS"] {
            let format = joda(text);
            assert_eq!(format.parse(&print(&format, moment)), Ok((moment.local(), None)));
        }
    }

    #[test]
    fn no_text_or_format_panics(format in "[GCYxyweEDMdaKhHkmsSzZ'é ]{0,6}", text in "[-+:0-9ZJanPMé ]{0,14}") {
        if let Ok(JodaFormat(format)) = format.parse() {
            let read = format.parse(&text).map(|(local, _)| local.date);
            assert_eq!(read.and_then(|date| Ok(date.to_string().parse()?)), read);
        }
    }
}

#[test]
fn missing_fields_have_defaults() {
    let read = |text, format| mysql(format).parse(text).unwrap().0.to_string();
    assert_eq!(read("02-29", "%m-%d"), "2000-02-29 00:00:00.000");
    assert_eq!(read("12", "%h"), "1970-01-01 00:00:00.000");
    assert_eq!(read("69", "%y"), "2069-01-01 00:00:00.000");
    assert_eq!(read("70", "%y"), "1970-01-01 00:00:00.000");
}

#[test]
fn a_mismatch_says_what_was_expected_and_where() {
    let error = mysql("é%Y-%m").parse("é2024-13").unwrap_err();
    assert_eq!(error.to_string(), "expected a month from 1 to 12 at character 7");
}
