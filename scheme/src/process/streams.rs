//! The threads that feed and drain a job's pipes, so that no order of reads and writes deadlocks.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, JoinHandle};

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, poll};
use nix::sys::signal::{SigSet, SigmaskHow};

use crate::room;

/// The most that is collected from one stream, or held in an elastic pipe, in bytes.
pub(crate) const MOST_COLLECTED: usize = 1 << 28;

/// Why what a job wrote has not been kept.
#[derive(Clone, Copy)]
pub(crate) enum Overflow {
    Limit,
    Memory,
}

pub(super) type Collected = Result<Vec<u8>, Overflow>;

const CHUNK: usize = 1 << 16;

/// After how many milliseconds a reader that takes nothing is thought to be waiting for the writer.
const STALL: u8 = 100;

/// The end to read and the end to write.
pub(super) fn pipe() -> io::Result<(File, File)> {
    let (reader, writer) = io::pipe()?;
    Ok((OwnedFd::from(reader).into(), OwnedFd::from(writer).into()))
}

/// The thread takes no signals, which have to interrupt the program's own waits.
pub(super) fn in_background<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    let mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
    let thread = thread::Builder::new().stack_size(1 << 18).spawn(work);
    mask.thread_set_mask()?;
    thread
}

/// A pipe that gives `bytes`, and then the rest of a file. Its reader need not take it all.
pub(super) fn feed(bytes: Vec<u8>, rest: Option<File>) -> io::Result<File> {
    let (reader, mut writer) = pipe()?;
    in_background(move || {
        writer.write_all(&bytes)?;
        rest.map_or(Ok(0), |mut rest| io::copy(&mut rest, &mut writer))
    })?;
    Ok(reader)
}

/// As [`pipe`], but once `may_stretch` is set, what a stalled reader has not taken waits in memory.
/// A reader that is merely slow still holds the writer back.
pub(super) fn elastic_pipe(may_stretch: Arc<AtomicBool>) -> io::Result<(File, File)> {
    let ((inlet, writer), (reader, outlet)) = (pipe()?, pipe()?);
    fcntl(&outlet, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
    in_background(move || relay(inlet, outlet, &may_stretch))?;
    Ok((reader, writer))
}

fn relay(mut inlet: File, mut outlet: File, may_stretch: &AtomicBool) -> io::Result<()> {
    let (mut held, mut chunk, mut room) = (VecDeque::new(), [0; CHUNK], CHUNK);
    loop {
        // An outlet whose reader has gone is ready even if nothing is asked of it.
        let mut wanted = PollFlags::empty();
        wanted.set(PollFlags::POLLOUT, !held.is_empty());
        let mut requests = [
            PollFd::new(outlet.as_fd(), wanted),
            PollFd::new(inlet.as_fd(), PollFlags::POLLIN),
        ];
        // Without memory, the writer is held back as by a plain pipe.
        if held.len() < room && room::fallibly(|| held.try_reserve(CHUNK)).is_ok() {
            poll(&mut requests, None::<u8>)?;
        } else if poll(&mut requests[..1], STALL)? == 0 && may_stretch.load(Relaxed) {
            room = MOST_COLLECTED;
        }
        match requests.map(|request| request.any() == Some(true)) {
            [true, _] if held.is_empty() => return Ok(()),
            [true, _] => {
                let taken = outlet.write(held.as_slices().0)?;
                held.drain(..taken);
                room = CHUNK;
            }
            [_, true] => match inlet.read(&mut chunk)? {
                0 => break,
                length => held.extend(&chunk[..length]),
            },
            _ => {}
        }
    }
    fcntl(&outlet, FcntlArg::F_SETFL(OFlag::empty()))?;
    io::copy(&mut held, &mut outlet).map(drop)
}

/// Reads a pipe to its end, or until it is empty and `is_abandoned`.
pub(super) fn collect(mut pipe: File, is_abandoned: impl Fn() -> bool) -> Collected {
    let (mut bytes, mut chunk) = (Vec::new(), [0; CHUNK]);
    loop {
        let is_last = is_abandoned();
        let request = PollFd::new(pipe.as_fd(), PollFlags::POLLIN);
        if poll(&mut [request], if is_last { 0 } else { 50_u8 }) == Ok(1) {
            match pipe.read(&mut chunk) {
                Ok(length) if bytes.len() + length > MOST_COLLECTED => return Err(Overflow::Limit),
                Ok(length @ 1..) => {
                    room::reserve(&mut bytes, length).map_err(|_| Overflow::Memory)?;
                    bytes.extend_from_slice(&chunk[..length]);
                }
                _ => return Ok(bytes),
            }
        }
        // One chunk is all that a pipe holds, so nothing that the job itself wrote is left.
        if is_last {
            return Ok(bytes);
        }
    }
}
