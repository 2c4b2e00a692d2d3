//! What readers can see of the tables while the daemon runs.
