//! The callbacks of aggregates.
//!
//! DuckDB's state is only a ticket for one of ours, which it could not align or drop. Ours are in
//! pools, and a thread makes new ones in its own, so threads seldom wait for each other.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use velox_core::function::aggregate::{Aggregate, GroupStates, Groups};
use velox_core::vector::{Flat, Selection};

use super::api::{Context, Outcome, Slot, callback, duck, get, lent, opaque, sys};
use super::bind::{BindInfo, Bound};
use super::types::logical_type;
use super::write::write;
use crate::foreign::Runner;
use crate::serve::locked;

const POOLS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
struct Ticket {
    pool: u32,
    group: u32,
}

/// What is left in a state that was destroyed.
const SPENT: Ticket = Ticket { pool: u32::MAX, group: 0 };

struct Pool {
    runner: Runner,
    states: Box<dyn GroupStates>,
    /// Groups that are empty and have no ticket.
    free: Vec<u32>,
}

struct Pools {
    bound: Bound,
    code: Arc<dyn Aggregate>,
    pools: [Mutex<Option<Pool>>; POOLS],
}

impl Pools {
    fn with<T>(&self, pool: u32, work: impl FnOnce(&mut Pool) -> Outcome<T>) -> Outcome<T> {
        match &mut *locked(&self.pools[pool as usize]) {
            Some(pool) => work(pool),
            empty => {
                let runner = Runner::new(self.bound.resolved.clone())?;
                work(empty.insert(Pool { runner, states: self.code.states(), free: Vec::new() }))
            }
        }
    }

    /// Visits each pool that has some of the tickets, with their positions and their groups.
    fn each(&self, tickets: &[Ticket], mut work: impl FnMut(&mut Pool, &[u32], &[u32]) -> Outcome) -> Outcome {
        for pool in pools_of(tickets) {
            let own = (0..).zip(tickets).filter(|(_, ticket)| ticket.pool == pool);
            let (positions, groups): (Vec<u32>, Vec<u32>) = own.map(|(at, ticket)| (at, ticket.group)).unzip();
            self.with(pool, |pool| work(pool, &positions, &groups))?;
        }
        Ok(())
    }
}

fn pools_of(tickets: &[Ticket]) -> impl Iterator<Item = u32> + Clone + use<> {
    let used = tickets.iter().fold(0, |used, ticket| used | 1u64.unbounded_shl(ticket.pool));
    (0..POOLS as u32).filter(move |pool| used >> pool & 1 == 1)
}

/// The bind data, and the states that a callback is about.
///
/// # Safety
/// Both come from the running callback.
unsafe fn given<'a>(
    data: *mut c_void,
    states: *mut *mut c_void,
    count: u64,
) -> Outcome<(&'a Pools, &'a [*mut Ticket])> {
    // SAFETY: `bind` made the data, and DuckDB passes `count` states.
    unsafe {
        Ok((lent(data)?, if count == 0 { &[] } else { std::slice::from_raw_parts(states.cast(), count as usize) }))
    }
}

/// Reads a callback's bind data and states through the three functions of its kind.
macro_rules! states {
    ($info:ident, $data:ident, $states:ident, $count:ident) => {{
        let (data, states, count) = (get!($data($info))?, get!($states($info))?, get!($count($info))?);
        // SAFETY: they come from the running callback.
        unsafe { given(data, states, count) }?
    }};
}

fn tickets(states: &[*mut Ticket]) -> Vec<Ticket> {
    // SAFETY: `init` wrote a ticket into each state.
    states.iter().map(|state| unsafe { state.read_unaligned() }).collect()
}

fn hand_out(states: &[*mut Ticket], tickets: impl Iterator<Item = Ticket>) {
    // SAFETY: each state has the size that `size` asked for.
    states.iter().zip(tickets).for_each(|(state, ticket)| unsafe { state.write_unaligned(ticket) });
}

pub extern "C" fn bind(
    info: BindInfo,
    result: sys::duckdb_v2_aggregate_function_bind_info_handle,
    context: Context,
    slot: Slot,
) {
    callback(slot, || {
        let bound = Bound::new(info, context)?;
        let ty = logical_type(get!(duckdb_v2_context_get_factory(context))?, &bound.resolved.result_type())?;
        duck!(duckdb_v2_aggregate_function_bind_set_return_type(result, ty.0))?;
        let code = bound.resolved.call.site().aggregate()?;
        let mut pools = opaque(Pools { bound, code, pools: [const { Mutex::new(None) }; POOLS] });
        duck!(duckdb_v2_function_bind_set_bind_data(info, &mut pools))
    });
}

pub extern "C" fn size(info: sys::duckdb_v2_aggregate_function_size_info_handle, slot: Slot) {
    callback(slot, || duck!(duckdb_v2_aggregate_function_size_set_state_size(info, size_of::<Ticket>() as u64)));
}

pub extern "C" fn init(info: sys::duckdb_v2_aggregate_function_init_info_handle, slot: Slot) {
    static THREADS: AtomicU32 = AtomicU32::new(0);
    thread_local!(static OWN_POOL: u32 = THREADS.fetch_add(1, Relaxed) % POOLS as u32);
    callback(slot, || {
        let (pools, states) = states!(
            info,
            duckdb_v2_aggregate_function_init_get_bind_data,
            duckdb_v2_aggregate_function_init_get_states,
            duckdb_v2_aggregate_function_init_get_state_count
        );
        hand_out(states, std::iter::repeat(SPENT));
        let pool = OWN_POOL.with(|pool| *pool);
        pools.with(pool, |Pool { states: held, free, .. }| {
            let (count, missing) = (held.group_count(), states.len().saturating_sub(free.len()));
            if missing > 0 {
                held.resize(count + missing)?;
                free.extend(count as u32..(count + missing) as u32);
            }
            hand_out(states, free.drain(free.len() - states.len()..).map(|group| Ticket { pool, group }));
            Ok(())
        })
    });
}

pub extern "C" fn update(info: sys::duckdb_v2_aggregate_function_update_info_handle, slot: Slot) {
    callback(slot, || {
        let (pools, states) = states!(
            info,
            duckdb_v2_aggregate_function_update_get_bind_data,
            duckdb_v2_aggregate_function_update_get_states,
            duckdb_v2_aggregate_function_update_get_row_count
        );
        let Some(first) = states.first() else { return Ok(()) };
        let argument = |position| get!(duckdb_v2_aggregate_function_update_get_arg(info, position));
        let (arrays, all) = (pools.bound.read(argument, states.len(), None)?, Selection::all(states.len()));
        if states.last() == Some(first) && states.iter().fold(true, |same, state| same & (state == first)) {
            let Ticket { pool, group } = tickets(&states[..1])[0];
            return pools.with(pool, |Pool { runner, states, .. }| {
                Ok(states.update_one(group as usize, &runner.arguments(&arrays, &all)?, &all)?)
            });
        }
        let tickets = tickets(states);
        let (groups, used): (Vec<_>, _) = (tickets.iter().map(|ticket| ticket.group).collect(), pools_of(&tickets));
        for pool in used.clone() {
            let rows = match used.clone().count() {
                1 => all.clone(),
                _ => Selection::from_mask(tickets.iter().map(|ticket| ticket.pool == pool).collect()),
            };
            pools.with(pool, |Pool { runner, states, .. }| {
                Ok(states.update(&groups, &runner.arguments(&arrays, &rows)?, &rows)?)
            })?;
        }
        Ok(())
    });
}

/// The sources are copied aside first, since they may be in the pool of their targets.
pub extern "C" fn combine(info: sys::duckdb_v2_aggregate_function_combine_info_handle, slot: Slot) {
    callback(slot, || {
        let (pools, sources) = states!(
            info,
            duckdb_v2_aggregate_function_combine_get_bind_data,
            duckdb_v2_aggregate_function_combine_get_sources,
            duckdb_v2_aggregate_function_combine_get_state_count
        );
        let (_, targets) = states!(
            info,
            duckdb_v2_aggregate_function_combine_get_bind_data,
            duckdb_v2_aggregate_function_combine_get_targets,
            duckdb_v2_aggregate_function_combine_get_state_count
        );
        let mut aside = pools.code.states();
        aside.resize(sources.len())?;
        pools.each(&tickets(sources), |pool, positions, groups| {
            Ok(aside.merge_from(positions, &*pool.states, Groups::List(groups))?)
        })?;
        pools.each(&tickets(targets), |pool, positions, groups| {
            Ok(pool.states.merge_from(groups, &*aside, Groups::List(positions))?)
        })
    });
}

pub extern "C" fn finalize(info: sys::duckdb_v2_aggregate_function_finalize_info_handle, slot: Slot) {
    callback(slot, || {
        let (pools, states) = states!(
            info,
            duckdb_v2_aggregate_function_finalize_get_bind_data,
            duckdb_v2_aggregate_function_finalize_get_states,
            duckdb_v2_aggregate_function_finalize_get_state_count
        );
        let (mut pieces, mut order, mut done) = (Vec::new(), vec![0; states.len()], 0);
        pools.each(&tickets(states), |pool, positions, groups| {
            pieces.push(pool.states.finish(Groups::List(groups))?);
            positions.iter().zip(done..).for_each(|(position, at)| order[*position as usize] = at);
            done += groups.len() as u32;
            Ok(())
        })?;
        let resolved = &pools.bound.resolved;
        let results = match &pieces[..] {
            [whole] => whole.clone(),
            _ => Flat::concat(resolved.call.return_type(), &pieces).take(&order),
        };
        let start = get!(duckdb_v2_aggregate_function_finalize_get_result_offset(info))? as usize;
        write(get!(duckdb_v2_aggregate_function_finalize_get_result(info))?, &resolved.leave(results.into())?, start)
    });
}

pub extern "C" fn destroy(info: sys::duckdb_v2_aggregate_function_destroy_info_handle, slot: Slot) {
    callback(slot, || {
        let (pools, states) = states!(
            info,
            duckdb_v2_aggregate_function_destroy_get_bind_data,
            duckdb_v2_aggregate_function_destroy_get_states,
            duckdb_v2_aggregate_function_destroy_get_state_count
        );
        // One by one, so that a state that is listed twice is freed once.
        let spend = |state: &*mut Ticket| {
            // SAFETY: `init` wrote a ticket into each state.
            unsafe {
                let ticket = state.read_unaligned();
                state.write_unaligned(SPENT);
                ticket
            }
        };
        pools.each(&states.iter().map(spend).collect::<Vec<_>>(), |pool, _, groups| {
            pool.states.reset(Groups::List(groups))?;
            pool.free.extend_from_slice(groups);
            Ok(())
        })
    });
}
