use std::path::PathBuf;
use std::sync::Arc;

use anyhow::ensure;
use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
use sd_notify::NotifyState;
use tokio::signal::unix::{SignalKind, signal};

use crate::api::{Actor, Command, HallHandle, Request, TableViews, Target};
use crate::config::{Bus, DEFAULT_PATH, Settings};
use crate::daemon::Daemon;
use crate::text::counted;

/// Start boardkeeper, which then keeps the games on every board
///
/// The signal SIGHUP makes it read its boards from the configuration again.
#[derive(clap::Args)]
pub struct Args {
    /// The configuration
    #[arg(long, value_name = "FILE", default_value = DEFAULT_PATH)]
    config: PathBuf,
}

impl Args {
    pub async fn run(self, bus: Option<Bus>) -> anyhow::Result<()> {
        let read = move || self.settings(bus.as_ref());
        let settings = read()?;
        for line in settings.summary() {
            tracing::info!("{line}");
        }
        let stop = super::stop_signal()?;
        // This signal would kill the daemon at a limit on file size. With a handler, the limit acts like a
        // full disk.
        let _file_too_large = signal(SignalKind::from_raw(Signal::XFSZ.as_raw()))?;
        allow_many_files();

        let hangups = signal(SignalKind::hangup())?;
        let daemon = Daemon::start(settings, None, Some(Arc::new(read))).await?;
        daemon.keep_awake_during_games();
        tokio::spawn(reload_on(hangups, HallHandle::new(daemon.hall.clone())));
        tokio::spawn(tell_systemd(daemon.views.clone()));
        stop.await;
        sd_notify::notify(false, &[NotifyState::Stopping]).ok();
        tracing::info!("stopping");
        daemon.stop().await
    }

    fn settings(&self, bus: Option<&Bus>) -> anyhow::Result<Settings> {
        let mut settings = Settings::load(&self.config)?;
        ensure!(
            !settings.boards.is_empty(),
            "{}: there are no boards; add a [[board]] section with its device, or run `boardkeeper identify`",
            self.config.display()
        );
        settings.bus = bus.cloned().unwrap_or(settings.bus);
        Ok(settings)
    }
}

async fn reload_on(mut hangups: tokio::signal::unix::Signal, hall: HallHandle) {
    while hangups.recv().await.is_some() {
        match hall.send::<Vec<String>>(Request::new(Actor::Daemon, Target::Hall, Command::Reload)).await {
            Ok(changes) => tracing::info!("reloaded. {}", changes.join(" ")),
            Err(error) => tracing::error!("cannot reload: {error}"),
        }
    }
}

async fn tell_systemd(mut tables: TableViews) {
    loop {
        let status = format!("Keeping {}", counted(tables.numbers().len() as u64, "board"));
        sd_notify::notify(false, &[NotifyState::Ready, NotifyState::Status(&status)]).ok();
        tables.changed().await;
    }
}

/// Each board and each browser needs a descriptor, and the usual soft limit is lower than a large hall.
pub fn allow_many_files() {
    let most = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: most, maximum: most }).ok();
}
