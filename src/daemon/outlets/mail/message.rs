//! The message that carries one recipient's sheet and the PGN.

use lettre::Message;
use lettre::message::header::ContentType;
use lettre::message::{Attachment, Mailbox, MultiPart, SinglePart};

use crate::config::Mail;
use crate::game::{Game, Recipient};
use crate::scoresheet;

/// The lettre crate encodes the headers, so a player's name cannot add a header of its own.
pub fn compose(settings: &Mail, game: &Game, copy: Recipient, pdf: &[u8]) -> anyhow::Result<Message> {
    let heading = game.heading();
    let player = copy.color().map(|color| &heading.players[color]);
    let to = player.map_or(&settings.director, |player| &player.email).as_str().parse()?;
    let from: lettre::Address = settings.from.as_str().parse()?;
    let pairing = format!(
        "{} - {} {}",
        heading.players.white.name.or("White"),
        heading.players.black.name.or("Black"),
        game.score()
    );
    let event = if heading.event.is_empty() { String::new() } else { format!("{}: ", heading.event) };
    let how = game.how_it_ended().unwrap_or_default();
    let text = format!(
        "{event}{pairing}\n{how}.\n\nThe scoresheet ({}) and the game as PGN are attached.\n",
        copy.title()
    );
    let parts = MultiPart::mixed()
        .singlepart(SinglePart::plain(text))
        .singlepart(
            Attachment::new("game.pgn".to_owned())
                .body(scoresheet::pgn(game), ContentType::parse("application/x-chess-pgn")?),
        )
        .singlepart(
            Attachment::new(copy.file_name()).body(pdf.to_vec(), ContentType::parse("application/pdf")?),
        );
    let message = Message::builder()
        // The id is the same on each try, so that a message sent again after a crash is seen to be a
        // duplicate.
        .message_id(Some(format!("<{}.{}.{}@{}>", game.id(), game.editions(), copy.as_str(), from.domain())))
        .from(Mailbox::new(None, from))
        .to(Mailbox::new(None, to))
        .subject(format!("{}{event}{pairing}", if game.is_corrected() { "Corrected: " } else { "" }));
    Ok(message.multipart(parts)?)
}
