//! Generates the beep and the gong as WAV files, by adding up sine waves.

use std::f32::consts::TAU;
use std::io::Cursor;

use hound::{SampleFormat, WavSpec, WavWriter};

const SAMPLE_RATE: u16 = 16_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sound {
    Beep,
    Gong,
    /// This is played to test a sound device without disturbing anyone.
    Silence,
}

impl Sound {
    pub fn wav(self) -> hound::Result<Vec<u8>> {
        // Each sound has its frequencies in hertz, its length in seconds, and the rate at which it fades.
        // The gong's frequencies are not multiples of each other, which makes it sound like metal.
        let (frequencies, seconds, fading): (&[f32], u16, f32) = match self {
            Self::Beep => (&[880.0], 1, 0.5),
            Self::Gong => (&[196.0, 311.0, 467.0, 739.0], 2, 2.2),
            Self::Silence => (&[], 1, 0.0),
        };
        let mut bytes = Cursor::new(Vec::new());
        let spec = WavSpec {
            channels: 1,
            sample_rate: SAMPLE_RATE.into(),
            bits_per_sample: 16,
            sample_format: SampleFormat::Int,
        };
        let mut writer = WavWriter::new(&mut bytes, spec)?;
        for sample in 0..SAMPLE_RATE * seconds {
            let time = f32::from(sample) / f32::from(SAMPLE_RATE);
            let level: f32 = frequencies
                .iter()
                .zip(2u8..)
                .map(|(hertz, divisor)| (TAU * hertz * time).sin() / f32::from(divisor))
                .sum();
            #[expect(clippy::cast_possible_truncation, reason = "the level stays within a sample's range")]
            writer.write_sample((level * (-fading * time).exp() * 24_000.0) as i16)?;
        }
        writer.finalize()?;
        Ok(bytes.into_inner())
    }
}
