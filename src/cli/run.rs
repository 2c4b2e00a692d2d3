use std::path::PathBuf;

use anyhow::ensure;
use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
use sd_notify::NotifyState;
use tokio::signal::unix::{SignalKind, signal};

use crate::config::{Bus, DEFAULT_PATH, Settings};
use crate::daemon::Daemon;
use crate::text::counted;

/// Run the daemon
#[derive(clap::Args)]
pub struct Args {
    /// The configuration
    #[arg(long, value_name = "FILE", default_value = DEFAULT_PATH)]
    config: PathBuf,
}

impl Args {
    pub async fn run(self, bus: Option<Bus>) -> anyhow::Result<()> {
        let mut settings = Settings::load(&self.config)?;
        ensure!(
            !settings.boards.is_empty(),
            "{}: there are no boards; add a [[board]] section with its device",
            self.config.display()
        );
        settings.bus = bus.unwrap_or(settings.bus);
        for line in settings.summary() {
            tracing::info!("{line}");
        }
        let stop = super::stop_signal()?;
        // Unhandled, a limit on file size would kill us; handled, it is one more full disk.
        let _file_too_large = signal(SignalKind::from_raw(Signal::XFSZ.as_raw()))?;
        allow_many_files();

        let daemon = Daemon::start(settings, None).await?;
        let status = format!("Keeping {}", counted(daemon.boards.len() as u64, "board"));
        sd_notify::notify(false, &[NotifyState::Ready, NotifyState::Status(&status)]).ok();
        stop.await;
        sd_notify::notify(false, &[NotifyState::Stopping]).ok();
        tracing::info!("stopping");
        daemon.stop().await
    }
}

/// Each board and each browser needs a descriptor, and the usual soft limit is lower than a large hall.
pub fn allow_many_files() {
    let most = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: most, maximum: most }).ok();
}
