//! Prints and mails for the other computers of the hall.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use tokio::sync::{mpsc, watch};

use super::mail::{self, Failure};
use super::printer::Cups;
use super::withdrawal::Withdrawal;
use crate::config::{Mail, Print, Queue, Settings};
use crate::daemon::cluster::{Cluster, Incoming};

use crate::api::ComputerName;
use crate::cluster::{Bytes, OutletCall};
use crate::game::equipment::{MailFault, PrinterFault};

type Delivery = Shared<BoxFuture<'static, Result<(), Failure>>>;

struct Server {
    name: ComputerName,
    cups: Arc<Cups>,
    print: watch::Receiver<Print>,
    mail: Option<Arc<Mail>>,
    /// A computer that gets no answer asks again. These are kept by their messages' ids, so that each goes once.
    deliveries: BTreeMap<String, Delivery>,
}

pub fn serve_others(
    cluster: &Cluster,
    settings: &Settings,
    print: watch::Receiver<Print>,
    calls: mpsc::UnboundedReceiver<Incoming<OutletCall>>,
) -> anyhow::Result<impl Future<Output = ()> + use<>> {
    let server = Server {
        name: cluster.name().clone(),
        cups: Arc::new(Cups::from_environment()?),
        print,
        mail: settings.mail.clone().map(Arc::new),
        deliveries: BTreeMap::new(),
    };
    Ok(server.run(calls))
}

impl Server {
    async fn run(mut self, mut calls: mpsc::UnboundedReceiver<Incoming<OutletCall>>) {
        while let Some(Incoming { call, responder, .. }) = calls.recv().await {
            let (cups, queue, name) =
                (self.cups.clone(), self.print.borrow().queue.clone(), self.name.to_string());
            match call {
                OutletCall::PrintQueue | OutletCall::Ipp(_) if queue == Queue::None => {
                    responder.answer(&Err::<(), _>(PrinterFault::ComputerDoesNotPrint(name)));
                }
                OutletCall::PrintQueue => {
                    drop(tokio::spawn(async move { responder.answer(&cups.queue_name(&queue).await) }));
                }
                OutletCall::Ipp(Bytes(request)) => {
                    tokio::spawn(async move {
                        let response = cups.relay(request).await.map(Bytes);
                        responder.answer(&response.map_err(|fault| match fault {
                            PrinterFault::Unreachable(server) => {
                                PrinterFault::Unreachable(format!("{server} on the computer {name}"))
                            }
                            fault => fault,
                        }));
                    });
                }
                OutletCall::Mail(content) => {
                    let Some(settings) = self.mail.clone() else {
                        responder
                            .answer(&Err::<(), _>(Failure::of_all(MailFault::ComputerDoesNotMail(name))));
                        continue;
                    };
                    self.deliveries.retain(|_, delivery| delivery.peek().is_none_or(Result::is_ok));
                    let id = content.id.clone();
                    let send = async move { mail::send(&settings, *content, &Withdrawal::default()).await };
                    let delivery = self.deliveries.entry(id).or_insert_with(|| send.boxed().shared()).clone();
                    tokio::spawn(async move { responder.answer(&delivery.await) });
                }
            }
        }
    }
}
