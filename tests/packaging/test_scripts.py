"""The set-up scripts: downloads from a loopback server, and installs with a stand-in for apt."""

import gzip
import http.server
import os
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
MNIST = os.environ.get("PITH_MNIST_DIR")
FIRST = "train-images-idx3-ubyte.gz"
OTHER_DATA = gzip.compress(bytes(range(256)) * 40)


class Mirror(http.server.BaseHTTPRequestHandler):
    """Serves /BEHAVIOUR/FILE."""

    def do_GET(self):
        _, behaviour, name = self.path.split("/")
        self.server.requests.append(self.path)
        if behaviour == "missing":
            self.send_error(404)
            return
        if behaviour == "good":
            body = Path(MNIST, name).read_bytes()
        else:
            body = {"page": b"<html>Busy</html>", "other": OTHER_DATA}.get(
                behaviour, OTHER_DATA[:99]
            )
        self.send_response(200)
        self.send_header("Content-Length", str(len(body) + (behaviour == "dropped")))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class ScriptTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="pith test ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_with(self, command, **variables):
        environment = {**os.environ, "LC_ALL": "C", **variables}
        return subprocess.run(command, env=environment, capture_output=True, text=True)


class FetchMnist(ScriptTest):
    def fetch(self, *behaviours):
        with http.server.HTTPServer(("127.0.0.1", 0), Mirror) as server:
            server.requests = self.requests = []
            threading.Thread(target=server.serve_forever, args=(0.01,)).start()
            mirrors = " ".join(f"http://127.0.0.1:{server.server_port}/{b}" for b in behaviours)
            try:
                command = [SCRIPTS / "fetch-mnist", self.folder]
                return self.run_with(command, PITH_MNIST_MIRRORS=mirrors, no_proxy="*")
            finally:
                server.shutdown()

    def test_a_bad_download_is_named_and_not_kept(self):
        causes = {
            "missing": "404",
            "page": "not a gzip file",
            "short": "cut off",
            "dropped": r"curl: \(18\)",
            "other": "checksum",
        }
        for behaviour, cause in causes.items():
            with self.subTest(behaviour):
                result = self.fetch(behaviour)
                self.assertEqual(result.returncode, 1)
                self.assertRegex(result.stderr, f"{FIRST}: .*{cause}")
                self.assertEqual(list(self.folder.iterdir()), [])

    @unittest.skipUnless(MNIST, "PITH_MNIST_DIR is not set")
    def test_the_next_mirror_is_tried_and_only_damaged_files_are_fetched_again(self):
        self.assertEqual(self.fetch("page", "good").returncode, 0)
        self.assertEqual(len(list(self.folder.iterdir())), 4)
        (self.folder / FIRST).write_bytes(OTHER_DATA)
        self.assertEqual(self.fetch("good").returncode, 0)
        self.assertEqual(self.requests, [f"/good/{FIRST}"])
        self.assertTrue((self.folder / FIRST).read_bytes() == Path(MNIST, FIRST).read_bytes())


class InstallPackages(ScriptTest):
    def install(self, user, packages):
        """The calls of sudo and apt-get, on a system where only `present` is installed."""
        programs = {
            "id": f"echo {user}",
            "dpkg-query": "case $4 in present) echo installed;; removed) echo not-installed;; esac",
            "sudo": 'echo sudo >>"$LOG"; exec "$@"',
            "apt-get": 'echo "apt-get $*" >>"$LOG"',
        }
        for name, text in programs.items():
            (self.folder / name).write_text(f"#!/bin/sh\n{text}\n")
            (self.folder / name).chmod(0o755)
        log = self.folder / "log"
        log.write_text("")
        result = self.run_with(
            ["bash", "-c", f'source "$0" && install_packages {packages}', SCRIPTS / "common.sh"],
            PATH=f"{self.folder}:{os.environ['PATH']}",
            LOG=str(log),
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        return log.read_text().splitlines()

    def test_nothing_runs_when_nothing_is_missing(self):
        self.assertEqual(self.install(1000, "present"), [])

    def test_only_missing_packages_are_installed(self):
        calls = self.install(0, "absent present removed")
        self.assertNotIn("sudo", calls)
        self.assertRegex(calls[-1], "install .* absent removed$")

    def test_a_user_goes_through_sudo(self):
        self.assertEqual(self.install(1000, "absent")[::2], ["sudo", "sudo"])


if __name__ == "__main__":
    unittest.main()
