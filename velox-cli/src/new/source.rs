//! Where a new library gets velox from.

use std::fs;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use crate::failure::{Failure, Outcome};

pub enum Source {
    Checkout(PathBuf),
    Git { url: String, rev: Option<String> },
}

fn built_from() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("")
}

impl Source {
    pub fn checkout(folder: &Path) -> Outcome<Self> {
        let found = folder.canonicalize().ok().filter(|folder| folder.join("velox-core/Cargo.toml").is_file());
        found.map(Self::Checkout).ok_or_else(|| Failure::Usage(format!("{} is no checkout of velox", folder.display())))
    }

    /// The commit that `cargo install --git` built this command from, or else its checkout.
    pub fn of_this_command() -> Outcome<Self> {
        // Cargo marks the checkouts in its cache, and deletes them when it likes.
        let lasting = || Self::checkout(&built_from()).ok().filter(|_| !built_from().join(".cargo-ok").exists());
        Self::installed().or_else(lasting).ok_or_else(|| {
            Failure::Usage("say where the library gets velox from, with --git URL or --path FOLDER".into())
        })
    }

    /// Beside its `bin`, `cargo install` lists packages as `"NAME VERSION (git+URL?QUERY#COMMIT)" = [PROGRAMS]`.
    fn installed() -> Option<Self> {
        let program = std::env::current_exe().ok()?;
        let list: Table = fs::read_to_string(program.parent()?.with_file_name(".crates.toml")).ok()?.parse().ok()?;
        let package = list.get("v1")?.as_table()?.keys().find(|package| package.starts_with("velox-cli "))?;
        let (address, commit) = package.split_once("(git+")?.1.strip_suffix(')')?.rsplit_once('#')?;
        Some(Self::Git { url: address.split('?').next()?.into(), rev: Some(commit.into()) })
    }

    /// The dependency on the crate `name`, for a manifest.
    pub fn dependency(&self, name: &str) -> Value {
        let keys = match self {
            Self::Checkout(folder) => vec![("path", Some(folder.join(name).display().to_string()))],
            Self::Git { url, rev } => vec![("git", Some(url.clone())), ("rev", rev.clone())],
        };
        Value::Table(keys.into_iter().filter_map(|(key, value)| Some((key.into(), value?.into()))).collect())
    }

    /// Velox's own `Cargo.lock`, if it is at hand.
    pub fn lock(&self) -> Option<String> {
        let checkout = if let Self::Checkout(folder) = self { folder.clone() } else { built_from() };
        fs::read_to_string(checkout.join("Cargo.lock")).ok()
    }
}
