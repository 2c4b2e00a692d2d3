//! The HTTP API. Each operation is declared once, and both its route and its OpenAPI description come from that.

mod boards;
mod call;
mod downloads;
mod games;
mod openapi;
mod operation;
mod people;
mod rounds;
mod setup;
mod views;

use std::sync::Arc;

use axum::routing::get;
use axum::{Json, Router};
pub use call::Caller;
pub use downloads::{Download, game_file};
use operation::Operations;
pub use views::GameRow;

use super::Context;
use super::failure::ErrorName;

const ROOT: &str = "/api/v1";

/// A table's screen may give these commands to its own board, and no others. The last three have further limits.
pub const SCREEN_COMMANDS: [&str; 6] =
    ["press-draw", "call-arbiter", "resign", "new-game", "edit", "share-games"];

pub fn routes() -> Router<Arc<Context>> {
    let wrong_method = async || ErrorName::WrongMethod.because("use POST for a command, and GET to read");
    operations()
        .into_router()
        .route(&format!("{ROOT}/openapi.json"), get(async || Json(openapi::describe(&operations()))))
        .method_not_allowed_fallback(wrong_method)
}

fn operations() -> Operations {
    let mut operations = Operations::default();
    for add in [boards::add, games::add, rounds::add, downloads::add, people::add, setup::add] {
        add(&mut operations);
    }
    operations
}
