//! The sentences for what can go wrong between the computers of a hall.

use std::fmt;

use crate::game::incident::equipment::{BrokerFault, ClusterFault};

impl fmt::Display for ClusterFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Broker { url, cause } => write_broker(f, url, cause),
            Self::OutOfReach { computer } => write!(
                f,
                "the computer {computer} is out of reach, so its games are shown as they last stood; check it \
                 and the network or, if it has failed, take it over"
            ),
            Self::NameTaken { name } => write!(
                f,
                "another computer in the hall is called {name}, so this one stays out of it; give it a name of \
                 its own in [cluster], and restart it"
            ),
            Self::BoardTaken { board, owner, other } => write!(
                f,
                "the computers {owner} and {other} both have a board {board}, and the hall goes by that of \
                 {owner}; give the one on {other} another number or, if {owner} has failed, take it over"
            ),
            Self::OtherVersion { computer, theirs, ours } => write!(
                f,
                "the computer {computer} sends messages of version {theirs}, and this one reads only version \
                 {ours}; install the same boardkeeper on both"
            ),
            Self::Garbled { subject, reason } => write!(
                f,
                "cannot read a message on {subject} ({reason}); install the same boardkeeper on every computer, \
                 and let nothing else use this broker"
            ),
            Self::CannotSave { folder, reason } => write!(
                f,
                "cannot save what the other computers send to {} ({reason}); check the disk",
                folder.display()
            ),
        }
    }
}

fn write_broker(f: &mut fmt::Formatter<'_>, url: &str, cause: &BrokerFault) -> fmt::Result {
    match cause {
        BrokerFault::Unreachable { reason } => {
            write!(f, "cannot reach the broker at {url} ({reason}); start it, or check the network")
        }
        BrokerFault::FileUnusable { file, reason } => write!(
            f,
            "cannot use {} ({reason}); copy it from the broker's computer, and make it readable for the daemon",
            file.display()
        ),
        BrokerFault::LoginRefused => write!(
            f,
            "the broker at {url} does not let this computer in; give it the broker's credentials as \
             credentials_file in [cluster]"
        ),
        BrokerFault::Tls { reason } => write!(
            f,
            "cannot make a secure connection to the broker at {url} ({reason}); give its certificate as ca_file \
             in [cluster], and use a name from that certificate in the url"
        ),
        BrokerFault::NoJetStream { reason } => write!(
            f,
            "the broker at {url} cannot store games ({reason}); add jetstream with a store_dir to its \
             configuration"
        ),
        BrokerFault::Refused { reason } => {
            write!(f, "the broker at {url} did not store a message ({reason}); check its disk and its log")
        }
    }
}
