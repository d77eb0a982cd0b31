//! Functions that take lambdas. DataFusion evaluates the bodies.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, UInt32Array};
use datafusion::arrow::compute::take_arrays;
use datafusion::arrow::datatypes::{DataType, Field, FieldRef};
use datafusion::error::Result as HostResult;
use datafusion::logical_expr::{
    ColumnarValue, Documentation, HigherOrderFunctionArgs, HigherOrderReturnFieldArgs, HigherOrderSignature,
    HigherOrderUDFImpl, LambdaArgument, LambdaParametersProgress, ValueOrLambda,
};
use velox_core::Error;
use velox_core::cast::{self, CastMode};
use velox_core::function::{LambdaBody, RowErrors, Settings, TypePattern};
use velox_core::types::{FunctionType, Type};
use velox_core::vector::{Indices, Selection, Vector};

use crate::bridge::{Bridge, Operand, Place, plain_type};
use crate::error::{Failure, Result, guarded};

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct LambdaBridge(pub Bridge, HigherOrderSignature);

impl LambdaBridge {
    pub fn new(bridge: Bridge) -> Self {
        let signature = HigherOrderSignature::variadic_any(bridge.signature.volatility);
        Self(bridge, signature)
    }

    /// Whether the result of a lambda has a say in the parameters of one.
    fn results_feed_parameters(&self, arguments: usize) -> bool {
        let lambdas = || (0..arguments).flat_map(|position| self.0.overloads.lambdas_at(position));
        let is_parameter = |part: &TypePattern| {
            let mut parameters = lambdas().flat_map(|patterns| &patterns[..patterns.len() - 1]);
            part.to_type().is_none() && parameters.any(|parameter| parameter.contains(&|other| other == part))
        };
        lambdas().filter_map(<[_]>::last).any(|result| result.contains(&is_parameter))
    }
}

fn lambda_types(types: &[Type]) -> impl Iterator<Item = &FunctionType> {
    types.iter().filter_map(|ty| if let Type::Function(lambda) = ty { Some(&**lambda) } else { None })
}

fn lambda_operand(field: &FieldRef) -> Operand<'_> {
    Operand { field, constant: None, is_lambda: true }
}

impl HigherOrderUDFImpl for LambdaBridge {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn signature(&self) -> &HigherOrderSignature {
        &self.1
    }

    fn documentation(&self) -> Option<&Documentation> {
        Some(&self.0.overloads.documentation)
    }

    /// A lambda only ever sees the elements of live rows.
    fn clear_null_values(&self) -> bool {
        false
    }

    fn lambda_parameters(
        &self,
        _step: usize,
        fields: &[ValueOrLambda<FieldRef, Option<FieldRef>>],
    ) -> HostResult<LambdaParametersProgress> {
        guarded(|| {
            let untyped = Arc::new(Field::new("", DataType::Null, true));
            let operands = fields.iter().map(|field| match field {
                ValueOrLambda::Value(field) => Operand::new(field, None),
                ValueOrLambda::Lambda(body) => lambda_operand(body.as_ref().unwrap_or(&untyped)),
            });
            let bound = self.0.bind(&operands.collect::<Vec<_>>())?;
            let parameters = lambda_types(&bound.argument_types)
                .map(|lambda| lambda.parameters.iter().map(|ty| self.0.field(ty, "")).collect());
            // A result can widen a parameter, as the state of `reduce` does. The bodies are then typed twice.
            let has_untyped_body = fields.iter().any(|field| matches!(field, ValueOrLambda::Lambda(None)));
            Ok(match has_untyped_body && self.results_feed_parameters(fields.len()) {
                true => LambdaParametersProgress::Partial(parameters.map(Some).collect()),
                false => LambdaParametersProgress::Complete(parameters.collect()),
            })
        })
    }

    fn return_field_from_args(&self, args: HigherOrderReturnFieldArgs) -> HostResult<FieldRef> {
        guarded(|| {
            let operands = args.arg_fields.iter().zip(args.scalar_arguments).map(|(field, constant)| match field {
                ValueOrLambda::Value(field) => Operand::new(field, *constant),
                ValueOrLambda::Lambda(body) => lambda_operand(body),
            });
            Ok(self.0.field(&self.0.bind(&operands.collect::<Vec<_>>())?.return_type, self.name()))
        })
    }

    fn invoke_with_args(&self, args: HigherOrderFunctionArgs) -> HostResult<ColumnarValue> {
        guarded(|| {
            let (mut operands, mut values, mut lambdas) = (Vec::new(), Vec::new(), Vec::new());
            for (ValueOrLambda::Value(field) | ValueOrLambda::Lambda(field), arg) in
                args.arg_fields.iter().zip(&args.args)
            {
                match arg {
                    ValueOrLambda::Value(value) => {
                        operands.push(Operand::of_value(field, value));
                        values.push(value);
                    }
                    ValueOrLambda::Lambda(lambda) => {
                        operands.push(lambda_operand(field));
                        lambdas.push((lambda, plain_type(field)));
                    }
                }
            }
            let place = Place { return_field: &args.return_field, config: &args.config_options };
            let resolved = self.0.resolve(&operands, Some(place))?;
            let site = resolved.call.site();
            let mut bodies: Vec<_> = (lambdas.into_iter().zip(lambda_types(site.argument_types())))
                .map(|((lambda, gives), ty)| Body {
                    bridge: &self.0,
                    settings: site.settings(),
                    lambda,
                    gives,
                    ty,
                    failure: None,
                })
                .collect();
            let mut lambdas: Vec<&mut dyn LambdaBody> = bodies.iter_mut().map(|body| body as _).collect();
            let results =
                resolved.run(&resolved.arrays(values.into_iter()), &mut lambdas, args.number_rows, args.return_type());
            bodies.into_iter().find_map(|body| body.failure).map_or(results, Err)
        })
    }
}

struct Body<'a> {
    bridge: &'a Bridge,
    settings: &'a Settings,
    lambda: &'a LambdaArgument,
    /// The body's own type, which is converted to the result of `ty`.
    gives: Type,
    ty: &'a FunctionType,
    /// DataFusion's error, kept whole while ours stops the function.
    failure: Option<Failure>,
}

impl Body<'_> {
    fn evaluate(&self, arguments: &[Vector], parents: &[u32], rows: &Selection) -> Result<Vector> {
        // DataFusion evaluates every row that it is given, so it gets just the selected ones.
        let picked = (!rows.is_all()).then(|| Indices::from(rows.to_rows()));
        let parameters: Vec<_> = (arguments.iter())
            .map(|values| {
                let layout = self.bridge.field(values.ty(), "");
                let picked = picked.as_ref();
                move || {
                    guarded(|| {
                        Ok(picked.map_or(values.clone(), |rows| values.take(rows)).to_arrow_as(layout.data_type())?)
                    })
                }
            })
            .collect();
        let parameters: Vec<&dyn Fn() -> HostResult<ArrayRef>> = parameters.iter().map(|make| make as _).collect();
        let results = self.lambda.evaluate(&parameters, |captures| {
            Ok(take_arrays(captures, &UInt32Array::from_iter_values(rows.iter().map(|row| parents[row])), None)?)
        })?;
        let results = Vector::from_arrow(&results.into_array(rows.count())?, &self.gives)?;
        let results = cast::resolve(&self.gives, &self.ty.returns, CastMode::Exact, self.settings)?.apply(&results)?;
        let Some(picked) = picked else { return Ok(results) };
        let mut positions = vec![0; rows.len()];
        picked.iter().zip(0..).for_each(|(row, position)| positions[*row as usize] = position);
        Ok(Vector::dictionary(positions.into(), rows.to_nulls(), results))
    }
}

impl LambdaBody for Body<'_> {
    fn call(
        &mut self,
        arguments: &[Vector],
        parents: &[u32],
        rows: &Selection,
        _: &mut RowErrors,
    ) -> velox_core::Result<Vector> {
        self.evaluate(arguments, parents, rows).map_err(|failure| {
            self.failure = Some(failure);
            Error::Cancelled
        })
    }
}
