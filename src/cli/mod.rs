//! The command line. Results go to standard output, and logs to standard error or the journal.

mod arbiter;
mod board_text;
mod boards;
mod calibrate;
mod check_config;
mod computers;
mod console;
mod demo;
mod doctor;
mod edit;
mod export;
mod first_run;
mod games;
mod help;
mod identify;
mod lichess;
mod log;
mod logging;
mod manual;
mod matches;
mod mix_ups;
mod new_broker;
mod new_event;
mod new_game;
mod pairings;
mod read_memory;
mod reload;
mod rematch;
mod replay;
mod results;
mod run;
mod sign_in;
mod simulate;
mod status;
mod time_control;
mod try_board;
mod use_spare;

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use tokio::signal::unix::{SignalKind, signal};
use tracing::level_filters::LevelFilter;

use crate::config::Bus;
use crate::text::one_line;
use crate::workflows::Remarks;

/// Keeps the score and the clocks of chess games played on DGT, Chessnut, Millennium and Certabo boards
#[derive(Parser)]
#[command(
    name = "boardkeeper",
    version,
    after_help = "To learn more about a command, run `boardkeeper help COMMAND`."
)]
struct Cli {
    /// Where to find the running boardkeeper: system, session or a D-Bus address [default: try session, then system]
    #[arg(long, global = true, value_name = "ADDRESS", display_order = 100)]
    bus: Option<Bus>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Demo(demo::Args),
    Status(status::Args),
    NewGame(new_game::Args),
    #[command(flatten)]
    Arbiter(arbiter::Command),
    Edit(edit::Args),
    Pairings(pairings::Args),
    #[command(flatten)]
    MixUp(mix_ups::Command),
    Rematch(rematch::Args),
    NewEvent(new_event::Args),
    Matches(matches::Args),
    Results(results::Args),
    Export(export::Args),
    Lichess(lichess::Args),
    ReadMemory(read_memory::Args),
    Identify(identify::Args),
    Reload(reload::Args),
    UseSpare(use_spare::Args),
    Calibrate(calibrate::Args),
    #[command(flatten)]
    SignIn(sign_in::Command),
    #[command(flatten)]
    Computers(computers::Command),
    NewBroker(new_broker::Args),
    Console(console::Args),
    TimeControl(time_control::Args),
    Log(log::Args),
    CheckConfig(check_config::Args),
    Doctor(doctor::Args),
    TryBoard(try_board::Args),
    Simulate(simulate::Args),
    Replay(replay::Args),
    Manual(manual::Args),
}

pub fn main() -> ExitCode {
    let matches = help::with_groups(Cli::command()).get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    logging::start(match &cli.command {
        // A newcomer must be able to find the link among the few lines that are printed.
        Command::Run(args) if !args.is_first_run() => LevelFilter::INFO,
        // The console reports problems in its own output, so warnings would only repeat them.
        Command::Console(_) => LevelFilter::ERROR,
        _ => LevelFilter::WARN,
    });
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let run = |runtime: tokio::runtime::Runtime| {
        let outcome = runtime.block_on(dispatch(cli));
        // Another thread may be stuck in opening or closing a device, and must not delay the exit.
        runtime.shutdown_timeout(Duration::from_secs(1));
        outcome
    };
    match runtime.map_err(anyhow::Error::from).and_then(run) {
        Ok(()) => ExitCode::SUCCESS,
        // A reader such as `head` has closed the pipe early, which is not a failure.
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            writeln!(io::stderr(), "boardkeeper: {}", one_line(&format!("{error:#}"))).ok();
            ExitCode::FAILURE
        }
    }
}

async fn dispatch(Cli { bus, command }: Cli) -> anyhow::Result<()> {
    let out = &mut io::stdout();
    match command {
        Command::Run(args) => Box::pin(args.run(bus, out)).await,
        Command::Demo(args) => Box::pin(args.run(bus, out)).await,
        Command::Status(args) => args.run(bus.as_ref(), out).await,
        Command::NewGame(args) => args.run(bus.as_ref(), out).await,
        Command::Arbiter(command) => command.run(bus.as_ref(), out).await,
        Command::Edit(args) => args.run(bus.as_ref(), out).await,
        Command::Pairings(args) => args.run(bus.as_ref(), out).await,
        Command::MixUp(command) => command.run(bus.as_ref(), out).await,
        Command::Rematch(args) => args.run(bus.as_ref(), out).await,
        Command::NewEvent(args) => args.run(bus.as_ref(), out).await,
        Command::Matches(args) => args.run(bus.as_ref(), out).await,
        Command::Results(args) => args.run(bus.as_ref(), out).await,
        Command::Export(args) => args.run(bus.as_ref(), out).await,
        Command::Lichess(args) => args.run(bus.as_ref(), out).await,
        Command::ReadMemory(args) => args.run(out).await,
        Command::Identify(args) => args.run(out).await,
        Command::Reload(args) => args.run(bus.as_ref(), out).await,
        Command::UseSpare(args) => args.run(bus.as_ref(), out).await,
        Command::Calibrate(args) => args.run(bus.as_ref(), out).await,
        Command::SignIn(command) => command.run(bus.as_ref(), out).await,
        Command::Computers(command) => command.run(bus.as_ref(), out).await,
        Command::NewBroker(args) => args.run(out),
        Command::Console(args) => Box::pin(args.run(bus, out)).await,
        Command::TimeControl(args) => args.run(out),
        Command::Log(args) => args.run(bus.as_ref(), out).await,
        Command::CheckConfig(args) => args.run(out),
        Command::Doctor(args) => args.run(bus, out).await,
        Command::TryBoard(args) => args.run(out).await,
        Command::Simulate(args) => args.run(bus.as_ref(), out).await,
        Command::Replay(args) => args.run(out),
        Command::Manual(args) => args.run(),
    }
}

/// Prints a remark on standard error, so that it does not end up in a file of results.
fn note(text: &str) {
    writeln!(io::stderr(), "Note: {}.", one_line(text)).ok();
}

/// Prints the remarks that some `work` has made, even if it fails.
async fn with_remarks(work: impl AsyncFnOnce(&mut Remarks) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let mut remarks = Remarks::default();
    let outcome = work(&mut remarks).await;
    warn_of(&remarks.warnings);
    for text in &remarks.notes {
        note(text);
    }
    outcome
}

fn warn_of(warnings: &[String]) {
    for warning in warnings {
        warn(warning);
    }
}

/// Tells the arbiter of something that was done as asked, but may be a mistake.
fn warn(text: &str) {
    writeln!(io::stderr(), "Warning: {}.", one_line(text)).ok();
}

/// Starts listening for SIGTERM and Ctrl-C, and returns a future that ends when either arrives.
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}
