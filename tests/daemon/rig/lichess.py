"""A stand-in for Lichess's push route and its test of tokens, following the documented replies.

Its arguments are a port, a folder and, for HTTPS, a certificate with its key. Each push is added to pushes.jsonl in
that folder. While the folder has a file called mishap, the word in it says what goes wrong.
"""

import io
import json
import re
import ssl
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import chess.pgn

TOKENS = {"lip_writer": "study:read,study:write", "lip_reader": "study:read"}
ROUNDS = {"AbCdEfGh", "Juniors1", "Spring01"}
MOST_GAMES = 100

folder = Path(sys.argv[2])
answering = threading.Lock()


def entries(pgn, mishap):
    text = io.StringIO(pgn)
    while (game := chess.pgn.read_game(text)) is not None:
        tags = dict(game.headers)
        if game.errors or tags["White"] == mishap:
            yield {"tags": tags, "error": "No piece on e5"}
        else:
            yield {"tags": tags, "moves": game.end().ply()}


def answer(round_id, token, pgn, mishap):
    if token not in TOKENS:
        return 401, {"error": f"No such token {token}"}
    if "study:write" not in TOKENS[token]:
        return 403, {"error": "Missing scope"}
    if round_id not in ROUNDS:
        return 404, {"error": "Not found"}
    if mishap.isdigit():
        return int(mishap), {"error": f"Bad push by {token}"}
    if mishap == "source":
        return 200, {"games": [{"tags": {}, "error": "The relay has an upstream URL, and cannot be pushed to."}]}
    return 200, {"games": list(entries(pgn, mishap))[:MOST_GAMES]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path == "/api/token/test":
            return self.reply(200, {body: {"userId": "organizer", "scopes": TOKENS[body]} if body in TOKENS else None})
        alone = answering.acquire(blocking=False)
        round_id = re.fullmatch("/api/broadcast/round/(.*)/push", self.path)[1]
        mishap = (folder / "mishap").read_text() if (folder / "mishap").exists() else ""
        status, reply = answer(round_id, self.headers["Authorization"].removeprefix("Bearer "), body, mishap)
        time.sleep(0.2)
        push = {"round": round_id, "pgn": body, "status": status, "at": time.monotonic(), "alone": alone}
        with open(folder / "pushes.jsonl", "a") as log:
            log.write(json.dumps(push | {"type": self.headers["Content-Type"]}) + "\n")
        if alone:
            answering.release()
        return self.reply(status, reply)

    def reply(self, status, value):
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
if len(sys.argv) > 3:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(sys.argv[3], sys.argv[4])
    server.socket = context.wrap_socket(server.socket, server_side=True)
server.serve_forever()
