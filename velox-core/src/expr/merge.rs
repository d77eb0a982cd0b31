//! One vector from several, each of which is right for some rows.

use arrow_buffer::{BooleanBuffer, NullBuffer};

use crate::Result;
use crate::types::{Type, TypeKind};
use crate::vector::{Decoded, Flat, Mapping, Native, Selection, Vector};

/// A vector of `len` rows that agrees with each of `parts` on its rows, which do not overlap.
pub(super) fn merge(ty: &Type, len: usize, mut parts: Vec<(Selection, Vector)>) -> Result<Vector> {
    parts.retain(|(rows, _)| !rows.is_none());
    if parts.len() <= 1 {
        return Ok(parts.pop().map_or_else(|| Vector::null(ty, len), |(_, values)| values));
    }
    let mut valid = Selection::none(len);
    let mut pieces = Vec::with_capacity(parts.len());
    for (rows, values) in parts {
        let decoded = values.decode(&rows)?;
        let rows = rows.and_valid(decoded.nulls.as_ref());
        if !rows.is_none() {
            valid = valid.union(&rows);
            pieces.push((rows, decoded));
        }
    }
    let nulls = valid.to_nulls();
    pieces.sort_by_key(|(rows, _)| std::cmp::Reverse(rows.count()));
    Ok(match ty.kind() {
        _ if pieces.is_empty() => Vector::null(ty, len),
        TypeKind::Boolean => {
            let set = |(rows, values): &(Selection, Decoded)| &rows.to_mask() & &truth(values);
            Flat::from_bits(pieces.iter().fold(BooleanBuffer::new_unset(len), |all, piece| &all | &set(piece)), nulls)
                .into()
        }
        kind if kind.is_number() => match kind.width() {
            1 => scatter::<i8>(ty, len, &pieces, nulls),
            2 => scatter::<i16>(ty, len, &pieces, nulls),
            4 => scatter::<i32>(ty, len, &pieces, nulls),
            8 => scatter::<i64>(ty, len, &pieces, nulls),
            _ => scatter::<i128>(ty, len, &pieces, nulls),
        },
        _ => interleave(ty, len, &pieces, nulls),
    })
}

/// The bit of each row of a boolean vector. Those behind a NULL mean nothing.
pub(super) fn truth(values: &Decoded) -> BooleanBuffer {
    match values.mapping {
        Mapping::Constant if values.base.bit(0) => BooleanBuffer::new_set(values.len),
        Mapping::Constant => BooleanBuffer::new_unset(values.len),
        _ => values.flatten().bits(),
    }
}

/// The first piece is the largest. It is copied whole if that is simple, and the others go over it.
fn scatter<T: Native>(ty: &Type, len: usize, pieces: &[(Selection, Decoded)], nulls: Option<NullBuffer>) -> Vector {
    let largest = &pieces[0].1;
    let (mut merged, pieces) = match largest.mapping {
        Mapping::Identity => (largest.base.values::<T>().to_vec(), &pieces[1..]),
        Mapping::Constant => (vec![largest.base.values::<T>()[0]; len], &pieces[1..]),
        Mapping::Indices(_) => (vec![T::default(); len], pieces),
    };
    let mut rows = Vec::new();
    for (selection, values) in pieces {
        selection.write_rows(&mut rows);
        let (base, rows) = (values.base.values::<T>(), rows.iter().map(|row| *row as usize));
        match &values.mapping {
            Mapping::Identity => rows.for_each(|row| merged[row] = base[row]),
            Mapping::Constant => rows.for_each(|row| merged[row] = base[0]),
            Mapping::Indices(indices) => rows.for_each(|row| merged[row] = base[indices[row] as usize]),
        }
    }
    Flat::from_numbers::<T>(ty.clone(), merged, nulls).into()
}

/// A dictionary over the values that the pieces use, so that a constant branch is one entry.
fn interleave(ty: &Type, len: usize, pieces: &[(Selection, Decoded)], nulls: Option<NullBuffer>) -> Vector {
    let (mut indices, mut entries, mut count) = (vec![0; len], Vec::<Flat>::new(), 0);
    let mut rows = Vec::new();
    for (selection, values) in pieces {
        // The rows that no piece has written yet refer to the first entry.
        if entries.is_empty() && matches!(values.mapping, Mapping::Constant) {
            count += entries.push_mut(values.base.slice(0, 1)).len() as u32;
            continue;
        }
        selection.write_rows(&mut rows);
        let used = if values.base.len() <= rows.len() {
            rows.iter().for_each(|row| indices[*row as usize] = count + values.index(*row as usize) as u32);
            values.base.clone()
        } else {
            for (entry, row) in (count..).zip(&mut rows) {
                indices[*row as usize] = entry;
                *row = values.index(*row as usize) as u32;
            }
            values.base.take(&rows)
        };
        count += used.len() as u32;
        entries.push(used);
    }
    Vector::wrap(indices.into(), nulls, Flat::concat(ty, &entries).into())
}
