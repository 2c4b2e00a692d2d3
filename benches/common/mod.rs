//! Reads a process's use of the processor and of memory from `/proc`.

use std::fs;
use std::time::Duration;

use crate::rig::Process;

impl Process {
    /// Returns the total time for which the process's present threads have run.
    pub fn processor_time(&self) -> Duration {
        let threads = fs::read_dir(format!("/proc/{}/task", self.0.id())).unwrap().flatten();
        let counts = threads.filter_map(|thread| fs::read_to_string(thread.path().join("schedstat")).ok());
        counts.map(|counts| Duration::from_nanos(counts.split(' ').next().unwrap().parse().unwrap())).sum()
    }

    /// Returns a field of `/proc/PID/status`, such as `VmRSS:`.
    pub fn kilobytes(&self, field: &str) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0.id())).unwrap();
        status.split_once(field).unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
    }
}
