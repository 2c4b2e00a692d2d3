//! Keeps the boards' objects on the bus in step with the boards that there are.

use std::sync::Arc;

use tokio::sync::Mutex;
use zbus::ObjectServer;
use zbus::connection::Builder;

use super::board::Board;
use super::commands::{Arbiter, Player};
use super::path_of;
use crate::daemon::tables::handle::{TableHandles, Tables};

#[derive(Clone)]
pub struct Objects {
    tables: Tables,
    served: Arc<Mutex<TableHandles>>,
}

impl Objects {
    /// For a new connection, which has every object before it takes the name.
    pub fn serve(tables: Tables, mut builder: Builder<'static>) -> (Self, Builder<'static>) {
        let boards = tables.boards();
        for (&number, handle) in &boards {
            builder = builder
                .serve_at(path_of(number), Board { number, handle: handle.clone() })
                .serve_at(path_of(number), Player(handle.clone()))
                .serve_at(path_of(number), Arbiter(handle.clone()));
        }
        (Self { tables, served: Arc::new(Mutex::new(boards)) }, builder)
    }

    /// What fails here is the signal about it, and so the connection, which is then made anew.
    pub async fn update(&self, server: &ObjectServer) {
        let mut served = self.served.lock().await;
        let boards = self.tables.boards();
        let is_in = |among: &TableHandles, number: &u32, messages| {
            among.get(number).is_some_and(|other| other.messages.same_channel(messages))
        };
        for (&number, handle) in served.iter() {
            if !is_in(&boards, &number, &handle.messages) {
                server.remove::<Arbiter, _>(path_of(number)).await.ok();
                server.remove::<Player, _>(path_of(number)).await.ok();
                server.remove::<Board, _>(path_of(number)).await.ok();
            }
        }
        for (&number, handle) in &boards {
            if !is_in(&served, &number, &handle.messages) {
                server.at(path_of(number), Arbiter(handle.clone())).await.ok();
                server.at(path_of(number), Player(handle.clone())).await.ok();
                server.at(path_of(number), Board { number, handle: handle.clone() }).await.ok();
            }
        }
        served.clone_from(&boards);
    }
}
