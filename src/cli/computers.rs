//! The commands for a hall of several computers.

use std::io::Write;
use std::path::PathBuf;

use anyhow::ensure;

use crate::api::{self, ComputerList, ComputerName, ComputerState, ComputerView, Target};
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;
use crate::text::{capitalised, listed};
use crate::workflows::together::boards_in_words;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the hall's computers and their boards, and say what is wrong between them
    Computers {
        /// Write JSON, for other programs to read
        #[arg(long)]
        json: bool,
    },
    /// Go on with the games of a computer that has failed, once its boards are plugged into this one
    TakeOver {
        /// The name of the computer that has failed
        computer: ComputerName,
        /// The ports here that its cables are now in, in the order of the boards' numbers [default: the ports with the same names, or spare_ports]
        #[arg(value_name = "PORT")]
        ports: Vec<PathBuf>,
    },
    /// Give up the boards that this computer has taken over, so that their own computer has them again
    GiveBack {
        /// The name of the computer that they came from
        computer: ComputerName,
    },
}

impl Command {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let client = Client::find(bus).await?;
        let change = match self {
            Self::Computers { json } => return list(&client, json, out).await,
            Self::TakeOver { computer, ports } => {
                let ports = ports.into_iter().map(std::path::absolute).collect::<Result<_, _>>()?;
                api::Command::TakeOver { computer, ports }
            }
            Self::GiveBack { computer } => api::Command::GiveBack(computer),
        };
        let changes: Vec<String> = client.send(Target::Hall, change).await?;
        Ok(changes.iter().try_for_each(|change| writeln!(out, "{change}"))?)
    }
}

/// This is empty if the user may not ask.
pub async fn faults(client: &Client) -> Vec<String> {
    client.send::<ComputerList>(Target::Hall, api::Command::ListComputers).await.unwrap_or_default().faults
}

async fn list(client: &Client, json: bool, out: &mut impl Write) -> anyhow::Result<()> {
    let list: ComputerList = client.send(Target::Hall, api::Command::ListComputers).await?;
    if json {
        return Ok(writeln!(out, "{}", serde_json::to_string(&list)?)?);
    }
    ensure!(
        !list.computers.is_empty(),
        "this hall has only one computer; add a [cluster] section to use several"
    );
    for ComputerView { name, state, boards, stands_in_for } in &list.computers {
        let state = match state {
            ComputerState::This => "this computer",
            ComputerState::InReach => "in reach",
            ComputerState::OutOfReach => "out of reach",
            ComputerState::TakenOver => "taken over",
        };
        let boards = if boards.is_empty() { "no boards".to_owned() } else { boards_in_words(boards) };
        let others = if stands_in_for.is_empty() {
            String::new()
        } else {
            format!("; stands in for {}", listed(stands_in_for))
        };
        writeln!(out, "{name}: {state}; {boards}{others}.")?;
    }
    Ok(list.faults.iter().try_for_each(|fault| writeln!(out, "{}.", capitalised(fault)))?)
}
