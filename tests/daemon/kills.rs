//! `kill -9` at random instants, with pairings, corrections and a broadcast going on. `KILLS=2000` in the
//! environment makes the long run.

use std::collections::BTreeSet;
use std::process::Stdio;
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::Value;
use shakmaty::Square;

use crate::rig::{Board, Cups, Hall, eventually, games_read_by_others, pdf_text, sleep, succeeds};

const GAME: [&str; 12] = ["e4", "e5", "Nf3", "Nc6", "Bb5", "a6", "Bxc6", "dxc6", "O-O", "f6", "d4", "exd4"];
/// Most of the time goes in waiting, so a long run is shared among several halls that run at once.
const MOST_KILLS_IN_A_HALL: usize = 400;

#[test]
fn nothing_is_lost_and_nothing_prints_twice() {
    let wanted: usize = std::env::var("KILLS").map_or(16, |kills| kills.parse().unwrap());
    let halls = wanted.div_ceil(MOST_KILLS_IN_A_HALL);
    std::thread::scope(|scope| {
        for seed in (1886..).take(halls) {
            scope.spawn(move || Run::new(seed).go_on_until(wanted.div_ceil(halls)));
        }
    });
}

struct Run {
    cups: Cups,
    hall: Hall,
    board: Board,
    rng: Rng,
    kills: usize,
    round: usize,
    worst_clock_ms: i64,
}

impl Run {
    fn new(seed: u64) -> Self {
        let (hall, board) = Hall::ready("game.time_control = '90'\nbroadcast.folder = 'live'");
        let cups = Cups::start(hall.folder.path());
        Self { cups, hall, board, rng: Rng::with_seed(seed), kills: 0, round: 0, worst_clock_ms: 0 }
    }

    fn go_on_until(mut self, kills: usize) {
        while self.kills < kills {
            self.round += 1;
            self.seat();
            for played in [3, 6, 9, 12] {
                self.play_up_to(played);
            }
            self.add_time();
            self.rewind();
            self.finish();
        }
        sleep(2500);
        let Self { cups, kills, round: games, worst_clock_ms, .. } = &self;
        let sheets: BTreeSet<_> =
            cups.documents().iter().map(|document| identity(&pdf_text(document))).collect();
        assert_eq!(
            (cups.documents().len(), cups.completed(), cups.waiting(), sheets.len()),
            (3 * games, 3 * games, 0, 3 * games)
        );
        assert!(*worst_clock_ms <= 1500, "a clock was {worst_clock_ms} ms out");
        eprintln!("{kills} kills in {games} games; clocks at most {worst_clock_ms} ms out");
    }

    /// Whenever the daemon dies, a tool that reads the broadcast must find a whole file.
    fn kill(&mut self) {
        self.hall.daemon = None;
        self.kills += 1;
        let live = self.hall.read(&self.live_game());
        assert!(live.is_empty() || live.trim_end().ends_with(['*', '0']), "{live}");
    }

    fn restart(&mut self, phase: &str) -> Value {
        self.hall.start();
        self.hall.await_status(1, "phase", phase)
    }

    /// Kills the daemon at about the time when it gets a command. Returns whether it had said that it obeyed.
    fn kill_during(&mut self, words: &str) -> bool {
        let mut command =
            self.hall.command(words).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(Duration::from_micros(self.rng.u64(..60_000)));
        self.kill();
        command.wait().unwrap().success()
    }

    fn live_game(&self) -> String {
        format!("live/round-{}/game-1.pgn", self.round)
    }

    fn seat(&mut self) {
        let round = self.round;
        self.hall
            .write("round.csv", format!("Round,Board,White,Black\n{round},1,White {round},Black {round}\n"));
        self.hall.ask("pairings round.csv");
        self.kill();
        self.hall.start();
        self.board.set_up();
        assert_eq!(self.hall.await_status(1, "phase", "ready")["white"], format!("White {round}"));
        self.hall.ask("start 1");
    }

    /// Plays three plies with a draw offer, and kills the daemon as the third lands or up to a second and a half later.
    fn play_up_to(&mut self, played: usize) {
        self.board.play(&GAME[played - 3..played - 1].join(" "));
        let mover =
            self.hall.await_moves(1, &GAME[..played - 1].join(" "))["turn"].as_str().unwrap().to_owned();
        self.hall.ask(&format!("press-draw 1 {mover}"));
        let (before, asked) = (self.hall.status(1), Instant::now());
        self.board.play(GAME[played - 1]);
        let latest = self.rng.choice([500, 5000, 1_500_000]).unwrap();
        std::thread::sleep(Duration::from_micros(self.rng.u64(..latest)));
        self.kill();
        let ran = i64::try_from(asked.elapsed().as_millis()).unwrap();

        // With the board silent the clocks stay as the journal left them.
        self.board.set_silent(true);
        let after = self.restart("paused");
        let both =
            |status: &Value| status["white_ms"].as_i64().unwrap() + status["black_ms"].as_i64().unwrap();
        self.worst_clock_ms = self.worst_clock_ms.max((both(&before) - ran - both(&after)).abs());
        self.board.set_silent(false);
        self.hall.await_status(1, "phase", "playing");
        assert_eq!(self.hall.await_moves(1, &GAME[..played].join(" "))["draw_offer"], mover);
    }

    /// A correction that was cut off may have been obeyed or not, but one that was answered must have been.
    fn add_time(&mut self) {
        let was_answered = self.kill_during("add-time 1 black 1h");
        let hours = self.restart("playing")["black_ms"].as_u64().unwrap() / 3_600_000;
        assert!(hours == 2 || (hours == 1 && !was_answered), "{hours} hours");
    }

    fn rewind(&mut self) {
        self.hall.ask("rewind 1 6w");
        self.kill();
        self.restart("paused");
        self.hall.await_moves(1, &GAME[..11].join(" "));
        self.board.take_back(&GAME[..11].join(" "), &[(Square::D4, Square::E5)]);
        self.board.touch(Square::D4, shakmaty::Piece::from_char('P'));
        self.hall.await_sensed(1, "r1bqkbnr/1pp3pp/p1p2p2/4p3/3PP3/5N2/PPP2PPP/RNBQ1RK1");
        self.hall.ask("resume 1");
        self.board.play(GAME[11]);
        self.hall.await_moves(1, &GAME.join(" "));
    }

    fn finish(&mut self) {
        let was_answered = self.kill_during("result 1 1-0");
        self.hall.start();
        if eventually(|| self.hall.status(1), |status| status["phase"].is_string())["result"] != "1-0" {
            assert!(!was_answered);
            self.hall.ask("result 1 1-0");
        }
        for _ in 0..3 {
            sleep(self.rng.u64(..60) + 60 * self.rng.u64(..3));
            self.kill();
            assert_eq!(self.restart("finished")["result"], "1-0");
        }
        let folder = self.hall.game_folder(1);
        eventually(
            || (self.cups.completed(), folder.join("game.pgn").exists()),
            |&(jobs, saved)| jobs >= 3 * self.round && saved,
        );
        assert!(self.hall.await_file(&self.live_game(), "[Result \"1-0\"]").contains("exd4"));
        assert_eq!(games_read_by_others(&self.hall.path(&self.live_game())), 1);
        let replayed = succeeds(self.hall.command("replay --json").arg(folder.join("game.trace")));
        assert_eq!(replayed.matches("\"san\"").count(), GAME.len(), "{replayed}");
    }
}

/// Returns which game this sheet belongs to, and whom it is for.
fn identity(sheet: &str) -> (String, String) {
    let line = |words| sheet.lines().find(|line| line.contains(words)).unwrap().to_owned();
    (line("Game 2"), line("'s copy"))
}
