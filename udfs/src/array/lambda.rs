//! Functions that take a lambda.

use velox_core::prelude::*;
use velox_core::vector::{Flat, Selection};

use super::gather::{aligned, take_or_null};
use super::{ArrayError, List, index_of};

pub(super) type Arrays<'a, T = T1> = Column<'a, List<'a, Any<'a, T>>>;
type Test<'a> = Lambda<'a, (Any<'a, T1>,), bool>;
type Tested<'a> = Each<'a, (Any<'a, T1>,), Option<bool>>;

/// The lambda's result for each element.
///
/// ```sql
/// transform(ARRAY[1, NULL, 3], x -> x * 2) => [2, NULL, 6]
/// ```
#[vector_udf]
fn transform<'a>(
    items: Arrays<'a, T1>,
    function: Lambda<'a, (Any<'a, T1>,), Any<'a, T2>>,
) -> Values<Array<'a, Any<'a, T2>>> {
    Values::new(function.over_elements(items.vector()))
}

/// The elements for which the lambda is true.
///
/// ```sql
/// filter(ARRAY[1, NULL, 3], x -> x > 1) => [3]
/// ```
#[vector_udf]
fn filter<'a>(items: Arrays<'a, T1>, keep: Test<'a>) -> Values<Array<'a, Any<'a, T1>>> {
    Values::filtered(items, &true_entries(items.vector(), &keep))
}

/// The entries of arrays or maps for which the lambda is true.
pub(crate) fn true_entries<Parameters>(containers: &Flat, test: &Lambda<'_, Parameters, bool>) -> Selection {
    let verdicts = test.over_elements(containers);
    let verdicts = &verdicts.children()[0];
    Selection::from_mask(verdicts.bits()).and_valid(verdicts.nulls())
}

/// Whether some verdict in each array is `wanted`, in three-valued logic, given as `found` if so.
/// A decided row forgives the lambda's failures on its other elements.
pub(crate) fn search<Parameters>(
    containers: &Flat,
    test: &Lambda<'_, Parameters, bool>,
    wanted: bool,
    found: bool,
) -> Vec<Option<bool>> {
    let verdicts = test.over_elements(containers);
    let verdicts = verdicts.reader::<List<'_, bool>>().expect("the lambda gives booleans");
    let outcome = |verdicts: List<'_, bool>| {
        let is_found = verdicts.iter().any(|verdict| verdict == Some(wanted));
        (is_found || !verdicts.has_nulls()).then_some(is_found == found)
    };
    let outcomes: Vec<_> = verdicts.iter().map(|verdicts| outcome(verdicts.ok()?)).collect();
    test.forgive(|row| outcomes[row] == Some(found));
    outcomes
}

/// Whether the lambda is true for some element. NULL if it is not, but is NULL for one.
///
/// ```sql
/// any_match(ARRAY[0, 5], x -> 10 / x = 2) => true
/// any_match(ARRAY[1, NULL], x -> x > 1) => NULL
/// ```
#[vector_udf]
fn any_match<'a>(items: Arrays<'a, T1>, test: Test<'a>) -> Vec<Option<bool>> {
    search(items.vector(), &test, true, true)
}

/// Whether the lambda is true for every element. NULL if it is false for none, but NULL for one.
///
/// ```sql
/// all_match(ARRAY[2, 4], x -> x % 2 = 0) => true
/// ```
#[vector_udf]
fn all_match<'a>(items: Arrays<'a, T1>, test: Test<'a>) -> Vec<Option<bool>> {
    search(items.vector(), &test, false, false)
}

/// Whether the lambda is true for no element. NULL if so, but it is NULL for one.
///
/// ```sql
/// none_match(ARRAY[2, 4], x -> x > 3) => false
/// ```
#[vector_udf]
fn none_match<'a>(items: Arrays<'a, T1>, test: Test<'a>) -> Vec<Option<bool>> {
    search(items.vector(), &test, true, false)
}

/// The position of the first element for which the lambda is true, or NULL. With a start, the
/// search begins there, and runs backwards if that is negative.
///
/// ```sql
/// find_first_index(ARRAY[3, 4, 6], x -> x % 2 = 0) => 2
/// find_first_index(ARRAY[3, 4, 6], -1, x -> x % 2 = 0) => 3
/// ```
#[udf(name = "find_first_index")]
fn first_index_from<'a>(
    _items: List<'a, Any<'a, T1>>,
    start: i64,
    test: Tested<'a>,
) -> Result<Option<usize>, ArrayError> {
    let Some(first) = index_of(start, test.len())? else { return Ok(None) };
    let passes = |index: &usize| test.get(*index) == Some(Some(true));
    Ok(if start > 0 { (first..test.len()).find(passes) } else { (0..=first).rfind(passes) }.map(|index| index + 1))
}

#[udf]
fn find_first_index<'a>(items: List<'a, Any<'a, T1>>, test: Tested<'a>) -> Result<Option<usize>, ArrayError> {
    first_index_from(items, 1, test)
}

/// The element at the position that `find_first_index` gives. It fails if that element is NULL.
///
/// ```sql
/// find_first(ARRAY[3, 4, 6], x -> x % 2 = 0) => 4
/// ```
#[udf(name = "find_first")]
fn first_from<'a>(
    items: List<'a, Any<'a, T1>>,
    start: i64,
    test: Tested<'a>,
) -> Result<Option<Any<'a, T1>>, ArrayError> {
    let found = first_index_from(items, start, test)?.and_then(|position| items.get(position - 1));
    found.map(|item| item.ok_or(ArrayError::Other("the first match is NULL"))).transpose()
}

#[udf]
fn find_first<'a>(items: List<'a, Any<'a, T1>>, test: Tested<'a>) -> Result<Option<Any<'a, T1>>, ArrayError> {
    first_from(items, 1, test)
}

/// The lambda's result for the elements at each position. The shorter array gives NULL.
///
/// ```sql
/// zip_with(ARRAY[1, 2], ARRAY[10], (a, b) -> a + coalesce(b, 0)) => [11, 2]
/// ```
#[vector_udf]
fn zip_with<'a>(
    a: Arrays<'a, T1>,
    b: Arrays<'a, T2>,
    function: Lambda<'a, (Any<'a, T1>, Any<'a, T2>), Any<'a, T3>>,
) -> Values<Array<'a, Any<'a, T3>>> {
    let ((arrays, arguments), mut rows) = (aligned(&[a.vector(), b.vector()]), Vec::new());
    arrays.offsets()[1..].iter().zip(0..).for_each(|(end, row)| rows.resize(*end as usize, row));
    Values::new(arrays.with_children(vec![function.call(&arguments, &rows)]))
}

/// Folds the elements into a state, and gives the last lambda's result for the final state.
///
/// ```sql
/// reduce(ARRAY[1, 2, 3], 10, (sum, x) -> sum + x, sum -> sum * 2) => 32
/// ```
#[vector_udf]
fn reduce<'a>(
    items: Arrays<'a, T1>,
    initial: Column<'a, Option<Any<'a, T2>>>,
    step: Lambda<'a, (Any<'a, T2>, Any<'a, T1>), Any<'a, T2>>,
    finish: Lambda<'a, (Any<'a, T2>,), Any<'a, T3>>,
) -> Values<Any<'a, T3>> {
    let (arrays, len) = (items.vector(), items.len());
    // All rows take their first step together, then their second. With the longest first, those that end are the last.
    let length = |row: &u32| arrays.range(*row as usize).len();
    let mut by_length: Vec<_> = (0..len as u32).map(|row| (length(&row) as u32, row)).collect();
    by_length.sort_unstable_by_key(|(length, _)| !length);
    let mut rows: Vec<_> = by_length.into_iter().map(|(_, row)| row).collect();
    let mut elements: Vec<_> = rows.iter().map(|row| arrays.range(*row as usize).start as u32).collect();
    let mut states = initial.vector().take(&rows);
    let (mut ended_rows, mut ended_states, mut dropped) = (Vec::with_capacity(len), Vec::new(), 0);
    for index in 0.. {
        if let Some(failed) = step.failed_rows(len).filter(|failed| failed.count() > dropped) {
            dropped = failed.count();
            let sound: Vec<_> =
                (0..rows.len() as u32).filter(|place| !failed.contains(rows[*place as usize] as usize)).collect();
            [rows, elements] = [rows, elements].map(|all| sound.iter().map(|place| all[*place as usize]).collect());
            states = states.take(&sound);
        }
        let going = rows.partition_point(|row| index < length(row));
        if going < rows.len() {
            // A copy, so that the states of the rows that go on can be freed.
            ended_states.push(states.take(&(going as u32..rows.len() as u32).collect::<Vec<_>>()).compact());
            ended_rows.extend(rows.drain(going..));
            elements.truncate(going);
        }
        if going == 0 {
            break;
        }
        states = step.call(&[states.slice(0, going), arrays.children()[0].take(&elements)], &rows);
        elements.iter_mut().for_each(|element| *element += 1);
    }
    let results = finish.call(&[Flat::concat(states.ty(), &ended_states)], &ended_rows);
    // A row that failed refers to the NULL after the results.
    let mut order = vec![results.len() as u32; len];
    ended_rows.iter().zip(0..).for_each(|(row, place)| order[*row as usize] = place);
    Values::new(take_or_null(&results, &order))
}
