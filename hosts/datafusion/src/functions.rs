//! Choosing functions and registering them.

use std::collections::BTreeMap;
use std::sync::Arc;

use datafusion::error::Result as HostResult;
use datafusion::execution::{FunctionRegistry, SessionState};
use datafusion::prelude::SessionContext;
use velox_core::function::{FunctionKind, Registry, TypePattern, nearest};
use velox_core::host::Layout;

use crate::error::{Result, guarded, invalid};
use crate::overloads::{Form, Library, Overloads};
use crate::{Codec, cast, display, names, rule};

/// Some functions, and how a DataFusion session is to see them.
#[derive(Clone, Debug)]
pub struct Functions {
    registry: Registry,
    prefix: String,
    may_replace: bool,
    layout: Layout,
    settings: BTreeMap<String, String>,
}

impl Functions {
    /// The functions of one linked crate. Name it somewhere, as in `use finance as _;`, or Rust does not link it.
    pub fn of(library: &str) -> HostResult<Self> {
        let library = library.replace('-', "_");
        guarded(|| {
            let registry = Registry::linked_from(|name| name == library)?;
            if registry.functions().next().is_none() {
                return invalid(format!(
                    "no function of a crate `{library}` is linked; add `use {library} as _;`, and take its \
                     velox-core from the same source as velox-datafusion"
                ));
            }
            Ok(Self::new(registry))
        })
    }

    /// The functions of every linked crate.
    pub fn linked() -> HostResult<Self> {
        guarded(|| Ok(Self::new(Registry::clone(&*Registry::linked()?))))
    }

    /// The functions of a registry.
    pub fn new(registry: Registry) -> Self {
        Self {
            registry,
            prefix: String::new(),
            may_replace: false,
            layout: Layout::default(),
            settings: BTreeMap::new(),
        }
    }

    /// Keeps only the functions with these names, which must exist.
    pub fn only<'n>(self, names: impl IntoIterator<Item = &'n str>) -> HostResult<Self> {
        self.choose(names, true)
    }

    /// Leaves out the functions with these names, which must exist.
    pub fn except<'n>(self, names: impl IntoIterator<Item = &'n str>) -> HostResult<Self> {
        self.choose(names, false)
    }

    fn choose<'n>(mut self, names: impl IntoIterator<Item = &'n str>, is_kept: bool) -> HostResult<Self> {
        let names: Vec<_> = names.into_iter().map(str::to_lowercase).collect();
        if let Some(unknown) = names.iter().find(|name| self.registry.overloads(name).is_empty()) {
            let near = nearest(unknown, self.registry.functions().map(|function| function.name));
            let hint = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
            return guarded(|| invalid(format!("unknown function `{unknown}`{hint}")));
        }
        self.registry.retain(|function| names.iter().any(|name| name == function.name) == is_kept);
        Ok(self)
    }

    /// Puts `prefix` before every name: with `"presto_"`, `length` is called as `presto_length`.
    pub fn prefixed(self, prefix: &str) -> Self {
        Self { prefix: prefix.to_lowercase(), ..self }
    }

    /// Lets these functions take the names of those that the session has.
    pub fn replacing(self) -> Self {
        Self { may_replace: true, ..self }
    }

    /// Sets the Arrow layouts of results. Arguments may have any.
    pub fn layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// Sets a value that functions read with `CallSite::setting`.
    pub fn setting(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.settings.insert(name.into(), value.into());
        self
    }

    /// Adds the functions to a session. If a name is taken, fails and adds none.
    pub fn register(&self, context: &SessionContext) -> HostResult<()> {
        self.register_in(&mut context.state_ref().write())
    }

    /// As [`Self::register`], for a state that no context holds yet.
    pub fn register_in(&self, state: &mut SessionState) -> HostResult<()> {
        guarded(|| {
            let mut functions = self.overloads()?;
            if state.udf(cast::NAME).is_ok() {
                functions.retain(|function| function.form != Form::Cast);
            }
            names::check(state, &functions, self.may_replace)?;
            names::install(state, &functions)?;
            if !state.analyzer().rules.iter().any(|known| known.name() == rule::NAME) {
                state.add_analyzer_rule(Arc::new(rule::BindCalls));
            }
            display::register_types(&self.registry, state)
        })
    }

    /// What decodes calls of these functions in a plan from another process.
    pub fn codec(&self) -> HostResult<Codec> {
        let in_plans = guarded(|| self.overloads())?.into_iter().filter(|function| function.form != Form::Table);
        Ok(Codec(in_plans.map(|function| (function.name.clone(), function)).collect()))
    }

    fn overloads(&self) -> Result<Vec<Arc<Overloads>>> {
        let registry = Arc::new(self.registry.clone());
        let library = Arc::new(Library { registry, layout: self.layout, settings: self.settings.clone() });
        let mut names: Vec<_> = self.registry.functions().map(|function| function.name).collect();
        names.dedup();
        let mut all = vec![Arc::new(Overloads::new(&library, "", cast::NAME, Form::Cast))];
        for name in names {
            all.extend(
                self.forms(name)?.into_iter().map(|form| Overloads::new(&library, &self.prefix, name, form).into()),
            );
        }
        Ok(all)
    }

    fn forms(&self, name: &str) -> Result<Vec<Form>> {
        let mut parameters = self.registry.overloads(name).iter().flat_map(|function| &function.signature.parameters);
        let takes_lambdas = parameters.any(|parameter| matches!(parameter.pattern, TypePattern::Function(_)));
        let mut forms = vec![if takes_lambdas { Form::Lambda } else { Form::Scalar }, Form::Aggregate, Form::Window];
        forms.retain(|form| self.registry.has(name, form.kind()));
        if let [first, second, ..] = forms[..] {
            let (first, second) = (first.kind(), second.kind());
            return invalid(format!(
                "`{name}` is both {first} and {second}, and in DataFusion one would hide the other"
            ));
        }
        if self.registry.has(name, FunctionKind::Table) {
            forms.extend(forms.is_empty().then_some(Form::Lists));
            forms.push(Form::Table);
        }
        Ok(forms)
    }
}
