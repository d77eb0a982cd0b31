//! A resolved call, and the state that its threads keep between batches.

use std::sync::{Arc, Mutex};

use datafusion::arrow::array::ArrayRef;
use datafusion::arrow::datatypes::{DataType, FieldRef};
use datafusion::common::ScalarValue;
use datafusion::logical_expr::ColumnarValue;
use velox_core::function::LambdaBody;
use velox_core::host::{ArgumentImporter, Call, Converter, DecimalPass, Scalar};
use velox_core::vector::{Exporter, Selection, Vector};

use crate::bridge::{Operand, lock};
use crate::error::Result;
use crate::scalar::columnar;

pub(crate) struct Resolved {
    pub call: Call,
    operands: Vec<Known>,
    owner: Option<FieldRef>,
    /// DataFusion gives a function no state for each thread, so threads take turns with these.
    idle: Mutex<Vec<Stream>>,
}

struct Stream {
    importer: ArgumentImporter,
    scalar: Scalar,
    exporter: Exporter,
    decimals: Option<DecimalPass>,
}

impl Stream {
    fn new(call: &Call) -> Result<Self> {
        Ok(Self {
            importer: call.importer(),
            scalar: call.scalar()?,
            exporter: Exporter::default(),
            decimals: call.decimal_pass(),
        })
    }
}

struct Known {
    field: FieldRef,
    constant: Option<(ScalarValue, ArrayRef)>,
    is_lambda: bool,
}

impl Resolved {
    pub fn new(call: Call, operands: &[Operand<'_>], owner: Option<&FieldRef>) -> Result<Self> {
        let known = |operand: &Operand<'_>| {
            let constant = operand.constant.map(|value| value.to_array().map(|array| (value.clone(), array)));
            Ok(Known { field: operand.field.clone(), constant: constant.transpose()?, is_lambda: operand.is_lambda })
        };
        let operands = operands.iter().map(known).collect::<Result<_>>()?;
        Ok(Self { call, operands, owner: owner.cloned(), idle: Mutex::default() })
    }

    pub fn is_for(&self, operands: &[Operand<'_>], owner: Option<&FieldRef>) -> bool {
        let is_same = |(known, operand): (&Known, &Operand<'_>)| {
            known.field.data_type() == operand.field.data_type()
                && known.field.metadata() == operand.field.metadata()
                && known.constant.as_ref().map(|(value, _)| value) == operand.constant
        };
        self.owner.as_ref().map(Arc::as_ptr) == owner.map(Arc::as_ptr)
            && self.operands.len() == operands.len()
            && self.operands.iter().zip(operands).all(is_same)
    }

    /// An array for each argument that is not a lambda. A constant's has one row.
    pub fn arrays<'v>(&self, values: impl Iterator<Item = &'v ColumnarValue>) -> Vec<ArrayRef> {
        let array = |(known, value): (&Known, &ColumnarValue)| match (value, &known.constant) {
            (ColumnarValue::Array(array), _) | (_, Some((_, array))) => array.clone(),
            (ColumnarValue::Scalar(_), None) => unreachable!("the call was resolved for these constants"),
        };
        self.operands.iter().filter(|known| !known.is_lambda).zip(values).map(array).collect()
    }

    /// Runs a scalar function.
    pub fn run(
        &self,
        arrays: &[ArrayRef],
        lambdas: &mut [&mut dyn LambdaBody],
        rows: usize,
        layout: &DataType,
    ) -> Result<ColumnarValue> {
        let idle = lock(&self.idle).pop();
        let mut stream = idle.map_or_else(|| Stream::new(&self.call), Ok)?;
        let Stream { importer, scalar, exporter, decimals } = &mut stream;
        let results = match decimals.as_mut().and_then(|pass| pass.run(arrays, rows, layout)) {
            Some(results) => results.into(),
            None => {
                let results = scalar.run_with(importer.import(arrays, rows)?, lambdas, &Selection::all(rows))?;
                columnar(&results, layout, exporter)?
            }
        };
        lock(&self.idle).push(stream);
        Ok(results)
    }

    pub fn reader(&self) -> Result<Reader> {
        Ok(Reader { given: self.operands.len(), importer: self.call.importer(), converter: self.call.converter()? })
    }
}

/// Reads the arguments of an aggregate, window or table function.
pub(crate) struct Reader {
    given: usize,
    importer: ArgumentImporter,
    converter: Converter,
}

impl Reader {
    /// The bound arguments. `arrays` may go on past those of the call.
    pub fn read(&mut self, arrays: &[ArrayRef], rows: &Selection) -> Result<Vec<Vector>> {
        let values = self.importer.import(&arrays[..self.given], rows.len())?;
        Ok(self.converter.convert(values, rows)?)
    }
}
