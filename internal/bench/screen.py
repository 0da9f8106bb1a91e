"""Times a full-screen program in a pseudo-terminal that answers no queries. Needs pyte.

    screen.py --until TEXT [--keys '2 j*50 G'] [--size 120x40] [--show] -- COMMAND...

Prints the time until TEXT is on screen, each key's time to the next paint, and the peak memory.
A key that paints nothing within a second is counted apart. Among the keys, until=TEXT gives the
time from the key before it until TEXT is on screen.
"""

import argparse
import fcntl
import json
import os
import pty
import select
import signal
import statistics
import struct
import sys
import termios
import time
from pathlib import Path

import pyte

KEYS = {"enter": "\r", "tab": "\t", "esc": "\x1b", "space": " ", "up": "\x1b[A", "down": "\x1b[B",
        "right": "\x1b[C", "left": "\x1b[D", "pgup": "\x1b[5~", "pgdown": "\x1b[6~"}


class Terminal:
    def __init__(self, command: list[str], columns: int, lines: int) -> None:
        self.screen = pyte.Screen(columns, lines)
        self.screen.report_device_status = self.screen.report_device_attributes = lambda *_, **__: None
        self.stream = pyte.ByteStream(self.screen)
        self.acted = self.painted = time.perf_counter()  # the start or the last key, and the last output
        self.pid, self.fd = pty.fork()
        if self.pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", lines, columns, 0, 0))
            os.execvpe(command[0], command, {**os.environ, "TERM": "xterm-256color", "LANG": "C.UTF-8"})

    def paint(self, seconds: float) -> float | None:
        """When the next output came, or None if none came in time."""
        if not select.select([self.fd], [], [], seconds)[0]:
            return None
        self.painted = time.perf_counter()
        self.stream.feed(os.read(self.fd, 1 << 20))
        return self.painted

    def wait_for(self, text: str, seconds: float) -> float:
        while time.perf_counter() < self.acted + seconds:
            if text in "\n".join(self.screen.display):
                return max(0, self.painted - self.acted)
            self.paint(0.5)
        raise TimeoutError(f"{text!r} was not on screen within {seconds} s")

    def settle(self) -> None:
        deadline = time.perf_counter() + 2
        while self.paint(0.03) and time.perf_counter() < deadline:
            pass

    def press(self, key: str) -> float | None:
        self.settle()
        self.acted = time.perf_counter()
        os.write(self.fd, KEYS.get(key, key).encode())
        arrived = self.paint(1)
        return arrived and arrived - self.acted

    def peak_mib(self) -> int:
        return int(Path(f"/proc/{self.pid}/status").read_text().split("VmHWM:")[1].split()[0]) >> 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--until", required=True)
    parser.add_argument("--keys", default="")
    parser.add_argument("--size", default="120x40")
    parser.add_argument("--show", action="store_true", help="print the last screen too")
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()

    terminal = Terminal(options.command, *map(int, options.size.split("x")))
    report: dict[str, object]
    try:
        report = {"first_frame_ms": round(1000 * terminal.wait_for(options.until, 40))}
        keys = [key for word in options.keys.split() for key, _, times in [word.partition("*")] for _ in range(int(times or 1))]
        delays = []
        for key in keys:
            if key.startswith("until="):
                report[f"{key} ms"] = round(1000 * terminal.wait_for(key.removeprefix("until="), 10))
            else:
                delays.append(terminal.press(key))
        if painted := [1000 * delay for delay in delays if delay]:
            report |= {"key_median_ms": round(statistics.median(painted), 1), "key_worst_ms": round(max(painted), 1)}
        terminal.settle()
        report |= {"keys_unpainted": delays.count(None), "peak_mib": terminal.peak_mib()}
    except OSError as error:
        report = {"error": str(error)}
    finally:
        os.kill(terminal.pid, signal.SIGKILL)
        os.waitpid(terminal.pid, 0)
    if options.show or "error" in report:
        print("\n".join(terminal.screen.display))
    print(json.dumps(report))
    sys.exit("error" in report)


if __name__ == "__main__":
    main()
