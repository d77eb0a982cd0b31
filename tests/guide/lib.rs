//! The README and the pages of `docs` as doctests. `build.rs` joins each Rust block with the SQL examples below it.

use udfs as _;
use velox_core::function::Registry;
use velox_sql::Session;
use velox_testing::Example;

include!(concat!(env!("OUT_DIR"), "/pages.rs"));

/// Runs `examples` with the standard functions and those of `module`, which replace any of the same name.
pub fn run(module: &str, examples: &str) {
    let own = Registry::linked_in(|origin| origin == module).unwrap();
    let registry = Registry::linked_from(|library| library == "udfs").unwrap().shadowed_by(&own);
    let function = own.functions().next().expect("the examples are of a function");
    let mut session = Session::with_registry(registry.into());
    for line in examples.lines() {
        let Some((sql, expected)) = line.rsplit_once(" => ") else {
            session.execute(line).unwrap();
            continue;
        };
        let example = Example { function: function.clone(), sql: sql.into(), expected: Some(expected.into()) };
        example.check(example.run(&session)).unwrap_or_else(|flaw| panic!("{flaw}"));
    }
}
