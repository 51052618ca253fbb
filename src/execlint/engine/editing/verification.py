"""`replace --verify`: finds the replacements under which a command still passes."""

from __future__ import annotations

import os
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from execlint.engine.editing.patching import Change, write_all
from execlint.engine.editing.probes import with_probe
from execlint.engine.editing.replacement_plan import ReplacementPlan, replacement_of
from execlint.engine.interruptions import uninterrupted
from execlint.errors import UsageError
from execlint.finding import Finding

WIDER = {
    "cast": ("literal", "rule", "container"),
    "json": ("literal", "rule", "container"),
    "literal": ("rule", "container"),
    "arithmetic": ("rule", "container"),
    "lookup": ("call", "container"),
    "call": ("container",),
    "rule": ("container",),
}
"""The remedies that take more of Python than each, narrowest first."""
TAIL_LINES = 20
_TAIL_BYTES = 8_000
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 3

Group = tuple[Finding, ...]
"""Calls that move together."""


class Run(NamedTuple):
    status: int
    tail: list[str]
    """The last lines that the command printed."""


@dataclass
class Verdicts:
    kept: list[Finding] = field(default_factory=list)
    """Each with the remedy that passed."""
    reached: set[Finding] = field(default_factory=set)
    is_reach_known: bool = True
    """False if the command failed with probes in the code, and so may have stopped early."""
    failures: dict[tuple[str, int, int], dict[str, Run]] = field(default_factory=dict)
    """For the place of each call, the run that failed under each remedy."""
    runs: int = 0


def place_of(finding: Finding) -> tuple[str, int, int]:
    return finding.path, finding.line, finding.column


class Verifier:
    """Between runs, and after any way out, the files are as they were found."""

    def __init__(
        self,
        command: str,
        plan: Callable[[Iterable[Finding]], ReplacementPlan],
        with_remedy: Callable[[str], Sequence[Finding]] | None,
        say: Callable[[str], None],
    ) -> None:
        """`with_remedy` gives the findings as they are with another remedy, if one may be tried."""
        self._command, self._plan, self._with_remedy, self._say = command, plan, with_remedy, say
        self._verdicts = Verdicts()

    def verify(self, proposed: ReplacementPlan) -> tuple[ReplacementPlan, Verdicts | None]:
        """Return the plan of the calls that pass, which leaves all the others.

        Raises `UsageError` if the command fails on the code as it is.
        """
        guesses = self._guesses([finding for finding, _ in proposed.left])
        if not proposed.replaced and not guesses:
            return proposed, None
        self._find_passing([*proposed.replaced, *guesses])
        verdicts, guessed = self._verdicts, set(map(place_of, guesses))
        plan = self._plan(
            call
            for call in verdicts.kept
            if call in verdicts.reached or place_of(call) not in guessed
        )
        kept = set(map(place_of, plan.replaced))
        for finding, reason in [*proposed.left, *((call, "") for call in proposed.replaced)]:
            if failed := verdicts.failures.get(place_of(finding)):
                reason = f"the command fails with {' and with '.join(failed)}"
            if place_of(finding) not in kept:
                plan.left.append((finding, reason))
        plan.left.sort(key=lambda left: place_of(left[0]))
        return plan, verdicts

    def _guesses(self, left: Iterable[Finding]) -> list[Finding]:
        """Return the calls that are left only for an unclear purpose, which tests can settle."""
        narrow = [call for call in left if _remedy(call) in WIDER]
        guesses = [self._with(_remedy(call), (call,)) for call in narrow]
        return [call for calls in guesses for call in calls]

    def _with(self, remedy: str, group: Group) -> list[Finding]:
        """Return the calls as they are replaced with a remedy, or none if that cannot be done."""
        places = set(map(place_of, group))
        findings = self._with_remedy(remedy) if self._with_remedy else ()
        calls = [call for call in findings if place_of(call) in places]
        return [] if self._plan(calls).left else calls

    def _find_passing(self, findings: Sequence[Finding]) -> None:
        first = self._run([], "on the code as it is")
        if first.status:
            for line in first.tail:
                self._say(f"  | {line}")
            raise UsageError(
                f"nothing was replaced: the command fails as it is, with status {first.status}"
            )
        verdicts = self._verdicts
        if self._passes_with_probes(findings):
            verdicts.kept = list(findings)
            return
        self._keep_passing(_groups(findings), is_suspect=True)
        if verdicts.kept:
            verdicts.is_reach_known = self._passes_with_probes(verdicts.kept)

    def _keep_passing(self, groups: Sequence[Group], is_suspect: bool = False) -> None:
        """Add to the kept calls those of `groups` that pass, halving them on each failure."""
        if len(groups) == 1:
            self._try_remedies(groups[0])
        elif is_suspect or self._try([call for group in groups for call in group]).status:
            middle = len(groups) // 2
            self._keep_passing(groups[:middle])
            self._keep_passing(groups[middle:])

    def _try_remedies(self, group: Group) -> None:
        for calls in self._candidates(group):
            run = self._try(calls)
            if not run.status:
                return
            for call in calls:
                self._verdicts.failures.setdefault(place_of(call), {})[_remedy(call)] = run

    def _candidates(self, group: Group) -> Iterator[Sequence[Finding]]:
        """Yield the calls with their own remedy, and then with each wider one that fits them."""
        yield group
        for remedy in WIDER.get(_remedy(group[0]), ()):
            if calls := self._with(remedy, group):
                yield calls

    def _try(self, calls: Sequence[Finding]) -> Run:
        """Run the command with these calls replaced too, and keep them if it passes."""
        first = calls[0]
        which = f"{first.path}:{first.line} in the {_remedy(first)} remedy"
        which += f", and {len(calls) - 1} more" if len(calls) > 1 else ""
        run = self._run([*self._verdicts.kept, *calls], f"with {which}")
        if not run.status:
            self._verdicts.kept += calls
        return run

    def _passes_with_probes(self, calls: Sequence[Finding]) -> bool:
        """Run the command with each call made to leave a mark, and note those that were reached."""
        with tempfile.TemporaryDirectory(prefix="execlint-") as folder:
            marks = {call: Path(folder, str(number)) for number, call in enumerate(calls)}
            count = f"{len(calls)} calls" if len(calls) > 1 else "the call"
            run = self._run(with_probe(marks), f"with {count} replaced, to see what it reaches")
            self._verdicts.reached = {call for call, mark in marks.items() if mark.exists()}
        return not run.status

    def _run(self, calls: Sequence[Finding], what: str) -> Run:
        plan = self._plan(calls)
        if plan.left:
            finding, reason = plan.left[0]
            raise UsageError(f"nothing was replaced: {finding.path}:{finding.line}: {reason}")
        self._verdicts.runs += 1
        self._say(f"run {self._verdicts.runs}: {what}")
        with uninterrupted() as signals, _applied(list(plan.changes.values())):
            run = _run_command(self._command, signals)
        self._say(f"  failed with status {run.status}" if run.status else "  passed")
        return run


def _remedy(finding: Finding) -> str:
    return finding.remedy.id if finding.remedy else ""


def _groups(findings: Iterable[Finding]) -> list[Group]:
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        edits = frozenset(replacement_of(finding).edits)
        groups.setdefault((finding.path, edits), []).append(finding)
    return [tuple(group) for group in groups.values()]


@contextmanager
def _applied(changes: Sequence[Change]) -> Iterator[None]:
    """Write the changes for the block. What another program wrote meanwhile is set aside."""
    write_all(changes)
    try:
        yield
    finally:
        copies = [copy for change in changes if (copy := _set_aside(change))]
        for change in reversed(changes):
            change.undo()
    if copies:
        raise UsageError(
            "nothing was replaced: a file was edited while the command ran. "
            f"It is back as it was, and the edited text is in {', '.join(map(str, copies))}"
        )


def _set_aside(change: Change) -> Path | None:
    with suppress(FileNotFoundError):
        if (found := change.file.read_bytes()) != change.after:
            copy = change.file.with_name(f"{change.file.name}.{os.urandom(4).hex()}.edited")
            copy.write_bytes(found)
            return copy
    return None


def _run_command(command: str, signals: Sequence[int]) -> Run:
    """Run it in the shell until it ends, or until `signals` has one."""
    # Bytecode goes by size and whole seconds, so one trial could be given another's.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            command,
            shell=True,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env=environment,
            start_new_session=True,
        )
        while process.returncode is None and not signals:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
        if process.returncode is None:
            _stop(process)
        output.seek(max(output.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
        lines = output.read().decode(errors="replace").splitlines()
    return Run(process.wait(), lines[-TAIL_LINES:])


def _stop(process: subprocess.Popen[bytes]) -> None:
    """End the command and all that it started, with time to clean up first."""
    if os.name != "posix":
        process.kill()
        return
    for number in (signal.SIGINT, signal.SIGKILL):
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, number)
            process.wait(_GRACE_SECONDS)
