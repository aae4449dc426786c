//! What the crate asks of the system. All but memory and signals is behind safe functions.

pub(crate) mod libc;

use std::cell::Cell;
use std::fs;
use std::path::Path;
use std::time::Duration;

/// Ends the process without running its exit handlers, but shows what a C client has printed.
pub(crate) fn flush_and_exit(status: i32) -> ! {
    // SAFETY: null stands for every stream.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    libc::_exit(status)
}

pub(crate) fn is_main_thread() -> bool {
    libc::gettid() as u32 == std::process::id()
}

/// Starts to fetch the memory at any address into the cache.
#[inline(always)]
pub fn prefetch(address: usize) {
    // SAFETY: a prefetch has no effect but on speed.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::x86_64::_mm_prefetch(address as _, std::arch::x86_64::_MM_HINT_T0);
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly));
    }
}

/// The processor time that this thread has used.
pub(crate) fn cpu_time() -> Duration {
    let mut time = [0; 2];
    libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time);
    Duration::new(time[0] as u64, time[1] as u32)
}

/// Whether the page around `address` is mapped.
pub(crate) fn is_mapped(address: usize) -> bool {
    thread_local!(static LAST_MAPPED: Cell<usize> = const { Cell::new(usize::MAX) });
    // SAFETY: `mincore` writes one byte for one page.
    unsafe {
        let page = address & !(libc::sysconf(libc::_SC_PAGESIZE) as usize - 1);
        let mapped = page == LAST_MAPPED.get() || libc::mincore(page as *mut _, 1, &mut 0) == 0;
        if mapped {
            LAST_MAPPED.set(page);
        }
        mapped
    }
}

/// The most address space that a heap may take. Under `ulimit -v` or `-d` a quarter is left for
/// stacks, code and `malloc`.
pub(crate) fn available_address_space() -> usize {
    let limit = |resource| {
        let mut limits = [u64::MAX; 2];
        libc::getrlimit(resource, &mut limits);
        limits[0] as usize
    };
    (limit(libc::RLIMIT_AS).min(limit(libc::RLIMIT_DATA)) / 4 * 3).min(1 << 42)
}

/// The least of the machine's memory, the control group's limit and the address space.
pub(crate) fn available_memory() -> usize {
    let [pages, page] = [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|name| libc::sysconf(name));
    let physical = (pages as usize).saturating_mul(page as usize);
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let group = control_group_limit(&groups, Path::new("/sys/fs/cgroup"));
    physical
        .min(group.unwrap_or(usize::MAX))
        .min(available_address_space())
}

/// The tightest memory limit on the groups listed in `groups` and their ancestors, in either
/// version of the interface.
fn control_group_limit(groups: &str, root: &Path) -> Option<usize> {
    let limit_of = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (hierarchy, file) = match controllers {
            "" => (root.to_owned(), "memory.max"),
            _ if controllers.split(',').any(|name| name == "memory") => {
                (root.join("memory"), "memory.limit_in_bytes")
            }
            _ => return None,
        };
        Path::new(group)
            .ancestors()
            .filter_map(|group| fs::read_to_string(hierarchy.join(group).join(file)).ok())
            .filter_map(|text| text.trim().parse::<usize>().ok())
            .min()
    };
    groups.lines().filter_map(limit_of).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ancestor_group_can_set_the_limit() {
        let root = tempfile::tempdir().unwrap();
        let root = root.path();
        fs::create_dir_all(root.join("a/b")).unwrap();
        fs::create_dir_all(root.join("memory/c")).unwrap();
        fs::write(root.join("a/b/memory.max"), "max\n").unwrap();
        fs::write(root.join("a/memory.max"), "5000\n").unwrap();
        fs::write(root.join("memory/c/memory.limit_in_bytes"), "7000\n").unwrap();
        assert_eq!(control_group_limit("0::/a/b\n", root), Some(5000));
        assert_eq!(
            control_group_limit("3:cpu:/a\n2:memory:/c\n", root),
            Some(7000)
        );
        assert_eq!(control_group_limit("0::/\n", root), None);
    }
}
