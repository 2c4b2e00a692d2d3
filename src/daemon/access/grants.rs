//! The links and sign-ins that are valid. Only the hashes of their tokens are kept.

use std::collections::BTreeMap;
use std::time::Duration;

use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};

use crate::api::Member;
use crate::text::Label;
use crate::time::Moment;

pub const LINK_LASTS: Duration = Duration::from_mins(10);
const MOST_GRANTS: usize = 10_000;
/// A table's screen can ask for any number of links to its games, so only its latest few work.
const MOST_GAME_LINKS_A_BOARD: usize = 4;

/// This is stored as it is, so fields may only be added.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Grants {
    by_hash: BTreeMap<String, Grant>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Grant {
    purpose: Purpose,
    name: Label,
    board: Option<u32>,
    /// A link stops working at this time, in milliseconds of the daemon's timeline.
    expires: Option<u64>,
    /// This arbiter made the link on the page. It stops working if they are signed out.
    invited_by: Option<Label>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Purpose {
    /// The token is in a link, which can be exchanged for a session once.
    SignIn,
    /// The token is in a browser's cookie.
    Session,
    /// The token is in a link to the earlier games of a board.
    Games,
}

impl Grants {
    /// Returns whether there was room for it.
    pub fn add(
        &mut self,
        token: &str,
        purpose: Purpose,
        member: Member,
        invited_by: Option<Label>,
        now: Moment,
    ) -> bool {
        self.by_hash.retain(|_, grant| grant.is_valid(now));
        let Member { name, board } = member;
        let is_alike =
            |grant: &Grant| purpose == Purpose::Games && (grant.purpose, grant.board) == (purpose, board);
        let alike: Vec<_> = self.by_hash.iter().filter(|(_, grant)| is_alike(grant)).collect();
        let oldest = alike.iter().min_by_key(|(_, grant)| grant.expires).map(|&(hash, _)| hash.clone());
        if let Some(oldest) = oldest.filter(|_| alike.len() >= MOST_GAME_LINKS_A_BOARD) {
            self.by_hash.remove(&oldest);
        }
        let has_room = self.by_hash.len() < MOST_GRANTS;
        if has_room {
            let expires = (purpose != Purpose::Session).then(|| (now + LINK_LASTS).millis());
            self.by_hash.insert(hash(token), Grant { purpose, name, board, expires, invited_by });
        }
        has_room
    }

    pub fn holder(&self, token: &str, purpose: Purpose, now: Moment) -> Option<Member> {
        let grant = self.by_hash.get(&hash(token))?;
        (grant.purpose == purpose && grant.is_valid(now)).then(|| grant.member())
    }

    /// Exchanges a link's token for that of a session. The browser's `former` session ends, so that a tablet which
    /// becomes a table's screen cannot act as the arbiter who set it up.
    pub fn redeem(&mut self, link: &str, session: &str, former: Option<&str>, now: Moment) -> Option<Member> {
        let member = self.holder(link, Purpose::SignIn, now)?;
        for token in [link].into_iter().chain(former) {
            self.by_hash.remove(&hash(token));
        }
        self.add(session, Purpose::Session, member.clone(), None, now).then_some(member)
    }

    /// Ends all that was granted to this name, and the unused links that it made. Returns whether there was any.
    pub fn sign_out(&mut self, name: &Label, now: Moment) -> bool {
        self.by_hash.retain(|_, grant| grant.is_valid(now));
        let is_theirs =
            |grant: &Grant| grant.invited_by.iter().chain([&grant.name]).any(|own| own.key() == name.key());
        self.by_hash.extract_if(.., |_, grant| is_theirs(grant)).count() > 0
    }

    /// Returns everybody who is signed in or invited, each with the number of their browsers.
    pub fn members(&self, now: Moment) -> Vec<(Member, usize)> {
        let mut members = BTreeMap::new();
        for grant in
            self.by_hash.values().filter(|grant| grant.is_valid(now) && grant.purpose != Purpose::Games)
        {
            members.entry((grant.board, grant.name.key())).or_insert((grant.member(), 0)).1 +=
                usize::from(grant.purpose == Purpose::Session);
        }
        members.into_values().collect()
    }
}

impl Grant {
    fn is_valid(&self, now: Moment) -> bool {
        self.expires.is_none_or(|expires| now.millis() < expires)
    }

    fn member(&self) -> Member {
        Member { name: self.name.clone(), board: self.board }
    }
}

/// A token is random and long, so a slow hash would add nothing.
fn hash(token: &str) -> String {
    hex::encode(digest(&SHA256, token.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Moment = Moment::from_millis(1_000_000);

    fn member(name: &str) -> Member {
        Member { name: name.parse().unwrap(), board: None }
    }

    #[test]
    fn a_link_works_once_and_for_ten_minutes_and_its_session_for_good() {
        let mut grants = Grants::default();
        for link in ["early", "late"] {
            grants.add(link, Purpose::SignIn, member("A"), None, NOW);
        }
        let end = NOW + Duration::from_mins(10);
        assert_eq!(grants.holder("early", Purpose::Session, NOW), None);
        assert_eq!(grants.redeem("early", "one", None, end - Duration::from_millis(1)), Some(member("A")));
        assert_eq!(grants.redeem("early", "two", None, NOW), None);
        assert_eq!(grants.redeem("one", "two", None, NOW), None);
        assert_eq!(grants.redeem("late", "two", None, end), None);
        assert_eq!(grants.holder("one", Purpose::Session, Moment::LAST), Some(member("A")));
    }

    #[test]
    fn signing_out_ends_unused_invitations_but_not_those_who_took_one() {
        let mut grants = Grants::default();
        for (link, name) in [("b", "B"), ("c", "C")] {
            grants.add(link, Purpose::SignIn, member(name), Some(member("A").name), NOW);
        }
        grants.redeem("b", "session", None, NOW).unwrap();
        assert!(grants.sign_out(&member("a").name, NOW));
        assert_eq!(grants.members(NOW), [(member("B"), 1)]);
        assert!(!grants.sign_out(&member("A").name, NOW));
    }

    #[test]
    fn a_screen_cannot_fill_the_list_with_links_to_its_games() {
        let mut grants = Grants::default();
        for index in 0..100 {
            let (screen, at) = (Member { board: Some(1), ..member("1") }, NOW + Duration::from_millis(index));
            grants.add(&index.to_string(), Purpose::Games, screen, None, at);
        }
        assert_eq!(grants.by_hash.len(), MOST_GAME_LINKS_A_BOARD);
        assert!(grants.holder("99", Purpose::Games, NOW).is_some());
    }
}
