//! How much memory this process may have: by the machine, its control group and its resource limits.

use std::path::Path;
use std::sync::LazyLock;

/// Only the pages of a stack that a search really uses are ever backed by memory.
const DEEP_STACK: u64 = 256 << 20;
/// The address space that the system allocator sets aside for each thread.
const ARENA: u64 = 64 << 20;

/// The memory of the machine or of the control group, whichever is less.
static RESIDENT: LazyLock<u64> = LazyLock::new(|| {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let machine = Some(system.total_memory()).filter(|&total| total > 0).unwrap_or(8 << 30);
    control_group(Path::new("/")).map_or(machine, |group| group.min(machine))
});

static ADDRESS_SPACE: LazyLock<u64> = LazyLock::new(|| resource_limit().unwrap_or(usize::MAX as u64));

#[cfg(unix)]
fn resource_limit() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min()
}

#[cfg(not(unix))]
fn resource_limit() -> Option<u64> {
    None
}

/// The tightest limit on this process's group and the groups above it, in both versions of the interface.
/// `sysinfo` reads only the root group's before its version 0.39, which needs a newer Rust.
fn control_group(root: &Path) -> Option<u64> {
    let memberships = std::fs::read_to_string(root.join("proc/self/cgroup")).ok()?;
    let limits = memberships.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (mount, file) = match controllers {
            "" => ("sys/fs/cgroup", "memory.max"),
            _ if controllers.split(',').any(|name| name == "memory") => {
                ("sys/fs/cgroup/memory", "memory.limit_in_bytes")
            }
            _ => return None,
        };
        let read = |group: &Path| std::fs::read_to_string(root.join(mount).join(group).join(file)).ok();
        let groups = Path::new(group.trim_start_matches('/')).ancestors();
        groups.filter_map(|group| read(group)?.trim().parse().ok()).min()
    });
    limits.min()
}

/// The most that cases may hold, whatever the user asks for.
///
/// Past a resource limit an allocation fails, which ends the process. So a quarter of that is left to
/// the threads, and half of the rest to a table that doubles between two looks at the meter.
pub(crate) fn most_memory() -> u64 {
    (*RESIDENT / 8 * 7).min(*ADDRESS_SPACE / 8 * 3)
}

pub(crate) fn default_memory() -> u64 {
    (*RESIDENT / 2).min(most_memory())
}

pub(crate) fn stack_size() -> usize {
    DEEP_STACK.min(*ADDRESS_SPACE / 16) as usize
}

/// How many threads fit in their quarter of the address space.
pub(crate) fn most_threads() -> usize {
    (*ADDRESS_SPACE / 4 / (stack_size() as u64 + ARENA)).clamp(1, 1024) as usize
}

#[test]
fn the_tightest_of_the_processs_own_groups_counts() {
    let limit = |memberships: &str, files: &[(&str, &str)]| {
        let root = tempfile::tempdir().unwrap();
        let files = files.iter().map(|(file, text)| (format!("sys/fs/cgroup/{file}"), *text));
        for (file, text) in files.chain([("proc/self/cgroup".into(), memberships)]) {
            let path = root.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        control_group(root.path())
    };
    let job = [("slurm/memory.max", "900\n"), ("slurm/job/memory.max", "max\n"), ("other/memory.max", "5\n")];
    assert_eq!(limit("0::/slurm/job\n", &job), Some(900));
    assert_eq!(limit("0::/\n", &job), None);
    let old = [("memory/memory.limit_in_bytes", "9000\n"), ("memory/a:b/memory.limit_in_bytes", "700\n")];
    assert_eq!(limit("5:cpu:/\n4:blkio,memory:/a:b\n0::/\n", &old), Some(700));
    // A container mounts its own group at the root, and still shows the host's path to it.
    assert_eq!(limit("4:memory:/docker/1f3a\n", &old), Some(9000));
}
