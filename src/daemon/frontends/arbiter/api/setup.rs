//! Setting the hall up: its settings, its ports, and the numbers of its boards.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Caller;
use super::operation::{Nothing, Operations};
use super::views::{Options, Outcome};
use crate::api::{
    CheckView, Command, ComputerList, LichessId, Numbering, PortView, PushView, RememberedGames,
    SettingsView, SetupCommand,
};
use crate::clock::{PRESETS, TimeControl};
use crate::daemon::frontends::arbiter::failure::Failure;
use crate::table::Seen;
use crate::text::capitalised;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Identify {
    /// Requests are sent to these ports, which must be among those that are listed.
    ports: Vec<PathBuf>,
    /// The boards are numbered from here. Without it, they get the free numbers.
    first: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Control {
    /// Without this, the presets are explained.
    control: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Push {
    /// This names a round of this hall, as in `3` or `Open/3`.
    round: String,
    /// This is the round's id on Lichess, the address of its page, or `none`.
    id: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct TakeOver {
    computer: String,
    /// Its cables are now in these ports, in the order of the boards' numbers. They must be among those that are listed.
    #[serde(default)]
    ports: Vec<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GiveBack {
    computer: String,
}

#[derive(Serialize, JsonSchema)]
struct Explained {
    control: String,
    in_words: String,
}

pub fn add(api: &mut Operations) {
    use SetupCommand as C;
    api.get("/settings", "Gives the settings that can be changed here.", async |caller, Nothing {}| {
        caller.to_hall::<SettingsView>(C::GetSettings).await
    });
    api.post(
        "/settings",
        "Changes settings, and keeps them in the state folder.",
        |caller, values: Options| change(caller, C::ChangeSettings(values.into_text()).into()),
    );
    api.post("/reload", "Reads the configuration again.", |caller, Nothing {}| {
        change(caller, Command::Reload)
    });
    api.get("/ports", "Lists the ports that may have boards.", async |caller, Nothing {}| {
        caller.to_hall::<Vec<PortView>>(C::ListPorts).await
    });
    api.post(
        "/identify",
        "Looks for boards, and numbers each as a king is lifted on it.",
        async |caller, Identify { ports, first }| {
            caller.to_hall(C::BeginNumbering { ports, first }).await.map(|()| Outcome::default())
        },
    );
    api.get("/identify", "Says how far the numbering has got.", async |caller, Nothing {}| {
        caller.to_hall::<Numbering>(C::GetNumbering).await
    });
    api.post("/identify/save", "Ends the numbering, and puts the boards to use.", |caller, Nothing {}| {
        change(caller, C::EndNumbering { keep: true }.into())
    });
    api.post("/identify/cancel", "Ends the numbering, and changes nothing.", |caller, Nothing {}| {
        change(caller, C::EndNumbering { keep: false }.into())
    });
    api.post(
        "/boards/{board}/remove",
        "Takes the board out of the hall, once its game is over.",
        async |caller, Nothing {}| {
            let command = C::RemoveBoard(caller.board_as_seen()?);
            change(Caller { seen: Seen::default(), ..caller }, command.into()).await
        },
    );
    api.post(
        "/boards/{board}/read-memory",
        "Reads the games in a DGT board's memory.",
        async |caller, Nothing {}| {
            let command = C::ReadMemory(caller.board_as_seen()?);
            Caller { seen: Seen::default(), ..caller }.to_hall::<RememberedGames>(command).await
        },
    );
    api.get("/lichess", "Says how the push of each round is going.", async |caller, Nothing {}| {
        caller.to_hall::<Vec<PushView>>(Command::ListLichessRounds).await
    });
    api.post("/lichess", "Sets a round's id on Lichess.", async |caller, Push { round, id }| {
        change(caller, Command::SetLichessRound(round.parse()?, LichessId::parse_optional(&id)?)).await
    });
    api.get(
        "/computers",
        "Lists the hall's computers, and what is wrong between them.",
        async |caller, Nothing {}| caller.to_hall::<ComputerList>(Command::ListComputers).await,
    );
    api.post(
        "/take-over",
        "Goes on with the games of a computer that has failed.",
        async |caller, TakeOver { computer, ports }| {
            change(caller, Command::TakeOver { computer: computer.parse()?, ports }).await
        },
    );
    api.post(
        "/give-back",
        "Gives up the boards that were taken over from a computer.",
        async |caller, GiveBack { computer }| change(caller, Command::GiveBack(computer.parse()?)).await,
    );
    api.post("/doctor", "Checks the equipment and the computer.", async |caller, Nothing {}| {
        caller.to_hall::<Vec<CheckView>>(C::CheckEquipment).await
    });
    api.get("/time-control", "Explains a time control in words.", async |_, Control { control }| {
        let controls =
            control.map_or_else(|| PRESETS.map(|(name, _)| name.to_owned()).into(), |own| vec![own]);
        controls.into_iter().map(explain).collect::<Result<Vec<_>, _>>()
    });
}

async fn change(caller: Caller, command: Command) -> Result<Outcome, Failure> {
    Ok(Outcome::saying(caller.to_hall::<Vec<String>>(command).await?))
}

fn explain(control: String) -> Result<Explained, Failure> {
    let in_words = control.parse::<TimeControl>().map_err(|error| error.to_string())?.in_words();
    Ok(Explained { control, in_words: capitalised(&in_words) })
}
