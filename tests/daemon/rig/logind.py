"""A stand-in for systemd-logind on the bus whose address is the argument.

Each inhibitor is a file in the folder `inhibitors`, which is removed when its holder lets go.
An inhibitor is refused if the file `refused` lists one of the things that it would block.
"""

import itertools
import os
import pathlib
import sys

import dbus
import dbus.service
from dbus.mainloop.glib import DBusGMainLoop
from gi.repository import GLib

numbers = itertools.count()


def release(lock, _condition, record):
    os.close(lock)
    record.unlink()


class Manager(dbus.service.Object):
    @dbus.service.method("org.freedesktop.login1.Manager", in_signature="ssss", out_signature="h")
    def Inhibit(self, what, who, _why, mode):
        if set(what.split(":")) & set(pathlib.Path("refused").read_text().split()):
            raise dbus.DBusException("Permission denied", name="org.freedesktop.DBus.Error.AccessDenied")
        ours, theirs = os.pipe()
        record = pathlib.Path("inhibitors", f"{what} {who} {mode} #{next(numbers)}")
        record.touch()
        GLib.io_add_watch(ours, GLib.PRIORITY_DEFAULT, GLib.IO_HUP, release, record)
        reply = dbus.types.UnixFd(theirs)
        os.close(theirs)
        return reply


bus = dbus.bus.BusConnection(sys.argv[1], mainloop=DBusGMainLoop())
manager = Manager(bus, "/org/freedesktop/login1")
name = dbus.service.BusName("org.freedesktop.login1", bus)
pathlib.Path("inhibitors").mkdir()
GLib.MainLoop().run()
