//! The functions that queries can call.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use super::signature::Signature;
use super::{Argument, BoundCall, Function, FunctionId, FunctionKind, Implementation, Origin, binder};
use crate::types::CustomName;
use crate::{Error, Result};

/// What an attribute submits to `inventory`, once for each template instance.
#[doc(hidden)]
pub struct Registration {
    /// The name, then its aliases.
    pub names: &'static [&'static str],
    pub doc: &'static str,
    pub origin: Origin,
    pub volatile: bool,
    pub total: bool,
    pub build: fn() -> Result<(Signature, Implementation)>,
}

inventory::collect!(Registration);

/// Registers an overload whose [`Implementation`] is written by hand, on whole vectors: its name, its
/// Markdown, and a `fn() -> Result<(Signature, Implementation)>`. It is neither volatile nor total.
#[macro_export]
macro_rules! register_function {
    ($name:literal, $doc:expr, $build:expr) => {
        $crate::__private::inventory::submit! {
            $crate::function::Registration {
                names: &[$name],
                doc: $doc,
                origin: $crate::function::Origin {
                    module: ::core::module_path!(),
                    file: ::core::file!(),
                    line: ::core::line!(),
                    version: ::core::env!("CARGO_PKG_VERSION"),
                },
                volatile: false,
                total: false,
                build: $build,
            }
        }
    };
}

/// Overloads by name.
#[derive(Clone, Debug, Default)]
pub struct Registry {
    by_name: BTreeMap<&'static str, Vec<Arc<Function>>>,
}

impl Registry {
    /// Every function of every linked crate. Fails if two have the same name and parameters.
    pub fn linked() -> Result<Arc<Registry>> {
        static LINKED: LazyLock<Result<Arc<Registry>>> =
            LazyLock::new(|| Registry::linked_from(|_| true).map(Arc::new));
        LINKED.clone()
    }

    /// The functions of the linked crates whose name passes `wanted`.
    pub fn linked_from(wanted: impl Fn(&str) -> bool) -> Result<Registry> {
        Self::linked_in(|module| module.split("::").next().is_some_and(&wanted))
    }

    /// The functions of the linked modules whose path, such as `finance::money`, passes `wanted`.
    pub fn linked_in(wanted: impl Fn(&str) -> bool) -> Result<Registry> {
        CustomName::check_distinct(inventory::iter::<CustomName>().filter(|name| wanted(name.module)))?;
        let mut entries: Vec<_> =
            inventory::iter::<Registration>().filter(|entry| wanted(entry.origin.module)).collect();
        // The linker's order is unspecified.
        entries.sort_by_key(|entry| entry.origin);
        let mut registry = Registry::default();
        for &Registration { names, doc, origin, volatile, total, build } in entries {
            let (signature, implementation) =
                build().map_err(|error| Error::Invalid(format!("{} in {origin}: {error}", names[0])))?;
            let function = Function { name: names[0], signature, implementation, volatile, total, doc, origin };
            names[1..].iter().try_for_each(|name| registry.add(Function { name, ..function.clone() }))?;
            registry.add(function)?;
        }
        Ok(registry)
    }

    /// Adds an overload, unless a call could not tell it from one that is there.
    pub fn add(&mut self, function: impl Into<Arc<Function>>) -> Result<()> {
        let function = function.into();
        if let Some(name) = function.signature.unbound_variable() {
            return Err(Error::Invalid(format!(
                "{function} in {}: no argument gives `{name}` a value",
                function.origin
            )));
        }
        let overloads = self.by_name.entry(function.name).or_default();
        let collides = |known: &&Arc<Function>| {
            known.kind() == function.kind() && known.signature.collides_with(&function.signature)
        };
        if let Some(known) = overloads.iter().find(collides) {
            return Err(Error::Invalid(format!(
                "{function} is defined twice: in {} and in {}",
                known.origin, function.origin
            )));
        }
        overloads.push(function);
        Ok(())
    }

    /// Adds the functions of `other`, each in place of all overloads of its name.
    pub fn shadowed_by(mut self, other: &Registry) -> Registry {
        self.by_name.extend(other.by_name.clone());
        self
    }

    /// Keeps only the overloads that pass `keep`.
    pub fn retain(&mut self, keep: impl Fn(&Function) -> bool) {
        self.by_name.retain(|_, overloads| {
            overloads.retain(|function| keep(function));
            !overloads.is_empty()
        });
    }

    /// Every overload, by name and then by signature.
    pub fn functions(&self) -> impl Iterator<Item = &Arc<Function>> {
        self.by_name.values().flat_map(|overloads| {
            let mut sorted: Vec<_> = overloads.iter().collect();
            sorted.sort_by_cached_key(|function| (function.kind(), function.signature.to_string()));
            sorted
        })
    }

    /// The overloads of a name, in any letter case.
    pub fn overloads(&self, name: &str) -> &[Arc<Function>] {
        let found = self.by_name.get(name).or_else(|| self.by_name.get(name.to_lowercase().as_str()));
        found.map_or(&[], Vec::as_slice)
    }

    /// Whether `name` has an overload of this kind.
    pub fn has(&self, name: &str, kind: FunctionKind) -> bool {
        self.overloads(name).iter().any(|function| function.kind() == kind)
    }

    /// The overload that a stored plan names.
    pub fn by_id(&self, name: &str, id: FunctionId) -> Result<&Arc<Function>> {
        let overloads = self.overloads(name);
        overloads.iter().find(|function| function.id() == id).ok_or_else(|| match overloads {
            [] => self.unknown(name),
            _ => {
                Error::Invalid(format!("function `{name}` differs from the one that the plan was made with (id {id})"))
            }
        })
    }

    /// Picks the overload for a call, and says what to convert each argument to.
    pub fn bind(&self, name: &str, kind: FunctionKind, arguments: &[Argument<'_>]) -> Result<BoundCall> {
        let overloads = self.overloads(name);
        match overloads.first() {
            None => Err(self.unknown(name)),
            Some(other) if !self.has(name, kind) => Err(Error::Invalid(format!(
                "`{name}` is {}, and this place needs {}",
                described(other.kind()),
                described(kind)
            ))),
            Some(_) => binder::bind(overloads.iter().filter(|function| function.kind() == kind), arguments),
        }
    }

    fn unknown(&self, name: &str) -> Error {
        let suggestion = nearest(name, self.by_name.keys().copied()).map(|near| format!("; did you mean `{near}`?"));
        Error::Invalid(format!(
            "unknown function `{name}`{}\nIf a crate defines it, add `use that_crate as _;` so that it is linked.",
            suggestion.unwrap_or_default()
        ))
    }
}

fn described(kind: FunctionKind) -> String {
    format!("{} {kind} function", if kind == FunctionKind::Aggregate { "an" } else { "a" })
}

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    const LONGEST_NAME: usize = 200;
    let name = (name.len() <= LONGEST_NAME).then(|| name.to_lowercase())?;
    let scored =
        candidates.into_iter().map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate));
    scored.min().filter(|(distance, _)| *distance <= name.len().div_ceil(2)).map(|(_, candidate)| candidate)
}
