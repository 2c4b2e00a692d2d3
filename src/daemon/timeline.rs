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
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Heartbeat {
    boot: String,
    uptime_ms: u64,
    at: u64,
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
        let origin = if let Some(beat) =
            heartbeat.filter(|beat| !beat.boot.is_empty() && beat.boot == *BOOT_ID)
        {
            (beat.at() + uptime_at_origin.saturating_sub(Duration::from_millis(beat.uptime_ms)))
                .max(latest.unwrap_or_default())
        } else {
            let wall = Moment::from_millis(Timestamp::now().as_millisecond().try_into().unwrap_or_default());
            latest.max(heartbeat.map(Heartbeat::at)).map_or(wall, |last| wall.max(last + SHORTEST_REBOOT))
        };
        Self { origin, uptime_at_origin }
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
        Heartbeat { boot: BOOT_ID.clone(), uptime_ms: millis(uptime()), at: self.now().millis() }
    }
}

/// Returns the time since the computer booted, including any suspends.
pub fn uptime() -> Duration {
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
        let before = Heartbeat { boot: "another".to_owned(), uptime_ms: 5, at: tomorrow.millis() };
        assert!(Timeline::continuing(Some(&before), None).now() - tomorrow >= SHORTEST_REBOOT);
    }

    #[test]
    fn a_restart_ignores_the_wall_clock() {
        let before = Heartbeat { at: 1000, ..Timeline::continuing(None, None).heartbeat() };
        let now = Timeline::continuing(Some(&before), None).now();
        assert!((1000..1000 + 86_400_000).contains(&now.millis()));
    }
}
