//! Lists the subcommands in groups in `--help`. clap has no groups of its own for subcommands.

use std::fmt::Write;

use clap::Command;
use clap::builder::StyledStr;

const GROUPS: [(&str, &[&str]); 11] = [
    ("Getting started", &["demo", "try-board", "identify", "check-config", "doctor", "run"]),
    ("The arbiter's page", &["sign-in", "sign-out"]),
    (
        "Running a round",
        &["new-event", "pairings", "new-game", "rematch", "start", "pause", "resume", "status", "dismiss"],
    ),
    ("Correcting a pairing", &["swap-colours", "move-game", "unseat", "void"]),
    ("Correcting the clocks", &["add-time", "set-time", "set-control", "set-moves"]),
    ("Correcting a game", &["rewind", "move", "pick-line", "accept-board", "illegal-move", "result", "edit"]),
    ("Acting for a player", &["press-draw", "press-clock", "call-arbiter", "resign"]),
    ("Results and records", &["results", "matches", "export", "lichess", "reprint", "log", "read-memory"]),
    ("Changing the equipment", &["reload", "use-spare", "calibrate"]),
    ("Several computers", &["new-broker", "computers", "take-over", "give-back"]),
    ("Other tools", &["console", "time-control", "simulate", "replay", "manual"]),
];

/// Changes only the text of the top-level help, so parsing, man pages and completions are not affected.
pub fn with_groups(command: Command) -> Command {
    let heading = *command.get_styles().get_header();
    let mut template = StyledStr::from("{about-with-newline}\n{usage-heading} {usage}\n\n");
    for (title, names) in GROUPS {
        let members = names.iter().filter_map(|name| command.find_subcommand(name)).enumerate();
        let list = Command::new("group")
            .subcommands(members.map(|(place, member)| member.clone().display_order(place)))
            .disable_help_subcommand(true)
            .help_template("{subcommands}")
            .render_help();
        write!(template, "{heading}{title}:{heading:#}\n{}\n", list.ansi()).ok();
    }
    write!(template, "{heading}Options:{heading:#}\n{{options}}{{after-help}}").ok();
    command.help_template(template)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_subcommand_is_listed_once() {
        let command = crate::cli::Cli::command();
        let help = with_groups(command.clone()).render_help().to_string();
        for name in command.get_subcommands().map(Command::get_name) {
            let entries = help.lines().filter(|line| line.starts_with(&format!("  {name} "))).count();
            assert_eq!(entries, 1, "{name} must be in exactly one of the groups:\n{help}");
        }
    }
}
