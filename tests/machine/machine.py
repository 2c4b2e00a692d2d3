"""Debian in qemu, with a shell on one serial port and the daemon's D-Bus signals on another."""

import json
import re
import shutil
import socket
import subprocess
import threading
import time

PACKAGES = "linux-image-amd64,systemd,systemd-sysv,udev,dbus,polkitd,adduser,e2fsprogs,kmod,cups-daemon,cups-client"
FILES = {
    # Under emulation, the usual initramfs takes longer to unpack than the rest of the boot.
    "etc/initramfs-tools/conf.d/small": "MODULES=list\n",
    "etc/fstab": "/dev/vda / ext4 defaults 0 1\n",
    "usr/local/bin/test-shell": """#!/bin/sh
exec <>/dev/ttyS1 >&0 2>&0
stty raw -echo
echo "@@ 0"
while read -r line; do
    sh -c "$line" </dev/null
    printf '\\n@@ %s\\n' $?
done
""",
    "etc/systemd/system/test-shell.service": "[Unit]\nAfter=dbus.service\n[Service]\nExecStart=/bin/sh /usr/local/bin/test-shell\n",
    "etc/systemd/system/test-signals.service": """[Unit]
After=dbus.service
Before=boardkeeper.service
[Service]
ExecStart=busctl monitor --json=short --match type=signal,interface=org.boardkeeper.Board1
StandardOutput=file:/dev/ttyS2
""",
    "etc/systemd/system/multi-user.target.d/test.conf": "[Unit]\nWants=test-shell.service test-signals.service\n",
}


def eventually(look, what, seconds=120):
    """Calls `look` until it returns something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (seen := look()):
        assert time.monotonic() < deadline, f"this did not happen within {seconds} s: {what}"
        time.sleep(0.2)
    return seen


def install_debian(root):
    """Installs Debian into the folder `root`, unless that has been done."""
    if root.exists():
        return
    extra, unfinished = root.with_name("extra"), root.with_name("unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    for name, text in FILES.items():
        (extra / name).parent.mkdir(parents=True, exist_ok=True)
        (extra / name).write_text(text)
    release = re.search(r"VERSION_CODENAME=(\w+)", open("/etc/os-release").read())[1]
    hooks = [
        f"--setup-hook=sync-in {extra} /",
        '--customize-hook=printf "virtio_pci\\nvirtio_blk\\next4\\n" >>"$1/etc/initramfs-tools/modules"',
        '--customize-hook=chroot "$1" update-initramfs -u',
    ]
    subprocess.run(["mmdebstrap", "--variant=minbase", f"--include={PACKAGES}", *hooks, release, unfinished], check=True)
    unfinished.rename(root)


class Machine:
    def __init__(self, root, folder):
        self.root, self.folder = root, folder
        self.disk, self.unsynced = folder / "disk.raw", folder / "unsynced.qcow2"
        self.qemu = None
        # Each signal that has left the machine since it booted, as its name, its arguments and its time.
        self.signals = []
        subprocess.run(["mke2fs", "-q", "-F", "-t", "ext4", "-d", root, self.disk, "3G"], check=True, capture_output=True)

    def boot(self):
        # qemu keeps a new qcow2 file's tables in its memory until the guest flushes. So killing it loses what a
        # disk's own cache would lose, as well as the guest's page cache.
        overlay = ["create", "-q", "-f", "qcow2", "-o", "cluster_size=4096", "-b", self.disk, "-F", "raw", self.unsynced]
        subprocess.run(["qemu-img", *overlay], check=True)
        listeners = {name: self.listen(name) for name in ["shell", "signals", "qmp"]}
        options = f"""
            -accel tcg -m 1024 -display none -nic none -no-reboot
            -kernel {next(self.root.glob("boot/vmlinuz-*"))} -initrd {next(self.root.glob("boot/initrd.img-*64"))}
            -drive file={self.unsynced},if=virtio,cache=writeback
            -serial file:{self.folder}/console.log -serial unix:{self.folder}/shell -serial unix:{self.folder}/signals
            -qmp unix:{self.folder}/qmp -chardev socket,id=board,path={self.folder}/board
            -device qemu-xhci -device usb-serial,chardev=board -device usb-kbd
        """
        kernel = ["-append", "root=/dev/vda console=ttyS0 quiet mitigations=off"]
        with open(self.folder / "qemu.log", "w") as log:
            self.qemu = subprocess.Popen(["qemu-system-x86_64", *options.split(), *kernel], stderr=log)
        self.shell, signals, self.qmp = (self.accept(listener) for listener in listeners.values())
        self.signals = []
        self.listening = threading.Thread(target=self.collect, args=[signals], daemon=True)
        self.listening.start()
        self.qmp.readline()
        self.tell_qemu("qmp_capabilities")
        self.reply()

    def cut_power(self):
        self.qemu.kill()
        self.qemu.wait()
        self.listening.join()
        subprocess.run(["qemu-img", "commit", "-q", self.unsynced], check=True)

    def run(self, command):
        """Runs a shell command as root, and returns its exit status and its output."""
        self.shell.write(command + "\n")
        self.shell.flush()
        return self.reply()

    def ask(self, command):
        status, output = self.run(command)
        assert status == 0, f"`{command}` failed: {output}"
        return output

    def press(self, key):
        self.tell_qemu("send-key", keys=[{"type": "qcode", "data": key}])

    def tell_qemu(self, command, **arguments):
        self.qmp.write(json.dumps({"execute": command, "arguments": arguments}) + "\n")
        self.qmp.flush()
        while "event" in (reply := json.loads(self.qmp.readline())):
            pass
        assert "return" in reply, reply

    def listen(self, name):
        (self.folder / name).unlink(missing_ok=True)
        return socket.create_server(str(self.folder / name), family=socket.AF_UNIX)

    def accept(self, listener):
        with listener:
            listener.settimeout(30)
            connection, _ = listener.accept()
        connection.settimeout(600)
        return connection.makefile("rw", errors="replace")

    def reply(self):
        lines = []
        while not (line := self.shell.readline()).startswith("@@ "):
            assert line, f"the machine has stopped; see {self.folder}/console.log"
            lines.append(line)
        return int(line.split()[1]), "".join(lines).strip()

    def collect(self, lines):
        try:
            for line in lines:
                if line.endswith("}\n"):
                    signal = json.loads(line)
                    self.signals.append((signal["member"], signal["payload"]["data"], time.monotonic()))
        except OSError:
            pass
