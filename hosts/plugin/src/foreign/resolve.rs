//! Choosing the overload, and the way in and out for types that the host does not have.

use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::Field;
use velox_core::cast::{self, Cast, CastMode};
use velox_core::function::{FunctionKind, Registry, Settings, Signature, TypePattern};
use velox_core::host::{Argument, Call};
use velox_core::types::Type;
use velox_core::vector::{Flat, Vector};
use velox_core::{Error, Result};

use super::types::{entrance, shown};

/// One argument, as the host has it.
pub struct Operand {
    pub name: Option<String>,
    pub ty: Type,
    /// The one row of a constant.
    pub constant: Option<ArrayRef>,
}

impl Operand {
    pub fn column(field: &Field) -> Self {
        Self { name: None, ty: Type::from_arrow(field), constant: None }
    }

    pub fn constant(field: &Field, value: ArrayRef) -> Self {
        let ty = match Type::from_arrow(field) {
            // One Arrow type stands for both intervals, and only the value tells which.
            Type::IntervalDayTime if Flat::from_arrow(&value, &Type::IntervalDayTime).is_err() => {
                Flat::from_arrow(&value, &Type::IntervalYearMonth)
                    .map_or(Type::IntervalDayTime, |_| Type::IntervalYearMonth)
            }
            ty => ty,
        };
        Self { name: None, ty, constant: Some(value) }
    }

    pub(super) fn literal(value: &Flat) -> Result<Self> {
        Ok(Self { name: None, ty: value.ty().clone(), constant: Some(value.to_arrow()?) })
    }
}

/// Where an argument's values come from.
#[derive(Clone)]
pub enum Input {
    Constant(Flat),
    /// The type that its arrays are read as, and what is then done to them.
    Column(Type, Option<Cast>),
}

/// A call whose types are settled. Threads share it.
#[derive(Clone)]
pub struct Resolved {
    pub call: Call,
    pub inputs: Vec<Input>,
    /// What the function gives: for a table function, one row.
    pub(super) produced: Type,
    exit: Option<Cast>,
}

impl Resolved {
    pub fn new(
        registry: &Registry,
        name: &str,
        kind: FunctionKind,
        operands: &[Operand],
        settings: &Arc<Settings>,
    ) -> Result<Self> {
        let attempt = |ways: &[[Type; 2]]| {
            let inputs = operands.iter().zip(ways).map(|(operand, way)| input(operand, way, settings));
            let inputs = inputs.collect::<Result<Vec<_>>>()?;
            let arguments = operands.iter().zip(&inputs).zip(ways).map(|((operand, input), [_, ty])| {
                let argument = match input {
                    Input::Constant(value) => Argument::constant(value.clone()),
                    Input::Column(..) => Argument::column(ty.clone()),
                };
                operand.name.iter().fold(argument, |argument, name| argument.named(name))
            });
            Ok::<_, Error>((Call::resolve(registry, name, kind, &arguments.collect::<Vec<_>>(), settings)?, inputs))
        };
        let as_given: Vec<_> = operands.iter().map(|operand| [operand.ty.clone(), operand.ty.clone()]).collect();
        let (call, inputs) = attempt(&as_given).or_else(|mut error| {
            let ways = registry.overloads(name).iter().map(|function| ways_in(&function.signature, operands, settings));
            for ways in ways.filter(|ways| *ways != as_given) {
                match attempt(&ways) {
                    Ok(found) => return Ok(found),
                    Err(Error::Invalid(_)) => {}
                    // The types fit, and a constant is no value of its type.
                    Err(of_value) => error = of_value,
                }
            }
            Err(error)
        })?;

        let produced = match (kind, call.return_type()) {
            (FunctionKind::Table, Type::Row(_)) => Type::Row(call.site().table_function()?.columns().clone()),
            (_, ty) => ty.clone(),
        };
        if kind == FunctionKind::Window {
            let uses = call.site().window_function()?.uses();
            if uses.peers || uses.frames {
                return Err(Error::Invalid(format!("`{name}` reads peers or frames, which this host does not supply")));
            }
        }
        let exit = conversion(&produced, &shown(&produced), settings)?;
        Ok(Self { call, inputs, produced, exit })
    }

    pub fn kind(&self) -> FunctionKind {
        self.call.site().function().kind()
    }

    /// The type of one value, or of one row of a table function, in the host.
    pub fn value_type(&self) -> &Type {
        self.exit.as_ref().map_or(&self.produced, Cast::to)
    }

    /// The type of the host's result, where the rows of a table function are an array.
    pub fn result_type(&self) -> Type {
        let value = self.value_type().clone();
        if self.kind() == FunctionKind::Table { Type::array(value) } else { value }
    }

    /// What the function gave, as values of [`Self::value_type`].
    pub fn leave(&self, values: Vector) -> Result<Flat> {
        self.exit.as_ref().map_or_else(|| Ok(values.clone()), |exit| exit.apply(&values))?.flatten()
    }
}

fn conversion(from: &Type, to: &Type, settings: &Settings) -> Result<Option<Cast>> {
    (from != to).then(|| cast::resolve(from, to, CastMode::Exact, settings)).transpose()
}

fn input(operand: &Operand, [read_as, ty]: &[Type; 2], settings: &Settings) -> Result<Input> {
    let cast = conversion(read_as, ty, settings)?;
    let Some(array) = &operand.constant else {
        return Ok(Input::Column(read_as.clone(), cast));
    };
    let value = Flat::from_arrow(array, read_as)?;
    Ok(Input::Constant(cast.map_or(Ok(value.clone()), |cast| cast.apply(&value.into())?.flatten())?))
}

/// What a signature takes for the argument at `position`, or of this name.
pub(super) fn wanted<'a>(signature: &'a Signature, position: usize, name: Option<&str>) -> Option<&'a TypePattern> {
    let parameters = &signature.parameters;
    let parameter = match name {
        Some(name) => parameters.iter().find(|parameter| parameter.name.eq_ignore_ascii_case(name)),
        None => parameters.get(position).or(parameters.last()),
    };
    Some(&parameter?.pattern)
}

fn ways_in(signature: &Signature, operands: &[Operand], settings: &Settings) -> Vec<[Type; 2]> {
    let way = |(position, operand): (usize, &Operand)| match wanted(signature, position, operand.name.as_deref()) {
        Some(pattern) => entrance(pattern, &operand.ty, settings),
        None => [operand.ty.clone(), operand.ty.clone()],
    };
    operands.iter().enumerate().map(way).collect()
}
