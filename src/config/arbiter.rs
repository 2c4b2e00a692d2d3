//! The `[arbiter]` section, which says where the arbiter's page is served.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use serde::Deserialize;

use super::Listen;
use super::syntax::Parsed;
use crate::text::quoted;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArbiterPage {
    pub listen: SocketAddr,
    /// If nobody has asked for this port, another may be taken when it is in use.
    pub takes_any_port: bool,
    /// The configuration has the section, so its owner knows of the page.
    pub is_asked_for: bool,
    pub certificate: Option<CertificateFiles>,
    /// These are further names by which browsers may reach this computer. Links use the first.
    pub hosts: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CertificateFiles {
    pub chain: PathBuf,
    pub key: PathBuf,
}

impl ArbiterPage {
    pub fn on(listen: SocketAddr) -> Self {
        Self { listen, is_asked_for: true, ..Self::default() }
    }

    /// A sign-in must never cross a network in the clear.
    pub fn uses_https(&self) -> bool {
        !self.listen.ip().is_loopback() || self.certificate.is_some()
    }
}

impl Default for ArbiterPage {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 8065).into(),
            takes_any_port: false,
            is_asked_for: false,
            certificate: None,
            hosts: Vec::new(),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ArbiterKeys {
    listen: Option<Parsed<Listen>>,
    certificate: Option<PathBuf>,
    key: Option<PathBuf>,
    hosts: Vec<String>,
}

impl ArbiterKeys {
    /// `pages` is the address of the other pages. If they are off, the arbiter's page is off too, unless `listen` is given.
    pub(super) fn check(
        keys: Option<Self>,
        pages: Option<SocketAddr>,
    ) -> Result<Option<ArbiterPage>, String> {
        let usual = ArbiterPage { is_asked_for: keys.is_some(), ..ArbiterPage::default() };
        let Self { listen, certificate, key, hosts } = keys.unwrap_or_default();
        if certificate.is_some() != key.is_some() {
            return Err("give both certificate and key, or neither".to_owned());
        }
        let is_name = |host: &str| {
            !host.is_empty() && host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte))
        };
        if let Some(wrong) = hosts.iter().find(|host| !is_name(host)) {
            return Err(format!(
                "{} is not a host name; write it like \"hall.example.org\", with no port and no https://",
                quoted(wrong)
            ));
        }
        let given = listen.map(|listen| listen.0.0);
        if let Some(address) =
            given.flatten().filter(|&address| Some(address) == pages && address.port() != 0)
        {
            return Err(format!(
                "[web] already listens on {address}; give the arbiter's page another port, such as 8065"
            ));
        }
        // A configuration from before there was an arbiter's page may have given its port to the other pages.
        let unasked = pages.is_some_and(|pages| pages.port() != usual.listen.port()).then_some(usual.listen);
        Ok(given.unwrap_or(unasked).map(|listen| ArbiterPage {
            listen,
            certificate: certificate.zip(key).map(|(chain, key)| CertificateFiles { chain, key }),
            hosts: hosts.iter().map(|host| host.to_lowercase()).collect(),
            ..usual
        }))
    }
}
