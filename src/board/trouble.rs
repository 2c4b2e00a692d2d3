//! What can be wrong with a board that still answers.

/// A battery is low from this many per cent down, and is good again from the higher figure up. The gap
/// keeps a reading that wavers from calling the arbiter again and again.
const LOW_BATTERY: u8 = 15;
const GOOD_BATTERY: u8 = 25;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    LowBattery {
        percent: u8,
    },
    LowClockBattery,
    /// The board senses only whether a square is occupied. This holds the name of its model.
    CannotTellPieces(&'static str),
    /// The board has not been taught the set that is on it.
    NotCalibrated,
}

/// The troubles that one board has now.
#[derive(Debug, Default)]
pub struct Troubles {
    present: Vec<Trouble>,
    have_changed: bool,
}

impl Troubles {
    pub fn set(&mut self, trouble: Trouble, is_present: bool) {
        if self.present.contains(&trouble) != is_present {
            self.present.retain(|other| *other != trouble);
            self.present.extend(is_present.then_some(trouble));
            self.have_changed = true;
        }
    }

    /// A board that has no battery, or no reading yet, reports zero or more than 100 per cent.
    pub fn note_battery(&mut self, percent: u8, is_charging: bool) {
        let low = self.present.iter().copied().find(|trouble| matches!(trouble, Trouble::LowBattery { .. }));
        match (low, percent) {
            (None, 1..=LOW_BATTERY) if !is_charging => self.set(Trouble::LowBattery { percent }, true),
            (Some(low), _) if is_charging || (GOOD_BATTERY..=100).contains(&percent) => self.set(low, false),
            _ => {}
        }
    }

    /// Whether the board's reports of the pieces must be thrown away.
    pub fn bar_the_board(&self) -> bool {
        self.present.iter().any(|trouble| matches!(trouble, Trouble::CannotTellPieces(_)))
    }

    /// Returns all the troubles if they have changed since this was last called.
    pub fn take_news(&mut self) -> Option<Vec<Trouble>> {
        std::mem::take(&mut self.have_changed).then(|| self.present.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_low_battery_is_reported_once_until_it_is_charged() {
        let mut troubles = Troubles::default();
        let readings = [
            (0, false),
            (16, false),
            (15, false),
            (9, false),
            (17, false),
            (0, false),
            (9, true),
            (127, false),
        ];
        let news: Vec<_> = readings
            .into_iter()
            .filter_map(|(percent, is_charging)| {
                troubles.note_battery(percent, is_charging);
                troubles.take_news()
            })
            .collect();
        assert_eq!(news, [vec![Trouble::LowBattery { percent: 15 }], vec![]]);
    }
}
