//! Every request, reply and error, and the views that readers get.

mod actor;
mod notice;
mod view;

pub use actor::Actor;
pub use notice::*;
pub use view::*;
