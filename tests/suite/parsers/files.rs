//! CSV and JSON Lines.

use velox_core::Error;
use velox_core::types::RowType;
use velox_core::vector::{Batch, Flat};
use velox_io::{OutputFile, WriteOptions};
use velox_sql::Session;

use super::mutators;
use crate::slt::text_rows;

fn read(session: &Session, path: &std::path::Path) -> Result<Vec<Vec<String>>, Error> {
    text_rows(session.query(&format!("SELECT * FROM '{}'", path.display()))?)
}

#[test]
fn a_damaged_file_is_read_or_refused() {
    let tables: &[&str] = &[
        "id,name,price,day\n1,\"a, \"\"b\"\"\",19.99,2024-01-31\n2,,\"1,234.50\",2024-02-29 10:00:00Z\n",
        "Title\r\n\r\na; b; c;\r\n1,5; \"x\r\ny\"; 31.01.2024;\r\n-2e3; é; 1 Jan 2024;\r\n",
    ];
    let lines: &[&str] = &[
        "{\"a\": 1, \"b\": [{\"c\": \"2024-01-31\"}, null]}\n{\"a\": 2.5e3, \"b\": [], \"\\u00e9\": {\"d\": true}}\n",
    ];
    let (session, folder) = (Session::new().unwrap(), tempfile::tempdir().unwrap());
    for mut mutator in mutators() {
        for (name, samples) in [("t.csv", tables), ("t.jsonl", lines)] {
            let (path, mut accepted) = (folder.path().join(name), 0);
            for text in mutator.texts(samples, 300) {
                std::fs::write(&path, &text).unwrap();
                let rows = read(&session, &path);
                assert!(!matches!(rows, Err(Error::Panic(_))), "VELOX_SEED={}: {text:?}: {rows:?}", mutator.seed);
                accepted += usize::from(rows.is_ok());
            }
            assert!((30..300).contains(&accepted), "{accepted} of the files like {name} were read");
        }
    }
}

#[test]
fn any_text_survives_csv() {
    let samples = ["", " ", "a", "a, b", "12", "1.5", "true", "2024-01-31", "sep=;", "\"x\"\r\n"];
    let (session, folder) = (Session::new().unwrap(), tempfile::tempdir().unwrap());
    for mut mutator in mutators() {
        for _ in 0..100 {
            let (width, len) = (mutator.random.usize(1..4), mutator.random.usize(1..5));
            let mut cell = || Some(mutator.text(&samples)).filter(|_| mutator.random.usize(..4) > 0);
            let columns: Vec<Vec<_>> = (0..width).map(|_| (0..len).map(|_| cell()).collect()).collect();
            let row = |row: usize| columns.iter().map(|column| column[row].clone().unwrap_or("NULL".into())).collect();
            let expected: Vec<Vec<String>> = (0..len).map(row).collect();
            let schema: RowType = ["a varchar", "b varchar", "c varchar"][..width].join(", ").parse().unwrap();
            let vectors = columns.iter().map(|column| Flat::of(column.iter().map(Option::as_deref)).into());
            let batch = Batch::new(vectors.collect(), len);
            for path in ["t.csv", "t.tsv"].map(|name| folder.path().join(name)) {
                let mut file = OutputFile::create(&path, &schema, &WriteOptions::default()).unwrap();
                file.write(&batch).unwrap();
                file.finish().unwrap();
                let written = std::fs::read_to_string(&path).unwrap();
                assert_eq!(read(&session, &path).as_ref(), Ok(&expected), "VELOX_SEED={}: {written:?}", mutator.seed);
            }
        }
    }
}
