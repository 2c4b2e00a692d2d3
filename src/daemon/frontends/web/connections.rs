//! Accepts browsers' connections, and keeps them from using up the daemon's file descriptors.
//!
//! When there is no room, a new connection is still let in and an old one is closed. If new ones
//! were refused instead, whoever filled the room first could keep every display out.

use std::collections::BTreeMap;
use std::io;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use axum::http::Request;
use futures_util::future::BoxFuture;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use rustix::process::{Resource, getrlimit};
use socket2::SockRef;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio_rustls::TlsAcceptor;

use crate::api::{BoardInfo, TableViews};

/// How long a connection may take to send a whole request, whether it is its first or a later one.
const LONGEST_REQUEST: Duration = Duration::from_secs(10);
/// How long a browser may leave what we send unread or unacknowledged.
const LONGEST_STALL: Duration = Duration::from_secs(15);
const LARGEST_REQUEST_BYTES: usize = 64 << 10;
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

const CONNECTIONS_WITHOUT_BOARDS: usize = 1024;
/// A board has up to three displays, and a page that is loading opens several connections.
const CONNECTIONS_PER_BOARD: usize = 8;
/// This many are allowed however low the limit on open files is.
const FEWEST_CONNECTIONS: usize = 8;
/// File descriptors for the runtimes, journals, sheets, buses, CUPS and mail.
const DAEMON_DESCRIPTORS: usize = 64;
/// File descriptors for a speech program and a sound program that run at once.
const SPEECH_DESCRIPTORS: usize = 6;

/// Every TLS connection begins with this byte.
const TLS_HANDSHAKE: u8 = 0x16;
const USE_HTTPS: &str = "HTTP/1.1 400 Bad Request\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\n\
    This address is served only over HTTPS. Begin it with https:// instead of http://.\n";

pub struct Server {
    pub routes: Router,
    pub tls: Option<TlsAcceptor>,
    pub boards: TableViews,
    pub share: Share,
}

/// A listener may use this part of the file descriptors that the daemon can spare.
#[derive(Clone, Copy)]
pub struct Share {
    pub parts: usize,
    pub of: usize,
}

/// Each request has this among its extensions.
#[derive(Clone)]
pub struct ConnectionHandle {
    pub peer: IpAddr,
    is_needed: Arc<AtomicBool>,
    after_upgrade: mpsc::Sender<BoxFuture<'static, ()>>,
}

impl ConnectionHandle {
    /// Says that this connection serves a display or somebody who has signed in, so others are closed first.
    pub fn mark_needed(&self) {
        self.is_needed.store(true, Ordering::Relaxed);
    }

    /// Runs the work on an upgraded connection in that connection's task, where it still counts towards the limit.
    pub fn continue_with(&self, work: BoxFuture<'static, ()>) {
        self.after_upgrade.try_send(work).ok();
    }
}

struct Connection {
    peer: IpAddr,
    is_needed: Arc<AtomicBool>,
    task: JoinHandle<()>,
}

trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send> Stream for T {}

pub async fn accept_all(listener: TcpListener, Server { routes, tls, boards, share }: Server) {
    // The oldest comes first.
    let mut open: Vec<Connection> = Vec::new();
    let mut warned = false;
    loop {
        let Ok((stream, peer)) = listener.accept().await else {
            tokio::time::sleep(ACCEPT_RETRY).await;
            continue;
        };
        open.retain(|connection| !connection.task.is_finished());
        let capacity = capacity(&boards, share);
        warned &= open.len() > capacity / 2;
        while open.len() >= capacity {
            if !std::mem::replace(&mut warned, true) {
                tracing::warn!(
                    "the pages have reached their limit of {capacity} connections, so some are closed; \
                     see who else can reach them, and check the limit on open files"
                );
            }
            let task = open.remove(least_needed(&open)).task;
            task.abort();
            task.await.ok();
        }
        let ((after_upgrade, sequels), is_needed) = (mpsc::channel(1), Arc::<AtomicBool>::default());
        let handle = ConnectionHandle { peer: peer.ip(), is_needed: is_needed.clone(), after_upgrade };
        let task = tokio::spawn(answer(stream, tls.clone(), routes.clone(), handle, sequels));
        open.push(Connection { peer: peer.ip(), is_needed, task });
        // In a flood, this lets a real request be read before its connection is taken for an idle one.
        tokio::task::yield_now().await;
    }
}

/// How many connections may be open. It is worked out anew each time, since a reload adds boards.
fn capacity(boards: &TableViews, share: Share) -> usize {
    let boards = boards.snapshots();
    let needed: usize = boards.iter().map(|(_, snapshot)| descriptors_for(&snapshot.board)).sum();
    let limit = getrlimit(Resource::Nofile).current.and_then(|limit| usize::try_from(limit).ok());
    let spare = limit.unwrap_or(usize::MAX).saturating_sub(DAEMON_DESCRIPTORS + needed);
    (spare / share.of * share.parts)
        .clamp(FEWEST_CONNECTIONS, CONNECTIONS_WITHOUT_BOARDS + CONNECTIONS_PER_BOARD * boards.len())
}

fn descriptors_for(board: &BoardInfo) -> usize {
    1 + board.button_devices + if board.speaks { SPEECH_DESCRIPTORS } else { 0 }
}

/// Returns the index of the connection to close. `open` must not be empty.
fn least_needed(open: &[Connection]) -> usize {
    let (feeds, others): (Vec<_>, Vec<_>) =
        (0..open.len()).partition(|&index| open[index].is_needed.load(Ordering::Relaxed));
    // An eighth of the room is left to the others, or no page could load while feeds fill the rest.
    if others.len() > open.len() / 8 {
        return of_busiest_peer(open, &others)[0];
    }
    // The oldest feeds were there before the flood and the newest have just got in, so both are spared.
    let feeds = of_busiest_peer(open, &feeds);
    feeds[feeds.len() / 2]
}

/// Returns those of `indexes` that belong to the address which has the most of them.
fn of_busiest_peer(open: &[Connection], indexes: &[usize]) -> Vec<usize> {
    let mut by_peer = BTreeMap::<IpAddr, Vec<usize>>::new();
    for &index in indexes {
        by_peer.entry(open[index].peer).or_default().push(index);
    }
    by_peer.into_values().max_by_key(Vec::len).unwrap_or_default()
}

async fn answer(
    stream: TcpStream,
    tls: Option<TlsAcceptor>,
    routes: Router,
    handle: ConnectionHandle,
    mut sequels: mpsc::Receiver<BoxFuture<'static, ()>>,
) {
    // The kernel then ends the connection of a browser that has stopped reading or left the network.
    if let Err(error) = SockRef::from(&stream).set_tcp_user_timeout(Some(LONGEST_STALL)) {
        tracing::debug!("cannot set a connection's timeout: {error}");
    }
    stream.set_nodelay(true).ok();
    let Ok(Ok(stream)) = tokio::time::timeout(LONGEST_REQUEST, secure(stream, tls)).await else {
        return;
    };
    let routes = TowerToHyperService::new(routes);
    let service = service_fn(move |mut request: Request<_>| {
        request.extensions_mut().insert(handle.clone());
        routes.call(request)
    });
    let mut server = http1::Builder::new();
    server.timer(TokioTimer::new()).header_read_timeout(LONGEST_REQUEST).max_buf_size(LARGEST_REQUEST_BYTES);
    let outcome = server.serve_connection(TokioIo::new(stream), service).with_upgrades().await;
    if let Err(error) = outcome {
        tracing::debug!("a browser's connection has ended: {error}");
    } else if let Some(after_upgrade) = sequels.recv().await {
        after_upgrade.await;
    }
}

async fn secure(mut stream: TcpStream, tls: Option<TlsAcceptor>) -> io::Result<Box<dyn Stream>> {
    let Some(tls) = tls else {
        return Ok(Box::new(stream));
    };
    let mut first = [0];
    stream.peek(&mut first).await?;
    if first == [TLS_HANDSHAKE] {
        return Ok(Box::new(tls.accept(stream).await?));
    }
    stream.write_all(USE_HTTPS.as_bytes()).await?;
    stream.shutdown().await?;
    // Closing with the request unread would reset the connection, and the browser would not show the answer.
    tokio::io::copy(&mut stream.take(LARGEST_REQUEST_BYTES as u64), &mut tokio::io::sink()).await?;
    Err(io::ErrorKind::InvalidData.into())
}
