//! What the other parts of the daemon report back to a table.
