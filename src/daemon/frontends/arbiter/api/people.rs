//! Who is signed in, and the links with which others can be let in.

use base64::prelude::{BASE64_STANDARD, Engine};
use qrcode::QrCode;
use qrcode::render::svg;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Caller;
use super::operation::{Nothing, Operations};
use super::views::Outcome;
use crate::api::{Command, Member, SignInLink};
use crate::daemon::access::Purpose;
use crate::daemon::frontends::arbiter::failure::{ErrorName, Failure};
use crate::text::Label;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Person {
    #[schemars(with = "String")]
    name: Label,
    /// Only a table's screen has a board.
    board: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
struct SignedIn {
    name: String,
    board: Option<u32>,
    /// This many browsers are signed in under the name. It is 0 if the link has not been opened yet.
    browsers: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SignOut {
    #[schemars(with = "String")]
    name: Label,
}

#[derive(Serialize, JsonSchema)]
struct Link {
    url: String,
    /// This is a picture of the link's QR code, as a `data:` address.
    qr_code: String,
    /// This is the SHA-256 fingerprint of the certificate, if the daemon has made it itself.
    fingerprint: Option<String>,
}

pub fn add(api: &mut Operations) {
    api.get("/me", "Says who you are.", async |Caller { member: Member { name, board }, .. }, Nothing {}| {
        Ok(Person { name, board })
    });
    api.get("/sign-ins", "Lists everybody who is signed in or invited.", async |caller, Nothing {}| {
        let row = |(Member { name, board }, browsers)| SignedIn { name: name.to_string(), board, browsers };
        Ok(caller.context.parts.access.members().into_iter().map(row).collect::<Vec<_>>())
    });
    api.post(
        "/sign-in",
        "Makes a link for an arbiter, or for a table's screen.",
        async |caller, Person { name, board }| {
            Link::new(caller.to_hall(Command::SignIn(Member { name, board })).await?, &caller)
        },
    );
    api.post(
        "/sign-out",
        "Ends the access of everybody with this name.",
        async |caller, SignOut { name }| {
            caller.to_hall::<()>(Command::SignOut(name.clone())).await?;
            Ok(Outcome::saying([format!("{name} is signed out")]))
        },
    );
    api.post(
        "/boards/{board}/share-games",
        "Makes a link to the board's earlier unattended games.",
        share_games,
    );
}

async fn share_games(caller: Caller, Nothing {}: Nothing) -> Result<Link, Failure> {
    let (board, parts) = (caller.board()?, &caller.context.parts);
    if !parts.site.boards.board(board).is_some_and(|own| own.borrow().view.unattended) {
        return Err(ErrorName::Forbidden.because("this game has an arbiter; ask them"));
    }
    let member = Member { board: Some(board), ..caller.member.clone() };
    Link::new(parts.access.link(Purpose::Games, member, None).await?, &caller)
}

impl Link {
    fn new(SignInLink { mut url, fingerprint }: SignInLink, caller: &Caller) -> Result<Self, Failure> {
        // A computer can have several addresses. The one that has brought a phone here will bring another too.
        let hosts = &caller.context.hosts;
        let is_local = ["localhost", "127.", "[::1]"].iter().any(|start| caller.host.starts_with(start));
        if let Some(origin) = hosts.origin_for(&caller.host).filter(|_| !is_local) {
            url = url.replacen(&hosts.origin(), &origin, 1);
        }
        let code = QrCode::new(&url)
            .map_err(|error| ErrorName::Failed.because(format!("cannot make a QR code ({error})")))?;
        let picture = BASE64_STANDARD.encode(code.render::<svg::Color>().build());
        Ok(Self { url, qr_code: format!("data:image/svg+xml;base64,{picture}"), fingerprint })
    }
}
