"""Hosts on one machine, joined by a network with delay and loss. Each is a network namespace, which needs root."""

import ctypes
import fcntl
import math
import os
import random
import select
import socket
import struct
import subprocess
import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor

CLONE_NEWUTS, CLONE_NEWNET = 0x4000000, 0x40000000
TUNSETIFF, IFF_TUN_NO_PI = 0x400454CA, 0x1001


class Host:
    """Namespaces belong to a thread, and the processes that it starts inherit them. They end with the last of those."""

    def __init__(self, number):
        self.address = f"10.77.0.{number}"
        self._thread = ThreadPoolExecutor(1)
        self._processes = []
        self._thread.submit(self._enter, number).result()

    def _enter(self, number):
        if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNET | CLONE_NEWUTS) != 0:
            raise OSError(ctypes.get_errno(), "cannot make a network namespace")
        socket.sethostname(f"host{number}")
        self.thread_id = threading.get_native_id()
        self.link = os.open("/dev/net/tun", os.O_RDWR)
        fcntl.ioctl(self.link, TUNSETIFF, struct.pack("16sH22x", b"net0", IFF_TUN_NO_PI))
        setup = f"link set lo up\naddress add {self.address}/24 dev net0\nlink set net0 mtu 9000 up\n"
        subprocess.run(["ip", "-batch", "-"], input=setup, text=True, check=True)

    def start(self, *command, **options):
        process = self._thread.submit(subprocess.Popen, list(map(str, command)), text=True, **options).result()
        self._processes.append(process)
        return process

    def close(self):
        for process in self._processes:
            with process:
                process.kill()
        os.close(self.link)
        self._thread.shutdown()


class Network:
    """Passes packets between its hosts. `delay` is in seconds, each way. It is cut after `byte_limit`."""

    def __init__(self, hosts):
        self.hosts = [Host(number + 1) for number in range(hosts)]
        self.delay = self.loss = 0.0
        self.bytes_passed = 0
        self.byte_limit = math.inf
        self._is_open = True
        self._relay = threading.Thread(target=self._pass_packets)
        self._relay.start()

    def _pass_packets(self):
        links = {socket.inet_aton(host.address): host.link for host in self.hosts}
        chance = random.Random(1)
        under_way = deque()
        while self._is_open:
            pause = max(under_way[0][0] - time.monotonic(), 0) if under_way else 0.05
            for link in select.select(links.values(), [], [], pause)[0]:
                packet = os.read(link, 65536)
                if packet[16:20] in links and chance.random() >= self.loss and self.bytes_passed < self.byte_limit:
                    under_way.append((time.monotonic() + self.delay, packet))
            while under_way and under_way[0][0] <= time.monotonic():
                packet = under_way.popleft()[1]
                self.bytes_passed += os.write(links[packet[16:20]], packet)

    def mpirun(self, folder):
        """Returns the start of a command for the first host, which runs one rank on each host."""
        agent = folder / "remote-shell"
        cases = "".join(f"{host.address}) id={host.thread_id};; " for host in self.hosts)
        agent.write_text(
            f"#!/bin/sh\ncase $1 in {cases}esac\nshift\nns=/proc/{os.getpid()}/task/$id/ns\n"
            'exec nsenter --net=$ns/net --uts=$ns/uts sh -c "$*"\n'
        )
        agent.chmod(0o755)
        hosts = ",".join(host.address for host in self.hosts)
        settings = f"--mca plm_rsh_agent {agent} --mca plm_rsh_no_tree_spawn 1 --mca pml ob1 --mca btl tcp,self"
        return f"mpirun --allow-run-as-root --bind-to none --host {hosts} {settings}".split()

    def close(self):
        self._is_open = False
        self._relay.join()
        for host in self.hosts:
            host.close()
