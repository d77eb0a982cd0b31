//! The streaming side of a join.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use arrow_buffer::NullBuffer;

use super::{Candidates, Joining};
use crate::Result;
use crate::exec::keys::{MISSING, Scratch, positions};
use crate::exec::operators::{Evaluation, repeat_rows};
use crate::exec::runtime::{Emit, Flow, Rows};
use crate::exec::{BATCH_ROWS, JoinKind, pick};
use crate::expr::Evaluator;
use crate::vector::{Batch, Flat, Indices, Selection, Vector, bits};

/// One thread's part of a join.
pub(super) struct Prober<'q> {
    joining: Arc<Joining<'q>>,
    residual: Option<Evaluator>,
    scratch: Scratch,
    /// Whether each row of the current batch has met a match, as 0 or 1.
    matched: Vec<u8>,
}

/// Left and right rows whose keys are equal.
struct Pairs {
    left: Indices,
    right: Indices,
    /// Whether `left` is every row of the batch, once.
    is_whole: bool,
}

impl<'q> Prober<'q> {
    pub fn new(joining: Arc<Joining<'q>>, partition: u64) -> Self {
        let residual = joining.residual.as_ref().map(|residual| residual.program.evaluator(partition));
        Self { joining, residual, scratch: Scratch::default(), matched: Vec::new() }
    }

    pub fn probe(&mut self, batch: Batch, emit: Emit) -> Flow {
        let joining = self.joining.clone();
        let kind = joining.join.kind;
        joining.right.keys.find(&pick(batch.columns(), &joining.left_keys), batch.len(), &mut self.scratch)?;
        self.matched.clear();
        match self.residual {
            Some(_) => self.matched.resize(batch.len(), 0),
            None if matches!(kind, JoinKind::Inner | JoinKind::Right) => {}
            None => self.matched.extend(self.scratch.numbers.iter().map(|number| u8::from(*number != MISSING))),
        }
        if kind.returns_pairs() || self.residual.is_some() {
            self.find_pairs(&batch, emit)?;
        }
        if matches!(kind, JoinKind::Inner | JoinKind::Right) {
            return Ok(());
        }
        let matched = bits::packed(&self.matched);
        let known = if joining.join.null_aware { self.known_outcomes(&batch, &matched)? } else { None };
        let selection = match kind {
            JoinKind::Mark => Selection::all(batch.len()),
            JoinKind::Semi => Selection::from_mask(matched.clone()),
            _ => Selection::from_mask(!&matched).and_valid(known.as_ref()),
        };
        let right = |column: usize| match kind {
            JoinKind::Mark => Flat::from_bits(matched.clone(), known.clone()).into(),
            _ => Vector::null(&joining.schema[joining.left_width + column].ty, batch.len()),
        };
        let batch = joining.assemble(&joining.output, batch.len(), |column| batch.columns()[column].clone(), right);
        emit(Rows { batch, selection })
    }

    /// The rows for which IN is true or false, rather than unknown.
    fn known_outcomes(&self, batch: &Batch, matched: &arrow_buffer::BooleanBuffer) -> Result<Option<NullBuffer>> {
        let Joining { right, left_keys, candidates, .. } = &*self.joining;
        if let [key, number] = left_keys[..] {
            let (keys, numbers) = (batch.columns()[key].flatten()?, batch.columns()[number].flatten()?);
            let is_known = |(row, number): (usize, &u32)| match candidates[*number as usize] {
                Candidates::None => true,
                Candidates::Values => !keys.is_null(row),
                Candidates::SomeNull => matched.value(row),
            };
            return Ok(Some(numbers.values().iter().enumerate().map(is_known).collect()));
        }
        Ok(match right.rows().len {
            0 => None,
            _ if right.has_null_key => Some(NullBuffer::new(matched.clone())),
            _ => batch.columns()[left_keys[0]].decode(&Selection::all(batch.len()))?.nulls,
        })
    }

    /// Joins the pairs of one batch, at most a batch of them at a time.
    fn find_pairs(&mut self, batch: &Batch, emit: Emit) -> Flow {
        let joining = self.joining.clone();
        let mut found = Vec::new();
        positions(&self.scratch.numbers, &mut found, |number| number != MISSING);
        let Some(duplicates) = &joining.right.duplicates else {
            let right = found.iter().map(|row| self.scratch.numbers[*row as usize]).collect();
            return self.join_pairs(
                batch,
                Pairs { is_whole: found.len() == batch.len(), left: found.into(), right },
                emit,
            );
        };
        let needs_one_match = !joining.join.kind.returns_pairs();
        let fresh = || Vec::with_capacity(BATCH_ROWS);
        let (mut left, mut right) = (fresh(), fresh());
        for row in found {
            let mut partners = duplicates.rows_of(self.scratch.numbers[row as usize]);
            while !(partners.is_empty() || needs_one_match && self.matched[row as usize] != 0) {
                let fitting;
                (fitting, partners) = partners.split_at(partners.len().min(BATCH_ROWS - right.len()));
                right.extend(fitting.iter().copied());
                left.resize(right.len(), row);
                if right.len() == BATCH_ROWS {
                    let [left, right] = [&mut left, &mut right].map(|rows| std::mem::replace(rows, fresh()).into());
                    self.join_pairs(batch, Pairs { left, right, is_whole: false }, emit)?;
                }
            }
        }
        self.join_pairs(batch, Pairs { left: left.into(), right: right.into(), is_whole: false }, emit)
    }

    fn join_pairs(&mut self, batch: &Batch, mut pairs: Pairs, emit: Emit) -> Flow {
        let joining = &*self.joining;
        if let (Some(evaluator), Some(Evaluation { columns, .. }), false) =
            (&mut self.residual, &joining.residual, pairs.left.is_empty())
        {
            let passing =
                evaluator.filter(&pairs.gather(joining, batch, columns), &Selection::all(pairs.left.len()))?;
            if !passing.is_all() {
                let passing = passing.to_rows();
                let [left, right] =
                    [pairs.left, pairs.right].map(|rows| passing.iter().map(|pair| rows[*pair as usize]).collect());
                pairs = Pairs { left, right, is_whole: false };
            }
            pairs.left.iter().for_each(|row| self.matched[*row as usize] = 1);
        }
        if joining.join.kind.keeps_unmatched_right() {
            // Reading first keeps the cache lines of rows that match often shared between cores.
            let flags = pairs.right.iter().map(|row| &joining.matched[*row as usize]);
            flags.filter(|flag| !flag.load(Relaxed)).for_each(|flag| flag.store(true, Relaxed));
        }
        let has_output = joining.join.kind.returns_pairs() && !pairs.left.is_empty();
        emit(if has_output { pairs.gather(joining, batch, &joining.output) } else { Batch::new(Vec::new(), 0) }.into())
    }
}

impl Pairs {
    fn gather(&self, joining: &Joining, batch: &Batch, columns: &[usize]) -> Batch {
        let (len, held) = (self.left.len(), joining.right.rows());
        let left = |column: usize| match &batch.columns()[column] {
            whole if self.is_whole => whole.clone(),
            column => repeat_rows(column, &self.left),
        };
        let right = |column: usize| match held.columns[column].clone() {
            only if held.len == 1 => Vector::Constant(only, len),
            // Functions of a small table's strings are then computed once per entry.
            strings if strings.kind().is_string() && held.len <= len => {
                Vector::dictionary(self.right.clone(), None, strings.into())
            }
            column => repeat_rows(&column.into(), &self.right),
        };
        joining.assemble(columns, len, left, right)
    }
}
