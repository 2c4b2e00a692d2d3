//! The few IPP operations that we need of CUPS.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;

use ipp::attribute::{IppAttribute, IppAttributeGroup, IppAttributes};
use ipp::model::{DelimiterTag, IppVersion, Operation, StatusCode};
use ipp::parser::{IppParseError, IppParser};
use ipp::reader::IppReader;
use ipp::request::IppRequestResponse;
use ipp::value::IppValue;

use super::job::{JobState, JobStatus};
use super::server::{Server, ask};
use crate::api::ComputerName;
use crate::cluster::OutletCall;
use crate::config::Queue;
use crate::daemon::cluster::Cluster;

use crate::game::Paper;
use crate::game::equipment::PrinterFault;
use crate::journal::Job;
use crate::text::one_line;

/// Jobs always carry this user name, so that the daemon finds them after a restart whoever it runs as.
const USER: &str = "boardkeeper";
// These operations are from RFC 3995 and RFC 3996, and the ipp crate has no names for them.
const CREATE_PRINTER_SUBSCRIPTIONS: i16 = 0x16;
const GET_SUBSCRIPTIONS: i16 = 0x19;
const GET_NOTIFICATIONS: i16 = 0x1c;

impl From<IppParseError> for PrinterFault {
    fn from(error: IppParseError) -> Self {
        Self::Refused(error.to_string())
    }
}

/// Holds the ids of our jobs by their names, in any queue and any state.
pub struct Listing(BTreeMap<String, i32>);

pub struct Cups(Server);

type Attributes = Vec<(DelimiterTag, &'static str, IppValue)>;

impl Cups {
    /// Uses the server that `CUPS_SERVER` names, or else the local one.
    pub fn from_environment() -> anyhow::Result<Self> {
        Server::from_environment().map(Self)
    }

    /// Uses the server of another computer in the hall.
    pub fn of_computer(cluster: Cluster, computer: ComputerName) -> Self {
        Self(Server::OfComputer(cluster, computer))
    }

    /// Sends a request that another computer has made, and returns the response.
    pub async fn relay(&self, request: Vec<u8>) -> Result<Vec<u8>, PrinterFault> {
        self.0.exchange(request).await
    }

    pub async fn queue_name(&self, queue: &Queue) -> Result<String, PrinterFault> {
        if let Queue::Named(name) = queue {
            return Ok(name.clone());
        }
        if let Server::OfComputer(cluster, computer) = &self.0 {
            return ask(cluster, computer, OutletCall::PrintQueue).await;
        }
        let reply = self.call(Operation::CupsGetDefault, vec![wanted(&["printer-name"])?], &[]).await?;
        reply
            .as_ref()
            .and_then(|reply| text(reply.first_of(DelimiterTag::PrinterAttributes)?, "printer-name"))
            .ok_or(PrinterFault::NoDefault)
    }

    pub async fn queues(&self) -> Result<Vec<String>, PrinterFault> {
        let reply = self.call(Operation::CupsGetPrinters, vec![wanted(&["printer-name"])?], &[]).await?;
        let printers = reply.unwrap_or_default();
        Ok(printers
            .groups_of(DelimiterTag::PrinterAttributes)
            .filter_map(|group| text(group, "printer-name"))
            .collect())
    }

    /// Fails unless a job sent now would print.
    pub async fn check(&self, queue: &str) -> Result<(), PrinterFault> {
        const STOPPED: i32 = 5;
        let attributes = vec![printer(queue)?, wanted(&["printer-state", "printer-is-accepting-jobs"])?];
        let reply = self.call(Operation::GetPrinterAttributes, attributes, &[]).await?;
        let group = reply.as_ref().and_then(|reply| reply.first_of(DelimiterTag::PrinterAttributes));
        let group = group.ok_or_else(|| PrinterFault::NoQueue(queue.to_owned()))?;
        if group.get("printer-is-accepting-jobs").map(IppAttribute::value) == Some(&IppValue::Boolean(false))
        {
            Err(PrinterFault::NotAccepting(queue.to_owned()))
        } else if number(group, "printer-state") == Some(STOPPED) {
            Err(PrinterFault::Stopped(queue.to_owned()))
        } else {
            Ok(())
        }
    }

    /// Sends a document as a job that will not print until it is released.
    pub async fn submit_held(
        &self,
        queue: &str,
        name: &str,
        paper: Paper,
        pdf: &[u8],
    ) -> Result<Job, PrinterFault> {
        let media = match paper {
            Paper::A4 => "iso_a4_210x297mm",
            Paper::Letter => "na_letter_8.5x11in",
        };
        let attributes = vec![
            printer(queue)?,
            (DelimiterTag::OperationAttributes, "job-name", IppValue::new_name_without_language(name)?),
            (
                DelimiterTag::OperationAttributes,
                "document-format",
                IppValue::new_mime_media_type("application/pdf")?,
            ),
            // CUPS and its tools write this value as a keyword, so a name marks the hold as ours.
            (
                DelimiterTag::JobAttributes,
                "job-hold-until",
                IppValue::new_name_without_language("indefinite")?,
            ),
            (DelimiterTag::JobAttributes, "media", IppValue::new_keyword(media)?),
        ];
        let reply = match self.call(Operation::PrintJob, attributes, pdf).await {
            Err(refusal @ PrinterFault::Refused(_)) => {
                return Err(self.check(queue).await.err().unwrap_or(refusal));
            }
            reply => reply?.ok_or_else(|| PrinterFault::NoQueue(queue.to_owned()))?,
        };
        let id = reply.first_of(DelimiterTag::JobAttributes).and_then(|group| number(group, "job-id"));
        let described = self.describe(id.unwrap_or_default()).await?;
        described
            .map(|status| status.job)
            .ok_or_else(|| PrinterFault::Refused("it forgot the job at once".to_owned()))
    }

    /// CUPS looks up the user anew for each job that it lists, so this is costly late in a round.
    pub async fn list(&self) -> Result<Listing, PrinterFault> {
        let attributes = vec![
            every_printer()?,
            (DelimiterTag::OperationAttributes, "which-jobs", IppValue::new_keyword("all")?),
            (DelimiterTag::OperationAttributes, "my-jobs", IppValue::Boolean(true)),
            // If more attributes were asked for, CUPS would read every job that it remembers from its disk.
            wanted(&["job-id", "job-name"])?,
        ];
        let reply = self.call(Operation::GetJobs, attributes, &[]).await?.unwrap_or_default();
        let named = |group| Some((text(group, "job-name")?, number(group, "job-id")?));
        Ok(Listing(reply.groups_of(DelimiterTag::JobAttributes).filter_map(named).collect()))
    }

    pub async fn find(&self, name: &str, listing: &Listing) -> Result<Option<Job>, PrinterFault> {
        match listing.0.get(name) {
            Some(&id) => Ok(self.describe(id).await?.map(|status| status.job)),
            None => Ok(None),
        }
    }

    /// Returns `None` if CUPS no longer knows this very job.
    pub async fn status(&self, job: &Job) -> Result<Option<JobStatus>, PrinterFault> {
        Ok(self.describe(job.id).await?.filter(|status| status.job == *job))
    }

    pub async fn release(&self, job: &Job) -> Result<(), PrinterFault> {
        self.call(Operation::ReleaseJob, vec![job_uri(job.id)?], &[]).await.map(drop)
    }

    pub async fn cancel(&self, job: &Job) -> Result<(), PrinterFault> {
        self.call(Operation::CancelJob, vec![job_uri(job.id)?], &[]).await.map(drop)
    }

    /// Returns the names of the jobs that printed, among the last hundred or so that ended.
    ///
    /// With `PreserveJobHistory No`, CUPS forgets a job the moment that it ends, and only a
    /// subscription's events tell how it ended. The first call makes that subscription. It is kept
    /// for good, so that a job which ends while the daemon is down is known too.
    pub async fn printed_lately(&self) -> Result<BTreeSet<String>, PrinterFault> {
        let mine = (DelimiterTag::OperationAttributes, "my-subscriptions", IppValue::Boolean(true));
        let reply = self.call_by_code(GET_SUBSCRIPTIONS, vec![every_printer()?, mine], &[]).await?;
        let subscription = reply.as_ref().and_then(|reply| {
            number(reply.first_of(DelimiterTag::SubscriptionAttributes)?, "notify-subscription-id")
        });
        let Some(subscription) = subscription else {
            return self.subscribe().await.map(|()| BTreeSet::new());
        };
        let which =
            (DelimiterTag::OperationAttributes, "notify-subscription-ids", IppValue::Integer(subscription));
        let reply = self.call_by_code(GET_NOTIFICATIONS, vec![every_printer()?, which], &[]).await?;
        Ok(reply
            .unwrap_or_default()
            .groups_of(DelimiterTag::EventNotificationAttributes)
            .filter(|event| JobState::of(event) == Some(JobState::Printed))
            .filter_map(|event| text(event, "job-name"))
            .collect())
    }

    async fn subscribe(&self) -> Result<(), PrinterFault> {
        let attributes = vec![
            every_printer()?,
            (DelimiterTag::SubscriptionAttributes, "notify-pull-method", IppValue::new_keyword("ippget")?),
            (DelimiterTag::SubscriptionAttributes, "notify-events", IppValue::new_keyword("job-completed")?),
            (DelimiterTag::SubscriptionAttributes, "notify-lease-duration", IppValue::Integer(0)),
        ];
        self.call_by_code(CREATE_PRINTER_SUBSCRIPTIONS, attributes, &[]).await.map(drop)
    }

    async fn describe(&self, id: i32) -> Result<Option<JobStatus>, PrinterFault> {
        let attributes = vec![job_uri(id)?, wanted(&JobStatus::ATTRIBUTES)?];
        let reply = self.call(Operation::GetJobAttributes, attributes, &[]).await?;
        Ok(reply.and_then(|reply| JobStatus::read(reply.first_of(DelimiterTag::JobAttributes)?)))
    }

    /// Returns `None` if the printer or the job is not found.
    async fn call(
        &self,
        operation: Operation,
        attributes: Attributes,
        document: &[u8],
    ) -> Result<Option<IppAttributes>, PrinterFault> {
        self.call_by_code(operation as i16, attributes, document).await
    }

    async fn call_by_code(
        &self,
        operation: i16,
        attributes: Attributes,
        document: &[u8],
    ) -> Result<Option<IppAttributes>, PrinterFault> {
        let mut request = IppRequestResponse::new(IppVersion::v1_1(), Operation::GetJobs, None)?;
        request.header_mut().operation_or_status = operation;
        let user = (
            DelimiterTag::OperationAttributes,
            "requesting-user-name",
            IppValue::new_name_without_language(USER)?,
        );
        for (group, name, value) in attributes.into_iter().chain([user]) {
            request.attributes_mut().add(group, IppAttribute::with_name(name, value)?);
        }
        let body = self.0.exchange([&request.to_bytes(), document].concat()).await?;
        let (header, attributes, _) = IppParser::new(IppReader::new(Cursor::new(body))).parse_parts()?;
        match header.status_code() {
            status if status.is_success() => Ok(Some(attributes)),
            StatusCode::ClientErrorNotFound => Ok(None),
            status => {
                let message = attributes
                    .first_of(DelimiterTag::OperationAttributes)
                    .and_then(|group| text(group, "status-message"));
                Err(PrinterFault::Refused(message.unwrap_or_else(|| status.to_string())))
            }
        }
    }
}

fn printer(queue: &str) -> Result<(DelimiterTag, &'static str, IppValue), IppParseError> {
    let escape = |byte: u8| {
        if byte.is_ascii_alphanumeric() { char::from(byte).to_string() } else { format!("%{byte:02X}") }
    };
    let uri = format!("ipp://localhost/printers/{}", queue.bytes().map(escape).collect::<String>());
    Ok((DelimiterTag::OperationAttributes, "printer-uri", IppValue::new_uri(uri)?))
}

fn every_printer() -> Result<(DelimiterTag, &'static str, IppValue), IppParseError> {
    Ok((DelimiterTag::OperationAttributes, "printer-uri", IppValue::new_uri("ipp://localhost/")?))
}

fn job_uri(id: i32) -> Result<(DelimiterTag, &'static str, IppValue), IppParseError> {
    Ok((
        DelimiterTag::OperationAttributes,
        "job-uri",
        IppValue::new_uri(format!("ipp://localhost/jobs/{id}"))?,
    ))
}

fn wanted(names: &[&str]) -> Result<(DelimiterTag, &'static str, IppValue), IppParseError> {
    let names = names.iter().map(|&name| IppValue::new_keyword(name)).collect::<Result<_, _>>()?;
    Ok((DelimiterTag::OperationAttributes, "requested-attributes", IppValue::Array(names)))
}

pub(super) fn text(group: &IppAttributeGroup, name: &str) -> Option<String> {
    Some(one_line(&group.get(name)?.value().to_string()))
}

pub(super) fn number(group: &IppAttributeGroup, name: &str) -> Option<i32> {
    match group.get(name)?.value() {
        IppValue::Integer(number) | IppValue::Enum(number) => Some(*number),
        _ => None,
    }
}
