//! The work that the command line and the arbiter's page share: reading what an arbiter types or brings,
//! sending the requests that it takes, and putting the outcome into words or into a file.
//!
//! Nothing here does I/O of its own. Requests go through a [`Sender`], and text goes to the caller's writer.

pub mod games;
mod hand_in;
pub mod pairings;
pub mod results;
pub mod seating;
pub mod story;
pub mod together;
pub mod typed;

use crate::api::{Command, Error, Reply, Target};

/// Carries requests to the hall on behalf of one person.
pub trait Sender: Sync {
    /// Returns the content of the reply.
    fn send<T: TryFrom<Reply, Error = Error>>(
        &self,
        target: Target,
        command: impl Into<Command> + Send,
    ) -> impl Future<Output = anyhow::Result<T>> + Send;
}

/// What the arbiter should know besides the outcome. These are kept apart from it, so that they do not end up
/// in a file of results. Each is a sentence without its full stop.
#[derive(Debug, Default)]
pub struct Remarks {
    /// These tell of things that were done as asked, but may be mistakes.
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
}
