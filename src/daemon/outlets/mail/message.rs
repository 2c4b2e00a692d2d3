//! The message that carries one recipient's sheet and the PGN.

use lettre::Message;
use lettre::message::header::ContentType;
use lettre::message::{Attachment, Mailbox, MultiPart, SinglePart};

use crate::cluster::{Bytes, MailContent};
use crate::config::Mail;
use crate::game::{Game, Recipient};
use crate::scoresheet;

pub fn content(game: &Game, copy: Recipient, pdf: &[u8]) -> MailContent {
    let heading = game.heading();
    let pairing = format!(
        "{} - {} {}",
        heading.players.white.name.or("White"),
        heading.players.black.name.or("Black"),
        game.score()
    );
    let event = if heading.event.is_empty() { String::new() } else { format!("{}: ", heading.event) };
    let how = game.how_it_ended().unwrap_or_default();
    MailContent {
        id: format!("{}.{}.{}", game.id(), game.editions(), copy.as_str()),
        to: copy.color().map(|color| heading.players[color].email.to_string()),
        subject: format!("{}{event}{pairing}", if game.is_corrected() { "Corrected: " } else { "" }),
        text: format!(
            "{event}{pairing}\n{how}.\n\nThe scoresheet ({}) and the game as PGN are attached.\n",
            copy.title()
        ),
        pgn: scoresheet::pgn(game),
        pdf_name: copy.file_name(),
        pdf: Bytes(pdf.to_vec()),
    }
}

/// The lettre crate encodes the headers, so a player's name cannot add a header of its own.
pub fn compose(settings: &Mail, content: MailContent) -> anyhow::Result<Message> {
    let MailContent { id, to, subject, text, pgn, pdf_name, pdf } = content;
    let to = to.as_deref().unwrap_or(settings.director.as_str()).parse()?;
    let from: lettre::Address = settings.from.as_str().parse()?;
    let parts = MultiPart::mixed()
        .singlepart(SinglePart::plain(text))
        .singlepart(
            Attachment::new("game.pgn".to_owned()).body(pgn, ContentType::parse("application/x-chess-pgn")?),
        )
        .singlepart(Attachment::new(pdf_name).body(pdf.0, ContentType::parse("application/pdf")?));
    let message = Message::builder()
        // The id is the same on each try, so that a message sent again after a crash is seen to be a duplicate.
        .message_id(Some(format!("<{id}@{}>", from.domain())))
        .from(Mailbox::new(None, from))
        .to(Mailbox::new(None, to))
        .subject(subject);
    Ok(message.multipart(parts)?)
}
