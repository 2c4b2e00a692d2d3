//! A library that the tests load into boardkeeper to give its devices input lines, which a pseudo-terminal
//! lacks. It is built by itself, with rustc.
//!
//! The files `parallel` and `serial` in the current folder hold the status of every parallel port and the
//! modem lines of every serial port, each as a decimal number.

#![allow(clippy::disallowed_methods)]

use std::ffi::{c_char, c_int, c_ulong, c_void};

const PPCLAIM: c_ulong = 0x708b;
const PPRSTATUS: c_ulong = 0x8001_7081;
const TIOCMGET: c_ulong = 0x5415;
const RTLD_NEXT: *mut c_void = usize::MAX as *mut c_void;

type Ioctl = unsafe extern "C" fn(c_int, c_ulong, ...) -> c_int;

unsafe extern "C" {
    fn dlsym(handle: *mut c_void, name: *const c_char) -> Ioctl;
}

fn number_in<T: std::str::FromStr>(file: &str) -> Option<T> {
    std::fs::read_to_string(file).ok()?.parse().ok()
}

/// # Safety
///
/// `argument` must be what the request takes, as for the C library's function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ioctl(file: c_int, request: c_ulong, argument: *mut c_void) -> c_int {
    let written = match request {
        PPCLAIM => Some(()),
        PPRSTATUS => number_in("parallel").map(|status| unsafe { argument.cast::<u8>().write(status) }),
        TIOCMGET => number_in("serial").map(|lines| unsafe { argument.cast::<c_int>().write(lines) }),
        _ => None,
    };
    written.map_or_else(|| unsafe { dlsym(RTLD_NEXT, c"ioctl".as_ptr())(file, request, argument) }, |()| 0)
}
