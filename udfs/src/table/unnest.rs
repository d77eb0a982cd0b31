//! Arrays and maps as rows. The elements are already columns, so they are not copied.

use std::ops::Range;
use std::sync::Arc;

use velox_core::function::mapping::TypeAnalysis;
use velox_core::function::signature::ReturnRule;
use velox_core::function::table::{Expansion, TableCursor, TableFunction};
use velox_core::function::{Implementation, Parameter, Signature};
use velox_core::prelude::*;
use velox_core::types::{Field, RowType, Type};
use velox_core::vector::{Flat, Indices, Selection, Vector, bits};
use velox_core::{Error, Result, register_function};

const DOC: &str = "\
A row for each element of an array, or each entry of a map. An array of rows gives a column for
each field. Several arguments are read side by side, and the shorter ones are padded with NULL.

```sql
SELECT * FROM UNNEST(ARRAY[7, NULL, 9]) => 7; NULL; 9
SELECT * FROM UNNEST(MAP(ARRAY['a'], ARRAY[1])) => a, 1
SELECT * FROM UNNEST(ARRAY[7, 8], ARRAY['a']) => 7, a; 8, NULL
```
";

register_function!("unnest", DOC, || {
    overload(Signature::new(vec![Parameter::new("items", Array::<Any<T1>>::pattern())], Any::<T1>::pattern()))
});

register_function!("unnest", "", || {
    let entry = <(Any<T1>, Any<T2>)>::pattern().with_field_names(&["key", "value"]);
    overload(Signature::new(vec![Parameter::new("entries", Map::<Any<T1>, Any<T2>>::pattern())], entry))
});

register_function!("unnest", "", || {
    let any = |name| Parameter { nullable: true, ..Parameter::new(name, <Any>::pattern()) };
    let parameters = vec![any("first"), any("second"), Parameter { variadic: true, ..any("rest") }];
    overload(Signature {
        return_rule: Some(ReturnRule::of(zipped_type)),
        ..Signature::new(parameters, <Any>::pattern())
    })
});

fn overload(signature: Signature) -> Result<(Signature, Implementation)> {
    Ok((signature, Implementation::Table(Arc::new(|site| Ok(Arc::new(Unnest(site.table_columns())))))))
}

fn columns_of(collection: &Type) -> Result<Vec<Field>> {
    match collection {
        Type::Array(element) => match &**element {
            Type::Row(fields) => Ok(fields.to_vec()),
            element => Ok(vec![Field::new("", element.clone())]),
        },
        Type::Map(entry) => Ok(entry.iter().map(|ty| Field::new("", ty.clone())).collect()),
        Type::Unknown => Ok(vec![Field::new("", Type::Unknown)]),
        other => Err(Error::Invalid(format!("only arrays and maps can be unnested, not {other}"))),
    }
}

fn zipped_type(arguments: &[Type]) -> Result<Type> {
    let columns = arguments.iter().map(columns_of).collect::<Result<Vec<_>>>()?;
    Ok(Type::Row(columns.into_iter().flatten().collect()))
}

struct Unnest(RowType);

impl TableFunction for Unnest {
    fn columns(&self) -> &RowType {
        &self.0
    }

    fn open(&self, args: &[Vector], rows: &Selection) -> Result<Box<dyn TableCursor>> {
        let collections = args.iter().map(|arg| Collections::new(arg, rows)).collect::<Result<Vec<_>>>()?;
        let mut lengths = vec![0; rows.len()];
        for Collections { spans, .. } in &collections {
            lengths.iter_mut().zip(spans).for_each(|(longest, span)| *longest = (span.end - span.start).max(*longest));
        }
        Ok(Box::new(Cursor { collections, lengths, row: 0, done: 0 }))
    }
}

/// One argument.
struct Collections {
    columns: Vec<Flat>,
    /// The rows of `columns` that each input row has.
    spans: Vec<Range<u32>>,
}

impl Collections {
    fn new(argument: &Vector, rows: &Selection) -> Result<Self> {
        let decoded = argument.decode(rows)?;
        let columns = match (argument.ty(), decoded.base.children()) {
            (Type::Unknown, _) => return Ok(Self { columns: vec![decoded.base], spans: vec![0..0; rows.len()] }),
            (_, [elements]) if matches!(elements.ty(), Type::Row(_)) => {
                elements.children().iter().map(|field| field.with_nulls(elements.nulls())).collect()
            }
            (_, children) => children.to_vec(),
        };
        let (live, offsets) = (rows.and_valid(decoded.nulls.as_ref()), decoded.base.offsets());
        let span = |entry: usize| offsets[entry] as u32..offsets[entry + 1] as u32;
        let spans = match argument {
            Vector::Flat(_) if live.is_all() => offsets.windows(2).map(|ends| ends[0] as u32..ends[1] as u32).collect(),
            _ => (0..rows.len()).map(|row| if live.contains(row) { span(decoded.index(row)) } else { 0..0 }).collect(),
        };
        Ok(Self { columns, spans })
    }

    /// Adds its columns: slices if the elements follow one another, and otherwise dictionaries.
    fn fill(&self, expansion: &mut Expansion) {
        let (spans, count) = (&self.spans[expansion.first_input..], expansion.row_count());
        let first = (spans[0].start + expansion.resumed_at as u32).min(spans[0].end)..spans[0].end;
        let pieces = || std::iter::once(&first).chain(&spans[1..]).zip(expansion.offsets.windows(2));
        let is_run = pieces().fold(true, |is_run, (span, made)| {
            is_run
                & ((made[0] == made[1]) | (span.start == first.start + made[0]) & (span.end >= first.start + made[1]))
        });
        if is_run {
            let slices = self.columns.iter().map(|column| column.slice(first.start as usize, count).into());
            return expansion.columns.extend(slices);
        }
        let (mut indices, mut is_element) = (vec![0; count], vec![0; count]);
        for (span, made) in pieces() {
            for (row, element) in (made[0] as usize..made[1] as usize).zip(span.clone()) {
                (indices[row], is_element[row]) = (element, 1);
            }
        }
        let (indices, nulls) = (Indices::from(indices), Some(bits::packed(&is_element).into()));
        let picked = |column: &Flat| Vector::dictionary(indices.clone(), nulls.clone(), column.clone().into());
        expansion.columns.extend(self.columns.iter().map(picked));
    }
}

struct Cursor {
    collections: Vec<Collections>,
    /// How many rows each input row makes.
    lengths: Vec<u32>,
    /// The next input row, and how many of its rows are made.
    row: usize,
    done: u32,
}

impl TableCursor for Cursor {
    fn next(&mut self, max_rows: usize) -> Result<Option<Expansion>> {
        let Some(skipped) = self.lengths[self.row..].iter().position(|length| *length > 0) else { return Ok(None) };
        let (first_input, resumed_at) = (self.row + skipped, self.done);
        let limit = max_rows.clamp(1, i32::MAX as usize) as i64;
        let mut offsets = Vec::with_capacity((self.lengths.len() - first_input).min(limit as usize) + 1);
        offsets.push(0);
        let mut end = -i64::from(resumed_at);
        for length in &self.lengths[first_input..] {
            end += i64::from(*length);
            offsets.push(end.min(limit) as u32);
            if end >= limit {
                break;
            }
        }
        let last = first_input + offsets.len() - 2;
        (self.row, self.done) =
            if end > limit { (last, self.lengths[last] - (end - limit) as u32) } else { (last + 1, 0) };
        let mut expansion = Expansion { columns: Vec::new(), first_input, offsets, resumed_at: resumed_at.into() };
        self.collections.iter().for_each(|collections| collections.fill(&mut expansion));
        Ok(Some(expansion))
    }
}
