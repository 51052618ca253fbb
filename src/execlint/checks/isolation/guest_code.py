"""The text that a container is handed to run."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from execlint.catalog.knowledge import Knowledge
from execlint.catalog.programs import PROGRAMS, SHELL
from execlint.checks.child_python import file_name, program
from execlint.checks.python_commands import is_python
from execlint.finding import Severity
from execlint.flow.calls import Given, Site
from execlint.flow.origins import trace
from execlint.flow.questions import Flow
from execlint.flow.shell_lines import FROM_FILE, Command, Word, launched, single_commands
from execlint.flow.templates import HOLE
from execlint.flow.written_files import written_to, written_under
from execlint.ir import Instruction

_CONTAINERS = Knowledge("isolation/containers")


@dataclass(frozen=True)
class Inside:
    """What lies within a container's reach."""

    flow: Flow
    files: list[Given]
    """The host's files and folders that are mounted or copied in."""
    archives: tuple[Given, ...] = ()

    def texts(self, site: Site, command: Command, image: Word | None = None) -> list[Given]:
        """Return the variable text that a command runs there. `site` gives its standard input."""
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

    def _run_by(self, site: Site, command: Command) -> Iterator[Given]:
        started = launched(command, self._is_interpreter)
        if started:
            yield from program(self.flow, site, started, self._scripts)
        elif command[0].text == HOLE:
            # A launcher takes any command too, so this is code only where a stranger chooses it.
            origin = trace(self.flow, command[0].holes).origin
            if origin.severity is Severity.CRITICAL:
                yield from command[0].holes

    def _is_interpreter(self, word: Word) -> bool:
        is_named = SHELL.fullmatch(word.text) or PROGRAMS.fits("other-interpreter", word.text)
        return bool(is_named) or is_python(self.flow, word)

    def _scripts(self, word: Word) -> list[Instruction]:
        found = [archive.value for archive in self.archives]
        for path, _ in self.files:
            found += written_to(self.flow, path) or written_under(self.flow, path, file_name(word))
        return found
