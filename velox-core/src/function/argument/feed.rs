//! Turns a batch of arguments, in any encoding, into the inputs of a row loop.

use std::any::{Any, TypeId};
use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;

use super::{Declaration, Input, Role, WindowPart};
use crate::function::{CallSite, Signature};
use crate::types::Type;
use crate::vector::{Decoded, Flat, Mapping, Object, Selection, Vector};
use crate::{Error, Result};

/// How many prepared values one parameter keeps when its argument is a column.
const PREPARED_CACHE: usize = 256;

/// One batch's arguments, decoded and checked against the bound types.
pub struct Arguments {
    pub(crate) decoded: Vec<Decoded>,
    /// The selected rows that no NULL argument decides.
    pub(crate) live: Selection,
}

/// One run of a row loop: live rows that share their prepared arguments.
#[derive(Clone)]
pub struct Rows<'a> {
    /// One for each parameter.
    pub(crate) inputs: &'a [Input<'a>],
    /// The live rows of the batch. The run has those at `positions`.
    pub(crate) rows: &'a [u32],
    pub(crate) positions: Range<usize>,
}

/// A run, or its rows and why their state or prepared argument could not be made.
type Run<'a> = Result<Rows<'a>, (&'a [u32], &'a str)>;

/// What a parameter is fed from. A number is the position of an argument.
enum Supply {
    Argument(usize),
    Variadic(usize),
    Prepared(Preparer),
    State(State),
    /// The blank at this position.
    Blank(usize),
}

struct Preparer {
    argument: usize,
    ty: TypeId,
    make: fn(&Flat, usize) -> Result<Object, String>,
    cache: HashMap<Vec<u8>, Result<Object, String>>,
    key: Vec<u8>,
    current: Option<Object>,
}

enum State {
    Pending(Role),
    Shared(Object),
    Local(Box<dyn Any + Send>),
    Failed(String),
}

/// Feeds one call site on one thread. It owns that thread's state and caches.
pub struct Feed {
    site: CallSite,
    supplies: Vec<Supply>,
    /// The sources of parameters that have no argument: a placeholder, then an empty vector of each bound type.
    blanks: Vec<Flat>,
    identity: Vec<u32>,
    zeros: Vec<u32>,
    live_rows: Vec<u32>,
    /// For each argument that is a dictionary, the entries of the live rows.
    gathered: Vec<Vec<u32>>,
}

impl Feed {
    /// A feed for a call of the function with this declaration.
    pub fn new(site: &CallSite, declaration: &Declaration) -> Result<Self> {
        check_binding(site, &declaration.signature)?;
        static PLACEHOLDER: std::sync::LazyLock<Flat> = std::sync::LazyLock::new(|| Flat::of([false]));
        let mut blanks = vec![PLACEHOLDER.clone()];
        let mut next = 0..;
        let mut argument = || next.next().unwrap_or_default();
        let supply = |role: &Role| {
            Ok(match role {
                Role::Value
                | Role::Constant
                | Role::Column(_)
                | Role::Each
                | Role::Lambda
                | Role::Window(WindowPart::Column) => Supply::Argument(argument()),
                Role::Window(_) => Supply::Blank(0),
                Role::Variadic => Supply::Variadic(argument()),
                &Role::Prepared(ty, make) => Supply::Prepared(Preparer {
                    argument: argument(),
                    ty,
                    make,
                    cache: HashMap::new(),
                    key: Vec::new(),
                    current: None,
                }),
                Role::Shared(..) | Role::Local(..) => Supply::State(State::Pending(role.clone())),
                Role::BoundType(pattern) => {
                    let missing = || Error::Invalid(format!("{} has no {pattern} in its signature", site.function()));
                    blanks.push(Flat::nulls_of(site.call().type_of(pattern).ok_or_else(missing)?, 0));
                    Supply::Blank(blanks.len() - 1)
                }
            })
        };
        Ok(Self {
            site: site.clone(),
            supplies: declaration.roles.iter().map(supply).collect::<Result<_>>()?,
            blanks,
            identity: Vec::new(),
            zeros: Vec::new(),
            live_rows: Vec::new(),
            gathered: Vec::new(),
        })
    }

    /// The call site.
    pub fn site(&self) -> &CallSite {
        &self.site
    }

    /// Decodes the arguments and finds the live rows.
    pub fn decode(&self, arguments: &[Vector], rows: &Selection) -> Result<Arguments> {
        let call = self.site.call();
        // The loops read without checks, so this is what keeps a careless caller from unsoundness.
        let is_as_bound = |(argument, ty): (&Vector, _)| argument.ty() == ty && argument.len() == rows.len();
        if arguments.len() != call.argument_types.len() || !arguments.iter().zip(&call.argument_types).all(is_as_bound)
        {
            return Err(Error::Invalid(format!("{} was given other arguments than it was bound to", call.function)));
        }
        let mut live = rows.clone();
        let mut decoded = Vec::with_capacity(arguments.len());
        for (position, argument) in arguments.iter().enumerate() {
            let parameter = call.function.signature.parameter_at(position);
            let mut argument = argument.decode(&live)?;
            if parameter.constant && !matches!(argument.mapping, Mapping::Constant) {
                let value = self.site.constant_vector(position).filter(|value| value.ty() == argument.base.ty());
                let value = value.ok_or_else(|| {
                    Error::Invalid(format!("`{}` of {} must be a constant", parameter.name, call.function))
                })?;
                argument = Vector::Constant(value.clone(), rows.len()).decode(rows)?;
            }
            if !parameter.nullable {
                live = live.and_valid(argument.nulls.as_ref());
            } else if argument.nulls.is_some() && matches!(argument.mapping, Mapping::Indices(_)) {
                // A loop looks for NULL in the base alone, and a dictionary can add its own.
                argument = Vector::Flat(argument.flatten()).decode(rows)?;
            }
            decoded.push(argument);
        }
        Ok(Arguments { decoded, live })
    }

    /// Calls `run` on the live rows in order, in as few runs as the prepared arguments allow.
    /// Rows whose state or prepared argument could not be made go to `run` with the cause instead.
    pub fn for_each_run(&mut self, arguments: &Arguments, run: &mut dyn FnMut(Run<'_>)) {
        let mut runs = self.runs(arguments);
        while let Some(next) = runs.next() {
            run(next);
        }
    }

    /// The same runs, for a caller that stops and resumes.
    pub(crate) fn runs<'a>(&'a mut self, arguments: &'a Arguments) -> Runs<'a> {
        let Arguments { decoded, live } = arguments;
        let count = live.count();
        if self.identity.len() < count {
            self.identity = (0..count as u32).collect();
            self.zeros = vec![0; count];
        }
        let rows = if live.is_all() {
            &self.identity[..count]
        } else {
            live.write_rows(&mut self.live_rows);
            &self.live_rows[..]
        };
        self.gathered.resize(decoded.len(), Vec::new());
        let columns = decoded.iter().zip(&mut self.gathered).map(|(argument, gathered)| {
            let rows = match &argument.mapping {
                Mapping::Identity => rows,
                Mapping::Constant => &self.zeros[..],
                Mapping::Indices(indices) if live.is_all() => &indices[..],
                Mapping::Indices(indices) => {
                    gathered.clear();
                    gathered.extend(rows.iter().map(|row| indices[*row as usize]));
                    &gathered[..]
                }
            };
            Input::new(&argument.base, rows.as_ptr())
        });
        let columns: Vec<_> = columns.collect();

        let prepared = self.supplies.iter().filter_map(|supply| match supply {
            Supply::Prepared(preparer) => Some(&decoded[preparer.argument]),
            _ => None,
        });
        let varying: Vec<_> = prepared.filter(|argument| !matches!(argument.mapping, Mapping::Constant)).collect();
        Runs {
            supplies: &mut self.supplies,
            site: &self.site,
            blanks: &self.blanks,
            decoded,
            columns,
            varying,
            rows,
            start: 0,
            inputs: Ok(Vec::new()),
        }
    }

    /// The inputs of parameters of which none takes an argument.
    pub(crate) fn inputs_without_arguments(&mut self) -> Result<Vec<Input<'_>>, String> {
        supply(&mut self.supplies, &self.site, &self.blanks, &[], &|_| unreachable!("no argument is prepared"))
    }

    /// The inputs for a SIMD pass over `bases`, one per argument, whose first rows are the values
    /// of any prepared arguments. `None` if the rows must go through [`Self::for_each_run`].
    pub(crate) fn lane_inputs<'a>(&'a mut self, bases: impl Iterator<Item = &'a Flat>) -> Option<Vec<Input<'a>>> {
        let columns: Vec<_> = bases.map(|base| Input::new(base, std::ptr::null())).collect();
        if self.supplies.iter().all(|supply| matches!(supply, Supply::Argument(_))) {
            return Some(columns);
        }
        let locate = |position: usize| (columns[position].source.vector, 0);
        supply(&mut self.supplies, &self.site, &self.blanks, &columns, &locate).ok()
    }
}

/// The runs of one batch. The values of a run are valid until the next is asked for.
pub(crate) struct Runs<'a> {
    supplies: &'a mut [Supply],
    site: &'a CallSite,
    blanks: &'a [Flat],
    decoded: &'a [Decoded],
    columns: Vec<Input<'a>>,
    /// The prepared arguments that are not constant.
    varying: Vec<&'a Decoded>,
    rows: &'a [u32],
    start: usize,
    inputs: Result<Vec<Input<'a>>, String>,
}

impl<'a> Runs<'a> {
    /// The next run, or its rows and why their state or prepared argument could not be made.
    pub fn next(&mut self) -> Option<Run<'_>> {
        let (positions, rows) = (self.advance()?, self.rows);
        Some(match self.inputs() {
            Ok(inputs) => Ok(Rows { inputs, rows, positions }),
            Err(cause) => Err((&rows[positions], cause)),
        })
    }

    /// Moves to the next run, and gives its positions.
    pub fn advance(&mut self) -> Option<Range<usize>> {
        let (rest, decoded) = (&self.rows[self.start..], self.decoded);
        let first = *rest.first()? as usize;
        let differs = |row: &u32| self.varying.iter().any(|argument| !is_same_value(argument, first, *row as usize));
        let length = if self.varying.is_empty() { None } else { rest.iter().position(differs) };
        let positions = self.start..self.start + length.unwrap_or(rest.len());
        self.start = positions.end;
        let locate = |position: usize| (&decoded[position].base, decoded[position].index(first));
        self.inputs = supply(self.supplies, self.site, self.blanks, &self.columns, &locate);
        Some(positions)
    }

    /// The inputs of the current run.
    pub fn inputs(&self) -> Result<&[Input<'a>], &str> {
        self.inputs.as_deref().map_err(String::as_str)
    }

    /// The live rows of the batch.
    #[inline]
    pub fn rows(&self) -> &'a [u32] {
        self.rows
    }
}

/// A call site can be built by hand, so it is checked against what the Rust types declare.
fn check_binding(site: &CallSite, signature: &Signature) -> Result<()> {
    let types = site.argument_types();
    let is_variadic = signature.parameters.last().is_some_and(|last| last.variadic);
    let has_arity = if is_variadic {
        types.len() + 1 >= signature.parameters.len()
    } else {
        types.len() == signature.parameters.len()
    };
    let admits = |(position, ty): (usize, &Type)| {
        let pattern = &signature.parameter_at(position).pattern;
        pattern.admits(ty)
    };
    if signature.collides_with(&site.function().signature) && has_arity && types.iter().enumerate().all(admits) {
        return Ok(());
    }
    Err(Error::Invalid(format!("{} cannot be bound to these types", site.function())))
}

fn is_same_value(argument: &Decoded, a: usize, b: usize) -> bool {
    let (base, a, b) = (&argument.base, argument.index(a), argument.index(b));
    a == b
        || if base.kind().is_string() {
            base.bytes(a) == base.bytes(b)
        } else {
            base.values::<i64>()[a] == base.values::<i64>()[b]
        }
}

/// One input for each parameter. `locate` finds the value of a prepared argument.
fn supply<'a, 'v>(
    supplies: &mut [Supply],
    site: &CallSite,
    blanks: &'a [Flat],
    columns: &[Input<'a>],
    locate: &dyn Fn(usize) -> (&'v Flat, usize),
) -> Result<Vec<Input<'a>>, String> {
    let with = |extra: *const (), count| Input { extra, count, ..Input::new(&blanks[0], std::ptr::null()) };
    let input = |supply: &mut Supply| {
        Ok(match supply {
            Supply::Argument(position) => columns[*position],
            Supply::Variadic(first) => with(columns[*first..].as_ptr().cast(), columns.len() - *first),
            Supply::Prepared(preparer) => with(preparer.prepare(site, locate(preparer.argument))?, 0),
            Supply::State(state) => with(state.address(site)?, 0),
            Supply::Blank(blank) => Input::new(&blanks[*blank], std::ptr::null()),
        })
    };
    supplies.iter_mut().map(input).collect()
}

impl Preparer {
    fn prepare(&mut self, site: &CallSite, (vector, row): (&Flat, usize)) -> Result<*const (), String> {
        let constant = site.constant_vector(self.argument).filter(|constant| constant.ty() == vector.ty());
        let object = match (constant, self.current.take()) {
            (Some(_), Some(object)) => object,
            (Some(constant), None) => site.shared_state((self.ty, Some(self.argument)), || (self.make)(constant, 0))?,
            (None, _) => self.cached(vector, row)?,
        };
        Ok(Arc::as_ptr(self.current.insert(object)).cast())
    }

    fn cached(&mut self, vector: &Flat, row: usize) -> Result<Object, String> {
        self.key.clear();
        vector.fingerprint(row, &mut self.key);
        if let Some(known) = self.cache.get(&self.key) {
            return known.clone();
        }
        if self.cache.len() == PREPARED_CACHE {
            // Dropping one in eight keeps most hits when the distinct values barely exceed the cache.
            let mut seen = 0..;
            self.cache.retain(|_, _| seen.next().is_some_and(|index| index % 8 != 0));
        }
        self.cache.entry(self.key.clone()).or_insert((self.make)(vector, row)).clone()
    }
}

impl State {
    fn address(&mut self, site: &CallSite) -> Result<*const (), String> {
        let made = match self {
            State::Shared(object) => return Ok(Arc::as_ptr(object).cast()),
            State::Local(object) => {
                return Ok(std::ptr::from_mut(&mut **object).cast_const().cast());
            }
            State::Failed(cause) => return Err(cause.clone()),
            State::Pending(Role::Shared(ty, make)) => site.shared_state((*ty, None), || make(site)).map(State::Shared),
            State::Pending(Role::Local(_, make)) => make(site).map(State::Local),
            State::Pending(role) => unreachable!("{role:?} has no state"),
        };
        *self = made.unwrap_or_else(State::Failed);
        self.address(site)
    }
}
