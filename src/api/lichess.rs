//! The names of the rounds that are pushed to Lichess, here and there.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::game::RoundName;
use crate::text::{Label, as_file_name, quoted};

const ID_LENGTH: usize = 8;

/// Names a round of this hall, as in `3` or `Open/3`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LichessRound(String);

/// Lichess knows a round of a broadcast by this.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LichessId(String);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LichessRounds(BTreeMap<LichessRound, LichessId>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PushView {
    /// This names a round of this hall, as in `3` or `Open/3`.
    pub round: String,
    /// This is empty if the round is not pushed.
    pub id: String,
    /// This says in words how the push is going.
    pub state: String,
}

impl LichessRound {
    /// Returns the event and the section, as far as they are named, and then the round.
    pub fn parts(&self) -> (impl Iterator<Item = &str>, &str) {
        let (above, round) = self.0.rsplit_once('/').unwrap_or(("", &self.0));
        (above.split('/'), round)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        let key = |name: &Self| {
            let (above, round) = name.parts();
            (above.map(|part| as_file_name(&part.to_lowercase())).collect::<Vec<_>>(), RoundName::new(round))
        };
        key(self) == key(other)
    }
}

impl FromStr for LichessRound {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = Label::new(text).map_err(|error| error.to_string())?;
        let parts: Vec<_> = name.as_str().split('/').map(str::trim).collect();
        if parts.len() > 3 || parts.contains(&"") {
            return Err(format!(
                "{} does not name a round; write it like 3, or like Open/3 with its section",
                quoted(text)
            ));
        }
        Ok(Self(parts.join("/")))
    }
}

impl FromStr for LichessId {
    type Err = String;

    /// This also takes the address of the round's page, which has the id after `broadcast` and two names.
    fn from_str(text: &str) -> Result<Self, String> {
        let path = text.trim().split(['?', '#']).next().unwrap_or_default();
        let id = path.split_once("/broadcast/").map_or(Some(path), |(_, rest)| rest.split('/').nth(2));
        let id = id.filter(|id| id.len() == ID_LENGTH && id.bytes().all(|byte| byte.is_ascii_alphanumeric()));
        // The text is not quoted, because it may be a token that was pasted in the wrong place.
        id.map(|id| Self(id.to_owned())).ok_or_else(|| {
            format!("that is not the id of a round on Lichess; give the address of the round's page, or the {ID_LENGTH} letters and digits at its end")
        })
    }
}

impl fmt::Display for LichessRound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Display for LichessId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl LichessId {
    /// Reads an id as a person gives it. The word `none`, or nothing, stands for no id.
    pub fn parse_optional(text: &str) -> Result<Option<Self>, String> {
        let is_none = ["", "none"].contains(&text.trim().to_lowercase().as_str());
        (!is_none).then(|| text.parse()).transpose()
    }
}

impl LichessRounds {
    pub fn iter(&self) -> impl Iterator<Item = (&LichessRound, &LichessId)> {
        self.0.iter()
    }

    pub fn id_of(&self, round: &LichessRound) -> Option<&LichessId> {
        self.iter().find(|(other, _)| other.is_same(round)).map(|(_, id)| id)
    }

    /// Two rounds cannot share an id, because Lichess would take one's games for the other's.
    pub fn set(&mut self, round: &LichessRound, id: Option<LichessId>) -> Result<(), String> {
        if let Some((other, id)) =
            self.iter().find(|&(other, own)| Some(own) == id.as_ref() && !other.is_same(round))
        {
            return Err(format!(
                "round {other} already has the id {id}; give each round its own round on Lichess"
            ));
        }
        self.0.retain(|other, _| !other.is_same(round));
        self.0.extend(id.map(|id| (round.clone(), id)));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_taken_from_the_address_of_a_round_or_of_one_of_its_games() {
        let page = "https://lichess.org/broadcast/winter-open/round-3/AbCd1234";
        for text in [" AbCd1234 ", page, &format!("{page}#boards"), &format!("{page}/ZzZz0000")] {
            assert_eq!(text.parse(), Ok(LichessId("AbCd1234".to_owned())));
        }
        for text in
            ["AbCd123", "../../ab", "https://lichess.org/broadcast/winter-open/AbCd1234", "lip_secret"]
        {
            assert!(!text.parse::<LichessId>().unwrap_err().contains(text));
        }
    }

    #[test]
    fn a_round_has_one_id_however_it_is_spelt_and_an_id_one_round() {
        let mut rounds = LichessRounds::default();
        let mut set = |round: &str, id: &str| rounds.set(&round.parse().unwrap(), id.parse().ok()).is_ok();
        assert!(set("Under 12/3", "AAAAAAAA") && set("under-12 / 03", "BBBBBBBB") && !set("3", "BBBBBBBB"));
        assert_eq!(rounds.iter().count(), 1);
    }
}
