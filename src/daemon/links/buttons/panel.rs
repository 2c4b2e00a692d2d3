//! Turns an input device's raw events into presses. Bounces are ignored, and Resign must be held down.

use std::time::Duration;

use evdev::{EventType, InputEvent, KeyCode, SynchronizationCode};

use crate::config::{Button, Purpose, Seat};
use crate::time::Moment;

/// The size of `struct input_event`. It has a time whose size depends on the machine, then a type, a code
/// and a value.
pub const EVENT_BYTES: usize = size_of::<InputEvent>();
const BOUNCE: Duration = Duration::from_millis(50);
const RESIGN_HOLD: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub struct Panel {
    switches: Vec<Switch>,
}

#[derive(Debug)]
struct Switch {
    board: u32,
    button: Button,
    state: State,
    told_down: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Up {
        since: Option<Moment>,
    },
    /// `fires` is when a button that must be held will count.
    Down {
        fires: Option<Moment>,
    },
}

/// Returns an event's type, code and value.
pub fn decode(event: &[u8]) -> Option<(EventType, u16, i32)> {
    let [t0, t1, c0, c1, value @ ..] = *event.last_chunk::<8>()?;
    Some((EventType(u16::from_ne_bytes([t0, t1])), u16::from_ne_bytes([c0, c1]), i32::from_ne_bytes(value)))
}

impl Panel {
    pub fn new(buttons: &[(u32, Button)]) -> Self {
        let switch = |(board, button): &(u32, Button)| Switch {
            board: *board,
            button: button.clone(),
            state: State::Up { since: None },
            told_down: false,
        };
        Self { switches: buttons.iter().map(switch).collect() }
    }

    pub fn take_event(&mut self, event: &[u8], now: Moment) {
        if let Some((kind, code, value)) = decode(event) {
            self.take(kind, code, value, now);
        }
    }

    pub fn take_key(&mut self, key: KeyCode, down: bool, now: Moment) {
        self.take(EventType::KEY, key.0, down.into(), now);
    }

    fn take(&mut self, kind: EventType, code: u16, value: i32, now: Moment) {
        // If the kernel dropped events, a release may be among them, and that must not make a player resign.
        let dropped = kind == EventType::SYNCHRONIZATION && code == SynchronizationCode::SYN_DROPPED.0;
        for switch in &mut self.switches {
            let value = (kind == EventType::KEY && switch.button.answers_to(KeyCode(code))).then_some(value);
            switch.state = match (switch.state, value) {
                _ if dropped => State::Up { since: None },
                (State::Up { .. }, Some(1)) if switch.button.purpose == Purpose::Resign => {
                    State::Down { fires: Some(now + RESIGN_HOLD) }
                }
                (State::Up { since }, Some(1)) => {
                    State::Down { fires: since.is_none_or(|since| now - since >= BOUNCE).then_some(now) }
                }
                (State::Down { .. }, Some(0)) => State::Up { since: Some(now) },
                (state, _) => state,
            };
        }
    }

    /// Returns the presses that count by now, each with its board.
    pub fn presses(&mut self, now: Moment) -> Vec<(u32, Button)> {
        let fired = self.switches.iter_mut().filter_map(|switch| match &mut switch.state {
            State::Down { fires } => {
                fires.take_if(|fires| *fires <= now).map(|_| (switch.board, switch.button.clone()))
            }
            State::Up { .. } => None,
        });
        fired.collect()
    }

    /// Returns the clock buttons that have gone down or up since this was last called.
    pub fn clock_changes(&mut self) -> Vec<(u32, Seat, bool)> {
        let clocks = self.switches.iter_mut().filter(|switch| switch.button.purpose == Purpose::Clock);
        let changed = clocks.filter_map(|switch| {
            let down = matches!(switch.state, State::Down { .. });
            (std::mem::replace(&mut switch.told_down, down) != down).then_some((
                switch.board,
                switch.button.seat,
                down,
            ))
        });
        changed.collect()
    }

    /// The device has gone, so nothing on it is held.
    pub fn release_all(&mut self) {
        self.switches.iter_mut().for_each(|switch| switch.state = State::Up { since: None });
    }

    pub fn deadline(&self) -> Option<Moment> {
        self.switches
            .iter()
            .filter_map(|switch| if let State::Down { fires } = switch.state { fires } else { None })
            .min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Source;

    /// Events are (ms, type, code, value). Returns when presses counted.
    fn counted(purpose: Purpose, key: Option<KeyCode>, events: &[(u64, u16, u16, i32)]) -> Vec<u64> {
        let mut panel = Panel::new(&[(
            1,
            Button { seat: Seat::Near, purpose, source: Source::Input("/dev/null".into()), key },
        )]);
        let mut times = Vec::new();
        for ms in 0..5000 {
            for (_, kind, code, value) in events.iter().filter(|event| event.0 == ms) {
                let bytes = [
                    &[0; EVENT_BYTES - 8][..],
                    &kind.to_ne_bytes(),
                    &code.to_ne_bytes(),
                    &value.to_ne_bytes(),
                ]
                .concat();
                panel.take_event(&bytes, Moment::from_millis(ms));
            }
            times.extend(panel.presses(Moment::from_millis(ms)).iter().map(|_| ms));
        }
        times
    }

    #[test]
    fn raw_events_become_presses() {
        let (a, b, click) = (KeyCode::KEY_A.0, KeyCode::KEY_B.0, KeyCode::BTN_LEFT.0);
        let draw = |events: &[_]| counted(Purpose::Draw, Some(KeyCode::KEY_A), events);
        assert_eq!(
            draw(&[
                (10, 1, a, 1),
                (12, 1, a, 0),
                (14, 1, a, 1),
                (300, 1, a, 0),
                (303, 1, a, 1),
                (305, 1, a, 0)
            ]),
            [10],
            "bounces"
        );
        assert_eq!(draw(&[(10, 1, a, 1), (90, 1, a, 0), (400, 1, a, 1)]), [10, 400], "twice");
        assert_eq!(draw(&[(10, 1, a, 1), (500, 1, a, 2), (530, 1, a, 2)]), [10], "repeats");
        assert_eq!(draw(&[(10, 1, b, 1)]), [0; 0], "another key");
        assert_eq!(
            counted(Purpose::Draw, None, &[(5, 2, 0, 1), (10, 1, click, 1)]),
            [10],
            "a mouse moves, then clicks"
        );

        let resign = |events: &[_]| counted(Purpose::Resign, None, events);
        assert_eq!(resign(&[(10, 1, a, 1), (4000, 1, a, 0)]), [2010], "held");
        assert_eq!(resign(&[(10, 1, a, 1), (2000, 1, a, 0)]), [0; 0], "let go");
        assert_eq!(resign(&[(10, 1, a, 1), (900, 0, 3, 0)]), [0; 0], "events were dropped");
    }
}
