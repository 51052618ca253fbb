"""Decides when to check, and keeps the analysis in a worker process that it can replace."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from operator import methodcaller
from pathlib import Path
from typing import Any, NamedTuple

from pygls.uris import to_fs_path

from execlint.engine.discovery.buffers import Buffer
from execlint.engine.running.workers import Lost, Pool
from execlint.errors import internal_failure
from execlint.server.documents import Document, Documents
from execlint.server.sessions import Place, Report, Work, not_analysed, serve

PAUSE = 0.02
"""Seconds without an edit before a check starts."""
LONG_PAUSE = 0.3
"""The same, before the sinks in the rest of a large project are looked at."""
SMALL_COST = 25
"""Up to this much work on those is done before anything is shown."""
SECONDS_PER_FILE = 30.0


class Snapshot(NamedTuple):
    """Documents as they were when they were checked, and what was found. Both are by URI."""

    documents: Mapping[str, Document]
    reports: Mapping[str, Report]


class _WorkerLostError(Exception):
    """It died or stalled on what it was last asked."""


class _WorkerGoneError(Exception):
    """It had worked well, and may have been ended from outside."""


class Checker:
    def __init__(self, documents: Documents, show: Callable[[Snapshot], None]) -> None:
        self._documents, self._show = documents, show
        self._pool: Pool | None = None
        self._has_worked = False
        self._sent: dict[str, Buffer] = {}
        self._given_up: dict[Place, str] = {}
        """The files whose analysis killed or stalled a worker."""
        self._refused: dict[str, tuple[Buffer, str]] = {}
        """The documents whose text did so as soon as it was read."""
        self._places: dict[str, Place] = {}
        self._folders: Sequence[str] = ()
        self._disk_may_differ = True
        self._changed, self._is_current = asyncio.Event(), asyncio.Event()
        self._is_current.set()
        self._latest = Snapshot({}, {})

    def note_edit(self) -> None:
        self._is_current.clear()
        self._changed.set()

    def note_disk(self, folders: Sequence[str]) -> None:
        """Any file may have been written, added or removed."""
        self._folders, self._disk_may_differ = folders, True
        self.note_edit()

    async def current(self) -> Snapshot:
        """Waits until the documents as they now are have been checked."""
        await self._is_current.wait()
        return self._latest

    async def run(self) -> None:
        self._start()
        while True:
            await self._changed.wait()
            self._changed.clear()
            if not await self._is_quiet_for(PAUSE):
                continue
            documents = self._documents.snapshot()
            try:
                await self._check(documents)
            except _WorkerGoneError:
                self.note_edit()
            except _WorkerLostError as lost:
                # No one file is to blame, so trying again has to wait for the next change.
                self._fail(documents, str(lost))
            except Exception as error:
                self._fail(documents, internal_failure(error))

    def stop(self) -> None:
        if self._pool:
            self._pool.__exit__(None, None, None)
        self._pool, self._sent = None, {}
        self._has_worked, self._disk_may_differ = False, True

    def _start(self) -> Pool:
        if self._pool is None:
            self._pool = Pool(1)
            self._pool.expect_analysis()
        return self._pool

    async def _is_quiet_for(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._changed.wait(), seconds)
        return not self._changed.is_set()

    async def _check(self, documents: dict[str, Document]) -> None:
        """It ends early at the next change. What it did so far is kept."""
        if not await self._send(documents):
            return
        work: Work = await self._call("refresh", self._given_up)
        if not await self._analyse(work.urgent):
            return
        if work.cost > SMALL_COST:
            await self._report(documents)
            if not await self._is_quiet_for(LONG_PAUSE):
                return
        if await self._analyse(work.others):
            await self._report(documents)
            self._has_worked = True

    async def _send(self, documents: dict[str, Document]) -> bool:
        for uri in self._sent.keys() - documents.keys():
            del self._sent[uri]
            await self._call("close", uri)
        if self._disk_may_differ:
            self._disk_may_differ = False
            await self._call("expect_changes_on_disk", self._folders)
        buffers = {uri: one.buffer for uri, one in documents.items()}
        self._refused = {
            uri: one for uri, one in self._refused.items() if buffers.get(uri) == one[0]
        }
        for uri, buffer in buffers.items():
            if uri in self._refused or self._sent.get(uri) == buffer:
                continue
            if uri in self._sent and uri in self._places:
                self._given_up.pop(self._places[uri], None)
            try:
                await self._call("set_text", uri, _file_of(uri), buffer, limit=SECONDS_PER_FILE)
            except _WorkerLostError as lost:
                self._refused[uri] = buffer, str(lost)
                self.note_edit()
                return False
            self._sent[uri] = buffer
        return True

    async def _analyse(self, places: list[Place]) -> bool:
        for place in places:
            if self._changed.is_set():
                break
            try:
                await self._call("analyse", place, limit=SECONDS_PER_FILE)
            except _WorkerLostError as lost:
                self._given_up[place] = str(lost)
                self.note_edit()
        return not self._changed.is_set()

    async def _report(self, documents: dict[str, Document]) -> None:
        reports: dict[str, Report] = await self._call("reports")
        self._places = {uri: one.place for uri, one in reports.items()}
        refused = {uri: _unchecked(uri, reason) for uri, (_, reason) in self._refused.items()}
        self._deliver(documents, reports | refused)

    def _fail(self, documents: dict[str, Document], reason: str) -> None:
        self._deliver(documents, {uri: _unchecked(uri, reason) for uri in documents})

    def _deliver(self, documents: dict[str, Document], reports: dict[str, Report]) -> None:
        if not self._changed.is_set():
            self._latest = Snapshot(documents, reports)
            self._is_current.set()
            self._show(self._latest)

    async def _call(self, method: str, *arguments: object, limit: float | None = None) -> Any:
        """A method of the worker's `Sessions`."""
        error: type[Exception] = _WorkerGoneError if self._has_worked else _WorkerLostError
        try:
            answers = self._start().answers(serve, [methodcaller(method, *arguments)])
            [(_, answer)] = await asyncio.wait_for(asyncio.to_thread(list, answers), limit)
        except TimeoutError:
            error = _WorkerLostError
            answer = Lost(f"its analysis took over {limit:g} seconds and was stopped")
        except OSError as refusal:
            answer = Lost(f"no process could be started to analyse it ({refusal.strerror})")
        if isinstance(answer, Lost):
            self.stop()
            raise error(answer.reason)
        return answer


def _file_of(uri: str) -> str | None:
    try:
        return to_fs_path(uri)
    except ValueError:
        return None


def _unchecked(uri: str, reason: str) -> Report:
    return not_analysed(Place(Path(), "", uri), reason)
