//! Puts the lines of a journal on another computer's time.

use serde_json::Value;

use super::{from_checked_line, to_checked_line};
use crate::time::Moment;

/// A line that cannot be read stays as it is, so that a copy shows the same damage as its original.
pub fn retimed(lines: &str, time: &impl Fn(Moment) -> Moment) -> Vec<u8> {
    let retime = |line: &str| {
        let mut batch: Value = from_checked_line(line.as_bytes()).ok()?;
        let shift = |value: Option<&mut Value>| {
            if let Some((at, value)) = value.and_then(|value| Some((value.as_u64()?, value))) {
                *value = time(Moment::from_millis(at)).millis().into();
            }
        };
        shift(batch.get_mut("t"));
        for record in batch.get_mut("events")?.as_array_mut()? {
            shift(record.get_mut("at"));
            for m in record.get_mut("moves").and_then(Value::as_array_mut).into_iter().flatten() {
                shift(m.get_mut(1));
            }
        }
        Some(to_checked_line(&batch))
    };
    lines.split_inclusive('\n').flat_map(|line| retime(line).unwrap_or_else(|| line.into())).collect()
}
