"""The model format, a team's own models, and the models that ship."""

import json
import re
import tomllib

import pytest
from marked import FIXTURES, SINGLE_FILES, analysed, files_of

from execlint.catalog.location import RULES
from execlint.catalog.models import MODEL_KINDS, Models, parse_models, shipped_models
from execlint.errors import UsageError

MANUAL = (FIXTURES.parent / "docs" / "models.md").read_text(encoding="utf-8")
MODEL_FILES = sorted([*RULES.glob("sinks/*.toml"), *RULES.glob("sources/*.toml")])


def models_in(file):
    table = tomllib.loads(file.read_text(encoding="utf-8"))
    assert set(table) <= set(MODEL_KINDS)
    models = parse_models(table)
    return [model for kind in MODEL_KINDS for model in getattr(models, kind)]


@pytest.mark.parametrize(
    ("pattern", "name", "matches"),
    [
        ("acme.run", "acme.run", True),
        ("acme.run", "acme.run()", False),
        ("acme.run", "acme.runner", False),
        ("acme.run", "my_acme.run", False),
        ("acme.run", "acme_run", False),
        ("acme.*.run", "acme.jobs.Job().run", True),
        ("acme.*.run", "acme.run", False),
        ("acme.jobs[].run", "acme.jobs[].run", True),
        ("a*b*b", "ab", False),
        ("a*b*c*d", "acbd", False),
        ("a*b*c*d", "abcd", True),
        ("ab*ba", "aba", False),
        ("acme.do_*", "acme.do_it", True),
        ("acme{,.*}.{run,go}", "acme.go", True),
        ("acme{,.*}.{run,go}", "acme.jobs.run", True),
        ("acme{,.*}.{run,go}", "acme.rungo", False),
        ("?.llm.invoke()", "?.llm.invoke()", True),
        ("?.llm.invoke()", "acme.llm.invoke()", False),
    ],
)
def test_only_stars_and_braces_are_special_in_a_name(pattern, name, matches):
    models = parse_models({"runners": [{"names": [pattern]}]})
    assert bool(models.matching(name)) is matches


def test_models_match_in_the_order_given():
    patterns = ["acme.*", "acme.jobs.start", "*t", "*.jobs.start"]
    models = parse_models({"runners": [{"names": [one]} for one in patterns]})
    assert models.matching("acme.jobs.start") == models.runners


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("sinks = 'acme.run'", "sinks must be a list of tables"),
        ("runners = ['acme.run']", "runners must be a list of tables"),
        ("sinks = [{}]", "each entry of sinks needs names"),
        ("sinks = [{names = []}]", "each entry of sinks needs names"),
        ("sinks = [{names = 'acme.run'}]", "names in sinks must be a list of strings"),
        ("sinks = [{names = ['acme.run*']}]", "must end in the plain name"),
        ("sinks = [{names = ['acme.jobs.*']}]", "or be a whole package"),
        ("sinks = [{names = ['a.b'], more-arguments = ['all']}]", "must be positions"),
        ("sources = [{names = ['a.*'], origin = 'http', plain-types = ['a.B']}]", '"package"'),
        ("sinks = [{names = ['a.b'], argument = true}]", "must be a whole number"),
        ("sinks = [{names = ['a.b'], anywhere = 'yes'}]", "must be true or false"),
        ("sinks = [{names = ['a.b'], only_strings = true}]", "did you mean 'only-strings'"),
        ("sinks = [{names = ['a.b'], rule = 'XEC201'}]", "unknown rule in sinks 'XEC201'"),
        ("sinks = [{names = ['a.b'], remedy = 'containers'}]", "did you mean 'container'"),
        ("sources = [{names = ['a.b']}]", "each entry of sources needs origin"),
        ("sources = [{names = ['a.b'], origin = 'https'}]", "did you mean 'http'"),
        ("sources = [{names = ['a.b'], origin = 'http', via = 'decorate'}]", "'decorator'"),
        ("runners = [{names = ['a.{b,c']}]", "braces in the name 'a.{b,c'"),
        ("runners = [{names = ['a.b}']}]", "braces in the name 'a.b}'"),
        ("runners = [{names = ['{a,{b,c}}']}]", "braces in the name"),
        ("sinks = [{names = ['a.b'], unless-types = ['a.B()']}]", "needs unless"),
        ("sources = [{names = ['a.b'], origin = 'http', parameters = [true]}]", "and positions"),
        ("sources = [{names = ['a.b'], origin = 'http', parameters = [0]}]", "need a via"),
        ("sources = [{names = ['a.b'], origin = 'http', keywords = ['f']}]", '"callback"'),
        ("sources = [{names = ['a.b'], origin = 'http', via = 'download'}]", "needs parameters"),
        ("passes = [{names = ['a.b'], effect = 'close'}]", "did you mean 'closes'"),
        ("runners = [{names = ['a.b'], origin = 'http'}]", "unknown key in runners 'origin'"),
    ],
)
def test_a_wrong_model_is_refused_with_its_cause(setting, cause):
    with pytest.raises(UsageError, match=re.escape(cause)):
        parse_models(tomllib.loads(setting))


def test_the_command_names_the_file_with_the_wrong_model(workspace):
    workspace.configure("sources = [{names = ['acme.read()']}]")
    outcome = workspace.cli("check")
    assert outcome.status == 2
    assert "pyproject.toml: each entry of sources needs origin" in outcome.err


def reported(workspace, *flags):
    findings = json.loads(workspace.cli("check", "--format", "json", *flags).out)["findings"]
    return sorted((one["path"], one["line"], one["code"], one["origin"]) for one in findings)


def test_the_manuals_example_does_what_it_says(workspace):
    settings, program = re.findall(r"```(?:toml|python)\n(.*?)```", MANUAL, re.DOTALL)[:2]
    workspace.write({"pyproject.toml": settings, "jobs.py": program})
    marks = [
        ("jobs.py", number, *mark.groups())
        for number, line in enumerate(program.splitlines(), 1)
        if (mark := re.search(r"# (XEC\d+), .*origin (\w+)", line))
    ]
    assert reported(workspace) == marks
    assert [found[2:] for found in reported(workspace, "--isolated")] == [("XEC101", "unknown")] * 3


@pytest.mark.parametrize("flags", [(), ("--exhaustive",)])
def test_the_manuals_models_speak_for_whole_packages(workspace, flags):
    settings = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1]
    program = """\
import acme_algebra, acme_llm
eval(acme_llm.Client().ask("sum").text)
eval(acme_llm.Client().billing.read().text)
eval(acme_llm.Question("1").text)
def read(reply: acme_llm.Reply, client: acme_llm.Client):
    eval(reply.text)
    eval(client.name)
acme_algebra.tidy(1, input())
acme_algebra.Symbol(input())
"""
    workspace.write({"pyproject.toml": settings, "job.py": program})
    origins = {line: origin for _, line, _, origin in reported(workspace, *flags)}
    assert origins == {2: "model", 3: "unknown", 4: "unknown", 6: "model", 7: "unknown", 8: "stdin"}


def test_the_projects_own_package_is_not_taken_for_an_sdk_of_its_name(workspace):
    workspace.write(
        {
            "agents/__init__.py": "",
            "agents/rota.py": "def on_duty(rota):\n    return rota.first\n",
            "job.py": "from agents.rota import on_duty\ndef go(rota):\n    eval(on_duty(rota))\n",
        }
    )
    assert reported(workspace) == [("job.py", 3, "XEC101", "unknown")]


def test_a_sink_is_found_where_only_its_object_is_imported(workspace):
    workspace.configure("sinks = [{names = ['acme.Engine().perform'], argument = 1}]")
    workspace.write(
        {
            "shared.py": "from acme import Engine\nengine = Engine()\n",
            "job.py": "from shared import engine\nengine.perform('name', input())\n",
            "other.py": "def job(actor):\n    actor.perform('name', input())\n",
        }
    )
    assert reported(workspace) == [("job.py", 2, "XEC103", "stdin")]


@pytest.mark.parametrize(
    ("switch", "lines"),
    [
        ("when = 'mode'", [3]),
        ("unless = 'mode'", [2, 4]),
        ("when = 'mode', values = ['local']", [5]),
    ],
)
def test_a_keyword_switches_a_sink(workspace, switch, lines):
    workspace.configure(f"sinks = [{{names = ['acme.Agent'], takes = 'nothing', {switch}}}]")
    arguments = ["", "mode=True", "mode=False", "mode='local'", "mode='remote'"]
    workspace.write({"job.py": "import acme\n" + "".join(f"acme.Agent({a})\n" for a in arguments)})
    assert [found[1] for found in reported(workspace)] == lines


@pytest.mark.parametrize(
    ("via", "name", "program"),
    [
        ("value", "acme.Message()", "def job(text: acme.Message):\n    eval(text.body)\n"),
        ("decorator", "acme.task", "@acme.task()\ndef job(text):\n    eval(text)\n"),
        ("callback", "acme.listen", "def job(text):\n    eval(text)\nacme.listen([job])\n"),
        ("override", "acme.Job().go", "class A(acme.Job):\n def go(self, text):\n  eval(text)\n"),
    ],
)
def test_each_way_in_makes_a_source(workspace, via, name, program):
    workspace.configure(f"sources = [{{names = ['{name}'], via = '{via}', origin = 'network'}}]")
    workspace.write({"job.py": f"import acme\n{program}"})
    assert [found[3] for found in reported(workspace)] == ["network"]
    assert [found[3] for found in reported(workspace, "--isolated")] == ["unknown"]


@pytest.mark.parametrize(
    ("narrowing", "lines"),
    [
        ("", [3, 4]),
        (", parameters = [1]", [4]),
        (", parameters = ['job']", [3]),
        (", keywords = ['on_job']", [3, 4]),
        (", keywords = ['on_error']", []),
        (", signature = ['job', '{options,settings}']", [3, 4]),
        (", signature = ['options']", []),
        (", signature = ['job', 'options', 'more']", []),
    ],
)
def test_a_callback_source_can_be_narrowed(workspace, narrowing, lines):
    source = f"names = ['acme.listen'], via = 'callback', origin = 'network'{narrowing}"
    workspace.configure(f"sources = [{{{source}}}]")
    handler = "def work(job, _options):\n    eval(job)\n    eval(_options)\n"
    workspace.write({"job.py": f"import acme\n{handler}acme.listen(on_job=work)\n"})
    assert [found[1] for found in reported(workspace) if found[3] == "network"] == lines


@pytest.mark.parametrize(("likely", "certainty"), [("false", "sure"), ("true", "likely")])
def test_a_guessed_source_makes_a_likely_route(workspace, likely, certainty):
    source = f"names = ['acme.read()'], origin = 'http', likely = {likely}"
    workspace.configure(f"sources = [{{{source}}}]")
    workspace.write({"job.py": "import acme\neval(acme.read())\n"})
    [finding] = json.loads(workspace.cli("check", "--format", "json").out)["findings"]
    assert (finding["severity"], finding["certainty"]) == ("critical", certainty)


def test_a_teams_source_comes_before_a_shipped_one(workspace):
    workspace.configure("sources = [{names = ['os.environ'], origin = 'http'}]")
    workspace.write({"job.py": "import os\neval(os.environ['QUERY_STRING'])\n"})
    assert reported(workspace) == [("job.py", 2, "XEC101", "http")]


@pytest.mark.parametrize(
    ("effect", "origin"), [("keeps", "stdin"), ("first", "own"), ("closes", "own")]
)
def test_a_pass_decides_which_arguments_come_out(workspace, effect, origin):
    workspace.configure(f"passes = [{{names = ['acme.fill'], effect = '{effect}'}}]")
    workspace.write({"job.py": "import acme\neval(acme.fill('1 + %s', input()))\n"})
    assert [found[3] for found in reported(workspace, "--min-severity", "note")] == [origin]


def test_a_runner_covers_its_own_body_only(workspace):
    workspace.configure("runners = [{names = ['acme.jail.Cell().run']}]")
    body = "(self, code):\n        exec(code)\n"
    workspace.write(
        {"acme/__init__.py": "", "acme/jail.py": f"class Cell:\n    def run{body}    def go{body}"}
    )
    assert reported(workspace) == [("acme/jail.py", 5, "XEC102", "unknown")]


@pytest.fixture(scope="module")
def exercised():
    """The models that match something while the fixtures are analysed."""
    matched, matching = set(), Models.matching

    def recording(models, name):
        matched.update(found := matching(models, name))
        return found

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Models, "matching", recording)
        shipped = {model for file in MODEL_FILES for model in models_in(file)}
        for fixture in sorted(SINGLE_FILES, key=lambda one: one.parent.name != "libraries"):
            if not shipped <= matched:
                analysed(files_of(fixture))
    return matched


@pytest.mark.parametrize("file", MODEL_FILES, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_every_shipped_model_is_exercised_by_a_fixture(file, exercised):
    assert [model.names for model in models_in(file) if model not in exercised] == []


def test_no_shipped_source_is_hidden_by_an_earlier_one_of_another_origin():
    models = shipped_models("sources")

    def winner(name, like):
        rivals = (one for one in models.matching(name) if isinstance(one, type(like)))
        same_way = (one for one in rivals if one.via == like.via)
        return next(one for one in same_way if one is like or not is_narrowed(one))

    def is_narrowed(model):
        return model.keywords or model.signature or model.parameters

    hidden = [
        name
        for model in models.sources
        for name in model.names
        if winner(name.replace("*", "x"), model).origin != model.origin
    ]
    assert hidden == []


def test_the_manual_gives_every_key_and_choice():
    for model in MODEL_KINDS.values():
        for key, spec in model.__dataclass_fields__.items():
            choices = () if key == "remedy" else spec.metadata.get("choices", ())
            for word in (key.replace("_", "-"), *(choices() if callable(choices) else choices)):
                assert f"`{word}`" in MANUAL
