//! Runs one process under limits, and takes its CPU time and peak memory from the kernel.
//!
//! Only the benchmarks and the long suites use this. It is no part of the project's interface.

#![doc(hidden)]

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::time::Instant;

const MAX_FILE: u64 = 4 << 30;
/// How much of each output is kept.
const MAX_OUTPUT: u64 = 16 << 20;

#[derive(Clone, Copy)]
pub struct Limits {
    /// On the clock, a process may take twenty times as long.
    pub cpu_seconds: u32,
    pub address_space: Option<u64>,
}

/// A process that has ended. Its figures include those of its children.
pub struct Finished {
    pub status: ExitStatus,
    pub ran_out_of_time: bool,
    pub stdout: String,
    pub stderr: String,
    /// User and system time.
    pub cpu_seconds: f64,
    pub elapsed_seconds: f64,
    pub peak_megabytes: f64,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.status.success()
    }
}

/// Runs `command` to its end, and keeps its outputs. Its input is left as the caller set it.
pub fn run(command: &mut Command, limits: Limits) -> io::Result<Finished> {
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?);
    impose(limits, command);
    let start = Instant::now();
    let child = command.spawn().map_err(|error| {
        let program = command.get_program().display();
        io::Error::new(error.kind(), format!("cannot run {program}: {error}"))
    })?;
    let (status, usage) = wait(child.id())?;
    let elapsed_seconds = start.elapsed().as_secs_f64();
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let cpu_seconds = seconds(usage.ru_utime) + seconds(usage.ru_stime);
    Ok(Finished {
        status,
        ran_out_of_time: match status.signal() {
            Some(libc::SIGXCPU | libc::SIGALRM) => true,
            // A process that handles the first signal meets the hard limit.
            Some(libc::SIGKILL) => cpu_seconds >= f64::from(limits.cpu_seconds),
            _ => false,
        },
        stdout: text(stdout)?,
        stderr: text(stderr)?,
        cpu_seconds,
        elapsed_seconds,
        peak_megabytes: usage.ru_maxrss as f64 / 1024.0,
    })
}

fn impose(limits: Limits, command: &mut Command) {
    // The hard limit on time is a second later, so that the signal says which limit it was.
    let resources = [
        (libc::RLIMIT_CPU, Some(u64::from(limits.cpu_seconds)), 1),
        (libc::RLIMIT_AS, limits.address_space, 0),
        (libc::RLIMIT_FSIZE, Some(MAX_FILE), 0),
        (libc::RLIMIT_CORE, Some(0), 0),
    ];
    // SAFETY: the closure makes only system calls, which are safe between `fork` and `exec`.
    unsafe {
        command.pre_exec(move || {
            for (resource, limit, grace) in resources {
                let Some(rlim_cur) = limit else { continue };
                let rlim_max = rlim_cur + grace;
                libc::setrlimit(resource, &libc::rlimit { rlim_cur, rlim_max });
            }
            libc::alarm(limits.cpu_seconds.saturating_mul(20));
            Ok(())
        });
    }
}

fn wait(child: u32) -> io::Result<(ExitStatus, libc::rusage)> {
    let mut status = 0;
    // SAFETY: zeros are a valid `rusage`, and both pointers are to live variables.
    unsafe {
        let mut usage = std::mem::zeroed();
        if libc::wait4(child as libc::pid_t, &mut status, 0, &mut usage) < 0 {
            return Err(io::Error::last_os_error());
        }
        Ok((ExitStatus::from_raw(status), usage))
    }
}

fn text(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str) -> Finished {
        let limits = Limits {
            cpu_seconds: 1,
            address_space: Some(1 << 30),
        };
        run(Command::new("sh").args(["-c", script]), limits).unwrap()
    }

    #[test]
    fn keeps_both_outputs_and_the_status() {
        let finished = shell("ulimit -v; echo trouble >&2; exit 3");
        assert_eq!(finished.stdout, "1048576\n");
        assert_eq!(finished.stderr, "trouble\n");
        assert_eq!(finished.status.code(), Some(3));
        assert!(!finished.ran_out_of_time);
    }

    #[test]
    fn stops_an_endless_process() {
        assert!(shell("while :; do :; done").ran_out_of_time);
        assert!(shell("trap '' XCPU; while :; do :; done").ran_out_of_time);
    }
}
