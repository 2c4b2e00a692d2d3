//! The baseline for the daemon. It sends a `Moved` signal whenever a piece lands, using the same serial and
//! D-Bus crates as the daemon, but it applies no rules and stores nothing.

use shakmaty::Square;
use tokio::io::AsyncReadExt;
use tokio_serial::{SerialPortBuilderExt, SerialStream};
use zbus::Connection;

pub const READY: &str = "relaying";

pub async fn run(bus: &str, ports: &[String]) {
    let connection = zbus::connection::Builder::address(bus).build().await.unwrap();
    for (port, board) in ports.iter().zip(1..) {
        tokio::spawn(relay(
            tokio_serial::new(port, 9600).open_native_async().unwrap(),
            board,
            connection.clone(),
        ));
    }
    println!("{READY}");
    std::future::pending::<()>().await;
}

async fn relay(mut port: SerialStream, board: u32, connection: Connection) {
    let (path, mut frame, mut ply) = (format!("/org/boardkeeper/boards/{board}"), [0; 5], 0u32);
    let mut lifted = None;
    while port.read_exact(&mut frame).await.is_ok() {
        let square = Square::new(frame[3].into()).flip_vertical();
        let from = *lifted.get_or_insert(square);
        if frame[4] != 0 {
            (ply, lifted) = (ply + 1, None);
            let body = (ply, "Nf3", format!("{from}{square}"), 5_400_000i64, 5_400_000i64);
            connection
                .emit_signal(None::<&str>, &*path, "org.boardkeeper.Board1", "Moved", &body)
                .await
                .unwrap();
        }
    }
}
