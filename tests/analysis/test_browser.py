"""Opens reports in headless Chromium. Usage: test_browser.py SAMPLE_REPORTS

Exits with 77, for a skipped test, if there is no Chromium on PATH or in PITH_CHROMIUM.
"""

import html
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHROMIUM = (
    os.environ.get("PITH_CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
)
MODEL = "</title><script>document.title=1</script>" + "m" * 80
DATA = 'R&D &lt; "x" <img src=missing.png>'
LABEL = "<script>label</script>" + "l" * 80
COLUMN = "<script>a & b</script>größe" + "c" * 80


def inspect_reports(folder):
    subprocess.run(
        [Path(sys.argv[1]).resolve(), MODEL, DATA, LABEL, COLUMN], cwd=folder, check=True
    )
    harness = Path(shutil.copy(Path(__file__).with_name("browser.html"), folder))
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--allow-file-access-from-files",
        f"--user-data-dir={folder}/profile",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
    ]
    command = [CHROMIUM, *flags, "--dump-dom", harness.as_uri()]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=False)
    results = re.search(r'<pre id="results">(.+?)</pre>', run.stdout, re.DOTALL)
    assert results, run.stderr
    return json.loads(html.unescape(results[1]))


class Browser(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.mkdtemp()
        cls.addClassCleanup(shutil.rmtree, folder, ignore_errors=True)
        cls.pages = inspect_reports(folder)
        assert len(cls.pages) == 4

    def test_names_appear_as_text(self):
        for page in self.pages:
            self.assertEqual(page["scripts"], 0)
            self.assertIn(MODEL, page["title"])
            for name in [MODEL, DATA, LABEL, "<b>&amp;"] + [COLUMN] * ("table" in page["name"]):
                self.assertIn(name, page["text"], page["name"])

    def test_nothing_is_fetched(self):
        for page in self.pages:
            self.assertEqual(page["fetched"], [])
            self.assertEqual(set(page["addresses"]), {"data:"})
            self.assertNotRegex(page["styles"], r"url\(|@import")

    def test_pictures_and_charts_show(self):
        for page in self.pages:
            self.assertEqual(bool(page["imageWidths"]), "images" in page["name"])
            self.assertNotIn(0, page["imageWidths"])
            self.assertGreater(min(page["plotHeights"]), 50)

    def test_nothing_overflows(self):
        for page in self.pages:
            self.assertEqual(page["overflow"], 0, page["name"])
            self.assertEqual(page["stickingOut"], [], page["name"])


if __name__ == "__main__":
    if not CHROMIUM:
        sys.exit(77)
    unittest.main(argv=sys.argv[:1])
