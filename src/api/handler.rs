//! How a front end inside the daemon sends a request.

use std::sync::Arc;

use futures_util::future::BoxFuture;

use super::{Error, Reply, Request};

/// The hall implements this, so that a front end can reach the hall without importing it.
pub trait Handler: Send + Sync {
    fn handle(&self, request: Request) -> BoxFuture<'_, Result<Reply, Error>>;
}

/// A front end that is not given one of these can only show the boards, and never command them.
#[derive(Clone)]
pub struct HallHandle(Arc<dyn Handler>);

impl HallHandle {
    pub fn new(handler: impl Handler + 'static) -> Self {
        Self(Arc::new(handler))
    }

    /// Returns the content of the reply. The request is handled in the caller's own task and joins no
    /// queue, so a slow request cannot delay another.
    pub async fn send<T: TryFrom<Reply, Error = Error>>(&self, request: Request) -> Result<T, Error> {
        self.0.handle(request).await?.try_into()
    }
}
