//! Connecting to the broker, and saying in our own words why that fails.

use std::path::Path;
use std::time::Duration;

use async_nats::jetstream::{self, stream};
use async_nats::{Client, ConnectError, ConnectErrorKind, ConnectOptions, Event};
use tokio::sync::watch;

use crate::config;
use crate::daemon::tls::provider;
use crate::fault::Fault;
use crate::files;
use crate::game::equipment::{BrokerFault, ClusterFault};
use crate::text::one_line;

const STREAM: &str = "BOARDKEEPER";
/// The log's subjects are apart from the others, or the broker would store each call and answer it.
pub const LOG: &str = "boardkeeper.log";
pub const LIVE: &str = "boardkeeper.live";
pub const CALLS: &str = "boardkeeper.call";

/// The client gives a link up at the third ping that is not answered.
const PING: Duration = Duration::from_secs(2);
const LONGEST_CONNECT: Duration = Duration::from_secs(4);

/// A connection is never mended. The client would then send what it had queued, however old that is, and we would not
/// notice that the broker has lost entries.
pub struct Connection {
    pub client: Client,
    is_lost: watch::Receiver<bool>,
}

impl Connection {
    /// The files are read at each try, so a corrected one needs no restart.
    pub async fn open(settings: &config::Cluster) -> Result<Self, BrokerFault> {
        Self::open_with(settings, settings.credentials_file.as_deref()).await
    }

    async fn open_with(settings: &config::Cluster, credentials: Option<&Path>) -> Result<Self, BrokerFault> {
        provider().install_default().ok();
        let (lost, is_lost) = watch::channel(false);
        let on_event = move |event| {
            if matches!(event, Event::Disconnected | Event::Closed) {
                lost.send_replace(true);
            }
            std::future::ready(())
        };
        let mut options = credentials
            .map_or_else(|| Ok(ConnectOptions::new()), log_in)?
            .name(format!("boardkeeper {}", settings.name))
            .require_tls(settings.uses_tls())
            .ping_interval(PING)
            .connection_timeout(LONGEST_CONNECT)
            .max_reconnects(1)
            .no_echo()
            .event_callback(on_event);
        if let Some(file) = &settings.ca_file {
            std::fs::File::open(file).map_err(|error| unusable(file, &error))?;
            options = options.add_root_certificates(file.clone());
        }
        let client = Box::pin(options.connect(settings.url.as_str()))
            .await
            .map_err(|error| why_not_connected(&error))?;
        Ok(Self { client, is_lost })
    }

    pub async fn lost(&self) -> BrokerFault {
        self.is_lost.clone().wait_for(|&is_lost| is_lost).await.ok();
        BrokerFault::Unreachable { reason: "the connection was lost".to_owned() }
    }

    /// Makes the log if the broker has none yet.
    pub async fn open_log(&self) -> Result<(jetstream::Context, stream::Stream), BrokerFault> {
        let context = jetstream::new(self.client.clone());
        let config = stream::Config {
            name: STREAM.to_owned(),
            subjects: vec![format!("{LOG}.>")],
            storage: stream::StorageType::File,
            ..stream::Config::default()
        };
        match context.get_or_create_stream(config).await {
            Ok(stream) => Ok((context, stream)),
            Err(error) => Err(BrokerFault::NoJetStream { reason: one_line(&error.to_string()) }),
        }
    }
}

pub fn fault(settings: &config::Cluster, cause: BrokerFault) -> ClusterFault {
    ClusterFault::Broker { url: settings.url.to_string(), cause }
}

pub fn refused(error: impl std::fmt::Display) -> BrokerFault {
    BrokerFault::Refused { reason: one_line(&error.to_string()) }
}

/// No message quotes the file, because it holds a secret.
fn log_in(file: &Path) -> Result<ConnectOptions, BrokerFault> {
    let text = files::parse(file, files::LARGEST_CONFIG, |text| Ok::<_, Fault>(text.to_owned()));
    let text = text.map_err(|error| unusable(file, &error.fault.message))?;
    if text.contains("BEGIN NATS USER JWT") {
        return ConnectOptions::with_credentials(&text).map_err(|error| unusable(file, &error));
    }
    let lines: Vec<_> =
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let [line] = lines[..] else {
        return Err(unusable(file, &"it must have one line, such as user:password"));
    };
    Ok(match line.split_once(':') {
        Some((user, password)) => {
            ConnectOptions::with_user_and_password(user.trim().to_owned(), password.trim().to_owned())
        }
        None if is_user_seed(line) => ConnectOptions::with_nkey(line.to_owned()),
        None => ConnectOptions::with_token(line.to_owned()),
    })
}

fn is_user_seed(text: &str) -> bool {
    text.len() == 58 && text.starts_with("SU")
}

fn unusable(file: &Path, reason: &dyn std::fmt::Display) -> BrokerFault {
    BrokerFault::FileUnusable { file: file.to_owned(), reason: one_line(&reason.to_string()) }
}

fn why_not_connected(error: &ConnectError) -> BrokerFault {
    let reason = one_line(&error.to_string());
    match error.kind() {
        ConnectErrorKind::Authentication | ConnectErrorKind::AuthorizationViolation => {
            BrokerFault::LoginRefused
        }
        ConnectErrorKind::Tls => BrokerFault::Tls { reason },
        // The client reports a failed handshake as it does any other failed read.
        _ if reason.contains("certificate") => BrokerFault::Tls { reason },
        _ => BrokerFault::Unreachable { reason },
    }
}

/// Says either that the broker is in order, or what is wrong and how to put it right.
pub async fn check(settings: &config::Cluster) -> Result<String, String> {
    let (url, explain) = (&settings.url, |cause| fault(settings, cause).to_string());
    let connection = Connection::open(settings).await.map_err(explain)?;
    let (_, log) = connection.open_log().await.map_err(explain)?;
    settings.exposure().map_or(Ok(()), Err)?;
    if settings.credentials_file.is_some() && Connection::open_with(settings, None).await.is_ok() {
        return Err(format!(
            "the broker at {url} also lets in those who have no credentials; add authorization to its configuration"
        ));
    }
    let (version, megabytes) =
        (one_line(&connection.client.server_info().version), log.cached_info().state.bytes / 1_000_000);
    Ok(format!("nats-server {version} answers at {url}, and keeps {megabytes} MB of this hall's games"))
}
