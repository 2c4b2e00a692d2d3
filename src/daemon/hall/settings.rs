//! Changes the settings while the daemon runs: from the configuration file, and from the arbiter's page.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::{Hall, supervisor};
use crate::api::{BoardStatus, CheckView, Error, SettingsView};
use crate::config::{Choices, Settings};
use crate::daemon::checks;
use crate::daemon::outlets::printer::Cups;
use crate::daemon::storage::StateDir;
use crate::daemon::tables::handle::NoAnswer;
use crate::daemon::threads::on_own_runtime;
use crate::game::GameOptions;

/// The settings are shown without the list of printers if CUPS takes longer than this.
const LONGEST_FOR_PRINTERS: Duration = Duration::from_secs(2);
const LONGEST_FOR_VIEWS: Duration = Duration::from_secs(1);

/// Reads the configuration again.
pub type Reread = Arc<dyn Fn() -> anyhow::Result<Settings> + Send + Sync>;

impl Hall {
    /// Returns what changed, in sentences. If the file has a mistake in it, nothing changes.
    pub(super) async fn reload(&self) -> Result<Vec<String>, Error> {
        let _lock = self.change_lock.lock().await;
        let reread = self
            .reread
            .clone()
            .ok_or_else(|| Error::Failed("only `boardkeeper run` can reload".to_owned()))?;
        let configured = tokio::task::spawn_blocking(move || reread()).await.map_err(|_| NoAnswer)?;
        let configured =
            configured.map_err(|error| Error::bad_argument(format!("{error}; nothing has changed")))?;
        let choices = self.on_disk(StateDir::load_choices).await?;
        self.configured.send_replace(configured.clone());
        self.apply(choices.over(configured)).await
    }

    /// Returns the configuration, with the page's choices laid over it.
    pub(super) async fn settings(&self) -> Result<Settings, Error> {
        let choices = self.on_disk(StateDir::load_choices).await?;
        Ok(choices.over(self.configured.borrow().clone()))
    }

    pub(super) async fn settings_view(&self) -> Result<SettingsView, Error> {
        let mut settings = self.settings().await?;
        // The name with which the arbiter began the event counts instead of the configured one.
        let ledger = self.ledger().await.unwrap_or_default();
        if let Ok(next) = ledger.set_up(&GameOptions::default(), &settings.usual_game, 0) {
            settings.usual_game.heading.event = next.heading.event;
        }
        let printers = async { Cups::from_environment().ok()?.queues().await.ok() };
        let printers =
            tokio::time::timeout(LONGEST_FOR_PRINTERS, printers).await.ok().flatten().unwrap_or_default();
        Ok(SettingsView { values: Choices::values_in(&settings), printers, in_words: settings.to_string() })
    }

    pub(super) async fn change_settings(
        &self,
        values: &BTreeMap<String, String>,
    ) -> Result<Vec<String>, Error> {
        let _lock = self.change_lock.lock().await;
        let changes = self.change_choices(|choices, configured| choices.set(values, configured)).await?;
        if values.contains_key("event") {
            self.change_ledger(|ledger| ledger.given_name = None).await?;
        }
        Ok(changes)
    }

    pub(super) async fn remove_board(&self, number: u32) -> Result<Vec<String>, Error> {
        let _lock = self.change_lock.lock().await;
        if let Some(next) =
            self.board(number)?.held_games().await?.next.filter(|next| next.heading.has_names())
        {
            let pairing = next.heading.pairing_and_round();
            return Err(Error::wrong_phase(format!(
                "board {number} has {pairing}; first move or unseat that pairing"
            )));
        }
        self.change_choices(|choices, configured| {
            choices.assign(number, None, configured);
            Ok(())
        })
        .await
    }

    /// The caller must hold the change lock. If the choices cannot be saved, nothing changes.
    pub(super) async fn change_choices(
        &self,
        change: impl FnOnce(&mut Choices, &Settings) -> Result<(), String>,
    ) -> Result<Vec<String>, Error> {
        let mut choices = self.on_disk(StateDir::load_choices).await?;
        let configured = self.configured.borrow().clone();
        change(&mut choices, &configured).map_err(Error::bad_argument)?;
        let settings = choices.over(configured);
        self.on_disk(move |dir| dir.save_choices(&choices)).await?;
        self.apply(settings).await
    }

    async fn apply(&self, settings: Settings) -> Result<Vec<String>, Error> {
        let changes =
            self.ask_supervisor(|reply| supervisor::Request::Reload(Box::new(settings), reply)).await?;
        // The caller may use a new board as soon as it has the reply.
        tokio::time::timeout(LONGEST_FOR_VIEWS, self.all_boards.clone().until_it_has(&self.tables.views()))
            .await
            .ok();
        Ok(changes)
    }

    pub(super) async fn check_equipment(&self, live: Vec<BoardStatus>) -> Result<Vec<CheckView>, Error> {
        let settings = self.settings().await?;
        let findings =
            on_own_runtime("checks", async move || checks::check_all(&settings, true, &live).await);
        let view = |(subject, finding): (String, checks::Finding)| {
            let is_fault = finding.is_err();
            let (Ok(text) | Err(text)) = finding;
            CheckView { subject, is_fault, text }
        };
        let between_computers =
            self.computers().faults.into_iter().map(|fault| ("computers".to_owned(), Err(fault)));
        Ok(findings.await.ok_or(NoAnswer)?.into_iter().chain(between_computers).map(view).collect())
    }
}
