//! Sends a call on to the hall as a request.

use zbus::message::Header;

use super::error::Error;
use crate::api::{self, Actor, Command, HallHandle, Reply, Request, Target};

/// Makes the requests for one target.
#[derive(Clone)]
pub struct Requester {
    pub hall: HallHandle,
    pub target: Target,
}

impl Requester {
    pub async fn send<T: TryFrom<Reply, Error = api::Error>>(
        &self,
        call: &Header<'_>,
        command: impl Into<Command>,
    ) -> Result<T, Error> {
        let actor = Actor::Bus { sender: call.sender().map(ToString::to_string).unwrap_or_default() };
        Ok(self.hall.send(Request::new(actor, self.target.clone(), command)).await?)
    }
}
