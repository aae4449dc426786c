//! Clocks, the local time zone and sleeping.

use std::time::{Duration, Instant};

use nix::poll::ppoll;

use super::integer;
use crate::heap::{Error, Heap, Result, Value, poll};
use crate::machine::primitives;
use crate::os;
use crate::primitives::argument;

primitives! {
    &Heap;
    /// The seconds, nanoseconds and resolution of the real, monotonic, process or thread clock.
    "%clock"(which: Index) [fails, allocates] => clock;
    /// The offset and the name of the local time zone at a POSIX time, as a pair.
    "%local-zone"(second: ExactInteger) [fails, allocates] => local_zone;
    /// Waits for a number of seconds.
    "%posix:sleep"(seconds: Real) [fails] => |_, a| sleep(seconds(a[0])?);
}

/// A host's interrupt comes with no signal to end a sleep.
const LONGEST_NAP: Duration = Duration::from_millis(250);

pub(super) fn seconds(value: Value) -> Result<Duration> {
    let seconds = value.to_real().map(|real| real.to_f64());
    let seconds = seconds.filter(|&seconds| seconds >= 0.0);
    let seconds = seconds.ok_or_else(|| Error::expected("a number of seconds from 0 up", value))?;
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

fn sleep(time: Duration) -> Result {
    let start = Instant::now();
    while let Some(left) = time.checked_sub(start.elapsed()) {
        poll()?;
        _ = ppoll(&mut [], Some(left.min(LONGEST_NAP).into()), None);
    }
    Ok(Value::UNSPECIFIED)
}

fn clock(heap: &Heap, arguments: &[Value]) -> Result {
    let clocks = [
        libc::CLOCK_REALTIME,
        libc::CLOCK_MONOTONIC,
        libc::CLOCK_PROCESS_CPUTIME_ID,
        libc::CLOCK_THREAD_CPUTIME_ID,
    ];
    let clock = clocks[argument::index(arguments[0], clocks.len())?];
    let ((seconds, nanoseconds), step) = (os::read_clock(clock), os::clock_resolution(clock));
    Ok(heap.values(&[seconds, nanoseconds, step].map(|n| heap.integer(n))))
}

fn local_zone(heap: &Heap, arguments: &[Value]) -> Result {
    let what = "a time that the system's calendar reaches";
    let zone = os::local_zone(integer(arguments[0], what)?);
    let (offset, name) = zone.ok_or_else(|| Error::expected(what, arguments[0]))?;
    Ok(heap.cons(Value::fixnum(offset), heap.string(&name)))
}
