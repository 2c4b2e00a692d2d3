//! Each board has a task, which gives its table the inputs and passes on what the table says.

pub mod connection;
pub mod handle;
mod log;
pub mod publisher;
pub mod search;
pub mod services;
pub mod task;
