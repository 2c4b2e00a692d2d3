//! Runs `fixtures/scenarios/`, so that a new bug costs one entry there.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::Deserialize;
use shakmaty::Color;

use super::bench::Bench;
use crate::game::{Game, Incident, IncidentKind, Ply, RuleOptions, Rules};
use crate::speech::announcement;
use crate::table::Event;
use crate::time::millis;

#[derive(Deserialize)]
struct File {
    scenario: Vec<Scenario>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Scenario {
    name: String,
    #[serde(default)]
    rules: RuleOptions,
    script: String,
    moves: String,
    #[serde(default)]
    result: String,
    #[serde(default)]
    incidents: BTreeSet<String>,
    #[serde(default)]
    refusals: Vec<String>,
    phase: Option<String>,
    clocks: Option<Vec<u64>>,
    attention: Option<String>,
    /// This is a part of `attention`.
    says: Option<String>,
    /// These are the kinds of all the incidents that are open at the end.
    open: Option<Vec<IncidentKind>>,
    hint: Option<String>,
    prints: Option<usize>,
    left: Option<[u64; 2]>,
    /// For each kind that is named, these are all its announcements.
    #[serde(default)]
    announced: BTreeMap<String, Vec<String>>,
}

fn run(text: &str) {
    for scenario in toml::from_str::<File>(text).unwrap().scenario {
        for turned in [false, true] {
            eprintln!("{}", scenario.name);
            let mut bench = Bench::new(scenario.rules.over(&Rules::default()).unwrap(), turned);
            bench.perform(&scenario.script);
            bench.wait(Duration::from_secs(8));
            scenario.check(&bench);
            bench.check_evidence();
        }
    }
}

impl Scenario {
    fn check(&self, bench: &Bench) {
        let (game, view, name) = (bench.game(), bench.table.view(), &self.name);
        let plies = game.map(Game::plies).unwrap_or_default();
        let written = |ply: &Ply| format!("{}{}", ply.san, if ply.offered { "=?" } else { "" });
        assert_eq!(plies.iter().map(written).collect::<Vec<_>>().join(" "), self.moves, "{name}");
        let result = game
            .and_then(Game::ending)
            .map(|ending| format!("{} {}", ending.score, ending.termination.as_str()));
        assert_eq!(result.unwrap_or_default(), self.result, "{name}");
        let incidents = game.into_iter().flat_map(|game| game.incidents().all());
        assert_eq!(
            incidents.map(|incident| incident.kind().as_str().to_owned()).collect::<BTreeSet<_>>(),
            self.incidents,
            "{name}"
        );
        assert_eq!(bench.refusals.len(), self.refusals.len(), "{name}: {:?}", bench.refusals);
        for (refusal, reason) in bench.refusals.iter().zip(&self.refusals) {
            assert!(refusal.to_string().contains(reason), "{name}: {refusal}");
        }
        let usual_phase = if self.result.is_empty() { "playing" } else { "finished" };
        assert_eq!(view.phase.as_str(), self.phase.as_deref().unwrap_or(usual_phase), "{name}");
        if let Some(clocks) = &self.clocks {
            assert_eq!(
                &plies.iter().filter_map(Ply::clock).map(millis).collect::<Vec<_>>(),
                clocks,
                "{name}"
            );
        }
        if let Some(open) = &self.open {
            assert_eq!(&view.incidents.iter().map(Incident::kind).collect::<Vec<_>>(), open, "{name}");
        }
        if let Some(attention) = &self.attention {
            assert_eq!(view.attention.as_deref().unwrap_or_default(), attention, "{name}");
        }
        if let Some(words) = &self.says {
            assert!(
                view.attention.as_ref().is_some_and(|text| text.contains(words)),
                "{name}: {:?}",
                view.attention
            );
        }
        if let Some(hint) = &self.hint {
            assert_eq!(&view.hint, hint, "{name}");
        }
        if let Some(left) = self.left {
            assert_eq!(
                Color::ALL.map(|color| millis(view.clock.remaining(color, bench.now).unwrap())),
                left,
                "{name}"
            );
        }
        for (kind, expected) in &self.announced {
            let said = bench.events.iter().filter_map(announcement).filter(|(said, _)| said == kind);
            assert_eq!(&said.map(|(_, text)| text).collect::<Vec<_>>(), expected, "{name}");
        }
        if let Some(prints) = self.prints {
            assert_eq!(
                bench
                    .events
                    .iter()
                    .filter(|event| matches!(event, Event::Sheets { print: true, .. }))
                    .count(),
                prints,
                "{name}"
            );
        }
    }
}

#[test]
fn moves() {
    run(include_str!("../../../fixtures/scenarios/moves.toml"));
}

#[test]
fn doubts() {
    run(include_str!("../../../fixtures/scenarios/doubts.toml"));
}

#[test]
fn illegal() {
    run(include_str!("../../../fixtures/scenarios/illegal.toml"));
}

#[test]
fn draws() {
    run(include_str!("../../../fixtures/scenarios/draws.toml"));
}

#[test]
fn endings() {
    run(include_str!("../../../fixtures/scenarios/endings.toml"));
}

#[test]
fn arbiter() {
    run(include_str!("../../../fixtures/scenarios/arbiter.toml"));
}

#[test]
fn clocks() {
    run(include_str!("../../../fixtures/scenarios/clocks.toml"));
}

#[test]
fn hall() {
    run(include_str!("../../../fixtures/scenarios/hall.toml"));
}

#[test]
fn outages() {
    run(include_str!("../../../fixtures/scenarios/outages.toml"));
}

#[test]
fn timing() {
    run(include_str!("../../../fixtures/scenarios/timing.toml"));
}

#[test]
fn memory() {
    run(include_str!("../../../fixtures/scenarios/memory.toml"));
}

#[test]
fn official_clock() {
    run(include_str!("../../../fixtures/scenarios/official-clock.toml"));
}

#[test]
fn rule_sets() {
    run(include_str!("../../../fixtures/scenarios/rule-sets.toml"));
}

#[test]
fn unattended() {
    run(include_str!("../../../fixtures/scenarios/unattended.toml"));
}

#[test]
fn a_changed_move_is_retracted_before_it_is_announced_again() {
    let mut bench = Bench::new(Rules::default(), false);
    bench.perform("d4 [draw black] 2s -c7 +pc6 -c6 +pc5 2s");
    let heard = bench.events.iter().filter_map(|event| match event {
        Event::Moved { ply, san, .. } => Some(format!("{ply}:{san}")),
        Event::Retracted { plies_left } => Some(format!("back to {plies_left}")),
        Event::Settled { ply, .. } => Some(format!("{ply} settles")),
        Event::DrawOffered(color) => Some(format!("{color} offers")),
        _ => None,
    });
    let expected =
        ["1:d4", "1 settles", "2:c6", "black offers", "back to 1", "2:c5", "black offers", "2 settles"];
    assert_eq!(heard.collect::<Vec<_>>(), expected);
}
