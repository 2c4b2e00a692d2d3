//! Checks the equipment and the computer, for `doctor` and for the arbiter's page.

mod devices;
mod speech;

use std::io::Write;
use std::path::{Path, PathBuf};

pub use devices::warnings;
use devices::{Searched, check_button, check_calibration, check_port};
use futures_util::future::join_all;
use shakmaty::Color;

use crate::api::BoardStatus;
use crate::config::Settings;
use crate::daemon::cluster::broker;
use crate::daemon::outlets::broadcast::lichess;
use crate::daemon::outlets::keep_awake::{InhibitError, try_inhibitor};
use crate::daemon::outlets::printer::Cups;
use crate::daemon::outlets::{mail, sheets};
use crate::daemon::storage::StateDir;
use crate::files::MIB;
use crate::scoresheet::Fonts;
use crate::text::counted;

const LEAST_FREE: u64 = 100 * MIB;

/// Says either what is in order, or what is wrong and how to put it right.
pub type Finding = Result<String, String>;

/// Returns each finding with its subject. `in_use` says that a daemon is running, and `live` is what it says of its
/// boards. Its ports and buttons are then not opened, because that would disturb the games. This can block.
pub async fn check_all(settings: &Settings, in_use: bool, live: &[BoardStatus]) -> Vec<(String, Finding)> {
    let state_dir = StateDir::new(&settings.state_dir);
    let mut findings = vec![("disk".to_owned(), check_disk(&state_dir))];
    let searched = if in_use { Searched::default() } else { Searched::of(settings).await };
    let ports =
        join_all(settings.boards.iter().map(|board| check_port(board, in_use, live, &searched))).await;
    for (board, finding) in settings.boards.iter().zip(ports) {
        let buttons = board.buttons.iter().map(|button| check_button(button, in_use));
        let all = [finding].into_iter().chain(check_calibration(board, &state_dir)).chain(buttons);
        findings.extend(all.map(|finding| (format!("board {}", board.number()), finding)));
    }
    let voices = speech::check(settings, in_use).await;
    findings.extend(voices.into_iter().map(|finding| ("speech".to_owned(), finding)));
    let cluster = settings.cluster.as_ref();
    if let Some(cluster) = cluster {
        findings.push(("broker".to_owned(), broker::check(cluster).await));
    }
    if let Some(other) = cluster.and_then(|cluster| cluster.mail_on.as_ref()) {
        findings.push(("mail".to_owned(), Ok(format!("the computer {other} sends it; check it there"))));
    } else if let Some(settings) = &settings.mail {
        findings.push((
            "mail".to_owned(),
            mail::check(settings)
                .await
                .map(|()| format!("{} takes mail from {}", settings.server, settings.from)),
        ));
    }
    if settings.boards.is_empty() && cluster.is_none() {
        findings.push((
            "boards".to_owned(),
            Err("there are none; add a [[board]] section with its device".to_owned()),
        ));
    }
    if let Some(folder) = &settings.broadcast.folder {
        let finding = check_writable(folder, "folder in [broadcast]")
            .map(|_| format!("{} is writable", folder.display()));
        findings.push(("broadcast".to_owned(), finding));
    }
    if let Some(settings) = &settings.broadcast.lichess {
        findings.push(("lichess".to_owned(), lichess::check_token(settings).await));
    }
    findings.push(("printer".to_owned(), check_printer(settings).await));
    findings.push(("fonts".to_owned(), check_fonts(settings, live)));
    findings.extend(check_sleep().await.map(|finding| ("sleep".to_owned(), finding)));

    findings
}

/// Returns the folder, or the one in which it would be made. `key` is the setting that names it.
fn check_writable(folder: &Path, key: &str) -> Result<PathBuf, String> {
    let folder = std::path::absolute(folder).unwrap_or_default();
    let existing = folder.ancestors().find(|folder| folder.exists()).unwrap_or(&folder);
    let written = tempfile::tempfile_in(existing)
        .and_then(|mut file| file.write_all(b"boardkeeper").and_then(|()| file.sync_data()));
    written.map(|()| existing.to_owned()).map_err(|error| {
        format!(
            "cannot write to {} ({error}); make it writable for the daemon's user, or set {key}",
            folder.display()
        )
    })
}

fn check_disk(dir: &StateDir) -> Finding {
    let (path, existing) = (dir.root().display(), check_writable(dir.root(), "state_dir")?);
    let space = rustix::fs::statvfs(existing)
        .map_err(|error| format!("cannot measure {path} ({error}); check the disk"))?;
    let free = space.f_bavail.saturating_mul(space.f_frsize);
    if free < LEAST_FREE {
        return Err(format!(
            "{path} has only {} MiB free; make room for at least {}",
            free / MIB,
            LEAST_FREE / MIB
        ));
    }
    match std::fs::read_dir(dir.damaged()).map_or(0, Iterator::count) {
        0 => Ok(format!("{path} is writable, with {} MiB free", free / MIB)),
        games => Err(format!(
            "{} holds {}; replay their traces, then move them away",
            dir.damaged().display(),
            counted(games as u64, "damaged game")
        )),
    }
}

async fn check_printer(settings: &Settings) -> Finding {
    if !settings.print.is_on() {
        return Ok("switched off; the sheets are only saved".to_owned());
    }
    if let Some(other) = settings.cluster.as_ref().and_then(|cluster| cluster.print_on.as_ref()) {
        return Ok(format!("the computer {other} prints the sheets; check it there"));
    }
    let cups =
        Cups::from_environment().map_err(|error| format!("cannot use CUPS_SERVER ({error}); correct it"))?;
    let queue = cups.queue_name(&settings.print.queue).await.map_err(|error| error.to_string())?;
    cups.check(&queue).await.map_err(|error| error.to_string())?;
    Ok(format!("the queue {queue} is ready"))
}

/// Returns `None` on a computer with no system bus, because it has no desktop that could suspend it.
async fn check_sleep() -> Option<Finding> {
    match try_inhibitor().await {
        Ok(()) => Some(Ok("logind lets this user block sleep and the lid switch during a game".to_owned())),
        Err(InhibitError::NoBus) => None,
        Err(absent @ InhibitError::NoLogind) => Some(Ok(absent.to_string())),
        Err(refusal @ InhibitError::Refused(_)) => Some(Err(refusal.to_string())),
    }
}

fn check_fonts(settings: &Settings, live: &[BoardStatus]) -> Finding {
    let configured = settings.boards.iter().flat_map(|board| {
        let heading = &board.first_game.heading;
        let names = Color::ALL.map(|color| &heading.players[color].name);
        names
            .into_iter()
            .chain([&heading.event, &heading.site, &heading.round, &heading.arbiter])
            .map(crate::text::Label::as_str)
    });
    let text: String = configured
        .chain(live.iter().flat_map(|status| [status.white.name.as_str(), status.black.name.as_str()]))
        .collect();
    match sheets::find_fonts(&mut Fonts::bundled(), &text) {
        Ok(()) => Ok("every name known so far can be printed".to_owned()),
        Err(fault) => Err(fault.before_play()),
    }
}
