//! The operators that count rows.

use super::Builder;
use crate::exec::Plan;
use crate::exec::runtime::{Rows, Stop, Stream};
use crate::vector::{Batch, Selection, Vector};
use crate::{Error, Result};

impl<'q> Builder<'q> {
    pub(super) fn limit(
        &self,
        plan: &'q Plan,
        offset: u64,
        count: Option<u64>,
        output: &[usize],
    ) -> Result<Stream<'q>> {
        if count == Some(0) {
            return Ok(Stream::default());
        }
        let (context, input) = (self.context, self.columns(plan.input(), output)?);
        Ok(Stream::of_task(move |emit| {
            let (mut to_skip, mut to_take) = (offset, count.unwrap_or(u64::MAX));
            let flow = input.in_order(context, &mut |Rows { batch, mut selection }| {
                let skipped = to_skip.min(selection.count() as u64);
                let taken = to_take.min(selection.count() as u64 - skipped);
                if taken < selection.count() as u64 {
                    selection =
                        Selection::from_rows(batch.len(), selection.iter().skip(skipped as usize).take(taken as usize));
                }
                emit(Rows { batch, selection })?;
                (to_skip, to_take) = (to_skip - skipped, to_take - taken);
                if to_take == 0 { Err(Stop::Enough) } else { Ok(()) }
            });
            if to_take == 0 { Ok(()) } else { flow }
        }))
    }

    pub(super) fn single_row(&self, plan: &'q Plan, output: &[usize]) -> Result<Stream<'q>> {
        let mut only = None;
        Stop::settle(self.columns(plan.input(), output)?.in_order(self.context, &mut |rows| {
            if rows.selection.count() > 1 || only.replace(rows.load()?).is_some() {
                return Err(too_many_rows().into());
            }
            Ok(())
        }))?;
        let nulls = || Batch::new(output.iter().map(|column| Vector::null(&plan.schema()[*column].ty, 1)).collect(), 1);
        Ok(Stream::of_batches(std::iter::once(Ok(only.unwrap_or_else(nulls)))))
    }
}

pub(super) fn too_many_rows() -> Error {
    Error::Invalid("a scalar subquery returned more than one row".into())
}
