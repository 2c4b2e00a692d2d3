//! Carries IPP requests to CUPS, on this computer or on another of the hall's.
//!
//! The computer that owns a game always decides what is printed for it, and notes that in the game's journal. So each
//! copy prints once, whichever computer has the printer.

use std::path::Path;
use std::time::Duration;

use serde::de::DeserializeOwned;

use crate::api::ComputerName;
use crate::cluster::{Bytes, OutletCall};
use crate::daemon::cluster::{CallError, Cluster};
use crate::daemon::tls::http_client;
use crate::game::equipment::PrinterFault;

const SOCKET: &str = "/run/cups/cups.sock";
const TIMEOUT: Duration = Duration::from_secs(10);

pub enum Server {
    Direct { client: reqwest::Client, name: String, url: String },
    OfComputer(Cluster, ComputerName),
}

impl Server {
    pub fn from_environment() -> anyhow::Result<Self> {
        let local = || {
            if Path::new(SOCKET).parent().is_some_and(Path::exists) { SOCKET } else { "localhost" }.to_owned()
        };
        let name =
            std::env::var("CUPS_SERVER").ok().filter(|server| !server.is_empty()).unwrap_or_else(local);
        // CUPS is spoken to without TLS, so the system's certificates need not be loaded.
        let builder = http_client().tls_certs_only([]).no_proxy().timeout(TIMEOUT).pool_max_idle_per_host(0);
        let host = name.split("/version=").next().unwrap_or_default();
        let has_port = host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
        let (builder, url) = match host {
            socket if socket.starts_with('/') => {
                (builder.unix_socket(socket), "http://localhost/".to_owned())
            }
            host if has_port => (builder, format!("http://{host}/")),
            host => (builder, format!("http://{host}:631/")),
        };
        Ok(Self::Direct { client: builder.build()?, name, url })
    }

    pub async fn exchange(&self, request: Vec<u8>) -> Result<Vec<u8>, PrinterFault> {
        let (client, name, url) = match self {
            Self::Direct { client, name, url } => (client, name, url),
            Self::OfComputer(cluster, computer) => {
                return ask(cluster, computer, OutletCall::Ipp(Bytes(request)))
                    .await
                    .map(|Bytes(response)| response);
            }
        };
        let unreachable = |_| PrinterFault::Unreachable(name.clone());
        let response = client
            .post(url)
            .header("Content-Type", "application/ipp")
            .body(request)
            .send()
            .await
            .map_err(unreachable)?;
        if !response.status().is_success() {
            return Err(PrinterFault::Refused(response.status().to_string()));
        }
        Ok(response.bytes().await.map_err(unreachable)?.into())
    }
}

pub async fn ask<T: DeserializeOwned>(
    cluster: &Cluster,
    computer: &ComputerName,
    call: OutletCall,
) -> Result<T, PrinterFault> {
    cluster.call_outlet(computer, call).await.unwrap_or_else(|error| {
        Err(match error {
            CallError::TooLarge => {
                PrinterFault::Refused("the sheet is larger than the broker's max_payload".to_owned())
            }
            CallError::OutOfReach | CallError::NoAnswer => {
                PrinterFault::ComputerOutOfReach(computer.to_string())
            }
        })
    })
}
