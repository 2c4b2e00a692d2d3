//! Asks another computer for something.
//!
//! A call can be held up in a broken link and arrive much later. So the caller first says hello, and sends nothing
//! more if that is not answered. The answer tells it the other's clock, on which the call then expires.

use std::time::Duration;

use async_nats::{Client, Request, RequestErrorKind};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::Cluster;
use super::broker::CALLS;
use crate::api::ComputerName;
use crate::cluster::{Answer, Call, CallMessage, Envelope, HallCall, OutletCall};
use crate::time::{Moment, Shift};

const LONGEST_HELLO: Duration = Duration::from_secs(2);
const EXPIRY: Duration = Duration::from_secs(3);
/// A call that has begun in time can still wait for a disk or a search. The command line waits for 15 seconds.
const LONGEST_CALL: Duration = Duration::from_secs(11);
const LONGEST_FOR_VIEWS: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CallError {
    /// The call has had no effect, and will have none.
    OutOfReach,
    /// The call has expired by now, but it may have been obeyed before.
    NoAnswer,
    TooLarge,
}

/// A computer that has just answered.
pub struct Contact {
    cluster: Cluster,
    computer: ComputerName,
    /// Add this to one of our times to get the same instant on the other computer's clock. The result is slightly
    /// early, because the answer took time to arrive.
    pub shift: Shift,
}

/// A call that has come from another computer.
pub struct Incoming<T> {
    pub call: T,
    pub expires: Moment,
    pub responder: Responder,
}

pub struct Responder(pub(super) oneshot::Sender<serde_json::Value>);

impl Responder {
    pub fn answer(self, outcome: &impl Serialize) {
        self.0.send(serde_json::to_value(outcome).unwrap_or_default()).ok();
    }
}

impl Cluster {
    pub async fn contact(&self, computer: &ComputerName) -> Result<Contact, CallError> {
        let client = self
            .live_client
            .borrow()
            .clone()
            .filter(|_| self.is_in_reach(computer))
            .ok_or(CallError::OutOfReach)?;
        let answer = self.hello(&client, computer).await.ok_or(CallError::OutOfReach)?;
        let shift = Shift::between(self.timeline.now(), answer.sent);
        Ok(Contact { cluster: self.clone(), computer: computer.clone(), shift })
    }

    /// The sheets of a game that has been taken over must not go out, so this waits until they are withdrawn.
    pub async fn call_outlet<T: DeserializeOwned>(
        &self,
        computer: &ComputerName,
        call: OutletCall,
    ) -> Result<T, CallError> {
        if !self.lost_games.borrow().is_empty() {
            return Err(CallError::OutOfReach);
        }
        self.contact(computer).await?.send(LONGEST_CALL, Call::Outlet(call)).await
    }

    pub(super) async fn hello(
        &self,
        client: &Client,
        computer: &ComputerName,
    ) -> Option<Envelope<Answer<()>>> {
        let hello = CallMessage { expires: Moment::LAST, call: Call::Hello };
        self.request(client, computer, hello, LONGEST_HELLO).await.ok()
    }

    async fn request<T: DeserializeOwned>(
        &self,
        client: &Client,
        computer: &ComputerName,
        message: CallMessage,
        patience: Duration,
    ) -> Result<Envelope<Answer<T>>, CallError> {
        let subject = format!("{CALLS}.{computer}");
        let request = Request::new().payload(self.envelope(message).encode().into()).timeout(None);
        let reply = timeout(patience, client.send_request(subject.clone(), request))
            .await
            .map_err(|_| CallError::NoAnswer)?;
        let reply = reply.map_err(|error| match error.kind() {
            RequestErrorKind::NoResponders => CallError::OutOfReach,
            RequestErrorKind::MaxPayloadExceeded => CallError::TooLarge,
            _ => CallError::NoAnswer,
        })?;
        Envelope::decode(&subject, &reply.payload).map_err(|fault| {
            self.note_fault(fault);
            CallError::NoAnswer
        })
    }
}

impl Contact {
    pub async fn call<T: DeserializeOwned>(&self, call: HallCall) -> Result<T, CallError> {
        self.call_within(LONGEST_CALL, call).await
    }

    pub async fn call_within<T: DeserializeOwned>(
        &self,
        patience: Duration,
        call: HallCall,
    ) -> Result<T, CallError> {
        self.send(patience, Call::Hall(Box::new(call))).await
    }

    /// Once this returns an answer, the other computer's boards show what the call has changed.
    async fn send<T: DeserializeOwned>(&self, patience: Duration, call: Call) -> Result<T, CallError> {
        let Self { cluster, computer, shift } = self;
        let client = cluster.live_client.borrow().clone().ok_or(CallError::OutOfReach)?;
        let (expires, mut peers) = (cluster.timeline.now() + EXPIRY, cluster.peers.subscribe());
        let is_gone = async {
            sleep(EXPIRY).await;
            peers.wait_for(|peers| !peers.get(computer).is_some_and(|peer| peer.is_in_reach)).await.ok();
        };
        let answer = tokio::select! {
            answer = cluster.request(&client, computer, CallMessage { expires: expires + *shift, call }, patience) => answer,
            () = is_gone => Err(CallError::NoAnswer),
        };
        if matches!(answer, Err(CallError::NoAnswer)) {
            cluster.timeline.sleep_until(Some(expires)).await;
        }
        let Answer { run, live_number, outcome } = answer?.content;
        let shown = peers.wait_for(|peers| {
            peers.get(computer).is_some_and(|peer| peer.run == run && peer.live_number >= live_number)
        });
        timeout(LONGEST_FOR_VIEWS, shown).await.ok();
        Ok(outcome)
    }
}
