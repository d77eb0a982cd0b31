//! Expressions, functions, results, and what is refused.

use crate::{gives, refuses, run, run_with};

#[test]
fn expressions_have_their_values() {
    for (expression, value) in [
        ("1 + 2 * 3 - 7 / 2 % 2", "6"),
        ("2.0 * 3.0 ^ 2.0 + .5", "18.5"),
        ("true or false and false", "true"),
        ("not 1 > 2 and exists {a: 1}.a and not exists {a: 1}.b", "true"),
        ("false and 1 / 0 == 1", "false"),
        (r#"if {}.x then 1 else if "a/b" =~ /^a\/\w$/ then 2 else 3"#, "2"),
        (
            r#""\x41\"${1 + 1}\${ ${1h90m} ${2025-01-02T03:04:05.60+01:00}" + "!""#,
            r#"A"2${ 2h30m 2025-01-02T02:04:05.6Z!"#,
        ),
        (r#"{"a b": [4, 5]}["a b"][1]"#, "5"),
        ("((a, b=2) => { c = a * b\n return c + 1 })(a: 3)", "7"),
        ("3 |> ((v=<-, by) => v * by)(by: 4)", "12"),
        (r#"int(v: -2.9) + int(v: "40") + int(v: 1us) + int(v: time(v: 5))"#, "1043"),
        (r#"contains(value: "b", set: ["a", "b"]) and strings.hasPrefix(v: "pump", prefix: "pu")"#, "true"),
        ("date.add(d: 1mo, to: 2024-01-31)", "2024-02-29 00:00"),
        (r#"date.hour(t: 2025-07-01T12:00:00Z, location: timezone.location(name: "Asia/Tokyo"))"#, "21"),
        ("date.truncate(t: 2025-06-04T10:00:00Z, unit: 1mo)", "2025-06-01 00:00"),
        (r#"velox.length("née") + strpos(text: "abc", needle: "c")"#, "6"),
        ("vat(net: 100, rate: 0.19)", "19.00"),
    ] {
        gives(&format!("array.from(rows: [{{x: {expression}}}])"), &[&format!("| x: {value}")]);
    }
}

#[test]
fn a_function_sees_the_variables_before_it() {
    gives("a = 1\nf = (b) => ({a, b})\na = 5\nb = a\narray.from(rows: [f(b)])", &["| a b: 1 5"]);
}

#[test]
fn results_are_named() {
    let outputs = run(r#"flow |> yield(name: "rows") |> count() |> yield(name: "counts")  flow |> sum()"#);
    assert_eq!(outputs.iter().map(|output| output.name()).collect::<Vec<_>>(), ["rows", "counts", "_result"]);
    refuses("flow\nflow |> yield()", "two results named `_result`", "yield");
    refuses("x = flow", "no result", "");
    gives(r#"flow |> findColumn(fn: (key) => true, column: "_value")"#, &["| _value: 10.0; 30.0; 90.0"]);
    gives("{a: 1, b: true}", &["| a b: 1 true"]);
}

#[test]
fn mistakes_are_underlined() {
    for (script, message, place) in [
        (r#"import "http""#, r#"the package "http" is not supported"#, r#""http""#),
        ("flow |> holtWinters(n: 3)", "`holtWinters` is not supported", "holtWinters"),
        ("flow |> array.concat()", "`array.concat` is not supported", "array.concat"),
        (r#"x = ["a": 1]"#, "a dictionary is not supported", ":"),
        ("testcase t {}", "`testcase` is not supported", "testcase"),
        ("flow |> meen()", "did you mean `mean`?", "meen"),
        ("flow |> limit(n: 1, ofset: 2)", "did you mean `offset`?", "ofset"),
        ("flow |> limit(1)", "have names", "1"),
        ("flow |> limit()", "needs the argument `n`", "limit"),
        (r#"flow |> limit(n: "é")"#, "expected int, found string", r#""é""#),
        (r#"flow |> sum(column: "_valu")"#, "did you mean `_value`?", r#""_valu""#),
        ("f = (t) => t\nflow |> f()", "`f` has no pipe parameter", "f"),
        ("flow |> map(fn: (r) => {r with a: 1})", "a record goes in parentheses", "r"),
        ("flow |> map(fn: (r) => ({a: r.site - 1}))", "`-` cannot be applied to string and int", "-"),
        ("flow |> filter(fn: (r) => r._value)", "expected bool, found float", "(r) => r._value"),
        ("flow |> map(fn: (r) => ({a: count(tables: flow)}))", "cannot work on a stream", "flow"),
        ("x = 1 / 0", "zero", "1 / 0"),
        ("flow |> map(fn: (r) => ((x) => ({a: x, b: x}))(x: random()))", "a second use of `x`", "x"),
        ("x = uint(v: -1)", "out of range", "uint(v: -1)"),
        ("x = 5days", "not a duration", "5days"),
        ("x = 2025-02-30", "not a time", "2025-02-30"),
        (r#"x = timezone.location(name: "Mars/Olympus")"#, "no time zone", r#""Mars/Olympus""#),
        ("f = (f) => f(f)\nx = f(f)", "nested more than 1000", "f"),
    ] {
        refuses(script, message, place);
    }
}

#[test]
fn values_that_double_in_size_are_refused() {
    for (doubled, last) in
        [("[x, x]", "x"), ("{a: x, b: x}", "flow |> map(fn: (r) => if r._value > 1.0 then x else x)")]
    {
        let script = format!("x = 1\n{}{last}", format!("x = {doubled}\n").repeat(40));
        let error = run_with(&script, &Default::default()).unwrap_err().to_string();
        assert!(error.contains("more than 1000000 nested values"), "{error}");
    }
}

#[test]
fn long_chains_are_not_deep() {
    let many = |piece: &str, separator| vec![piece; 5000].join(separator);
    gives(
        &format!("array.from(rows: [{{x: {}, y: {}}}])", many("1", " + "), many("false", " or ")),
        &["| x y: 5000 false"],
    );
    let nested = velox_flux::check(&format!("x = {}", "[(".repeat(100_000))).unwrap_err();
    assert!(nested.to_string().contains("nested more than 200"));
}
