//! Serves the boards on one open port: bytes go through the protocol to the tables, and commands come back.

use futures_channel::mpsc;
use tokio::sync::{oneshot, watch};
use tokio::time::Instant;

use super::device::OpenDevice;
use super::link::{Job, Jobs, Link, LinkPlan, Routing};
use super::port::Stream;
use super::router::Router;
use super::throttle::Throttle;
use crate::board::{CableAnswer, CableCommand, Failure, Output, Protocol};
use crate::daemon::tables::connection::LinkRequest;

/// Why a session ended.
#[derive(Debug, PartialEq, Eq)]
pub enum End {
    Unwanted,
    /// The device could not be read or written.
    Gone,
    Failed(Failure),
}

/// However a session ends, dropping it tells each of its tables that the board is lost.
pub struct Session<'a> {
    link: &'a Link,
    stream: OpenDevice<Stream>,
    protocol: Box<dyn Protocol>,
    plan: watch::Receiver<LinkPlan>,
    router: Router<'a>,
    requests: mpsc::UnboundedReceiver<LinkRequest>,
    /// These wait for the answer to a command for the whole cable.
    awaiting_answer: Vec<oneshot::Sender<CableAnswer>>,
}

impl<'a> Session<'a> {
    pub fn new(link: &'a Link, stream: OpenDevice<Stream>, protocol: Box<dyn Protocol>) -> Self {
        let (request_sender, requests) = mpsc::unbounded();
        let (plan, router) = (link.plan.clone(), Router::new(link, request_sender));
        Self { link, stream, protocol, plan, router, requests, awaiting_answer: Vec::new() }
    }

    /// Returns whether any board's position has been passed to a table.
    pub fn has_served_a_board(&self) -> bool {
        self.router.has_served_a_board
    }

    pub async fn serve(&mut self, jobs: &mut Jobs) -> End {
        let (mut buffer, mut throttle) = ([0; 128], Throttle::new());
        self.follow_plan();
        loop {
            if let Err(end) = self.step(&mut buffer, &mut throttle, jobs).await {
                return end;
            }
        }
    }

    async fn step(&mut self, buffer: &mut [u8], throttle: &mut Throttle, jobs: &mut Jobs) -> Result<(), End> {
        self.do_what_is_due()?;
        throttle.charge(0, self.router.tables_work.take());
        let read = async {
            throttle.wait().await;
            self.stream.read(buffer).await
        };
        // The port comes before the requests, so that a table which asks to catch up gets every byte
        // that has arrived. In a flood, requests get their turn while the port waits for its throttle.
        tokio::select! {
            biased;
            change = self.plan.changed(), if !self.router.outlasts_its_plan() => match change {
                Ok(()) => self.follow_plan(),
                Err(_) => return Err(End::Unwanted),
            },
            read = read => {
                let (Ok(count @ 1..), began) = (read, Instant::now()) else {
                    return Err(End::Gone);
                };
                self.protocol.handle_bytes(self.link.timeline.now(), &buffer[..count]);
                self.pass_on_outputs()?;
                throttle.charge(count, began.elapsed());
                // More bytes are probably waiting. The tables go first, so that reports cannot pile up.
                if count == buffer.len() {
                    tokio::task::yield_now().await;
                }
            }
            Ok(request) = self.requests.recv() => self.take_request(request)?,
            Ok(job) = jobs.recv() => self.begin_job(job),
            () = self.link.timeline.sleep_until(self.protocol.next_timeout()) => {}
        }
        Ok(())
    }

    fn follow_plan(&mut self) {
        let plan = self.plan.borrow_and_update().clone();
        if let Routing::Fixed(numbers) = &plan.routing {
            self.protocol.handle_cable_command(CableCommand::Serve(numbers.keys().copied().collect()));
        }
        self.protocol.handle_cable_command(CableCommand::UseSet(plan.piece_set.clone()));
        self.router.follow(plan, &mut *self.protocol);
    }

    /// A job that was given while the port could not be opened is dropped if nobody waits for it any more.
    fn begin_job(&mut self, (command, reply): Job) {
        if !reply.is_closed() {
            self.protocol.handle_cable_command(command);
            self.awaiting_answer.push(reply);
        }
    }

    fn do_what_is_due(&mut self) -> Result<(), End> {
        self.protocol.handle_timeout(self.link.timeline.now());
        self.pass_on_outputs()
    }

    fn take_request(&mut self, request: LinkRequest) -> Result<(), End> {
        match request {
            LinkRequest::Command(board, command) => self.protocol.handle_command(board, command),
            LinkRequest::CatchUp(done) => {
                self.do_what_is_due()?;
                done.send(()).ok();
            }
            LinkRequest::Disconnect(board) => self.router.note_dropped(board, &mut *self.protocol),
        }
        Ok(())
    }

    fn pass_on_outputs(&mut self) -> Result<(), End> {
        while let Some(output) = self.protocol.poll() {
            match output {
                Output::Write(bytes) => self.stream.write(&bytes).map_err(|_| End::Gone)?,
                Output::Report { board, serial, report } => {
                    self.router.route(board, serial, report, &mut *self.protocol);
                }
                Output::Answer(answer) => {
                    self.awaiting_answer.drain(..).for_each(|reply| drop(reply.send(answer.clone())));
                }
                Output::Failed(failure) => return Err(End::Failed(failure)),
            }
        }
        Ok(())
    }
}
