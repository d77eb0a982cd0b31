//! Makes the Rust blocks of the README and of every page doctests, or code for `embedding.rs` to include.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs, io};

/// Pages that show parts of a program. They see every linked function, so they cannot be among the doctests.
const EMBEDDING: [&str; 5] = ["command", "execution", "expressions", "packaging", "sql"];
/// Pages that need DataFusion, which is not built by default.
const HEAVY: [&str; 2] = ["ballista", "datafusion"];

fn main() -> io::Result<()> {
    let (root, out) = (Path::new("../.."), env::var_os("OUT_DIR").unwrap());
    let (out, mut pages) = (Path::new(&out), vec![root.join("README.md")]);
    for entry in fs::read_dir(root.join("docs"))?.chain(fs::read_dir(root.join("docs/guide"))?) {
        pages.push(entry?.path());
    }
    let mut modules = String::new();
    for page in pages.iter().filter(|page| page.extension().is_some_and(|ending| ending == "md")) {
        let (stem, blocks) = (page.file_stem().unwrap().to_str().unwrap(), blocks(&fs::read_to_string(page)?));
        if EMBEDDING.contains(&stem) {
            let code: String = blocks.into_iter().map(|block| block.code).collect();
            fs::write(out.join(format!("{stem}.rs")), format!("{{\n{code}}}\n"))?;
        } else if !HEAVY.contains(&stem) && !blocks.is_empty() {
            let name = page.strip_prefix(root).unwrap().with_extension("").display().to_string();
            let name = name.to_lowercase().replace(['-', '/'], "_");
            writeln!(modules, "#[doc = {:?}] mod {name} {{}}", blocks.iter().map(doctest).collect::<String>()).unwrap();
        }
    }
    println!("cargo::rerun-if-changed=../../docs\ncargo::rerun-if-changed=../../README.md");
    fs::write(out.join("pages.rs"), modules)
}

/// A Rust block, and the examples in the SQL blocks between it and the next.
struct Block {
    language: String,
    code: String,
    examples: String,
}

fn blocks(page: &str) -> Vec<Block> {
    let (mut blocks, mut lines) = (Vec::<Block>::new(), page.lines());
    while let Some(opening) = lines.find(|line| line.starts_with("```")) {
        let language = opening.trim_start_matches('`');
        let fence = &opening[..opening.len() - language.len()];
        let body: String = lines.by_ref().take_while(|line| *line != fence).flat_map(|line| [line, "\n"]).collect();
        let are_examples = body.lines().all(|line| line.contains(" => ") || line.starts_with("SET "));
        match blocks.last_mut() {
            _ if language.starts_with("rust") => {
                blocks.push(Block { language: language.into(), code: body, examples: String::new() });
            }
            Some(block) if language == "sql" && are_examples => block.examples += &body,
            _ => {}
        }
    }
    blocks
}

fn doctest(Block { language, code, examples }: &Block) -> String {
    let run = (!examples.is_empty()).then(|| format!("velox_guide_tests::run(module_path!(), {examples:?});\n"));
    format!("`````{language}\n{code}{}`````\n", run.unwrap_or_default())
}
