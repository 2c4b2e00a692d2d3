//! How the subcommands name games and rounds.

use anyhow::bail;

use crate::game::GameName;
use crate::tournament::Selection;

#[derive(clap::Args)]
pub struct AnyGame {
    /// Which game: 4 is the game on board 4, 2.4 is round 2 at table 4, Open/2.4 is the same in the section Open, and next.4 is the game that is waiting to begin on board 4. You can also give a game's id
    game: GameName,
    #[command(flatten)]
    within: Within,
}

#[derive(clap::Args)]
pub struct Within {
    /// Choose the game that the table had in this round
    #[arg(long)]
    round: Option<String>,
    /// Choose the game at the table in this section
    #[arg(long, value_name = "NAME")]
    section: Option<String>,
}

impl AnyGame {
    pub fn name(self) -> anyhow::Result<GameName> {
        self.within.apply_to(self.game)
    }
}

impl Within {
    pub fn apply_to(&self, game: GameName) -> anyhow::Result<GameName> {
        Ok(match (game, self.round.as_deref(), self.section.as_deref()) {
            (game, None, None) => game,
            (GameName::Board(table), Some(round), None) => GameName::in_round(round, table),
            (GameName::Board(table), round, Some(section)) => {
                GameName::in_section(section, round.unwrap_or(Selection::LATEST), table)
            }
            (GameName::InRound { round, table }, None, Some(section)) => {
                GameName::in_section(section, &round, table)
            }
            (game, round, _) => {
                let option = if round.is_some() { "--round" } else { "--section" };
                bail!("{game} names the game by itself; leave out {option}, or give it with a board's number")
            }
        })
    }
}

/// The options that narrow a list of games down to one event or one section.
#[derive(clap::Args)]
pub struct EventAndSection {
    /// Include only this event's games
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// Include only this section's games
    #[arg(long, value_name = "NAME")]
    section: Option<String>,
}

impl EventAndSection {
    pub fn in_round(self, round: Option<String>) -> Selection {
        Selection { event: self.event, section: self.section, round, ..Selection::default() }
    }
}

/// The options that choose the latest round, another, or all.
#[derive(clap::Args)]
pub struct Rounds {
    /// Which round to show [default: in each section, the round of the game that began last]
    #[arg(long)]
    round: Option<String>,
    /// Include every round
    #[arg(long, conflicts_with = "round")]
    all: bool,
    #[command(flatten)]
    of: EventAndSection,
}

impl From<Rounds> for Selection {
    fn from(Rounds { round, all, of }: Rounds) -> Self {
        of.in_round(round.or_else(|| (!all).then(|| Self::LATEST.to_owned())))
    }
}
