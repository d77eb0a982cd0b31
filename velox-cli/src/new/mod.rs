//! `velox new`.

mod source;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use clap::Args;
use velox_core::Error;

use crate::failure::{Failure, Outcome};
use source::Source;

/// Names that Rust reserves, or that would hide something which the crate or its wheel needs.
const TAKEN: &str = "abstract alloc become box const core crate datafusion do duckdb dyn enum extern false final fn \
    gen impl let loop macro match mod move mut override polars priv proc_macro pub pyarrow pyspark ref self static \
    std struct super test trait true type typeof unsafe unsized use velox velox_core velox_macros velox_plugin \
    velox_sql velox_testing virtual where";

/// Start a function library: a crate with a function, a test and a README
#[derive(Args)]
#[command(after_help = "Example:\n  velox new mylib && cd mylib && cargo test && velox package")]
pub(crate) struct New {
    /// The folder to create. Its name is the library's
    folder: PathBuf,
    /// Depend on this checkout of velox [default: the checkout or the git commit that this command came from]
    #[arg(long, value_name = "FOLDER")]
    path: Option<PathBuf>,
    /// Depend on this git repository of velox
    #[arg(long, value_name = "URL", conflicts_with = "path")]
    git: Option<String>,
    /// The commit, tag or branch of that repository
    #[arg(long, requires = "git")]
    rev: Option<String>,
}

impl New {
    pub fn run(self) -> Outcome {
        let package = self.folder.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let name = library_name(package)?;
        let source = match (self.path, self.git) {
            (_, Some(url)) => Source::Git { url, rev: self.rev },
            (Some(folder), _) => Source::checkout(&folder)?,
            _ => Source::of_this_command()?,
        };
        let manifest = format!(
            include_str!("manifest.toml.in"),
            package = package,
            core = source.dependency("velox-core"),
            testing = source.dependency("velox-testing"),
        );
        let readme = format!(include_str!("README.md.in"), name = name);
        let mut files = vec![
            ("Cargo.toml", manifest),
            ("README.md", readme),
            ("src/lib.rs", include_str!("lib.rs.in").into()),
            (".gitignore", "/target\n/dist\n".into()),
        ];
        // It starts from the versions that velox was tested with. Cargo drops those that it does not need.
        files.extend(source.lock().map(|lock| ("Cargo.lock", lock)));

        create(&self.folder, &files).map_err(|cause| {
            Error::Data(match cause.kind() {
                ErrorKind::AlreadyExists => format!("{} already exists, and was left as it is", self.folder.display()),
                _ => format!("cannot create {}: {cause}", self.folder.display()),
            })
        })?;
        eprintln!("Created {}. In it, run `cargo test` and then `velox package`.", self.folder.display());
        Ok(())
    }
}

/// One name serves Rust, Python and DuckDB.
fn library_name(package: &str) -> Outcome<String> {
    let name = package.replace('-', "_");
    let is_allowed = |symbol: char| matches!(symbol, 'a'..='z' | '0'..='9' | '_');
    let is_plain = name.starts_with(|symbol: char| symbol.is_ascii_lowercase()) && name.chars().all(is_allowed);
    if !is_plain || name.ends_with('_') {
        return Err(Failure::Usage(format!(
            "`{package}` cannot name a library: use lower-case words and digits, joined by `_` or `-`"
        )));
    }
    if velox_python::is_keyword(&name) || TAKEN.split(' ').any(|taken| taken == name) {
        return Err(Failure::Usage(format!("`{package}` cannot name a library: Rust or Python already uses it")));
    }
    Ok(name)
}

fn create(folder: &Path, files: &[(&str, String)]) -> std::io::Result<()> {
    folder.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::create_dir(folder)?;
    fs::create_dir(folder.join("src"))?;
    files.iter().try_for_each(|(path, text)| fs::write(folder.join(path), text))
}
