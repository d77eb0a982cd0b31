//! Scalar functions.

use datafusion::arrow::array::{ArrayRef, AsArray};
use datafusion::arrow::datatypes::{DataType, FieldRef};
use datafusion::common::{ScalarValue, internal_err};
use datafusion::error::Result as HostResult;
use datafusion::logical_expr::{
    ColumnarValue, Documentation, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDFImpl, Signature,
};
use velox_core::vector::{Exporter, Vector};

use crate::bridge::{Bridge, Operand, Place};
use crate::error::{Result, guarded};
use crate::overloads::Form;
use crate::{cast, table};

/// The methods that DataFusion's traits for scalar, aggregate and window functions have in common.
macro_rules! described_by_bridge {
    () => {
        fn name(&self) -> &str {
            self.0.name()
        }

        fn signature(&self) -> &Signature {
            &self.0.signature
        }

        /// DataFusion's casts round, so it is asked for none.
        fn coerce_types(&self, types: &[DataType]) -> HostResult<Vec<DataType>> {
            Ok(types.to_vec())
        }

        fn documentation(&self) -> Option<&Documentation> {
            Some(&self.0.overloads.documentation)
        }
    };
}
pub(crate) use described_by_bridge;

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct ScalarBridge(pub Bridge);

impl ScalarUDFImpl for ScalarBridge {
    described_by_bridge!();

    fn return_type(&self, _: &[DataType]) -> HostResult<DataType> {
        internal_err!("the result of `{}` depends on its arguments' fields", self.name())
    }

    fn return_field_from_args(&self, args: ReturnFieldArgs) -> HostResult<FieldRef> {
        guarded(|| {
            let operands = args.arg_fields.iter().zip(args.scalar_arguments);
            let operands: Vec<_> = operands.map(|(field, constant)| Operand::new(field, *constant)).collect();
            let ty = match self.0.overloads.form {
                Form::Cast => cast::resolve(&self.0, &operands, None)?.to().clone(),
                Form::Lists => table::list_type(self.0.typed_site(&operands)?.table_function()?.columns()),
                _ => self.0.bind(&operands)?.return_type,
            };
            let mut layout = self.0.layout(&ty);
            // As DataFusion's own operators do. A query on such columns then converts no decimal.
            layout.decimal64 |=
                args.arg_fields.iter().any(|field| matches!(field.data_type(), DataType::Decimal64(..)));
            Ok(layout.field(&ty, self.name()).into())
        })
    }

    fn invoke_with_args(&self, args: ScalarFunctionArgs) -> HostResult<ColumnarValue> {
        guarded(|| {
            let operands = args.arg_fields.iter().zip(&args.args);
            let operands: Vec<_> = operands.map(|(field, value)| Operand::of_value(field, value)).collect();
            let (place, rows) =
                (Place { return_field: &args.return_field, config: &args.config_options }, args.number_rows);
            if self.0.overloads.form == Form::Cast {
                let cast = cast::resolve(&self.0, &operands, Some(place.config))?;
                return columnar(
                    &cast::apply(&cast, &args.args[0], rows)?,
                    args.return_type(),
                    &mut Exporter::default(),
                );
            }
            let resolved = self.0.resolve(&operands, Some(place))?;
            let arrays = resolved.arrays(args.args.iter());
            match self.0.overloads.form {
                Form::Lists => Ok(table::lists(&resolved, &arrays, rows)?.to_arrow_as(args.return_type())?.into()),
                _ => resolved.run(&arrays, &mut [], rows, args.return_type()),
            }
        })
    }
}

/// A constant stays one.
pub(crate) fn columnar(values: &Vector, layout: &DataType, exporter: &mut Exporter) -> Result<ColumnarValue> {
    Ok(match values {
        Vector::Constant(value, 1..) => scalar_value(&value.to_arrow_as(layout)?)?.into(),
        _ => exporter.export(&values.flatten()?, layout)?.into(),
    })
}

/// The one row of an array. DataFusion's own conversion drops the extension type of a list's elements.
pub(crate) fn scalar_value(one: &ArrayRef) -> Result<ScalarValue> {
    Ok(match one.data_type() {
        DataType::List(_) => ScalarValue::List(one.as_list().clone().into()),
        DataType::LargeList(_) => ScalarValue::LargeList(one.as_list().clone().into()),
        _ => ScalarValue::try_from_array(one, 0)?,
    })
}
