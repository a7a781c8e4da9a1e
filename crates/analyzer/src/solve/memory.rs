//! Ends a search before the system ends the process.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use alnico_kernel::{Limit, Watch};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

const MEGABYTE: u64 = 1 << 20;

/// Memory that an earlier search freed may still count, so a search is stopped only once it has added this much.
const ALLOWANCE: u64 = 16 * MEGABYTE;

/// Only the pages of a stack that are in use take memory, but all count against a limit on the address space.
const LARGEST_STACK: u64 = 256 * MEGABYTE;

/// In bytes; 0 for the default.
static LIMIT: AtomicU64 = AtomicU64::new(0);

/// Sets how much resident memory the whole process may use before a search ends with [`Limit::Memory`].
///
/// The default is two thirds of the machine's or the container's memory. A quarter of a limited address space counts
/// instead of either, if that is less.
pub fn limit_memory(megabytes: u64) {
    LIMIT.store(megabytes.saturating_mul(MEGABYTE), Relaxed);
}

/// Runs `work` on a large stack, unless the present one is large enough. Terms may be nested thousands deep.
pub fn with_large_stack<T>(work: impl FnOnce() -> T) -> T {
    alnico_stack::with_stack_of(stack_bytes() / 2, work)
}

pub(crate) fn stack_bytes() -> usize {
    address_space().map_or(LARGEST_STACK, |bytes| LARGEST_STACK.min(bytes / 32)) as usize
}

/// Samples the process's memory on behalf of one search. A search that ends quickly never pays for a sample.
#[derive(Debug)]
pub(crate) struct MemoryWatch {
    started: Instant,
    /// In milliseconds from the start.
    next_sample: AtomicU64,
    least_seen: AtomicU64,
    /// Every thread of the search must stop, not just the one that took the sample.
    is_exceeded: AtomicBool,
}

impl Default for MemoryWatch {
    fn default() -> MemoryWatch {
        let (next_sample, least_seen) = (sample_milliseconds().into(), u64::MAX.into());
        MemoryWatch { started: Instant::now(), next_sample, least_seen, is_exceeded: false.into() }
    }
}

impl Watch for MemoryWatch {
    fn check(&self) -> Result<(), Limit> {
        let now = self.started.elapsed().as_millis() as u64;
        if now >= self.next_sample.load(Relaxed) {
            self.next_sample.store(now + sample_milliseconds(), Relaxed);
            let used = resident_bytes().unwrap_or(0);
            let floor = self.least_seen.fetch_min(used, Relaxed).saturating_add(ALLOWANCE);
            self.is_exceeded.fetch_or(used > floor && used > limit(), Relaxed);
        }
        refuse_if(self.is_exceeded.load(Relaxed))
    }

    fn expect(&self, bytes: u64) -> Result<(), Limit> {
        refuse_if(bytes > ALLOWANCE && resident_bytes().unwrap_or(0) + bytes > limit())
    }
}

/// A search can add a megabyte in a millisecond, so a small address space is watched more closely.
fn sample_milliseconds() -> u64 {
    address_space().map_or(25, |bytes| (bytes / (100 * MEGABYTE)).clamp(1, 25))
}

fn refuse_if(is_exceeded: bool) -> Result<(), Limit> {
    if is_exceeded { Err(Limit::Memory { megabytes: limit() / MEGABYTE }) } else { Ok(()) }
}

fn limit() -> u64 {
    static DEFAULT: OnceLock<u64> = OnceLock::new();
    let wanted = match LIMIT.load(Relaxed) {
        0 => *DEFAULT.get_or_init(|| physical_bytes().map_or(u64::MAX, |bytes| bytes / 3 * 2)),
        bytes => bytes,
    };
    address_space().map_or(wanted, |bytes| wanted.min(bytes / 4))
}

/// Of the machine, or of the control group if that has less.
fn physical_bytes() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let groups = system.cgroup_limits().into_iter().chain(own_process(sysinfo::Process::cgroup_limits).flatten());
    groups.map(|group| group.total_memory).chain([system.total_memory()]).filter(|&bytes| bytes > 0).min()
}

fn resident_bytes() -> Option<u64> {
    own_process(sysinfo::Process::memory)
}

fn own_process<T>(read: impl FnOnce(&sysinfo::Process) -> T) -> Option<T> {
    let (pid, mut system) = (sysinfo::get_current_pid().ok()?, System::new().ok()?);
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
    system.process(pid).map(read)
}

/// What `ulimit -v` or `ulimit -d` allows.
fn address_space() -> Option<u64> {
    static BYTES: OnceLock<Option<u64>> = OnceLock::new();
    *BYTES.get_or_init(|| {
        #[cfg(unix)]
        {
            use rustix::process::{Resource, getrlimit};
            [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min()
        }
        #[cfg(not(unix))]
        None
    })
}
