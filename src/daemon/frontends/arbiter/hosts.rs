//! The names by which this computer is known, and the one that goes into links.

use std::net::{IpAddr, Ipv4Addr};

use axum::http::uri::Authority;
use nix::net::if_::InterfaceFlags;
use tokio_rustls::rustls::client::verify_server_name;
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName};
use tokio_rustls::rustls::server::ParsedCertificate;

use crate::config::ArbiterPage;

pub struct Hosts {
    pub uses_https: bool,
    pub port: u16,
    /// These are names and addresses. The first goes into links.
    pub names: Vec<String>,
    /// Every name that this certificate is for is known too.
    certificate: Option<CertificateDer<'static>>,
}

impl Hosts {
    pub fn new(settings: &ArbiterPage, port: u16) -> Self {
        let own = nix::unistd::gethostname().ok().and_then(|name| name.into_string().ok());
        let own =
            own.filter(|name| ServerName::try_from(name.as_str()).is_ok()).map(|name| name.to_lowercase());
        let address =
            Some(settings.listen.ip()).filter(|address| !address.is_unspecified()).or_else(network_address);
        let mut names = settings.hosts.clone();
        names.extend(address.map(|address| address.to_string()));
        names.extend(own.into_iter().flat_map(|name| [format!("{name}.local"), name]));
        names.push("localhost".to_owned());
        Self { uses_https: settings.uses_https(), port, names, certificate: None }
    }

    pub fn accept_names_in(&mut self, certificate: CertificateDer<'static>) {
        self.certificate = Some(certificate);
    }

    /// Returns how links begin, as in `https://192.168.1.20:8065`.
    pub fn origin(&self) -> String {
        let name = &self.names[0];
        let host = if name.contains(':') { format!("[{name}]") } else { name.clone() };
        format!("{}://{host}:{}", self.scheme(), self.port)
    }

    /// Returns the origin of a page that was fetched with this `Host` header, unless the name in it is unknown.
    /// Any address will do, because only a name can be made to lead first to another site and then here.
    pub fn origin_for(&self, header: &str) -> Option<String> {
        let authority: Authority = header.parse().ok().filter(|_| !header.contains('@'))?;
        let host = authority.host().trim_matches(['[', ']']).to_lowercase();
        let is_known =
            host.parse::<IpAddr>().is_ok() || self.names.contains(&host) || self.is_in_the_certificate(&host);
        is_known.then(|| format!("{}://{header}", self.scheme()))
    }

    fn is_in_the_certificate(&self, host: &str) -> bool {
        let certificate = self.certificate.as_ref().and_then(|own| ParsedCertificate::try_from(own).ok());
        certificate
            .zip(ServerName::try_from(host).ok())
            .is_some_and(|(own, name)| verify_server_name(&own, &name).is_ok())
    }

    fn scheme(&self) -> &'static str {
        if self.uses_https { "https" } else { "http" }
    }
}

/// Returns the address by which phones are most likely to reach this computer.
fn network_address() -> Option<IpAddr> {
    const OF_CONTAINERS: [&str; 5] = ["docker", "br-", "virbr", "veth", "lxc"];
    let usable = nix::ifaddrs::getifaddrs().ok()?.filter_map(|interface| {
        let address: Ipv4Addr = interface.address?.as_sockaddr_in()?.ip();
        let is_unlikely = interface.flags.contains(InterfaceFlags::IFF_POINTOPOINT)
            || OF_CONTAINERS.iter().any(|prefix| interface.interface_name.starts_with(prefix));
        (interface.flags.contains(InterfaceFlags::IFF_RUNNING) && !address.is_loopback())
            .then_some((is_unlikely, address))
    });
    usable
        .min_by_key(|&(is_unlikely, address)| (is_unlikely, !address.is_private()))
        .map(|(_, address)| address.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_and_known_names_are_accepted_and_no_other_name() {
        let settings = ArbiterPage { hosts: vec!["hall.test".to_owned()], ..ArbiterPage::default() };
        let mut hosts = Hosts::new(&settings, 8065);
        hosts.accept_names_in(
            rcgen::generate_simple_self_signed(["*.club.test".to_owned()]).unwrap().cert.into(),
        );
        assert_eq!(hosts.origin(), "http://hall.test:8065");
        for host in ["127.0.0.1:8065", "[::1]:8065", "localhost", "Hall.Test:443", "chess.club.test:8065"] {
            assert_eq!(hosts.origin_for(host), Some(format!("http://{host}")));
        }
        for host in [
            "",
            "other.test",
            "hall.test.other.test",
            "localhost@other.test",
            "a@localhost",
            "127.0.0.1.test",
        ] {
            assert_eq!(hosts.origin_for(host), None, "{host}");
        }
    }
}
