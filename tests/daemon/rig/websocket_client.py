"""Sends each line of its input over a WebSocket, and prints each message. Its arguments are the address and any origin."""

import sys
import threading

import websocket


def send_all():
    for line in sys.stdin:
        socket.send(line.rstrip("\n"))


try:
    origin = sys.argv[2] or None
    socket = websocket.create_connection(sys.argv[1], origin=origin, suppress_origin=not origin, http_no_proxy=["*"])
except websocket.WebSocketBadStatusException as refusal:
    print(refusal.status_code, flush=True)
    sys.exit()
print(101, flush=True)
threading.Thread(target=send_all, daemon=True).start()
try:
    while message := socket.recv():
        print(message, flush=True)
except (OSError, websocket.WebSocketException):
    pass
