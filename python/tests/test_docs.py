import re
from pathlib import Path

import pith

PAGE = (Path(__file__).parents[2] / "docs/python.md").read_text()


def test_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples, names = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL), {}
    assert examples
    for example in examples:
        exec(example, names)


def test_every_parameter_and_method_is_on_the_page():
    public = [name for name in dir(pith.VAE) if not name.startswith("_")]
    assert [name for name in public if not re.search(rf"`{name}\b", PAGE)] == []
