//! Chooses the cryptography for every connection that the daemon serves or makes over HTTPS.

use tokio_rustls::rustls::crypto::{CryptoProvider, ring};

#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, but the other provider is far slower to build"
)]
pub fn provider() -> CryptoProvider {
    ring::default_provider()
}

/// reqwest cannot make any client, even for plain HTTP, until rustls has a provider.
pub fn http_client() -> reqwest::ClientBuilder {
    provider().install_default().ok();
    reqwest::Client::builder()
}
