"""XEC104: the text that a command hands to a Python interpreter on this host."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from posixpath import basename

from execlint import ir
from execlint.catalog.programs import PROGRAMS, SHELL
from execlint.checks.python_commands import looks_like_script, past_options, python_on_host
from execlint.checks.runners import Feed, feeds, field_of
from execlint.checks.sinks import Sink
from execlint.finding import Origin
from execlint.flow.calls import Given, Site
from execlint.flow.commands import commands
from execlint.flow.paths import EACH, Item
from execlint.flow.questions import Flow
from execlint.flow.shell_lines import FROM_FILE, FROM_TEXT, Command, Word
from execlint.flow.steps import Step
from execlint.flow.strings import filled, texts
from execlint.flow.templates import HOLE
from execlint.flow.written_files import written_through, written_to, written_under
from execlint.ir import Instruction

Scripts = Callable[[Word], list[Instruction]]
"""Returns what the program has written to the file that a word names."""


def program_texts(flow: Flow, sink: Sink) -> list[Given]:
    """Return the values that a call which starts a process has Python run."""
    site = sink.site
    if site is None:
        return []
    found: list[Given] = []
    for command in sink_commands(flow, sink):
        if started := python_on_host(flow, command):
            found += program(flow, site, started, partial(_host_script, flow, site))
    # A message names the first, which should not be a fixed preamble or runner.
    return sorted(dict.fromkeys(found), key=lambda text: bool(ir.text_of(flow.constant(*text))))


def sink_commands(flow: Flow, sink: Sink) -> list[Command]:
    """Return the commands that a sink starts, if it starts any."""
    if sink.site is None or sink.model.takes != "command":
        return []
    return commands(flow, sink.site, sink.model.argument, *sink.model.keywords)


def file_name(word: Word) -> str:
    """Return the last part of a path, or nothing if that is not a literal."""
    return "" if HOLE in basename(word.text) else basename(word.text)


def _host_script(flow: Flow, site: Site, word: Word) -> list[Instruction]:
    found = [text for path in word.whole for text in _written_script(flow, site, path.value)]
    folder = word.holes[0].value if word.holes else site.keyword("cwd")
    if not found and folder and file_name(word):
        return written_under(flow, folder, file_name(word))
    return found


def _written_script(flow: Flow, site: Site, path: Instruction) -> list[Instruction]:
    """Return what is written to a path. Another module's writes count if it looks like a script."""
    written = written_to(flow, path)
    own = [text for text in written if text.path == site.call.path]
    return written if own == written or looks_like_script(flow, Step(path)) else own


def program(flow: Flow, site: Site, command: Command, scripts: Scripts) -> list[Given]:
    """Return the text that an interpreter runs, given the command from its name on."""
    interpreter, *arguments = command
    is_other = PROGRAMS.fits("other-interpreter", interpreter.text)
    runs_next = "other-runs-next" if is_other else "runs-next"
    words = past_options(flow, arguments, runs_next)
    if not words and any(word.is_many for word in arguments):
        return []
    if not words or words[0].text in ("-", "/dev/stdin", FROM_FILE, FROM_TEXT):
        return list(_standard_input(flow, site, arguments))
    found = _named_program(flow, site, words, scripts, runs_next)
    # After its program, `python -i` runs what it reads.
    options = arguments[: len(arguments) - len(words) + 1]
    is_interactive = any(PROGRAMS.fits("interactive", option.text) for option in options)
    if is_interactive and not is_other and not SHELL.fullmatch(interpreter.text):
        found += _standard_input(flow, site, arguments)
    return found


def _named_program(
    flow: Flow, site: Site, words: Command, scripts: Scripts, runs_next: str
) -> list[Given]:
    """Return the text that follows `-c`, or that of a script, and what that runs in turn."""
    first, *rest = words
    spellings = flow.strings(first.value) if first.text == HOLE and first.value and rest else []
    if any(PROGRAMS.fits(runs_next, text) for text in (first.text, *spellings)):
        if not rest:
            # The program is added to the list somewhere else.
            return [command.part(EACH) for command in site.argument(0, "args")]
        code = rest.pop(0)
    elif PROGRAMS.fits("runs-attached", first.text):
        code = first.cut(first.text.index("c") + 1)
    elif PROGRAMS.fits("runs-no-text", first.text):
        return []
    else:
        found = [Given(value) for value in scripts(first)]
        written = [text for given in found for text in texts(flow, given)]
        return [*found, *_run_in_turn(flow, site, written, words, scripts)]
    # A program that is written out says what it runs, whatever fills its holes.
    is_written_out = code.text.replace(HOLE, "").strip()
    written = [code.text] if is_written_out else filled(flow, code.template)
    return [*code.whole, *_run_in_turn(flow, site, written, [first, *rest], scripts)]


def _run_in_turn(
    flow: Flow, site: Site, programs: list[str], argv: Command, scripts: Scripts
) -> list[Given]:
    """Return what a program is sent and runs, as `exec(sys.stdin.read())` does."""
    found: list[Given] = []
    for feed in (feed for text in programs for feed in feeds(flow, text)):
        for sent in _sent(flow, site, feed, argv, scripts):
            found += field_of(flow, sent, feed.field)
    return found


def _sent(flow: Flow, site: Site, feed: Feed, argv: Command, scripts: Scripts) -> list[Given]:
    if feed.origin is Origin.STDIN:
        return list(_standard_input(flow, site, argv))
    if feed.origin is Origin.ENVIRONMENT and isinstance(feed.key, str):
        return [variables.part(Item(feed.key)) for variables in site.argument(None, "env")]
    if feed.origin is not Origin.CLI:
        return []
    words = argv[feed.key : feed.key + 1] if isinstance(feed.key, int) else argv[1:]
    if feed.names_file:
        return [Given(text) for word in words for text in scripts(word)]
    return [given for word in words for given in word.whole]


def _standard_input(flow: Flow, site: Site, arguments: Command) -> Iterator[Given]:
    """Yield what is redirected to a process, given as its `input` or `stdin`, or sent to it."""
    for operator, word in pairwise(arguments):
        if operator.text == FROM_TEXT:
            yield from word.holes
        elif operator.text == FROM_FILE:
            yield from map(Given, _host_script(flow, site, word))
    for given in site.argument(None, "input"):
        # What `**options` may hold counts only where it is seen to be put there.
        if not given.path or any(
            not step.path for end in flow.ends(*given) for step in end.trail()
        ):
            yield given
    stream = site.keyword("stdin")
    if stream and not PROGRAMS.lists("no-file", flow.names(stream)):
        yield from map(Given, written_to(flow, stream))
    for call in flow.method_calls(site.call, "communicate"):
        yield from call.argument(0, "input")
    for pipe in flow.members_used(site.call, "stdin"):
        yield from (
            Given(text) for alias in flow.aliases(pipe) for text in written_through(flow, alias)
        )
