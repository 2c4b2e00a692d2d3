use shakmaty::Color;

use crate::api::{Actor, BoardStatus, Command, EditedGame, Error, GameView, HallHandle, Request, Target};
use crate::config::Settings;
use crate::daemon::Daemon;
use crate::game::{EditOptions, GameName, GameOptions, Medium, OptionSet, Score};
use crate::table::{self, Phase, Refusal, Seen};
use crate::text::Label;

const BOARD: Target = Target::Board(1);

fn request(target: Target, seen_game: Option<&str>, command: impl Into<Command>) -> Request {
    Request {
        seen: seen_game.map(Seen::game).unwrap_or_default(),
        ..Request::new(Actor::Console, target, command)
    }
}

async fn status(hall: &HallHandle) -> Box<BoardStatus> {
    hall.send(request(BOARD, None, Command::GetStatus)).await.unwrap()
}

/// Starts a game, and returns its id.
async fn start_game(hall: &HallHandle, white: &str) -> String {
    let options = Box::new(GameOptions::parse([("white", white)]).unwrap());
    let move_e4 = table::Command::EnterMove("e4".to_owned());
    for command in [Command::NewGame(options), table::Command::Start.into(), move_e4.into()] {
        hall.send::<()>(request(BOARD, None, command)).await.unwrap();
    }
    status(hall).await.game_id.unwrap()
}

#[tokio::test]
async fn a_request_for_a_game_that_has_left_the_board_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let config = "bus = 'none'\nprint.queue = 'none'\nweb.listen = 'none'";
    let mut settings = Settings { state_dir: folder.path().into(), ..Settings::parse(config).unwrap() };
    // The moves are typed, so that the game needs no board.
    let mut first_game = settings.console.game.clone();
    (first_game.board, first_game.heading.table, first_game.rules.medium) = (1, 1, Medium::Console);
    settings.boards = vec![crate::config::Board { first_game: first_game.into(), ..Default::default() }];
    let daemon = Daemon::start(settings, None, None).await.unwrap();
    let hall = HallHandle::new(daemon.hall.clone());
    let result = |score| table::Command::SetResult(score, Label::default());

    let first = start_game(&hall, "Ann").await;
    hall.send::<()>(request(BOARD, Some(&first), result(Score::Draw))).await.unwrap();
    let second = start_game(&hall, "Bea").await;

    let (by_number, refusal) = (Target::Game(GameName::Board(1)), Error::from(Refusal::GameChanged));
    let win = result(Score::Win(Color::White));
    let edit = Command::Edit(Box::new(EditOptions::parse([("white", "Cy")]).unwrap()));
    let paused = hall.send::<()>(request(BOARD, Some(&first), table::Command::Pause)).await;
    assert_eq!(paused.unwrap_err(), refusal);
    let won = hall.send::<Box<GameView>>(request(by_number.clone(), Some(&first), win.clone())).await;
    assert_eq!(won.unwrap_err(), refusal);
    let edited = hall.send::<Box<EditedGame>>(request(by_number, Some(&first), edit)).await;
    assert_eq!(edited.unwrap_err(), refusal);
    let board = status(&hall).await;
    assert_eq!((board.phase, board.white.name.as_str()), (Phase::Playing, "Bea"));

    // The present game still takes commands, and the first can still be corrected by its id.
    hall.send::<()>(request(BOARD, Some(&second), table::Command::Pause)).await.unwrap();
    let by_id = Target::Game(GameName::Id(first.clone()));
    let corrected: Box<GameView> = hall.send(request(by_id, Some(&first), win)).await.unwrap();
    assert_eq!((corrected.score(), status(&hall).await.phase), (Score::Win(Color::White), Phase::Paused));
    daemon.stop().await.unwrap();
}
