#!/usr/bin/env python3
"""Checks the Debian package in a virtual machine, whose power it then cuts again and again.

It needs root, and Debian's packages mmdebstrap, qemu-system-x86 and qemu-utils. Its files are in target/machine.
"""

import argparse
import json
import random
import re
import shutil
import time
from pathlib import Path

from board import Board
from machine import Machine, eventually, install_debian

FOLDER = Path(__file__).resolve().parents[2] / "target" / "machine"
GAME = "e2e4 e7e5 g1f3 b8c6 f1b5 a7a6 b5a4 g8f6 d2d3 f8c5 c2c3 b7b5 a4c2 d7d5 e4d5 f6d5 h2h3 h7h6".split()
SAN = "e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 d3 Bc5 c3 b5 Bc2 d5 exd5 Nxd5 h3 h6".split()
CONFIGURATION = "/etc/boardkeeper/boardkeeper.toml"
# A move is synced just after it is announced, and on an emulated machine that can take this long.
SECONDS_TO_SYNC = 3
HIGHEST_EXPOSURE = 1.4


class Hall:
    def __init__(self, machine, board):
        self.machine, self.board, self.ask = machine, board, machine.ask
        self.rng = random.Random(1886)
        self.plies = 0
        self.round = 0

    def status(self):
        failed, output = self.machine.run("boardkeeper status 1 --json")
        return {} if failed else json.loads(output)

    def await_status(self, **wanted):
        def look():
            status = self.status()
            return all(status.get(key) == value for key, value in wanted.items()) and status

        try:
            return eventually(look, wanted)
        except AssertionError as error:
            raise AssertionError(f"{error}; the status is {self.status()}") from None

    def signals(self, name):
        return [(arguments, at) for member, arguments, at in self.machine.signals if member == name]

    def play(self, plies):
        for _ in range(plies):
            time.sleep(0.5)
            self.board.move(GAME[self.plies])
            self.plies += 1

    def await_moves(self):
        return self.await_status(moves=SAN[: self.plies], phase="playing")

    def begin_game(self):
        self.round, self.plies = self.round + 1, 0
        self.machine.signals.clear()
        self.board.set_up()
        self.ask(f"boardkeeper new-game 1 --round {self.round} --white White --black Black")
        self.await_status(phase="ready")
        self.ask("boardkeeper start 1")

    def main_pid(self):
        return self.ask("systemctl show --value -p MainPID boardkeeper")


def upgrade_with_a_game_in_progress(hall):
    hall.ask("dpkg -i /packages/old.deb")
    hall.ask("sed -i 's/^#* *FileDevice.*/FileDevice Yes/' /etc/cups/cups-files.conf; systemctl restart cups")
    hall.ask("lpadmin -p hall -E -v file:///dev/null && lpadmin -d hall")
    port = eventually(lambda: hall.machine.run("ls /dev/serial/by-path/* 2>/dev/null")[1], "the adapter appears")
    keyboard = hall.ask("ls /dev/input/by-path/*usb*-event-kbd")
    buttons = f'near.draw = {{ input = "{keyboard}", key = "KEY_ESC" }}\\nfar.call = {{ input = "{keyboard}", key = "KEY_ENTER" }}'
    hall.ask(f"""sed -i 's|^device = .*|device = "{port}"\\n{buttons}|' {CONFIGURATION}""")
    configured = hall.ask(f"cat {CONFIGURATION}")
    hall.ask("systemctl enable --now boardkeeper")
    hall.begin_game()
    hall.play(4)
    before, old_pid = hall.await_moves(), hall.main_pid()

    hall.ask("dpkg -i /packages/new.deb")
    assert hall.main_pid() != old_pid and "pick-line" in hall.ask("boardkeeper help")
    assert hall.ask(f"cat {CONFIGURATION}") == configured
    assert hall.await_moves()["folder"] == before["folder"]
    hall.play(2)
    hall.await_moves()


def udev_rule(hall):
    # The rule applies to a device when it is plugged in, and to every device at the next boot.
    hall.ask("udevadm trigger --action=add --subsystem-match=tty --subsystem-match=usb-serial; udevadm settle")
    assert "ID_MM_DEVICE_IGNORE=1" in hall.ask("udevadm info /dev/ttyUSB0")
    assert hall.ask("cat /sys/bus/usb-serial/devices/ttyUSB0/latency_timer") == "1"


def sandbox(hall):
    pid = hall.main_pid()
    process = hall.ask(f"cat /proc/{pid}/status")
    for line in [r"NoNewPrivs:\s+1", r"Seccomp:\s+2", r"CapEff:\s+0+\n"]:
        assert re.search(line, process), line
    assert hall.ask(f"stat -c %U /proc/{pid}") == "boardkeeper"
    assert "Read-only" in hall.machine.run(f"nsenter -t {pid} -m touch /etc/boardkeeper/x")[1]
    # Root is refused the disk once it has joined the service's control group.
    joined = "echo $$ >/sys/fs/cgroup/system.slice/boardkeeper.service/cgroup.procs"
    assert "not permitted" in hall.machine.run(f"{joined}; head -c 1 /dev/vda")[1]
    priorities = hall.ask(f"cut -d ' ' -f 19 /proc/{pid}/task/*/stat").split()
    assert min(map(int, priorities)) == 0 < max(map(int, priorities)), priorities
    assert "200 OK" in hall.ask(
        """bash -c 'exec 3<>/dev/tcp/127.0.0.1/8064; printf "GET / HTTP/1.1\\r\\nHost: localhost\\r\\n\\r\\n" >&3; head -1 <&3'"""
    )
    hall.ask("runuser -u boardkeeper -- boardkeeper doctor")
    exposure = float(re.search(r"exposure level.*: ([\d.]+)", hall.ask("systemd-analyze security boardkeeper"))[1])
    assert exposure <= HIGHEST_EXPOSURE, exposure


def bus_policy(hall):
    hall.ask("adduser --system visitor && adduser --system arbiter && adduser arbiter boardkeeper")
    assert "playing" in hall.ask("runuser -u visitor -- boardkeeper status")
    for words in ["pause 1", "press-draw 1 white", "log 1"]:
        failed, output = hall.machine.run(f"runuser -u visitor -- boardkeeper {words}")
        assert failed and "group" in output, output
    hall.ask("runuser -u arbiter -- boardkeeper add-time 1 white 1m")
    assert "added" in hall.ask("runuser -u arbiter -- boardkeeper log 1")


def buttons(hall):
    hall.machine.press("esc")
    time.sleep(1)
    hall.play(1)
    hall.await_status(draw_offer="white")
    hall.machine.press("ret")
    assert "Black has stopped the clocks" in hall.await_status(phase="paused")["attention"]
    hall.ask("boardkeeper resume 1")


def watchdog(hall):
    pid = hall.main_pid()
    hall.ask(f"kill -STOP {pid}")
    hall.play(1)
    eventually(lambda: hall.main_pid() not in [pid, "0"], "the watchdog restarts the daemon")
    assert "Watchdog timeout" in hall.ask("journalctl -u boardkeeper")
    hall.await_moves()


def sleep_inhibitor(hall):
    def is_held():
        return "boardkeeper" in hall.ask("systemd-inhibit --list --mode=block")

    eventually(is_held, "sleep is blocked during the game")
    hall.ask("boardkeeper result 1 1-0")
    eventually(lambda: not is_held(), "sleep is allowed after the game")


def printing(hall):
    eventually(lambda: len(hall.ask("lpstat -W completed -o").splitlines()) == 3, "three sheets reach CUPS")


def cut_in_play(hall):
    """A move of the last moments may be missing from the journal, but its pieces still show it."""
    hall.play(1)
    hall.await_moves()
    black_ms = hall.status()["black_ms"]
    hall.ask("boardkeeper add-time 1 black 10m")
    hall.play(hall.rng.choice([0, 1, 2, 2]))
    time.sleep(hall.rng.choice([0.02, 0.3, 1, 4]) * hall.rng.random())
    cut_at = time.monotonic()
    hall.machine.cut_power()
    announced = [(arguments[0], at) for arguments, at in hall.signals("Moved")]
    hall.machine.boot()
    status = hall.await_status(phase="paused", connected=True)
    kept = len(status["moves"])
    assert status["moves"] == SAN[:kept] and status["black_ms"] > black_ms + 500_000, status
    assert all(ply <= kept for ply, at in announced if at < cut_at - SECONDS_TO_SYNC), (announced, status)
    if kept < hall.plies:
        hall.ask(f"boardkeeper accept-board 1 {['white', 'black'][hall.plies % 2]}")
    hall.ask("boardkeeper resume 1")
    hall.await_moves()
    from_the_pieces = sum(ply > kept for ply, _ in announced)
    return f"{len(announced)} moves announced, of which {from_the_pieces} had to be taken from the pieces"


def cut_around_a_result(hall):
    """The power goes as the result is given, as soon as it is announced, or while the sheets are made."""
    hall.machine.ask("(boardkeeper resign 1 black >/dev/null 2>&1 &)")
    moment = hall.rng.choice(["before", "announced", "announced", "printing"])
    if moment == "before":
        time.sleep(hall.rng.random())
    else:
        deadline = time.monotonic() + 60
        while not hall.signals("Finished"):
            assert time.monotonic() < deadline, "the result was not announced"
            time.sleep(0.001)
        time.sleep(3 * hall.rng.random() if moment == "printing" else 0)
    hall.machine.cut_power()
    was_announced = bool(hall.signals("Finished"))
    hall.machine.boot()
    if hall.await_status(connected=True, moves=SAN[: hall.plies])["result"] != "1-0":
        assert not was_announced, "a result that had been announced is lost"
        hall.ask("boardkeeper result 1 1-0")
    folder = hall.await_status(result="1-0")["folder"]
    eventually(lambda: not hall.machine.run(f"cd {folder} && grep 1-0 game.pgn && tail -n 1 *.pdf | grep -ac %%EOF | grep 3")[0], "the sheets")
    return "the result had been announced" if was_announced else "no result had been announced"


def cut_the_power(hall, cuts):
    for number in range(cuts):
        if number % 2 == 0:
            hall.begin_game()
            hall.play(2)
        outcome = cut_around_a_result(hall) if number % 2 else cut_in_play(hall)
        print(f"passed: power cut {number + 1}; {outcome}", flush=True)
    assert hall.ask("ls /var/lib/boardkeeper/damaged 2>/dev/null; true") == ""
    assert hall.ask("boardkeeper results --all | grep -c 1-0") == str(1 + cuts // 2)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path, help="the package of an earlier release")
    parser.add_argument("new", type=Path, help="the package to check")
    parser.add_argument("--cuts", type=int, default=20, help="how often the power is cut")
    arguments = parser.parse_args()
    root = FOLDER / "root"
    FOLDER.mkdir(parents=True, exist_ok=True)
    install_debian(root)
    (root / "packages").mkdir(exist_ok=True)
    for name in ["old", "new"]:
        shutil.copy(getattr(arguments, name), root / "packages" / f"{name}.deb")
    (FOLDER / "board").unlink(missing_ok=True)
    machine = Machine(root, FOLDER)
    hall = Hall(machine, Board(FOLDER / "board"))
    try:
        machine.boot()
        for check in [upgrade_with_a_game_in_progress, udev_rule, sandbox, bus_policy, buttons, watchdog, sleep_inhibitor, printing]:
            check(hall)
            print("passed:", check.__name__.replace("_", " "), flush=True)
        # Only the daemon's own syncs are on trial, and not those of the installation.
        hall.ask("sync")
        cut_the_power(hall, arguments.cuts)
    except AssertionError:
        if machine.qemu.poll() is None:
            print(machine.run("journalctl -b -u boardkeeper -n 40")[1])
        raise
    finally:
        if machine.qemu:
            machine.qemu.kill()


if __name__ == "__main__":
    main()
