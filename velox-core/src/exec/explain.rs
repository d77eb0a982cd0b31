//! Plans as text.

use std::fmt::{self, Write};
use std::time::Instant;

use super::operators::{Builder, Evaluation, Profile, Programs};
use super::plan::{Node, Window};
use super::runtime::{Context, show_bytes};
use super::{AggregateCall, Call, FrameBound, Join, Options, Plan, SortKey, WindowCall};
use crate::Result;
use crate::types::{RowType, comma_separated};

impl Plan {
    /// The plan as it would run, one operator a line with its inputs indented below it. The steps
    /// of its expressions follow it, with their casts, signatures and slots.
    pub fn explain(&self) -> Result<String> {
        let (plan, mut programs) = (self.optimize()?, Programs::new());
        let mut pending = vec![&plan];
        while let Some(plan) = pending.pop() {
            if let Some(evaluation) = Evaluation::of(plan)? {
                programs.insert(plan, (evaluation.program, evaluation.input));
            }
            pending.extend(plan.shared_filter().map_or(plan, |_| plan.input()).inputs());
        }
        Ok(render(&plan, &programs, None))
    }

    /// Runs the query, drops its result, and adds to [`Self::explain`] the rows that each operator
    /// produced, its own time on all threads, and the loop that each function took.
    pub fn explain_analyze(&self, options: &Options) -> Result<String> {
        let (plan, context, started) = (self.optimize()?, Context::new(options), Instant::now());
        let builder = Builder { profile: Some(Profile::default()), ..Builder::new(&context) };
        builder.run(&plan, &mut |_| Ok(()))?;
        let (elapsed, peak) = (started.elapsed(), show_bytes(context.peak_memory()));
        let profile = builder.profile.unwrap_or_default();
        let operators = render(&plan, &profile.programs.take(), Some(&profile));
        Ok(format!("{operators}Total: {elapsed:.2?}, operators held at most {peak}\n"))
    }
}

/// The plan as it was built.
impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&render(self, &Programs::new(), None))
    }
}

fn render(plan: &Plan, programs: &Programs, profile: Option<&Profile>) -> String {
    let (mut text, mut pending) = (String::new(), vec![(plan, 0, false)]);
    while let Some((plan, indent, is_shared)) = pending.pop() {
        let _ = write!(text, "{:indent$}{}", "", describe(plan));
        if let Some(profile) = profile {
            let _ = match profile.nodes.borrow().get(&std::ptr::from_ref(plan)) {
                Some(meter) => write!(text, "  [{} rows, {:.2?}]", meter.rows(), meter.time()),
                None if is_shared => write!(text, "  [run by the projection]"),
                None => write!(text, "  [not run]"),
            };
        }
        if let Some((program, input)) = programs.get(&std::ptr::from_ref(plan)) {
            let steps = program.explain(input, profile.is_some());
            text.extend(steps.iter().map(|line| format!("\n{:indent$}  | {line}", "")));
        }
        text.push('\n');
        pending.extend(plan.inputs().iter().rev().map(|input| (input, indent + 2, plan.shared_filter().is_some())));
    }
    text
}

fn describe(plan: &Plan) -> String {
    let input = Names(plan.inputs().iter().flat_map(|input| input.schema().iter().cloned()).collect());
    let own = Names(plan.schema().clone());
    match plan.node() {
        Node::Scan(scan) => {
            let hint = scan.filter.iter().map(|filter| filter.display(scan.table.schema()).to_string());
            format!("Scan {} ({}){}", scan.name, own.list(0..plan.width()), clause(" where", hint))
        }
        Node::Values(batches) => {
            format!(
                "Values ({}), {} rows",
                own.list(0..plan.width()),
                batches.iter().map(|batch| batch.len()).sum::<usize>()
            )
        }
        Node::Parameters => format!("Parameters ({})", own.list(0..plan.width())),
        Node::Filter(condition) => format!("Filter {}", condition.display(&input.0)),
        Node::Project(exprs) => {
            let columns =
                exprs.iter().zip(plan.schema().iter()).map(|(expr, field)| match expr.display(&input.0).to_string() {
                    text if text == *field.name || field.name.is_empty() => text,
                    text => format!("{text} AS {}", field.name),
                });
            format!("Project{}", clause("", columns))
        }
        Node::Aggregate { keys, calls } if calls.is_empty() && !keys.is_empty() => {
            format!("Distinct {}", input.list(keys.iter().copied()))
        }
        Node::Aggregate { keys, calls } => {
            let keys = clause(" by", keys.iter().map(|key| input.of(*key)));
            format!("Aggregate{}{keys}", clause("", calls.iter().map(|call| input.aggregate(call))))
        }
        Node::Join(join) => input.join(join, plan.input().width()),
        Node::SingleRow => "EnforceSingleRow".into(),
        Node::Sort { keys, limit: None } => format!("Sort{}", input.order(" by", keys)),
        Node::Sort { keys, limit: Some(limit) } => format!("TopN {limit}{}", input.order(" by", keys)),
        Node::Limit { offset, count } => {
            let count = count.map_or("all".into(), |count| count.to_string());
            format!("Limit {count}{}", clause(" offset", (*offset > 0).then_some(offset)))
        }
        Node::Window(Window { partition, order, calls, leading_rows }) => format!(
            "Window{}{}{}{}",
            clause("", calls.iter().map(|call| input.window_call(call))),
            clause(" partition by", partition.iter().map(|column| input.of(*column))),
            input.order(" order by", order),
            clause(", for ranks up to", leading_rows)
        ),
        Node::TableFunction(table) => {
            let (outer, ordinality) = (word(table.outer, "outer "), word(table.ordinality, " with ordinality"));
            format!("TableFunction {outer}{}{ordinality}", input.call(&table.call, "", ""))
        }
        Node::UnionAll => "UnionAll".into(),
    }
}

/// A list after its heading, or nothing if it is empty.
fn clause<T: ToString>(heading: &str, items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { String::new() } else { format!("{heading} {}", comma_separated(&items)) }
}

fn word(is_present: bool, text: &str) -> &str {
    if is_present { text } else { "" }
}

struct Names(RowType);

impl Names {
    fn of(&self, column: usize) -> String {
        crate::expr::Expr::column(column, self.0[column].ty.clone()).display(&self.0).to_string()
    }

    fn list(&self, columns: impl Iterator<Item = usize>) -> String {
        columns.map(|column| self.of(column)).collect::<Vec<_>>().join(", ")
    }

    fn order(&self, heading: &str, keys: &[SortKey]) -> String {
        let describe =
            |key: &SortKey| self.of(key.column) + word(key.descending, " desc") + word(key.nulls_first, " nulls first");
        clause(heading, keys.iter().map(describe))
    }

    fn call(&self, call: &Call, before: &str, after: &str) -> String {
        format!("{}({before}{}{after})", call.function.function.name, self.list(call.args.iter().copied()))
    }

    fn filter(&self, filter: Option<usize>) -> String {
        clause(" filter", filter.map(|column| self.of(column)))
    }

    fn aggregate(&self, call: &AggregateCall) -> String {
        self.call(&call.call, word(call.distinct, "distinct "), &self.order(" order by", &call.order))
            + &self.filter(call.filter)
    }

    fn window_call(&self, call: &WindowCall) -> String {
        let [start, end] = [call.frame.start, call.frame.end].map(|bound| match bound {
            FrameBound::UnboundedPreceding => "unbounded preceding".into(),
            FrameBound::Preceding(offset) => self.of(offset) + " preceding",
            FrameBound::CurrentRow => "current row".into(),
            FrameBound::Following(offset) => self.of(offset) + " following",
            FrameBound::UnboundedFollowing => "unbounded following".into(),
        });
        let frame = format!(" {} between {start} and {end}", format!("{:?}", call.frame.units).to_lowercase());
        self.call(&call.call, "", "")
            + word(call.ignore_nulls, " ignore nulls")
            + &self.filter(call.filter)
            + word(call.frame != Default::default(), &frame)
    }

    fn join(&self, join: &Join, left_width: usize) -> String {
        let keys =
            join.keys.iter().map(|(left, right)| format!("{} = {}", self.of(*left), self.of(left_width + right)));
        let parameters = join.correlation.iter().flat_map(|correlation| &correlation.parameters);
        format!(
            "{}Join {}{}{}{}{}",
            if join.is_cross() { "Cross" } else { "Hash" },
            word(join.null_aware, "null-aware "),
            format!("{:?}", join.kind).to_lowercase(),
            clause(" for each", parameters.map(|column| self.of(*column))),
            clause(" on", keys),
            clause(" where", join.filter.iter().map(|filter| filter.display(&self.0).to_string()))
        )
    }
}
