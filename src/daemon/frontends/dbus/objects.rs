//! Keeps the boards' objects on the bus in step with the boards that there are.

use std::sync::Arc;

use tokio::sync::Mutex;
use zbus::ObjectServer;
use zbus::connection::Builder;

use super::board::Board;
use super::commands::{Arbiter, Player};
use super::path_of;
use crate::daemon::tables::handle::{Handles, Post};

#[derive(Clone)]
pub struct Objects {
    post: Post,
    served: Arc<Mutex<Handles>>,
}

impl Objects {
    /// For a new connection, which has every object before it takes the name.
    pub fn serve(post: Post, mut builder: Builder<'static>) -> (Self, Builder<'static>) {
        let boards = post.boards();
        for (&number, handle) in &boards {
            builder = builder
                .serve_at(path_of(number), Board { number, handle: handle.clone() })
                .serve_at(path_of(number), Player(handle.clone()))
                .serve_at(path_of(number), Arbiter(handle.clone()));
        }
        (Self { post, served: Arc::new(Mutex::new(boards)) }, builder)
    }

    /// What fails here is the signal about it, and so the connection, which is then made anew.
    pub async fn update(&self, server: &ObjectServer) {
        let mut served = self.served.lock().await;
        let boards = self.post.boards();
        let is_in = |among: &Handles, number: &u32, letters| {
            among.get(number).is_some_and(|other| other.letters.same_channel(letters))
        };
        for (&number, handle) in served.iter() {
            if !is_in(&boards, &number, &handle.letters) {
                server.remove::<Arbiter, _>(path_of(number)).await.ok();
                server.remove::<Player, _>(path_of(number)).await.ok();
                server.remove::<Board, _>(path_of(number)).await.ok();
            }
        }
        for (&number, handle) in &boards {
            if !is_in(&served, &number, &handle.letters) {
                server.at(path_of(number), Arbiter(handle.clone())).await.ok();
                server.at(path_of(number), Player(handle.clone())).await.ok();
                server.at(path_of(number), Board { number, handle: handle.clone() }).await.ok();
            }
        }
        served.clone_from(&boards);
    }
}
