//! The wrong colours, the wrong board, and a game too many.

use super::{columns, remarks};
use crate::rig::{Hall, assert_in_order, fails};

const ROUND: &str = "Round,Board,White,White rating,White FIDE id,Black,Black rating\n\
                     1,1,Ash,2100,111,Birch,1500\n1,2,Cedar,1900,333,Dogwood,1700\n";

fn seated<const N: usize>() -> (Hall, [crate::rig::Board; N]) {
    let (hall, boards) = Hall::with_boards("print.queue = 'none'\nbroadcast.folder = 'live'");
    hall.write("1.csv", ROUND);
    hall.ask("pairings 1.csv");
    (hall, boards)
}

#[test]
fn a_player_keeps_their_own_rating_and_id() {
    let (hall, _boards) = seated::<2>();
    let whites = || columns(&hall, "", &["White", "White rating", "White FIDE id"]);
    hall.ask("start 1");
    hall.ask("swap-colours 1");
    hall.ask("swap-colours 2");
    assert_eq!(whites(), ["Birch|1500|", "Dogwood|1700|"]);
    hall.ask("edit 1 --white Ash --black Birch");
    assert_eq!(whites()[0], "Ash|2100|111");
    assert_in_order(&remarks(&hall, "edit 1 --white Elm"), &["Elm now has the rating 2100 and FIDE id 111"]);
}

#[test]
fn a_player_or_a_table_that_is_used_twice_is_warned_of() {
    let (hall, _boards) = seated::<3>();
    assert_in_order(&remarks(&hall, "new-game 3 --white Ash --black Fir"), &["Ash is also on board 1"]);
    hall.ask("start 1 2");
    assert_in_order(&remarks(&hall, "edit 1 --set-board 2"), &["two games at table 2", "Cedar - Dogwood"]);
    assert_in_order(&fails(&mut hall.command("move-game 1 2")), &["board 2 has Cedar - Dogwood"]);
}

#[test]
fn a_running_game_moves_to_another_board_and_survives_a_restart() {
    let (mut hall, [mut one, _two, mut three]) = seated();
    hall.ask("start 1");
    one.play("e4 e5");
    let id = hall.await_moves(1, "e4 e5")["game_id"].clone();
    hall.ask("move-game 1 3");
    assert_eq!(hall.status(1)["white"], "");
    fails(&mut hall.command("resume 3"));
    three.play("e4 e5");
    hall.await_sensed(3, "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR");
    hall.ask("resume 3");
    three.play("Nf3");
    hall.await_moves(3, "e4 e5 Nf3");

    hall.start();
    assert_eq!(hall.await_status(3, "phase", "playing")["game_id"], id);
    assert_eq!(hall.status(1)["white"], "");
    three.play("Nc6");
    hall.await_moves(3, "e4 e5 Nf3 Nc6");
    hall.ask("result 1.1 1-0");
    assert_eq!(columns(&hall, "", &["Board", "On board", "Result"]), ["1|3|1-0", "2||*"]);
    hall.await_file("live/round-1/game-1.pgn", "Nc6");
    let trace = hall.game_folder(3).join("game.trace");
    hall.await_file(trace.to_str().unwrap(), "1-0");
    assert_in_order(&hall.ask(&format!("replay {}", trace.display())), &["e4", "e5", "Nf3", "Nc6", "1-0"]);
}

#[test]
fn a_void_game_leaves_the_results_and_keeps_its_files() {
    let (mut hall, [mut one, _two, _three]) = seated();
    hall.ask("start 1");
    one.play("e4");
    let (id, folder) = (hall.await_moves(1, "e4")["game_id"].clone(), hall.game_folder(1));
    assert_in_order(&fails(&mut hall.command("unseat 1")), &["void"]);
    hall.ask("void 1");
    hall.ask("move-game 2 3");
    hall.start();
    hall.await_status(3, "white", "Cedar");
    assert_eq!(columns(&hall, "", &["White"]), ["Cedar"]);
    assert!(folder.join("journal.jsonl").exists());

    hall.ask("unseat 3");
    hall.ask(&format!("void --undo {}", id.as_str().unwrap()));
    assert_eq!(columns(&hall, "", &["White"]), ["Ash"]);
}
