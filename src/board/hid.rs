//! Tells which kind of thing a HID device is. Most are keyboards and mice, and must never be written to.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HidIdentity {
    pub vendor: u16,
    pub product: u16,
    /// A usage page says what a part of the device is for.
    pub usage_pages: Vec<u16>,
}

impl HidIdentity {
    /// Reads the two files that Linux keeps for the device: its `uevent` and its `report_descriptor`.
    pub fn parse(uevent: &str, descriptor: &[u8]) -> Option<Self> {
        let id = uevent.lines().find_map(|line| line.strip_prefix("HID_ID="))?;
        let mut numbers = id.split(':').skip(1).map(|digits| u16::from_str_radix(digits, 16).ok());
        Some(Self {
            vendor: numbers.next()??,
            product: numbers.next()??,
            usage_pages: usage_pages(descriptor),
        })
    }
}

/// A descriptor is a list of items. The low two bits of an item's first byte give the size of its value.
fn usage_pages(mut descriptor: &[u8]) -> Vec<u16> {
    const USAGE_PAGE: u8 = 0x04;
    let mut pages = Vec::new();
    while let Some((&first, rest)) = descriptor.split_first()
        && let Some((value, rest)) = rest.split_at_checked([0, 1, 2, 4][usize::from(first & 3)])
    {
        if first & !3 == USAGE_PAGE {
            pages.push(value.iter().take(2).rfold(0, |page, &byte| page << 8 | u16::from(byte)));
        }
        descriptor = rest;
    }
    pages
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::ProtocolKind;

    #[test]
    fn only_a_boards_own_interface_is_taken_for_a_board() {
        let (vendor_page, keyboard) = ("0600ff0901a101c0", "05010906a101260600ffc0");
        let cases = [
            ("00002D80:00008002", vendor_page, Some(ProtocolKind::Chessnut)),
            ("00002D80:00008601", vendor_page, Some(ProtocolKind::Chessnut)),
            ("00002D80:00008002", keyboard, None),
            ("00002D80:00008701", vendor_page, None),
            ("0000046D:00008002", vendor_page, None),
        ];
        for (id, descriptor, protocol) in cases {
            let uevent = format!("DRIVER=hid-generic\nHID_ID=0003:{id}\nHID_NAME=x\n");
            let identity = HidIdentity::parse(&uevent, &hex::decode(descriptor).unwrap()).unwrap();
            assert_eq!(ProtocolKind::of_hid_device(&identity), protocol, "{id} {descriptor}");
        }
    }

    #[test]
    fn no_descriptor_panics_it() {
        let mut rng = fastrand::Rng::with_seed(1);
        for length in 0..500 {
            let descriptor: Vec<_> = (0..length % 40).map(|_| rng.u8(..)).collect();
            assert!(usage_pages(&descriptor).len() <= descriptor.len());
        }
    }
}
