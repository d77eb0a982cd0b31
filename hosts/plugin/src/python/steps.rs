//! What Python can ask for.

use arrow_schema::DataType;
use serde::Deserialize;
use velox_core::Result;
use velox_core::host::{Layout, Strings};
use velox_core::types::Type;
use velox_core::vector::{Flat, Selection, Vector};

use crate::export::Library;
use crate::foreign::arrow::Chunked;
use crate::foreign::{Columns, Operand, Request, Runner};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// The library's functions, in JSON.
    Describe,
    /// No values of this type.
    Empty(Type),
    /// No values of the call's result type.
    ResultType(Request),
    /// The results.
    Run(Request),
    /// The state of an aggregate.
    Partial(Request),
    /// One state, of those in the inputs after the arguments. The arguments give the types and the constants.
    Merge(Request),
    /// The result of such states.
    Finish(Request),
}

pub enum Answer {
    Text(String),
    /// At least one chunk.
    Column(Chunked),
}

impl Step {
    /// Each input comes with whether it is a constant.
    pub fn run(&self, library: &Library, inputs: &[(Chunked, bool)]) -> Result<Answer> {
        let layout = layout_like(inputs);
        let request = match self {
            Self::Describe => return super::describe::describe(library).map(Answer::Text),
            Self::Empty(ty) => return column(layout, &Flat::nulls_of(ty, 0)),
            Self::ResultType(call) | Self::Run(call) | Self::Partial(call) | Self::Merge(call) | Self::Finish(call) => {
                call
            }
        };
        let operand = |(input, is_constant): &(Chunked, bool)| match is_constant {
            true => Ok(Operand::constant(&input.field, input.chunks[0].clone())),
            false => Ok(Operand::column(&input.field)),
        };
        let mut runner = Runner::new(request.resolve(library, inputs.iter().map(operand), None)?)?;
        let result = runner.resolved.result_type();
        let columns = inputs.iter().filter(|(_, is_constant)| !is_constant).map(|(input, _)| input);
        let states = match self {
            Self::Run(_) => {
                return runner.run(&Columns::equal(columns.collect())?, layout.field(&result, "")).map(Answer::Column);
            }
            Self::Partial(_) => runner.accumulate(&Columns::equal(columns.collect())?)?,
            Self::Merge(_) | Self::Finish(_) => {
                let aggregate = runner.resolved.call.site().aggregate()?;
                let mut states = aggregate.states();
                states.resize(1)?;
                for chunk in inputs[request.input_count()..].iter().flat_map(|(input, _)| &input.chunks) {
                    let exported = Vector::from_arrow(chunk, aggregate.intermediate_type())?;
                    states.merge(&vec![0; chunk.len()], &exported, &Selection::all(chunk.len()))?;
                }
                states
            }
            _ => return column(layout, &Flat::nulls_of(&result, 0)),
        };
        let value = match self {
            Self::Finish(_) => runner.resolved.leave(states.finish((0..1).into())?.into())?,
            _ => states.export((0..1).into())?,
        };
        column(layout, &value)
    }
}

/// Results take the layout of the arguments. Most of pyarrow's kernels do not read string views.
fn layout_like(inputs: &[(Chunked, bool)]) -> Layout {
    use DataType::*;
    let has = |test: fn(&DataType) -> bool| inputs.iter().any(|(input, _)| test(input.field.data_type()));
    let strings = match () {
        _ if has(|ty| matches!(ty, Utf8View | BinaryView)) => Strings::Views,
        _ if has(|ty| matches!(ty, LargeUtf8 | LargeBinary)) => Strings::LargeOffsets,
        _ => Strings::Offsets,
    };
    Layout {
        strings,
        large_lists: has(|ty| matches!(ty, LargeList(_))),
        decimal64: has(|ty| matches!(ty, Decimal64(..))),
    }
}

fn column(layout: Layout, values: &Flat) -> Result<Answer> {
    let field = layout.field(values.ty(), "");
    Ok(Answer::Column(Chunked { chunks: vec![values.to_arrow_as(field.data_type())?], field }))
}
