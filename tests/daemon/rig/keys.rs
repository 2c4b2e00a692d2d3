//! An input device, as a named pipe that carries the kernel's own records.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use evdev::{EventType, InputEvent, KeyCode};
use rustix::fs::{CWD, Mode, mkfifoat};

pub struct Keys(File);

impl Keys {
    pub fn plug(path: &Path) -> Self {
        mkfifoat(CWD, path, Mode::RWXU).unwrap();
        Self(File::options().read(true).write(true).open(path).unwrap())
    }

    pub fn set(&self, key: KeyCode, down: bool) {
        let time = [0; size_of::<InputEvent>() - 8];
        let record = [
            &time[..],
            &EventType::KEY.0.to_ne_bytes(),
            &key.0.to_ne_bytes(),
            &i32::from(down).to_ne_bytes(),
        ];
        (&self.0).write_all(&record.concat()).unwrap();
    }

    pub fn tap(&self, key: KeyCode) {
        self.set(key, true);
        self.set(key, false);
    }
}
