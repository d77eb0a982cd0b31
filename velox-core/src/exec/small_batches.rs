//! Merging small batches, since each costs a query some time.

use super::BATCH_ROWS;
use crate::Result;
use crate::vector::{Batch, Builder, Decoded, Flat, Mapping, Selection, Vector};

/// Neighbouring small batches that are not passed on yet.
#[derive(Default)]
pub(super) struct SmallBatches {
    batches: Vec<Batch>,
    rows: usize,
}

impl SmallBatches {
    /// Adds a batch with no lazy column. Rows reach `out` in order.
    pub fn push(&mut self, batch: Batch, out: &mut Vec<Batch>) -> Result<()> {
        let is_small = batch.len() < BATCH_ROWS / 4;
        if !is_small || self.rows + batch.len() > BATCH_ROWS {
            self.flush(out)?;
        }
        if is_small {
            self.rows += self.batches.push_mut(batch).len();
        } else {
            out.push(batch);
        }
        Ok(())
    }

    /// Passes the batches on: as one, unless that could take more memory than they do.
    pub fn flush(&mut self, out: &mut Vec<Batch>) -> Result<()> {
        let Self { batches, rows } = std::mem::take(self);
        let column = |column: usize| {
            let pieces = batches.iter().map(|batch| batch.columns()[column].decode(&Selection::all(batch.len())));
            Ok(merged(&pieces.collect::<Result<Vec<_>>>()?))
        };
        let columns = match &batches[..] {
            [first, _, ..] => (0..first.columns().len()).map(column).collect::<Result<Option<_>>>()?,
            _ => None,
        };
        out.extend(columns.map_or(batches, |columns| vec![Batch::new(columns, rows)]));
        Ok(())
    }
}

/// `None` if an array or map would be copied for each row that refers to it.
fn merged(pieces: &[Decoded]) -> Option<Vector> {
    let base = &pieces[0].base;
    let is_encoded = |piece: &Decoded| !matches!(piece.mapping, Mapping::Identity);
    if pieces.iter().all(|piece| is_encoded(piece) && piece.base.is_same(base)) {
        let rows = || pieces.iter().flat_map(|piece| (0..piece.len).map(move |row| (piece, row)));
        let indices = rows().map(|(piece, row)| piece.index(row) as u32).collect();
        let nulls = rows().map(|(piece, row)| !piece.is_null(row)).collect();
        return Some(Vector::dictionary(indices, Some(nulls), base.clone().into()));
    }
    if !base.children().is_empty() && pieces.iter().any(is_encoded) {
        return None;
    }
    Some(in_one_buffer(Flat::concat(base.ty(), &Vec::from_iter(pieces.iter().map(Decoded::flatten)))).into())
}

/// Strings are copied out of their many buffers, unless rows share so much that the copy would be larger.
fn in_one_buffer(values: Flat) -> Flat {
    let rows = || 0..values.len();
    if !values.kind().is_string() || rows().map(|row| values.bytes(row).len()).sum::<usize>() > values.memory_size() {
        return values;
    }
    let mut copy = Builder::new(values.ty(), values.len());
    rows().for_each(|row| copy.push_copy_of(&values, row));
    copy.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merge(pieces: Vec<Vector>) -> Vec<Vector> {
        let (mut small, mut out) = (SmallBatches::default(), Vec::new());
        let shown = |column: &Vector| {
            let values = column.flatten().unwrap();
            Vec::from_iter((0..values.len()).map(|row| values.display(row).to_string()))
        };
        pieces.iter().for_each(|piece| small.push(Batch::new(vec![piece.clone()], piece.len()), &mut out).unwrap());
        small.flush(&mut out).unwrap();
        let columns: Vec<_> = out.into_iter().flat_map(Batch::into_columns).collect();
        assert!(columns.iter().flat_map(shown).eq(pieces.iter().flat_map(shown)));
        columns
    }

    #[test]
    fn small_neighbours_become_one_batch() {
        let piece =
            |len: usize| Flat::of((0..len).map(|row| (row > 0).then(|| format!("row {row} of {len} rows")))).into();
        let merged = merge([1, 100, 5000, 2000, 2000, 2000, 2000, 2000, 3].map(piece).into());
        assert_eq!(Vec::from_iter(merged.iter().map(Vector::len)), [101, 5000, 8000, 2003]);
    }

    #[test]
    fn one_dictionary_is_kept() {
        let words =
            Vector::dictionary(vec![1, 0, 1].into(), Some(vec![true, true, false].into()), Flat::of(["a", "b"]).into());
        assert!(matches!(merge(vec![words.slice(0, 2), words.slice(2, 1)])[..], [Vector::Dictionary(_)]));
    }

    #[test]
    fn a_large_constant_is_not_copied_for_each_row() {
        for (large, small) in
            [(Flat::of(["x".repeat(9000)]), Flat::of(["y"])), (Flat::of([vec![7i64; 900]]), Flat::of([vec![8i64]]))]
        {
            let merged = merge(vec![Vector::Constant(large.clone(), 100), small.into()]);
            assert!(merged.iter().map(Vector::memory_size).sum::<usize>() < 2 * large.memory_size());
        }
    }
}
