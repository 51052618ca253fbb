"""The README's commands check real projects, in a clone as it is."""

import re
import shlex

from checkout import CHECKOUT

README = (CHECKOUT / "README.md").read_text(encoding="utf-8")


def test_the_first_commands_work_as_they_are_written(workspace, monkeypatch):
    monkeypatch.chdir(CHECKOUT)
    own_source, sample = re.findall(r"\.venv/bin/execlint (.+)", README)[:2]
    done = workspace.cli(*shlex.split(own_source))
    assert done.status == 0, done.out + done.err
    assert re.search(r"No findings in \d{3,} files", done.out)
    shown = README.partition("```text\n")[2].partition("```")[0]
    assert workspace.cli(*shlex.split(sample)).out.startswith(shown)
