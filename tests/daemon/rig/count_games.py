"""Counts the games that python-chess reads in a PGN, and fails on any that it finds fault with."""

import sys

import chess.pgn

count = 0
with open(sys.argv[1], encoding="utf-8") as pgn:
    while game := chess.pgn.read_game(pgn):
        if game.errors:
            sys.exit(str(game.errors))
        count += 1
print(count)
