"""Three hosts on this machine, in Linux namespaces. It needs root.

Each has its own address, name, processes and /tmp, and they reach only each other. The workers see
no basketry.
"""

import os
import shlex
import subprocess
import sysconfig
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.helpers import ROOT

ADDRESSES = {"driver": "10.77.0.1", "worker1": "10.77.0.2", "worker2": "10.77.0.3"}
_NAMESPACES = ("--net", "--mount", "--uts", "--pid")


class Host:
    def __init__(self, name, stack):
        """Its processes end with its first one, whose input closes however this process ends."""
        self.name = name
        command = ["unshare", *_NAMESPACES, "--kill-child", "--mount-proc", "cat"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        process = stack.enter_context(subprocess.Popen(command, **pipes))
        print(file=process.stdin, flush=True)
        assert process.stdout.readline(), "the namespaces could not be made"
        self.pid = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().strip()

    def start(self, *command, env=(), **pipes):
        entered = ["nsenter", "--target", self.pid, *_NAMESPACES, "env", "--chdir=/tmp"]
        own = {name: value for name, value in os.environ.items() if not name.startswith("SPARK_")}
        return subprocess.Popen(
            [*entered, *map(str, command)], env=own | dict(env), text=True, **pipes
        )

    def shell(self, script):
        process = self.start("bash", "-euc", script, stdout=subprocess.PIPE)
        output = process.communicate()[0]
        assert not process.returncode, script
        return output

    def path(self, name):
        """One of its files, as this process reaches it."""
        return Path(f"/proc/{self.pid}/root{name}")


class Network(dict):
    def cut_off(self, name):
        self["switch"].shell(f"ip link set {name} down")


@contextmanager
def network():
    with ExitStack() as stack:
        hosts = Network({name: Host(name, stack) for name in ("switch", *ADDRESSES)})
        hosts["switch"].shell("ip link add hub type bridge; ip link set hub up")
        for name, address in ADDRESSES.items():
            hosts["switch"].shell(
                f"ip link add {name} type veth peer name wire; ip link set {name} master hub up"
            )
            move = ["ip", "link", "set", "wire", "netns", hosts[name].pid]
            subprocess.run(["nsenter", "--target", hosts["switch"].pid, "--net", *move], check=True)
            hosts[name].shell(_setup(name, address))
        yield hosts


def _setup(name, address):
    names = "127.0.0.1 localhost\n" + "".join(f"{at} {own}\n" for own, at in ADDRESSES.items())
    root = shlex.quote(str(ROOT))
    script = f"""
        hostname {name}
        ip address add {address}/24 dev wire; ip link set wire up; ip link set lo up
        mount --bind {root} /mnt  # the project may itself be under /tmp
        mount -t tmpfs tmpfs /tmp; mkdir -p {root}; mount --bind /mnt {root}; umount /mnt
        printf %s {shlex.quote(names)} > /tmp/hosts; mount --bind /tmp/hosts /etc/hosts
    """
    own = [ROOT / "src", *Path(sysconfig.get_path("purelib")).glob("*basketry*")]
    for path in own if name != "driver" else ():
        hiding = "mount -t tmpfs tmpfs" if path.is_dir() else "mount --bind /dev/null"
        script += f"{hiding} {shlex.quote(str(path))}\n"
    return script
