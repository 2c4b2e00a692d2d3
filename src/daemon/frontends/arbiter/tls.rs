//! The listener's certificate, which is either given or made by the daemon.

use std::path::Path;
use std::sync::Arc;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use rcgen::{CertificateParams, DnType, ExtendedKeyUsagePurpose, KeyPair, date_time_ymd};
use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::hosts::Hosts;
use crate::config::{ArbiterPage, CertificateFiles};
use crate::daemon::storage::{StateDir, read_file, replace_privately};
use crate::daemon::tls::provider;
use crate::journal::{from_checked_line, to_checked_line};

const DAY: SignedDuration = SignedDuration::from_hours(24);
/// Apple's devices refuse a certificate that is valid for more than 825 days.
const VALID_DAYS: i32 = 800;
/// A certificate with less than this left is replaced at the next start, so that it cannot run out in an event.
const RENEWAL_DAYS: i32 = 30;

pub struct Certificate {
    pub acceptor: TlsAcceptor,
    pub leaf: CertificateDer<'static>,
    /// Only a certificate that the daemon has made has this, because a browser warns only about that one.
    pub fingerprint: Option<String>,
}

/// A browser remembers that its user has accepted a certificate, so the daemon keeps its own for as long as it can.
#[derive(Serialize, Deserialize)]
struct OwnCertificate {
    names: Vec<String>,
    made: Timestamp,
    certificate_pem: String,
    key_pem: String,
}

impl Certificate {
    pub fn load(settings: &ArbiterPage, hosts: &Hosts, dir: &StateDir) -> Result<Self, String> {
        if let Some(CertificateFiles { chain, key }) = &settings.certificate {
            let read = |path: &Path| {
                read_file(path).map_err(|error| {
                    format!("cannot read {} ({error}); make it readable for the daemon", path.display())
                })
            };
            return Self::from_pem(&read(chain)?, &read(key)?).map_err(|fault| {
                format!(
                    "cannot use {} with {} ({fault}); give a certificate and its own key, both in PEM form",
                    chain.display(),
                    key.display()
                )
            });
        }
        let own =
            OwnCertificate::load_or_make(&dir.own_certificate(), &hosts.names).map_err(anyhow::Error::from);
        let certificate =
            own.and_then(|own| Self::from_pem(own.certificate_pem.as_bytes(), own.key_pem.as_bytes()));
        let certificate = certificate
            .map_err(|fault| format!("cannot make a certificate ({fault}); give one in [arbiter]"))?;
        let pairs: Vec<_> =
            digest(&SHA256, &certificate.leaf).as_ref().iter().map(|byte| format!("{byte:02X}")).collect();
        Ok(Self { fingerprint: Some(pairs.join(":")), ..certificate })
    }

    fn from_pem(chain: &[u8], key: &[u8]) -> anyhow::Result<Self> {
        let (leaf, key) = (CertificateDer::from_pem_slice(chain)?, PrivateKeyDer::from_pem_slice(key)?);
        let provider = Arc::new(provider());
        let config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(CertificateDer::pem_slice_iter(chain).collect::<Result<_, _>>()?, key)?;
        Ok(Self { acceptor: Arc::new(config).into(), leaf, fingerprint: None })
    }
}

impl OwnCertificate {
    /// The stored one is kept if it has the first of the `names`, which is the one in links.
    fn load_or_make(path: &Path, names: &[String]) -> Result<Self, rcgen::Error> {
        let (now, stored) =
            (Timestamp::now(), read_file(path).ok().and_then(|bytes| from_checked_line::<Self>(&bytes).ok()));
        let is_usable = |own: &Self| {
            let age = now.duration_since(own.made);
            own.names.contains(&names[0]) && (-DAY..DAY * (VALID_DAYS - RENEWAL_DAYS)).contains(&age)
        };
        if let Some(own) = stored.filter(is_usable) {
            return Ok(own);
        }
        let own = Self::make(names, now)?;
        if let Err(error) = replace_privately(path, &to_checked_line(&own)) {
            tracing::error!(
                "cannot write {} ({error}); browsers will warn again after a restart",
                path.display()
            );
        }
        Ok(own)
    }

    fn make(names: &[String], now: Timestamp) -> Result<Self, rcgen::Error> {
        let day = |days_from_now: i32| {
            let date = now.checked_add(DAY * days_from_now).unwrap_or(now).to_zoned(TimeZone::UTC).date();
            date_time_ymd(date.year().into(), date.month().unsigned_abs(), date.day().unsigned_abs())
        };
        let (mut parameters, key) = (CertificateParams::new(names)?, KeyPair::generate()?);
        (parameters.not_before, parameters.not_after) = (day(-2), day(VALID_DAYS));
        parameters.distinguished_name.push(DnType::CommonName, "boardkeeper");
        parameters.extended_key_usages.push(ExtendedKeyUsagePurpose::ServerAuth);
        let certificate_pem = parameters.self_signed(&key)?.pem();
        Ok(Self { names: names.to_vec(), made: now, certificate_pem, key_pem: key.serialize_pem() })
    }
}
