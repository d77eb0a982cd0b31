//! A call as the Python package describes it, in JSON.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use velox_core::function::{FunctionKind, Settings};
use velox_core::{Error, Result};

use super::literal::Literal;
use super::resolve::wanted;
use super::{Operand, Resolved};
use crate::abi::manifest::KindRecord;
use crate::export::Library;

#[derive(Deserialize)]
pub struct Request {
    function: String,
    #[serde(with = "KindRecord")]
    kind: FunctionKind,
    /// The name and the value of each argument. One with no value is the next input.
    arguments: Vec<(Option<String>, Option<Literal>)>,
    session: Session,
}

/// The settings that a host's user chose.
#[derive(Default, Deserialize)]
pub struct Session(pub BTreeMap<String, String>);

impl Session {
    pub fn settings(&self) -> Result<Settings> {
        let mut settings = Settings { values: self.0.clone(), ..Settings::default() };
        if let Some(zone) = settings.values.remove("time_zone") {
            settings.time_zone = zone.parse().map_err(|cause| Error::Data(format!("time_zone: {cause}")))?;
        }
        Ok(settings)
    }
}

impl Request {
    /// How many inputs are arguments.
    pub fn input_count(&self) -> usize {
        self.arguments.iter().filter(|(_, literal)| literal.is_none()).count()
    }

    /// `start_micros` replaces the clock.
    pub fn resolve(
        &self,
        library: &Library,
        inputs: impl IntoIterator<Item = Result<Operand>>,
        start_micros: Option<i64>,
    ) -> Result<Resolved> {
        let (mut inputs, mut settings) = (inputs.into_iter(), self.session.settings()?);
        settings.start_micros = start_micros.unwrap_or(settings.start_micros);
        let registry = library.registry()?;
        let operand = |(position, (name, literal)): (usize, &(Option<String>, Option<Literal>))| {
            let operand = match literal {
                Some(literal) => {
                    let overloads = registry.overloads(&self.function).iter();
                    let wanted =
                        overloads.filter_map(|function| wanted(&function.signature, position, name.as_deref()));
                    Operand::literal(&literal.read(&wanted.collect::<Vec<_>>(), &settings)?)?
                }
                None => inputs.next().ok_or_else(|| Error::Invalid("an argument has no input".into()))??,
            };
            Ok(Operand { name: name.clone(), ..operand })
        };
        let operands = self.arguments.iter().enumerate().map(operand).collect::<Result<Vec<_>>>()?;
        Resolved::new(registry, &self.function, self.kind, &operands, &Arc::new(settings))
    }
}
