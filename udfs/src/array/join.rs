//! Arrays as text.

use std::convert::Infallible;
use std::fmt::Display;

use velox_core::cast::{Cast, CastMode, resolve};
use velox_core::prelude::*;
use velox_core::types::Type;
use velox_core::vector::{Flat, Vector};

use super::List;
use crate::string::checked_size;

/// The cast of the elements to text, if every one has it.
struct AsText(Option<Cast>);

impl Setup for AsText {
    fn setup(site: &CallSite) -> Result<Self, impl Display> {
        let element = site.argument_types()[0].children().next();
        let cast = element.and_then(|ty| resolve(ty, &Type::Varchar, CastMode::Explicit, site.settings()).ok());
        Ok::<_, Infallible>(Self(cast.filter(|cast| !cast.can_fail())))
    }
}

impl AsText {
    fn of(&self, elements: &Flat) -> Flat {
        match self.0.as_ref().and_then(|cast| cast.apply(&Vector::Flat(elements.clone())).ok()?.flatten().ok()) {
            Some(texts) => texts,
            None => {
                let texts = (0..elements.len()).map(|row| <Any>::at(elements, row).map(Displayed));
                Values::<String>::collect(&[elements], texts).vector().clone()
            }
        }
    }
}

/// The elements, each cast to text, with a separator. NULLs are left out, or replaced if a replacement is given.
///
/// ```sql
/// array_join(ARRAY[1, NULL, 3], '-') => 1-3
/// array_join(ARRAY['a', NULL], '-', '?') => a-?
/// array_join(ARRAY[1e100, 0.5e0], ' ') => 1.0E100 0.5
/// ```
#[vector_udf]
fn array_join<'a>(
    items: Column<'a, List<'a, Any<'a, T1>>>,
    separator: Column<'a, &'a str>,
    as_text: Shared<'_, AsText>,
) -> Values<String> {
    join_rows(items.vector(), separator, None, &as_text)
}

#[vector_udf(name = "array_join")]
fn join_replacing<'a>(
    items: Column<'a, List<'a, Any<'a, T1>>>,
    separator: Column<'a, &'a str>,
    null_replacement: Column<'a, &'a str>,
    as_text: Shared<'_, AsText>,
) -> Values<String> {
    join_rows(items.vector(), separator, Some(null_replacement), &as_text)
}

fn join_rows<'a>(
    arrays: &Flat,
    separators: Column<'a, &'a str>,
    replacements: Option<Column<'a, &'a str>>,
    as_text: &AsText,
) -> Values<String> {
    let arrays = arrays.tightened();
    let arrays = arrays.with_children(vec![as_text.of(&arrays.children()[0])]);
    let texts = arrays.reader::<List<'_, &str>>().expect("the elements were made text");
    let joined = texts.iter().enumerate().map(|(row, texts)| {
        let (separator, replacement) = (separators.get(row), replacements.as_ref().map(|column| column.get(row)));
        let parts = texts.expect("a live row has an array").iter().filter_map(move |text| text.or(replacement));
        checked_size(parts.clone().map(|part| part.len() + separator.len()).sum()).map(|_| {
            written(move |out: &mut StringWriter| {
                for (index, part) in parts.enumerate() {
                    out.push_str(if index == 0 { "" } else { separator });
                    out.push_str(part);
                }
            })
        })
    });
    Values::collect(&[&arrays], joined)
}
