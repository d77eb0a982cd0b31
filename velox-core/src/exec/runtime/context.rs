//! What all operators of one running query share.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{Builder, Scope, ScopedJoinHandle};

use crate::exec::{Cancellation, MAX_THREADS, Options};
use crate::{Error, Result};

/// The threads, memory and cancellation of one query.
pub(in crate::exec) struct Context<'q> {
    pub options: &'q Options,
    /// Stops this query alone; the token in the options may be shared with others.
    pub abandoned: Option<Cancellation>,
    held: AtomicUsize,
    peak: AtomicUsize,
    stages: AtomicUsize,
}

impl<'q> Context<'q> {
    pub fn new(options: &'q Options) -> Self {
        Self {
            options,
            abandoned: None,
            held: AtomicUsize::new(0),
            peak: AtomicUsize::new(0),
            stages: AtomicUsize::new(0),
        }
    }

    pub fn threads(&self) -> usize {
        self.options.threads.clamp(1, MAX_THREADS)
    }

    /// How many threads `work` can keep busy.
    pub fn threads_for(&self, work: &impl Iterator) -> usize {
        work.size_hint().1.unwrap_or(usize::MAX).clamp(1, self.threads())
    }

    pub fn check_cancelled(&self) -> Result<()> {
        let is_abandoned = self.abandoned.as_ref().is_some_and(Cancellation::is_cancelled);
        if is_abandoned || self.options.cancellation.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// A number that no other stage of this query gets.
    pub fn next_stage(&self) -> u64 {
        self.stages.fetch_add(1, Relaxed) as u64
    }

    /// An empty account for memory that `operator` holds.
    pub fn reserve(&'q self, operator: &'static str) -> Reservation<'q> {
        Reservation { context: self, operator, bytes: 0 }
    }

    /// The most bytes that operators held at once.
    pub fn peak_memory(&self) -> usize {
        self.peak.load(Relaxed)
    }

    /// Calls `work` for each item, on all threads, until one call fails.
    pub fn for_each<T>(
        &self,
        items: impl Iterator<Item = T> + Send,
        work: impl Fn(T) -> Result<()> + Sync,
    ) -> Result<()> {
        let threads = self.threads_for(&items);
        let queue = Queue::new(items);
        queue.share(0..threads, |_| std::iter::from_fn(|| queue.next()).try_for_each(&work))
    }
}

/// Items that threads take one at a time.
pub(super) struct Queue<I> {
    items: Mutex<std::iter::Fuse<I>>,
    pub closed: AtomicBool,
}

impl<I: Iterator + Send> Queue<I> {
    pub fn new(items: I) -> Self {
        Self { items: Mutex::new(items.fuse()), closed: AtomicBool::new(false) }
    }

    pub fn next(&self) -> Option<I::Item> {
        let mut items = lock(&self.items);
        if self.closed.load(Relaxed) { None } else { items.next() }
    }

    /// Runs one `work` per worker, the first on this thread. A failure closes the queue.
    pub fn share<W: Send>(
        &self,
        mut workers: impl Iterator<Item = W>,
        work: impl Fn(W) -> Result<()> + Sync,
    ) -> Result<()> {
        let close = |_: &Error| self.closed.store(true, Relaxed);
        let run = |worker| catching(|| work(worker)).inspect_err(close);
        let own = workers.next();
        std::thread::scope(|scope| {
            let others: Vec<_> =
                workers.map(|worker| spawn(scope, || run(worker))).collect::<Result<_>>().inspect_err(close)?;
            let outcome = own.map_or(Ok(()), run);
            others.into_iter().map(|thread| thread.join().expect("panics were caught")).fold(outcome, Result::and)
        })
    }
}

/// A thread with as much stack as a main thread usually has.
pub(in crate::exec) fn worker_thread() -> Builder {
    Builder::new().name("velox".into()).stack_size(8 << 20)
}

pub(in crate::exec) fn no_thread(error: std::io::Error) -> Error {
    Error::Limit(format!("cannot start a thread: {error}"))
}

pub(super) fn spawn<'s, T: Send + 's>(
    scope: &'s Scope<'s, '_>,
    work: impl FnOnce() -> T + Send + 's,
) -> Result<ScopedJoinHandle<'s, T>> {
    worker_thread().spawn_scoped(scope, work).map_err(no_thread)
}

/// Turns a panic, perhaps of a user's table or sink, into the query's error.
pub(in crate::exec) fn catching<T, E: From<Error>>(work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        Err(match crate::function::unwound(&*payload, str::to_owned) {
            Error::Panic(cause) => Error::Panic(format!("the query {cause}")).into(),
            refusal => refusal.into(),
        })
    })
}

/// A poisoned lock means that the query is failing already.
pub(in crate::exec) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Memory that one operator holds, given back when this is dropped.
pub(in crate::exec) struct Reservation<'q> {
    context: &'q Context<'q>,
    operator: &'static str,
    bytes: usize,
}

impl Reservation<'_> {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn grow(&mut self, bytes: usize) -> Result<()> {
        self.resize(self.bytes + bytes)
    }

    pub fn resize(&mut self, bytes: usize) -> Result<()> {
        let change = bytes.wrapping_sub(std::mem::replace(&mut self.bytes, bytes));
        if change == 0 {
            return Ok(());
        }
        let held = self.context.held.fetch_add(change, Relaxed).wrapping_add(change);
        self.context.peak.fetch_max(held, Relaxed);
        let limit = self.context.options.memory_limit;
        if held <= limit || (change as isize) < 0 {
            return Ok(());
        }
        let (operator, limit, held) = (self.operator, show_bytes(limit), show_bytes(held));
        Err(Error::Limit(format!("{operator} went past the memory limit of {limit}: the query needs at least {held}")))
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.context.held.fetch_sub(self.bytes, Relaxed);
    }
}

pub(in crate::exec) fn show_bytes(bytes: usize) -> String {
    match (bytes.max(1).ilog2() / 10).min(4) as usize {
        0 => format!("{bytes} B"),
        power => {
            format!("{:.1} {}", bytes as f64 / 1024f64.powi(power as i32), ["KiB", "MiB", "GiB", "TiB"][power - 1])
        }
    }
}
