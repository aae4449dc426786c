//! Growing the buffers whose size a program controls, where a refusal of memory is an error.

use std::cell::Cell;
use std::collections::TryReserveError;

/// The system has no memory for a buffer to grow into.
pub(crate) struct Refused;

/// Spares a short string port from growing several times.
const LEAST_GROWTH: usize = 56;

thread_local! {
    static REFUSAL_IS_HANDLED: Cell<bool> = const { Cell::new(false) };
}

/// Whether the allocation in progress may fail. If not, a refusal ends the command.
pub(crate) fn refusal_is_handled() -> bool {
    REFUSAL_IS_HANDLED.get()
}

#[inline(never)]
pub(crate) fn fallibly(
    reserve: impl FnOnce() -> Result<(), TryReserveError>,
) -> Result<(), Refused> {
    REFUSAL_IS_HANDLED.set(true);
    let result = reserve();
    REFUSAL_IS_HANDLED.set(false);
    result.map_err(|_| Refused)
}

#[inline]
pub(crate) fn reserve<T>(items: &mut Vec<T>, room: usize) -> Result<(), Refused> {
    if items.capacity() - items.len() >= room {
        return Ok(());
    }
    fallibly(|| items.try_reserve(room.max(LEAST_GROWTH)))
}

#[inline]
pub(crate) fn push<T>(items: &mut Vec<T>, item: T) -> Result<(), Refused> {
    if items.len() == items.capacity() {
        fallibly(|| items.try_reserve(1))?;
    }
    items.push(item);
    Ok(())
}

#[inline]
pub(crate) fn reserve_text(text: &mut String, room: usize) -> Result<(), Refused> {
    if text.capacity() - text.len() >= room {
        return Ok(());
    }
    fallibly(|| text.try_reserve(room))
}

/// Adds `run` to `text`, and leaves room for one more character.
#[inline]
pub(crate) fn extend(text: &mut String, run: &str) -> Result<(), Refused> {
    reserve_text(text, run.len() + 4)?;
    text.push_str(run);
    Ok(())
}
