"""Generated projects of the shapes whose analysis could grow faster than their size."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

Files = dict[str, str]


class Shape(NamedTuple):
    files: Callable[[int], Files]
    size: int
    """The small size, which is also the number of sinks."""
    flags: tuple[str, ...] = ()

    def write(self, folder: Path, size: int) -> Path:
        for path, text in {"pyproject.toml": "", **self.files(size)}.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, encoding="utf-8")
        return folder


def _repeated(template: str, size: int) -> str:
    return "".join(template.replace("#", str(number)) for number in range(size))


def _rebound_frame(size: int) -> Files:
    head = 'import pandas as pd\n\ndef load():\n    return pd.read_csv("table.csv")\n\n'
    return {"app.py": head + _repeated('df = load()\ndf["a"] = df["a"].apply(eval)\n', size)}


def _subclasses(size: int) -> Files:
    base = "class Base:\n    def __init__(self, e):\n        self.e = e\n"
    one = "from .base import Base\n\nclass Kind#(Base):\n"
    one += "    def run(self):\n        return eval(self.e)\n"
    kinds = {f"kinds/kind{n}.py": one.replace("#", str(n)) for n in range(size)}
    return {"kinds/__init__.py": "", "kinds/base.py": base, **kinds}


def _methods(size: int) -> Files:
    method = "    def run#(self, text):\n        self.t = text\n        return eval(self.t)\n\n"
    return {"app.py": "class Runner:\n" + _repeated(method, size)}


def _attributes(size: int) -> Files:
    head = "class Options:\n    def __init__(self, given):\n"
    return {"app.py": head + _repeated('        self.v# = eval(given["v#"])\n', size)}


def _branches(size: int) -> Files:
    head = 'def run(kind, text):\n    if kind == "":\n        return None\n'
    return {"app.py": head + _repeated('    elif kind == "k#":\n        return eval(text)\n', size)}


def _sinks(size: int) -> Files:
    return {"app.py": "def run(text):\n" + _repeated("    v# = eval(text)\n", size)}


def _fixes(size: int) -> Files:
    one = "def read#(text):\n    return int(eval(text))\n\n"
    return {"app.py": _repeated(one, size)}


def _packages(size: int) -> Files:
    package = {
        "__init__.py": "",
        "run.py": "def run(text):\n    return eval(text)\n",
        "main.py": "from app.run import run\n\nrun(input())\n",
    }
    return {f"service{n}/app/{name}": text for n in range(size) for name, text in package.items()}


def _growing_text(size: int) -> Files:
    step = '    if k == #:\n        t = t + "#"\n    eval(t)\n'
    return {"app.py": "def f(k):\n    t = input()\n" + _repeated(step, size)}


def _table(size: int) -> Files:
    writes = _repeated('cfg["k#"] = input()\n', size)
    return {"app.py": "cfg = {}\n" + writes + _repeated('eval(cfg["k#"])\n', size)}


def _settings(size: int) -> Files:
    head = "class Options:\n    def __init__(self, cfg):\n"
    return {"app.py": head + _repeated('        self.v# = eval(cfg.get("k#"))\n', size)}


def _growing_list(size: int) -> Files:
    step = 'lines.append("x# = #")\nexec("\\n".join(lines))\n'
    return {"app.py": "lines = []\n" + _repeated(step, size)}


def _prompts(size: int) -> Files:
    return {"app.py": _repeated('text = input("#")\nprint(eval(text))\n', size)}


def _handlers(size: int) -> Files:
    step = 'try:\n    t = input()\n    v = eval(t)\nexcept ValueError:\n    t = "0"\n'
    return {"app.py": _repeated(step, size)}


def _modules(template: str, size: int) -> Files:
    """Return modules `m1.py` and on. In each, `#` is its number and `<` that of the one before."""
    return {
        f"m{number}.py": template.replace("#", str(number)).replace("<", str(number - 1))
        for number in range(1, size + 1)
    }


def _relay(size: int) -> Files:
    module = "from m< import step<\n\ndef step#(text):\n    eval(text)\n    step<(text)\n"
    start = f"from m{size} import step{size}\n\nstep{size}(input())\n"
    return {"m0.py": "def step0(text):\n    pass\n", "main.py": start, **_modules(module, size)}


def _shared_helper(size: int) -> Files:
    helper = "def clean(text):\n    return text.strip()\n"
    module = 'from helper import clean\n\ndef run#():\n    return eval(clean(input("#")))\n'
    return {"helper.py": helper, **_modules(module, size)}


def _registry(size: int) -> Files:
    registry = "COMMANDS = {}\n\ndef command(function):\n"
    registry += "    COMMANDS[function.__name__] = function\n    return function\n\n"
    registry += "def main():\n    COMMANDS[input()](input())\n"
    module = "from registry import command\n\n@command\ndef run#(text):\n    return eval(text)\n"
    return {"registry.py": registry, **_modules(module, size)}


def _shared_guard(size: int) -> Files:
    guard = 'def vet(text):\n    if "import" in text:\n        raise ValueError(text)\n'
    module = "from flask import request\nfrom guard import vet\n\ndef view#():\n"
    module += '    text = request.args["k#"]\n    vet(text)\n    return eval(text)\n'
    return {"guard.py": guard, **_modules(module, size)}


def _inheritance(size: int) -> Files:
    base = "class Kind0:\n    def __init__(self):\n        self.text = input()\n"
    module = "from m< import Kind<\n\nclass Kind#(Kind<):\n"
    module += "    def run#(self):\n        return eval(self.text)\n"
    return {"m0.py": base, **_modules(module, size)}


SHAPES = {
    "rebound-frame": Shape(_rebound_frame, 50),
    "subclasses": Shape(_subclasses, 50),
    "methods": Shape(_methods, 100),
    "attributes": Shape(_attributes, 100),
    "branches": Shape(_branches, 50),
    "sinks": Shape(_sinks, 100),
    "fixes": Shape(_fixes, 200, ("--diff",)),
    "packages": Shape(_packages, 50),
    "growing-text": Shape(_growing_text, 15),
    "table": Shape(_table, 80),
    "settings": Shape(_settings, 60),
    "growing-list": Shape(_growing_list, 30),
    "prompts": Shape(_prompts, 100),
    "handlers": Shape(_handlers, 60),
    "relay": Shape(_relay, 30),
    "shared-helper": Shape(_shared_helper, 50),
    "registry": Shape(_registry, 50),
    "shared-guard": Shape(_shared_guard, 50),
    "inheritance": Shape(_inheritance, 30),
}
