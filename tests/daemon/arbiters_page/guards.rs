//! Each guard of the arbiter's listener refuses what it should.

use std::fmt::Write;
use std::net::TcpStream;
use std::process::Command;

use serde_json::json;
use tungstenite::client::IntoClientRequest;

use super::hall_with_page;
use crate::rig::{Hall, Http, eventually, fails, free_port, link_in, scan, succeeds};

#[test]
fn without_a_sign_in_nothing_is_shown_or_obeyed() {
    let (hall, _boards) = hall_with_page::<1>("");
    hall.ask("new-game 1 --white Menchik");
    let arbiter = Http::signed_in(&hall.link("Vera"));
    let described = arbiter.get("/api/v1/openapi.json").json();
    let stranger = Http::to(&arbiter.origin);
    let guesser = stranger.with(&["-H", &format!("{}x", arbiter.options[1])]);
    for path in described["paths"].as_object().unwrap().keys() {
        let path = path.replace("{board}", "1").replace("{game}", "1").replace("{file}", "game.pgn");
        assert_eq!(stranger.get(&path).outcome(), "401 NotSignedIn", "{path}");
        assert_eq!(guesser.post(&path["/api/v1".len()..], &json!({})).outcome(), "401 NotSignedIn", "{path}");
    }
    for path in [
        "/",
        "/board/1",
        "/feed",
        "/feed/1/white",
        "/matches",
        "/assets/main.js",
        "/api/v1/openapi.json",
        "/none",
        "/games/x/list",
    ] {
        let answer = stranger.get(path);
        assert_eq!((answer.status, answer.body.contains("Menchik")), (401, false), "{path}");
    }
    assert_eq!(hall.status(1)["phase"], "ready");
}

#[test]
fn a_link_works_once_and_access_survives_a_restart_until_sign_out() {
    let (mut hall, _boards) = hall_with_page::<1>("");
    let printed = hall.ask("sign-in Vera");
    let link = link_in(&printed);
    assert_eq!(scan_terminal(&hall, &printed), link);
    let (stranger, path) = Http::for_link(&link);
    assert_eq!(stranger.with(&["--head"]).get(path).status, 200);
    let opened = stranger.get(path);
    let cookie = opened.header("set-cookie");
    assert_eq!((opened.header("location"), cookie.contains("HttpOnly; SameSite=Lax")), ("/", true));
    assert_eq!(stranger.get(path).status, 401);
    let (pair, unused) = (cookie.split(';').next().unwrap(), hall.link("vera"));
    let arbiter = stranger.with(&["-H", &format!("Cookie: {pair}")]);

    hall.start();
    eventually(|| arbiter.get("/api/v1/me").body, |me| me.contains("Vera"));
    for token in [pair.split_once('=').unwrap().1, unused.rsplit_once('/').unwrap().1] {
        let found = Command::new("grep").args(["-rqFe", token]).arg(hall.folder.path()).status().unwrap();
        assert_eq!(found.code(), Some(1), "a token is in the state folder or the log");
    }
    let mut feed = socket(&arbiter, &[]).unwrap();
    feed.read().unwrap();
    assert!(fails(&mut hall.command("sign-out Vero")).contains("the names are \""));
    hall.ask("sign-out VERA");
    eventually(|| feed.read().is_err(), |&has_ended| has_ended);
    hall.start();
    hall.await_status(1, "phase", "ready");
    eventually(|| arbiter.get("/api/v1/me").status, |&status| status == 401);
    assert_eq!(stranger.get(Http::for_link(&unused).1).status, 401);

    // A tablet that an arbiter has used, and that becomes a table's screen, is no longer the arbiter's.
    let tablet = Http::signed_in(&hall.link("Sonja"));
    tablet.open(Http::for_link(&hall.link("Tablet --board 1")).1);
    assert_eq!(tablet.get("/api/v1/me").status, 401);
    assert!(fails(&mut hall.command("sign-in Tablet --board 9")).contains("board 9"));
}

#[test]
fn other_origins_other_names_guesses_and_large_uploads_are_refused() {
    let (hall, _boards) = hall_with_page::<1>("arbiter.hosts = ['localhost', 'hall.test']");
    let arbiter = Http::signed_in(&hall.link("Vera"));
    let start = |client: Http| client.post("/boards/1/start", &json!({})).outcome();
    for header in [
        "Origin: http://other.test",
        "Origin: null",
        "Origin: http://localhost:1",
        "Sec-Fetch-Site: same-site",
        "Host: other.test",
    ] {
        assert_eq!(start(arbiter.with(&["-H", header])), "403 Forbidden", "{header}");
        assert_eq!(arbiter.with(&["-H", header]).get("/api/v1/boards").status, 403, "{header}");
    }
    assert!(socket(&arbiter, &[("origin", "http://other.test")]).is_none());
    for kind in ["text/plain", "application/x-www-form-urlencoded"] {
        assert_eq!(arbiter.post_text("/boards/1/start", kind, "{}").outcome(), "415 NotJson");
    }
    assert_eq!(arbiter.get("/api/v1/boards/1/start").outcome(), "405 WrongMethod");
    let padded = |bytes: usize| format!("{{{}}}", " ".repeat(bytes));
    let in_chunks = arbiter.with(&["-H", "Transfer-Encoding: chunked"]);
    assert_eq!(
        in_chunks.post_text("/boards/1/start", "application/json", &padded(65 << 10)).outcome(),
        "413 TooLarge"
    );
    let announced = arbiter.with(&["-H", &format!("Content-Length: {}", 9 << 20)]);
    assert_eq!(announced.post("/pairings", &json!({})).outcome(), "413 TooLarge");
    assert_eq!(
        arbiter.post("/identify", &json!({"ports": [hall.path("config.toml")]})).outcome(),
        "400 BadArgument"
    );
    assert_eq!(hall.status(1)["phase"], "ready");
    assert_eq!(arbiter.get("/").header("x-frame-options"), "DENY");
    assert_eq!(start(arbiter.with(&["-H", "Host: hall.test", "-H", "Origin: http://hall.test"])), "200");
    assert_eq!(arbiter.post("/identify", &json!({"ports": [hall.port(1)]})).outcome(), "409 WrongPhase");

    let (link, stranger) = (hall.link("Sonja"), Http::to(&arbiter.origin));
    let guesses: Vec<_> = (0..11).map(|guess| stranger.get(&format!("/sign-in/{guess}")).status).collect();
    assert_eq!(guesses, [[401; 10].as_slice(), &[429]].concat());
    assert_eq!((stranger.get(Http::for_link(&link).1).status, arbiter.get("/api/v1/me").status), (429, 200));
}

#[test]
fn on_a_network_only_https_is_served_with_a_certificate_that_is_kept() {
    let mut hall = Hall::new(0, "print.queue = 'none'\narbiter.hosts = ['localhost']\n[[board]]");
    let port = hall.start_with_arbiters_page("0.0.0.0");
    let printed = hall.ask("sign-in Vera");
    let link = link_in(&printed);
    let (client, path) = Http::for_link(&link);
    assert_eq!(client.origin, format!("https://localhost:{port}"));
    let plain = Http::to(&format!("http://127.0.0.1:{port}")).get(path);
    assert_eq!((plain.status, plain.body.contains("only over HTTPS")), (400, true));

    let fetch = format!(
        "openssl s_client -connect 127.0.0.1:{port} </dev/null | openssl x509 -fingerprint -sha256 -out own.pem"
    );
    succeeds(Command::new("sh").args(["-c", &fetch]).current_dir(hall.folder.path()));
    let own = hall.read("own.pem");
    assert!(printed.contains(own.lines().next().unwrap().split_once('=').unwrap().1), "{printed}{own}");
    let client = client.with(&["--cacert", hall.path("own.pem").to_str().unwrap()]);
    let arbiter = client.open(path);
    hall.start();
    eventually(|| arbiter.post("/boards/1/start", &json!({})).status, |&status| status == 200);
    assert!(client.get(Http::for_link(&hall.link("Sonja")).1).header("set-cookie").contains("; Secure"));
    assert_eq!(
        succeeds(Command::new("stat").args(["-c", "%a"]).arg(hall.path("state/certificate.json"))),
        "600\n"
    );
}

#[test]
fn a_given_certificate_is_used_and_a_wrong_one_stops_no_game() {
    let mut hall = Hall::new(
        0,
        "print.queue = 'none'\narbiter.certificate = 'chain.pem'\narbiter.key = 'key.pem'\n[[board]]",
    );
    let port = free_port();
    hall.write("config.toml", hall.read("config.toml").replace("\"none\"", &format!("'127.0.0.1:{port}'")));
    hall.write("chain.pem", "not a certificate");
    hall.write("key.pem", "");
    hall.start();
    hall.await_file("daemon.log", "cannot serve the arbiter's page");
    hall.await_status(1, "phase", "ready");
    assert!(fails(&mut hall.command("sign-in Vera")).contains("both in PEM form"));

    let make = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out chain.pem -subj /CN=hall -addext subjectAltName=DNS:hall.test";
    succeeds(Command::new("openssl").args(make.split(' ')).current_dir(hall.folder.path()));
    hall.await_file("daemon.log", "the arbiter's page is at https://");
    let (link, chain) = (hall.link("Vera"), hall.path("chain.pem"));
    let options = ["--cacert", chain.to_str().unwrap(), "--resolve", &format!("hall.test:{port}:127.0.0.1")];
    let arbiter = Http::to(&format!("https://hall.test:{port}")).with(&options).open(Http::for_link(&link).1);
    let invitation = arbiter.command("/sign-in", &json!({"name": "Sonja"}));
    assert!(invitation["url"].as_str().unwrap().starts_with(&arbiter.origin), "{invitation}");
}

#[test]
fn the_page_is_off_with_the_other_pages_and_the_displays_listener_obeys_nothing() {
    let mut hall = Hall::new(0, "print.queue = 'none'\n[[board]]");
    hall.write("off.toml", "web.listen = 'none'");
    assert!(hall.ask("check-config off.toml").contains("The arbiter's page is off"));
    hall.write("usual.toml", "");
    assert!(hall.ask("check-config usual.toml").contains("The arbiter's page is served on 127.0.0.1:8065"));
    let displays = Http::to(&format!("http://{}", hall.start_with_pages()));
    eventually(|| displays.get("/board/1").status, |&status| status == 200);
    assert!(fails(&mut hall.command("sign-in Vera")).contains("[arbiter]"));
    assert_eq!(displays.post("/boards/1/start", &json!({})).status, 404);
    assert!(
        socket(&displays, &[]).is_some() && socket(&displays, &[("origin", "http://other.test")]).is_none()
    );
}

/// Opens the hall's feed as a WebSocket, with the client's cookie and these further headers.
fn socket(client: &Http, headers: &[(&'static str, &str)]) -> Option<tungstenite::WebSocket<TcpStream>> {
    let host = client.origin.trim_start_matches("http://");
    let mut request = format!("ws://{host}/feed").into_client_request().unwrap();
    let cookie = client.options.iter().find_map(|option| Some(("cookie", option.strip_prefix("Cookie: ")?)));
    for &(name, value) in headers.iter().chain(&cookie) {
        request.headers_mut().insert(name, value.parse().unwrap());
    }
    Some(tungstenite::client(request, TcpStream::connect(host).unwrap()).ok()?.0)
}

/// Reads the QR code that is drawn with half blocks in a text.
fn scan_terminal(hall: &Hall, text: &str) -> String {
    const SCALE: usize = 4;
    let lines: Vec<_> =
        text.lines().filter(|line| !line.is_empty() && line.chars().all(|c| " ▀▄█".contains(c))).collect();
    let mut picture = format!("P1 {} {}\n", lines[0].chars().count() * SCALE, lines.len() * 2 * SCALE);
    for (line, dark) in lines.iter().flat_map(|line| [(line, "▀█"), (line, "▄█")]) {
        let row: String =
            line.chars().map(|c| if dark.contains(c) { "1 " } else { "0 " }.repeat(SCALE)).collect();
        writeln!(picture, "{}", row.repeat(SCALE)).unwrap();
    }
    hall.write("code.pbm", picture);
    scan(&hall.path("code.pbm"))
}
