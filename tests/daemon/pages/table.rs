//! What the tables' pages must tell the players, and that it all fits on their screens.

use serde_json::json;
use shakmaty::{Color, Square};

use crate::rig::{Board, Browser, Hall, LAPTOP, PHONE, Page, Size, eventually, sleep, succeeds};

const SIZES: [Size; 6] = [(1024, 768), (768, 1024), (320, 568), (640, 360), (1920, 1080), PHONE];
/// Lists whatever is cut off, has left the screen, or lies on a time.
pub const MISFITS: &str = r#"
    const shown = (selector) => [...document.querySelectorAll(selector)].filter((part) => part.getBoundingClientRect().width > 0);
    const box = (part) => part.getBoundingClientRect();
    const isOutside = (part) => box(part).left < 0 || box(part).top < 0 || box(part).right > innerWidth || box(part).bottom > innerHeight;
    const overlap = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
    const [times, notices] = [shown(".time, .digits"), shown(".notice")];
    return [
        ...shown(".written, .name, .time, .notice, .button").filter((part) => part.scrollWidth > part.clientWidth + 1),
        ...[...times, ...notices, ...shown(".button")].filter(isOutside),
        ...notices.filter((notice) => times.some((time) => overlap(box(notice), box(time)))),
    ].map((part) => `${part.getAttribute("class")}: ${part.textContent}`);
"#;

#[track_caller]
fn assert_fits(page: &Page) {
    for size in SIZES {
        page.resize(size);
        assert_eq!(page.run(MISFITS), json!([]), "at {size:?} on {}", page.run("return location.pathname"));
    }
}

fn hall_with_pages(settings: &str) -> (Hall, Board, String) {
    let mut hall = Hall::new(1, &format!("print.queue = 'none'\n{settings}"));
    let board = Board::plug(&hall.port(1));
    let address = hall.start_with_pages();
    hall.await_status(1, "phase", "ready");
    (hall, board, format!("http://{address}/board/1"))
}

#[test]
fn long_names_moves_and_notices_fit_every_screen() {
    let (hall, mut board, address) = hall_with_pages("game.offer_mark = '(=)'");
    let names =
        ["--white", "Vachier-Lagrave, Maxime", "--black", "Praggnanandhaa, Rameshbabu Junior the Second"];
    succeeds(hall.command("new-game 1 --round 3 --section Open").args(names));
    let browser = Browser::start(hall.folder.path());
    let pages = ["/white", "/clock", ""].map(|part| browser.open(&format!("{address}{part}"), LAPTOP));
    board.play("e4");
    pages[1].await_value("document.querySelector('.digits').ariaLabel.endsWith(' 1 move made')", true);
    assert!(
        pages[2].sees("White's scoresheet: Vachier-Lagrave, Maxime").contains("Black's scoresheet: Pragg")
    );
    let filled = "const width = (part) => document.querySelector(part).getBoundingClientRect().width; return width('.digits text') / width('.face')";
    assert!(pages[1].run(filled).as_f64() > Some(0.85));

    board.play("d5 exd5 c6 dxc6 Nf6 cxb7 Nbd7");
    hall.await_status(1, "turn", "white");
    hall.await_moves(1, "e4 d5 exd5 c6 dxc6 Nf6 cxb7 Nbd7");
    hall.ask("press-draw 1 white");
    board.play("bxa8=Q Qc7");
    pages[0].sees("bxa8=Q (=)\tQc7");
    pages.iter().for_each(assert_fits);
    pages[0].resize((1024, 768));
    pages[0].inspect("long-move");

    hall.ask("pause 1");
    Square::ALL.into_iter().take(24).for_each(|square| board.touch(square, None));
    for (page, name) in pages.iter().zip(["sheet", "clock", "both"]) {
        page.sees("The arbiter has stopped the clocks. ");
        assert_fits(page);
        page.inspect(&format!("long-notice-{name}"));
    }
}

#[test]
fn a_player_is_told_what_is_true_now() {
    let (hall, mut board, address) = hall_with_pages("game.agreement_from_move = 3");
    let browser = Browser::start(hall.folder.path());
    let [white, black] =
        ["/white", "/black"].map(|part| browser.open(&format!("{address}{part}"), (640, 360)));
    board.play("e4 e5");
    hall.await_moves(1, "e4 e5");
    hall.ask("press-draw 1 white");
    white.sees("No draw offers before move 3");
    board.play("Nf3");
    assert!(white.sees("Nf3").contains("No draw offers before move 3"));
    assert!(!black.sees("Nf3").contains("draw"));
    white.inspect("barred");

    board.play("Nc6 Bb5 a6 Ba4 Nf6 O-O Be7 Re1 b5 Bb3 d6 c3 O-O h3 Nb8 d4 Nbd7");
    white.sees("Nbd7");
    white.run("document.querySelector('.moves').scrollTop = 0");
    sleep(1200);
    assert_eq!(white.run("return document.querySelector('.moves').scrollTop"), 0);
    hall.ask("press-draw 1 white");
    hall.ask("press-draw 1 black");
    board.play("Nbd2");
    // The warning about Black's press lasts five seconds, and the offer must show in the same message as the move.
    assert!(black.sees("Nbd2").contains("Your opponent offers a draw"));
    let is_at_the_end =
        "(list => list.scrollTop > 0 && list.scrollTop + list.clientHeight >= list.scrollHeight - 1)";
    white.await_value(&format!("{is_at_the_end}(document.querySelector('.moves'))"), true);

    let upset =
        [(Square::A1, Color::White.rook(), Square::A4), (Square::A8, Color::Black.rook(), Square::H5)];
    for (from, piece, to) in upset {
        board.touch(from, None);
        board.touch(to, Some(piece));
    }
    white.sees("The pieces differ from the game");
    for (home, piece, from) in upset {
        board.touch(from, None);
        board.touch(home, Some(piece));
    }
    assert!(white.no_longer_sees("The pieces differ").contains("Wait for the arbiter"));

    // An outage in which too much has changed is left to the arbiter, just as one of over a minute is.
    hall.ask("resume 1");
    board.unplug();
    white.sees("The connection to the board was lost");
    board.touch(Square::A1, None);
    board.touch(Square::H5, Some(Color::White.rook()));
    board.replug();
    hall.await_words(1, "attention", "too much has changed");
    assert!(white.no_longer_sees("was lost").contains("Wait for the arbiter"));
}

#[test]
fn nine_pages_load_in_one_browser_and_each_keeps_its_screen_on() {
    let (hall, mut board, address) = hall_with_pages("");
    let browser = Browser::start(hall.folder.path());
    let pages: Vec<_> = ["/white", "/black", "/clock"]
        .repeat(3)
        .iter()
        .map(|part| browser.open(&format!("{address}{part}"), PHONE))
        .collect();
    pages[0].before_each_page("window.locks = 0; navigator.wakeLock.request = async () => ({ released: !++locks, release() { locks--; this.released = true; } })");
    // Over plain HTTP on a network, a browser has no wake lock. Some have no WebSocket to an unknown certificate.
    pages[1].before_each_page("delete Navigator.prototype.wakeLock; const Real = WebSocket; window.WebSocket = function (address) { return new Real(`${address}/none`); }");
    for page in &pages[..2] {
        page.go(&format!("{address}/white"));
    }
    board.play("f3 e5");
    for page in &pages {
        eventually(|| page.text(), |text| text.contains("f3\te5") || text.contains("1\nmove\n"));
    }
    pages[0].await_value("locks", 1);
    pages[1].await_value("document.querySelector('video').paused", false);
    board.play("g4 Qh4");
    pages[0].await_value("locks", 0);
    pages[1].await_value("document.querySelector('video').paused", true);
}
