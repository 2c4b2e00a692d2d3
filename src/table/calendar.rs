//! Gives games their dates and ids. The daemon says what time it is, and the table counts on from there.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use crate::game::Filing;
use crate::time::Moment;

const ID_TIME: &str = "%Y%m%d-%H%M%S";
const ID_TIME_LENGTH: usize = "20260314-150926".len();

#[derive(Clone, Debug)]
pub struct Calendar {
    zone: TimeZone,
    known: (Moment, Timestamp),
    /// This is the second in the last id. A game that begins in the same second gets the next one.
    last_filed: Option<i64>,
    /// In a hall of several computers, this one's name is part of each id, so that no two games share one.
    computer: Option<String>,
}

impl Calendar {
    pub fn new(zone: TimeZone, now: Moment, wall: Timestamp) -> Self {
        Self { zone, known: (now, wall), last_filed: None, computer: None }
    }

    pub fn on_computer(self, name: Option<impl ToString>) -> Self {
        Self { computer: name.map(|name| name.to_string()), ..self }
    }

    /// Call this often, since the wall clock can jump, as when a machine without a battery finds the
    /// network.
    pub fn set(&mut self, now: Moment, wall: Timestamp) {
        self.known = (now, wall);
    }

    /// From now on, gives only ids that sort after this one, whatever the wall clock has done since.
    pub fn avoid(&mut self, id: Option<&str>) {
        let time = id.and_then(|id| DateTime::strptime(ID_TIME, id.get(..ID_TIME_LENGTH)?).ok());
        self.last_filed =
            time.and_then(|time| TimeZone::UTC.to_timestamp(time).ok()).map(Timestamp::as_second);
    }

    pub fn file(&mut self, board: u32, at: Moment) -> Option<Filing> {
        let elapsed = SignedDuration::try_from(at - self.known.0).ok()?;
        let began = self.known.1.checked_add(elapsed).ok()?;
        let second = began.as_second().max(self.last_filed.map_or(i64::MIN, |last| last + 1));
        self.last_filed = Some(second);
        // An id is in UTC, because a local hour comes twice when summer time ends.
        let time = Timestamp::from_second(second).ok()?.strftime(ID_TIME);
        let id = match &self.computer {
            Some(computer) => format!("{time}-{computer}-b{board}"),
            None => format!("{time}-b{board}"),
        };
        Some(Filing { id, began: began.to_zoned(self.zone.clone()), is_grouped_by_date: false })
    }
}
