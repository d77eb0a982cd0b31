//! Running a call of any kind on a host's arrays.

use arrow_array::{ArrayRef, new_empty_array};
use arrow_schema::{DataType, Field};
use velox_core::function::FunctionKind;
use velox_core::function::aggregate::GroupStates;
use velox_core::function::table::{Expansion, TableCursor};
use velox_core::function::window::WindowLayout;
use velox_core::host::{Converter, DecimalPass, Scalar};
use velox_core::types::Type;
use velox_core::vector::{Exporter, Flat, Importer, Selection, Vector};
use velox_core::{Error, Result};

use super::arrow::Chunked;
use super::resolve::Input;
use super::{Columns, Resolved};

/// A table function may have no end.
const MOST_LIST_BYTES: usize = 1 << 31;
const ROWS_AT_ONCE: usize = 8192;

/// A call on one thread.
pub struct Runner {
    pub resolved: Resolved,
    /// One for each argument that is a column.
    importers: Vec<Importer>,
    engine: Engine,
    decimals: Option<DecimalPass>,
    exporter: Exporter,
}

enum Engine {
    Scalar(Scalar),
    Other(Converter),
}

impl Runner {
    pub fn new(resolved: Resolved) -> Result<Self> {
        let importer = |input: &Input| match input {
            Input::Column(read_as, _) => Some(Importer::new(read_as.clone())),
            Input::Constant(_) => None,
        };
        let engine = match resolved.kind() {
            FunctionKind::Scalar => Engine::Scalar(resolved.call.scalar()?),
            _ => Engine::Other(resolved.call.converter()?),
        };
        let (importers, decimals) =
            (resolved.inputs.iter().filter_map(importer).collect(), resolved.call.decimal_pass());
        Ok(Self { importers, engine, decimals, exporter: Exporter::default(), resolved })
    }

    /// An array of one row stands for all `rows`.
    fn import(&mut self, arrays: &[ArrayRef], rows: usize) -> Result<Vec<Vector>> {
        let mut columns = self.importers.iter_mut().zip(arrays);
        let import = |input: &Input| match input {
            Input::Constant(value) => Ok(Vector::Constant(value.clone(), rows)),
            Input::Column(_, cast) => {
                let (importer, array) = columns.next().expect("each column has an array");
                let values = cast.iter().try_fold(importer.import(array)?, |values, cast| cast.apply(&values))?;
                Ok(if values.len() == rows { values } else { Vector::Constant(values.flatten()?, rows) })
            }
        };
        self.resolved.inputs.iter().map(import).collect()
    }

    /// The bound arguments of a function that is not scalar.
    pub fn arguments(&mut self, arrays: &[ArrayRef], rows: &Selection) -> Result<Vec<Vector>> {
        let values = self.import(arrays, rows.len())?;
        match &mut self.engine {
            Engine::Other(converter) => converter.convert(values, rows),
            Engine::Scalar(_) => unreachable!("a scalar function converts its own arguments"),
        }
    }

    /// One result for each row, of a scalar or a table function.
    pub fn map(&mut self, arrays: &[ArrayRef], rows: usize) -> Result<Flat> {
        if self.resolved.kind() == FunctionKind::Table {
            return self.lists(arrays, rows);
        }
        let values = self.import(arrays, rows)?;
        let Engine::Scalar(scalar) = &mut self.engine else { unreachable!("the other kinds need whole columns") };
        self.resolved.leave(scalar.run(values, rows)?)
    }

    /// The results for whole columns, as chunks of `field`. The rows are one group, or one partition in the order given.
    pub fn run(&mut self, columns: &Columns<'_>, field: Field) -> Result<Chunked> {
        let layout = field.data_type();
        let chunks = match self.resolved.kind() {
            FunctionKind::Aggregate => {
                let result = self.accumulate(columns)?.finish((0..1).into())?;
                vec![self.resolved.leave(result.into())?.to_arrow_as(layout)?]
            }
            _ if columns.rows == 0 => vec![new_empty_array(layout)],
            FunctionKind::Window => vec![self.window(columns)?.to_arrow_as(layout)?],
            FunctionKind::Scalar | FunctionKind::Table => {
                columns.batches().map(|(arrays, rows)| self.map_to(&arrays, rows, layout)).collect::<Result<_>>()?
            }
        };
        Ok(Chunked { field, chunks })
    }

    fn map_to(&mut self, arrays: &[ArrayRef], rows: usize, layout: &DataType) -> Result<ArrayRef> {
        if let Some(pass) = &mut self.decimals {
            // The pass counts the constants among the arguments, and does not read them.
            let mut columns = arrays.iter().cloned();
            let array = |input: &Input| match input {
                Input::Constant(_) => Some(new_empty_array(&DataType::Null)),
                Input::Column(_, cast) => columns.next().filter(|_| cast.is_none()),
            };
            let given = self.resolved.inputs.iter().map(array).collect::<Option<Vec<_>>>();
            if let Some(results) = given.and_then(|given| pass.run(&given, rows, layout)) {
                return Ok(results);
            }
        }
        let results = self.map(arrays, rows)?;
        self.exporter.export(&results, layout)
    }

    /// The state of one group that has all the rows.
    pub fn accumulate(&mut self, columns: &Columns<'_>) -> Result<Box<dyn GroupStates>> {
        let mut states = self.resolved.call.site().aggregate()?.states();
        states.resize(1)?;
        for (arrays, rows) in columns.batches() {
            let rows = Selection::all(rows);
            states.update_one(0, &self.arguments(&arrays, &rows)?, &rows)?;
        }
        Ok(states)
    }

    fn window(&mut self, columns: &Columns<'_>) -> Result<Flat> {
        let rows = u32::try_from(columns.rows).map_err(|_| Error::Limit("a partition has over 2^32 rows".into()))?;
        let batches = columns.batches().map(|(arrays, rows)| self.arguments(&arrays, &Selection::all(rows)));
        let batches = batches.collect::<Result<Vec<_>>>()?;
        let site = self.resolved.call.site();
        let whole = |(position, ty): (usize, &Type)| match site.constant_vector(position) {
            Some(value) => Ok(Vector::Constant(value.clone(), columns.rows)),
            None => {
                let pieces = batches.iter().map(|batch| batch[position].flatten()).collect::<Result<Vec<_>>>()?;
                Ok(Flat::concat(ty, &pieces).into())
            }
        };
        let arguments = site.argument_types().iter().enumerate().map(whole).collect::<Result<Vec<_>>>()?;
        let layout = WindowLayout { partitions: &[0, rows], peers: &[], frames: &[], ignore_nulls: false };
        self.resolved.leave(site.window_function()?.evaluate(&arguments, &layout)?.into())
    }

    /// Starts a table function.
    pub fn open(&mut self, arrays: &[ArrayRef], rows: usize) -> Result<Box<dyn TableCursor>> {
        let rows = Selection::all(rows);
        self.resolved.call.site().table_function()?.open(&self.arguments(arrays, &rows)?, &rows)
    }

    /// A table function's rows, as values of [`Resolved::value_type`].
    pub fn values_of(&self, expansion: &Expansion) -> Result<Flat> {
        let mut columns = expansion.columns.iter().map(Vector::flatten).collect::<Result<Vec<_>>>()?;
        let values = match &self.resolved.produced {
            ty @ Type::Row(_) => Flat::nest(ty, expansion.row_count(), None, columns, None),
            _ => columns.remove(0),
        };
        self.resolved.leave(values.into())
    }

    fn lists(&mut self, arrays: &[ArrayRef], rows: usize) -> Result<Flat> {
        let (mut cursor, mut lengths, mut pieces, mut bytes) = (self.open(arrays, rows)?, vec![0; rows], Vec::new(), 0);
        while let Some(expansion) = cursor.next(ROWS_AT_ONCE)? {
            expansion.ranges().for_each(|(input, outputs)| lengths[input] += outputs.len());
            let piece = self.values_of(&expansion)?.compact();
            bytes += piece.memory_size().max(piece.len());
            if bytes >= MOST_LIST_BYTES {
                let name = self.resolved.call.site().function().name;
                return Err(Error::Limit(format!("the rows of `{name}` for one batch take more than 2 GiB")));
            }
            pieces.push(piece);
        }
        let ends = lengths.iter().scan(0, |end, length| {
            *end += length;
            Some(*end)
        });
        Ok(Flat::arrays(Flat::concat(self.resolved.value_type(), &pieces), ends))
    }
}
