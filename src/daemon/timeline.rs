//! The one clock that the daemon reads, and the heartbeat that carries it over a restart.

use std::sync::LazyLock;
use std::time::Duration;

use jiff::Timestamp;
use rustix::time::{ClockId, clock_gettime};
use serde::{Deserialize, Serialize};

use crate::time::{Moment, millis};

/// A reboot counts as at least this long, so that its games wait for the arbiter even if the
/// wall clock lost the time.
const SHORTEST_REBOOT: Duration = Duration::from_secs(61);

/// A clock that never goes back, and that runs on during a suspend. It begins at Unix time.
#[derive(Clone, Copy, Debug)]
pub struct Timeline {
    origin: Moment,
    uptime_at_origin: Duration,
    /// This is the last time that was written before the computer booted.
    before_boot: Option<Moment>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Heartbeat {
    boot: String,
    uptime_ms: u64,
    at: u64,
    before_boot: Option<u64>,
}

impl Heartbeat {
    pub fn at(&self) -> Moment {
        Moment::from_millis(self.at)
    }
}

impl Timeline {
    /// Continues the last daemon's time. `latest` is the latest time that it wrote to any file.
    pub fn continuing(heartbeat: Option<&Heartbeat>, latest: Option<Moment>) -> Self {
        let uptime_at_origin = uptime();
        if let Some(beat) = heartbeat.filter(|beat| !beat.boot.is_empty() && beat.boot == *BOOT_ID) {
            let origin = beat.at() + uptime_at_origin.saturating_sub(Duration::from_millis(beat.uptime_ms));
            let before_boot = beat.before_boot.map(Moment::from_millis);
            return Self { origin: origin.max(latest.unwrap_or_default()), uptime_at_origin, before_boot };
        }
        let wall = Moment::from_millis(Timestamp::now().as_millisecond().try_into().unwrap_or_default());
        let before_boot = latest.max(heartbeat.map(Heartbeat::at));
        Self {
            origin: before_boot.map_or(wall, |last| wall.max(last + SHORTEST_REBOOT)),
            uptime_at_origin,
            before_boot,
        }
    }

    /// Returns the latest time that surely lies `delay` in the past. Nobody can be sure how long a reboot took, so
    /// that time does not count.
    pub fn delayed(self, delay: Duration) -> Moment {
        self.delayed_at(uptime(), delay)
    }

    fn delayed_at(self, uptime: Duration, delay: Duration) -> Moment {
        let now = self.origin + uptime.saturating_sub(self.uptime_at_origin);
        self.before_boot.filter(|_| uptime < delay).map_or(now, |last| now.min(last + uptime)) - delay
    }

    /// Returns the last time that was written before the computer booted, or zero if there is none.
    pub fn before_boot(self) -> Moment {
        self.before_boot.unwrap_or_default()
    }

    pub fn now(self) -> Moment {
        self.origin + uptime().saturating_sub(self.uptime_at_origin)
    }

    /// Sleeps for ever if no time is given.
    pub async fn sleep_until(self, when: Option<Moment>) {
        match when {
            Some(when) => tokio::time::sleep(when - self.now()).await,
            None => std::future::pending().await,
        }
    }

    pub fn heartbeat(self) -> Heartbeat {
        Heartbeat {
            boot: BOOT_ID.clone(),
            uptime_ms: millis(uptime()),
            at: self.now().millis(),
            before_boot: self.before_boot.map(Moment::millis),
        }
    }
}

/// Returns the time since the computer booted, including any suspends.
fn uptime() -> Duration {
    clock_gettime(ClockId::Boottime).try_into().unwrap_or_default()
}

/// It is read only once, because the heartbeat is made on the tables' thread, which opens no files.
static BOOT_ID: LazyLock<String> = LazyLock::new(|| {
    std::fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default().trim().to_owned()
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reboot_is_a_long_outage_even_if_the_wall_clock_went_back() {
        let tomorrow = Timeline::continuing(None, None).now() + Duration::from_hours(24);
        let before =
            Heartbeat { boot: "another".to_owned(), uptime_ms: 5, at: tomorrow.millis(), before_boot: None };
        assert!(Timeline::continuing(Some(&before), None).now() - tomorrow >= SHORTEST_REBOOT);
    }

    #[test]
    fn a_reboot_does_not_count_towards_a_delay_even_after_a_restart() {
        let minutes = Duration::from_mins;
        let last = Timeline::continuing(None, None).now() - Duration::from_hours(24);
        let before =
            Heartbeat { boot: "another".to_owned(), uptime_ms: 5, at: last.millis(), before_boot: None };
        let restarted =
            Timeline::continuing(Some(&Timeline::continuing(Some(&before), None).heartbeat()), None);
        assert_eq!(restarted.delayed_at(minutes(2), minutes(15)), last - minutes(13));
        assert!(restarted.delayed_at(minutes(15), minutes(15)) > last + Duration::from_hours(23));
    }

    #[test]
    fn a_restart_ignores_the_wall_clock() {
        let before = Heartbeat { at: 1000, ..Timeline::continuing(None, None).heartbeat() };
        let now = Timeline::continuing(Some(&before), None).now();
        assert!((1000..1000 + 86_400_000).contains(&now.millis()));
    }
}
