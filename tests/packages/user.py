"""Someone with a new account, a display, and no program on their PATH: no Python either."""

import json
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

PATIENCE = 90  # seconds


@contextmanager
def x_server():
    """A real one: Qt's offscreen platform would load none of the libraries at stake."""
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1366x768x24"]
    with subprocess.Popen([*command, "-noreset"], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


class User:
    def __init__(self, command, home, display):
        self.command, self.home = command, home
        environment = {"HOME": str(home), "PATH": "/nowhere", "DISPLAY": display, "LANG": "C.UTF-8"}
        self.options = {"cwd": home, "env": environment, "stdin": subprocess.DEVNULL, "text": True}

    def run(self, *arguments):
        command = [*self.command, *arguments]
        done = subprocess.run(command, capture_output=True, timeout=PATIENCE, **self.options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *arguments):
        return [json.loads(line) for line in self.run(*arguments, "--json").splitlines()]

    @contextmanager
    def window(self, *paths):
        """Also checks that it quits when asked, with no fault logged or printed."""
        printed = self.home / "printed.txt"
        with printed.open("w") as file:
            process = subprocess.Popen([*self.command, *paths], stderr=file, **self.options)
        try:
            window = Window(process, self.options["env"]["DISPLAY"])
            window.wait_until(window.ids)
            yield window
            assert len(window.ids()) == 1
            window.press("ctrl+q")
            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()
            process.wait()
            print(printed.read_text())
        assert "Traceback" not in printed.read_text()
        assert [log.read_text() for log in self.home.rglob("genredesk.log")] == []


class Window:
    def __init__(self, process, display):
        self._process, self._display = process, display

    def ids(self):
        """Of the main window and any dialogs."""
        return self._xdotool("search", "--onlyvisible", "--class", "GenreDesk").split()

    def press(self, *keys):
        self._xdotool("windowfocus", "--sync", max(self.ids(), key=int))
        self._xdotool("key", "--delay", "300", *keys)

    def type(self, text):
        self._xdotool("windowfocus", "--sync", max(self.ids(), key=int))
        self._xdotool("type", "--delay", "50", text)

    def has_loaded(self, library):
        return library in Path(f"/proc/{self._process.pid}/maps").read_text()

    def has_workers(self):
        for children in Path(f"/proc/{self._process.pid}/task").glob("*/children"):
            with suppress(OSError):  # threads and workers come and go
                for child in children.read_text().split():
                    if "--multiprocessing-fork" in Path(f"/proc/{child}/cmdline").read_text():
                        return True
        return False

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert self._process.poll() is None, "the window has closed"
            assert time.monotonic() < deadline
            time.sleep(0.2)

    def _xdotool(self, *arguments):
        command = ["env", f"DISPLAY={self._display}", "xdotool", *arguments]
        return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE).stdout
