"""A DGT board at the far end of qemu's USB serial adapter. Its pieces stay where they are when the machine dies."""

import socket
import threading
import time

CODES = ".PRNBKQprnbkq"
START = "rnbqkbnr" + "p" * 8 + "." * 32 + "P" * 8 + "RNBQKBNR"
SEND_POSITION = 0x42


def index(square):
    """DGT numbers the squares from a8."""
    return (8 - int(square[1])) * 8 + "abcdefgh".index(square[0])


class Board:
    def __init__(self, path):
        self.pieces = list(START)
        self.cable = None
        self.lock = threading.Lock()
        self.listener = socket.create_server(str(path), family=socket.AF_UNIX)
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        while True:
            self.cable, _ = self.listener.accept()
            try:
                while requests := self.cable.recv(256):
                    if SEND_POSITION in requests:
                        with self.lock:
                            self.send([0x86, 0, 67] + [CODES.index(piece) for piece in self.pieces])
            except OSError:
                pass

    def send(self, frame):
        try:
            self.cable.sendall(bytes(frame))
        except OSError:
            pass

    def touch(self, square, piece):
        with self.lock:
            self.pieces[square] = piece
            self.send([0x8E, 0, 5, square, CODES.index(piece)])

    def move(self, uci):
        """Makes a move such as e2e4, which must be no castling, promotion or en passant capture."""
        piece = self.pieces[index(uci[:2])]
        self.touch(index(uci[:2]), ".")
        time.sleep(0.3)
        self.touch(index(uci[2:]), piece)

    def set_up(self):
        for square, piece in enumerate(START):
            if self.pieces[square] != piece:
                self.touch(square, piece)
