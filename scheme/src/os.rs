//! The system's calls for which the standard library has no safe binding.

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::io;
use std::os::fd::{FromRawFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::process::Child;
use std::time::Duration;

use nix::errno::Errno;
use nix::sys::signal::SigSet;

/// The CPU time that this process has used.
pub(crate) fn processor_time() -> Duration {
    time_used(libc::CLOCK_PROCESS_CPUTIME_ID)
}

/// The CPU time that this thread has used.
pub(crate) fn thread_time() -> Duration {
    time_used(libc::CLOCK_THREAD_CPUTIME_ID)
}

fn time_used(clock: libc::clockid_t) -> Duration {
    let (seconds, nanoseconds) = read_clock(clock);
    Duration::new(seconds as u64, nanoseconds as u32)
}

/// The reading of a clock, in seconds and nanoseconds.
pub(crate) fn read_clock(clock: libc::clockid_t) -> (i64, i64) {
    let mut now = libc::timespec::default();
    // SAFETY: the call writes one `timespec`.
    unsafe { libc::clock_gettime(clock, &raw mut now) };
    (now.tv_sec, now.tv_nsec)
}

/// In nanoseconds.
pub(crate) fn clock_resolution(clock: libc::clockid_t) -> i64 {
    let mut step = libc::timespec::default();
    // SAFETY: the call writes one `timespec`.
    unsafe { libc::clock_getres(clock, &raw mut step) };
    step.tv_sec * 1_000_000_000 + step.tv_nsec
}

/// Has the system end a child that uses more than `seconds` of CPU time.
pub(crate) fn limit_processor_time(child: &Child, seconds: u64) {
    let limit = libc::rlimit {
        rlim_cur: seconds,
        rlim_max: seconds,
    };
    let pid = child.id() as libc::pid_t;
    // SAFETY: `limit` is valid, and the old limit is not asked for.
    unsafe { libc::prlimit(pid, libc::RLIMIT_CPU, &limit, std::ptr::null_mut()) };
}

/// A signal interrupts a blocking read only in the thread that receives it.
pub(crate) fn leave_signals_to_other_threads() {
    _ = SigSet::all().thread_block();
}

/// The rows and the columns of the terminal on standard output, if it knows them.
pub(crate) fn terminal_size() -> Option<(usize, usize)> {
    // SAFETY: zero is a valid `winsize`, and the call writes at most one.
    let size = unsafe {
        let mut size: libc::winsize = std::mem::zeroed();
        libc::ioctl(libc::STDOUT_FILENO, libc::TIOCGWINSZ, &raw mut size);
        size
    };
    (size.ws_row > 0 && size.ws_col > 0).then_some((size.ws_row.into(), size.ws_col.into()))
}

/// Sets a variable of the environment, or removes it.
pub(crate) fn change_environment(name: &OsStr, value: Option<&OsStr>) -> io::Result<()> {
    let has = |text: &OsStr, byte| text.as_bytes().contains(&byte);
    if name.is_empty() || has(name, b'=') || has(name, 0) || value.is_some_and(|v| has(v, 0)) {
        return Err(Errno::EINVAL.into());
    }
    // SAFETY: our other threads never read the environment, and Rust's own readers take its lock.
    unsafe {
        match value {
            Some(value) => std::env::set_var(name, value),
            None => std::env::remove_var(name),
        }
    }
    Ok(())
}

/// Adds to the niceness, and gives the new one.
pub(crate) fn nice(change: i32) -> io::Result<i32> {
    Errno::clear();
    // SAFETY: it touches no memory.
    match unsafe { libc::nice(change) } {
        -1 if Errno::last_raw() != 0 => Err(io::Error::last_os_error()),
        niceness => Ok(niceness),
    }
}

/// Takes over a descriptor that the process has inherited, or copies one of the standard three.
/// Any other is refused: all that we open are closed on `exec`, and have an owner already.
pub(crate) fn adopt_descriptor(fd: RawFd) -> io::Result<File> {
    // SAFETY: `fcntl` checks the number, and the file is given one that nothing else owns.
    unsafe {
        if (0..3).contains(&fd) {
            let copy = Errno::result(libc::fcntl(fd, libc::F_DUPFD_CLOEXEC, 3))?;
            return Ok(File::from_raw_fd(copy));
        }
        if Errno::result(libc::fcntl(fd, libc::F_GETFD))? & libc::FD_CLOEXEC != 0 {
            return Err(Errno::EBUSY.into());
        }
        libc::fcntl(fd, libc::F_SETFD, libc::FD_CLOEXEC);
        Ok(File::from_raw_fd(fd))
    }
}

/// How many seconds east of UTC the local zone is at a time, and what it is called then.
pub(crate) fn local_zone(second: i64) -> Option<(i64, String)> {
    unsafe extern "C" {
        fn tzset();
    }
    // SAFETY: zero is a valid `tm`. `localtime_r` fills it, with a name that is a C string.
    unsafe {
        let mut fields: libc::tm = std::mem::zeroed();
        tzset();
        libc::localtime_r(&second, &raw mut fields).as_ref()?;
        let name = CStr::from_ptr(fields.tm_zone).to_string_lossy();
        Some((fields.tm_gmtoff, name.into_owned()))
    }
}
