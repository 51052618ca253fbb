"""The text that a container is handed to run."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import basename

import libcst as cst

from execlint.catalog.knowledge import Knowledge
from execlint.catalog.programs import PROGRAMS, SHELL
from execlint.checks.child_python import is_python, program
from execlint.finding import Severity
from execlint.flow.calls import CallSite, Given
from execlint.flow.commands import FROM_FILE, RUNS_NEXT, Command, Word, launched, single_commands
from execlint.flow.origins import trace
from execlint.flow.questions import Flow
from execlint.flow.templates import HOLE
from execlint.flow.written_files import written_to, written_under

_CONTAINERS = Knowledge("isolation/containers")


@dataclass(frozen=True)
class Inside:
    """What lies within a container's reach."""

    flow: Flow
    files: list[Given]
    """The host's files and folders that are mounted or copied in."""
    archives: tuple[Given, ...] = ()

    def texts(self, site: CallSite, command: Command, image: Word | None = None) -> list[Given]:
        """The variable text that a command runs there. `site` gives it its standard input."""
        is_default = not command or command[0].text == FROM_FILE
        if is_default and image and _CONTAINERS.fits("python-image", image.text):
            command = [Word("python"), *command]
        found: list[Given] = []
        echoed: dict[str, list[Given]] = {}
        for single in single_commands(command):
            found += self._run_by(site, single)
            if len(single) > 2 and single[0].text in ("echo", "printf") and single[-2].text == ">":
                echoed[single[-1].text] = [hole for word in single[:-2] for hole in word.holes]
            elif started := launched(single, self._is_interpreter):
                found += [hole for word in started[1:2] for hole in echoed.get(word.text, ())]
        return found

    def _run_by(self, site: CallSite, command: Command) -> Iterator[Given]:
        started = launched(command, self._is_interpreter)
        if started:
            is_other = PROGRAMS.fits("other-interpreter", started[0].text)
            runs_next = PROGRAMS["other-runs-next"] if is_other else RUNS_NEXT.pattern
            yield from program(self.flow, site, started[1:], runs_next, self._scripts)
        elif command[0].text == HOLE:
            # A launcher takes any command too, so this is code only where a stranger chooses it.
            origin = trace(self.flow, command[0].holes).origin
            yield from command[0].holes if origin.severity is Severity.CRITICAL else ()

    def _is_interpreter(self, word: Word) -> bool:
        is_named = SHELL.fullmatch(word.text) or PROGRAMS.fits("other-interpreter", word.text)
        return bool(is_named) or is_python(self.flow, word)

    def _scripts(self, word: Word) -> list[cst.BaseExpression]:
        name = "" if HOLE in basename(word.text) else basename(word.text)
        found = [one.node for one in self.archives]
        for node, _ in self.files:
            found += written_to(self.flow, node) or written_under(self.flow, node, name)
        return found
