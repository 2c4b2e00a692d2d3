use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::first_run;
use crate::api::BoardStatus;
use crate::config::{Bus, Settings};
use crate::daemon::checks::{self, Finding};
use crate::daemon::frontends::dbus::Client;
use crate::daemon::storage::StateDir;
use crate::text::{counted, one_line};

const POLICY_FOLDERS: [&str; 2] = ["/usr/share/dbus-1/system.d", "/etc/dbus-1/system.d"];

/// Check the equipment and the computer, and say how to fix each fault
///
/// It checks the ports, buttons, bus, broker, printer, mail, speech, fonts, disk and sleep.
/// Permissions are checked for the user who runs it, so run it as the daemon's user.
#[derive(clap::Args)]
pub struct Args {
    /// The configuration [default: /etc/boardkeeper/boardkeeper.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Args {
    pub async fn run(self, bus: Option<Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let settings = Settings::load(&first_run::configuration(self.config, out)?)?;
        let state_dir = StateDir::new(&settings.state_dir);
        // A user who may not read the state folder is told so by the check of the disk.
        let settings = state_dir.load_choices().unwrap_or_default().over(settings);
        let bus = bus.as_ref().unwrap_or(&settings.bus);
        let (on_the_bus, live) = check_bus(bus).await;
        let in_use = live.is_some() || state_dir.is_locked();
        super::run::allow_many_files();
        let mut findings = checks::check_all(&settings, in_use, &live.unwrap_or_default()).await;
        findings.insert(1, ("bus".to_owned(), on_the_bus));
        if settings.cluster.is_some()
            && let Ok(Some(client)) = Client::on(bus).await
        {
            let faults = super::computers::faults(&client).await.into_iter();
            // The check of the broker has named any fault of that already.
            let is_new = |fault: &String| !findings.iter().any(|(_, finding)| finding.as_ref() == Err(fault));
            findings.extend(
                faults.filter(is_new).map(|fault| ("computers".to_owned(), Err(fault))).collect::<Vec<_>>(),
            );
        }

        for (subject, finding) in &findings {
            let (Ok(text) | Err(text)) = finding;
            writeln!(
                out,
                "{:<6}{subject}: {}",
                if finding.is_ok() { "ok" } else { "FAULT" },
                one_line(text)
            )?;
        }
        for warning in checks::warnings(&settings) {
            writeln!(out, "{:<6}{}", "warn", one_line(&warning))?;
        }
        let faults = findings.iter().filter(|(_, finding)| finding.is_err()).count();
        ensure!(faults == 0, "found {}", counted(faults as u64, "fault"));
        Ok(())
    }
}

/// Also returns the status of each board, if a daemon answers.
async fn check_bus(bus: &Bus) -> (Finding, Option<Vec<BoardStatus>>) {
    let has_policy =
        POLICY_FOLDERS.iter().any(|folder| Path::new(folder).join("org.boardkeeper.Daemon1.conf").exists());
    let finding = match Client::on(bus).await {
        Ok(Some(client)) => match client.boards().await {
            Ok(boards) => return (Ok(format!("the daemon answers on {bus}")), Some(boards)),
            Err(error) => Err(error.to_string()),
        },
        Ok(None) if *bus == Bus::None => {
            Ok("switched off, so commands such as `boardkeeper start` will not work".to_owned())
        }
        Ok(None) if *bus == Bus::System && !has_policy => Err(format!(
            "the bus policy is missing; copy org.boardkeeper.Daemon1.conf to {}",
            POLICY_FOLDERS[1]
        )),
        Ok(None) => Ok(format!("{bus} is there; the daemon is not running on it")),
        Err(error) => {
            Err(format!("cannot reach {bus} ({error}); start it, or correct `bus` in the configuration"))
        }
    };
    (finding, None)
}
