import pytest

NAMES = {"user": {"name": "åsa"}, "tags": ["a", "b"], "price": 2.567, "many": list(range(1000))}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hello {{ user.name | title }}\n", "Hello Åsa\n"),
        ("{{ user['name'] }} {{ tags[0] }} {{ tags | length }}", "åsa a 2"),
        ("{% for t in tags %}{{ loop.index }}{{ t }}/{{ loop.length }} {% endfor %}", "1a/2 2b/2 "),
        ("{% for key, value in user | items %}{{ key }}={{ value }}{% endfor %}", "name=åsa"),
        ("{% if user.name in ['åsa', 'bo'] and price > 2 %}yes{% else %}no{% endif %}", "yes"),
        ("{{ (price * 2) | round(1) }} {{ tags | join(', ') }}", "5.1 a, b"),
        ("{{ tags | first }}{{ tags | last | upper }}{{ '<' | e }}", "aB&lt;"),
        ("{{ user.email | default('none') }} {{ user.email is defined }}", "none False"),
    ],
)
def test_ordinary_templates(load, text, expected):
    assert load("template").render(text, NAMES) == expected


def test_values_are_data_and_can_be_escaped(load):
    render, names = load("template").render, {"x": "<b>{{ 1 }}", "tags": ["<", ">"]}
    assert render("<p>{{ x }}", names) == "<p><b>{{ 1 }}"
    assert render("<p>{{ x }}", names, html=True) == "<p>&lt;b&gt;{{ 1 }}"
    assert render("{{ tags | join('&') }}", names, html=True) == "&lt;&amp;&gt;"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{{ user.__class__ }}", "no attribute"),
        ("{{ price.real }}", "no attribute"),
        ("{{ user.name['upper'] }}", "no attribute"),
        ("{{ user.name.upper() }}", "cannot use Call"),
        ("{% import 'other' as other %}", "cannot use Import"),
        ("{% include 'other' %}", "cannot use Include"),
        ("{% set x = 1 %}", "cannot use Assign"),
        ("{% for x in [tags, tags] %}{% endfor %}", "cannot use List"),
        ("{{ user.name ~ user.name }}", "cannot use Concat"),
        ("{{ 9 ** 9 }}", "cannot use Pow"),
        ("{{ 'a' * 1000000000 }}", "needs two numbers"),
        ("{{ '%1000000000d' % 1 }}", "needs two numbers"),
        ("{{ 'a' | center(1000000000) }}", "No filter named"),
        ("{{ 'a' is odd }}", "No test named"),
        ("{{ range }}", "undefined"),
        ("{{ tags | first | first(1) }}", "cannot fill"),
        ("{{ user", "cannot fill"),
        ("{{ many | join(many | join) }}", "output is longer"),
        ("{% for a in many %}{{ many }}{% endfor %}", "output is longer"),
        pytest.param("{{" + "(" * 5000 + "1" + ")" * 5000 + "}}", "too deeply", id="deep"),
        pytest.param("x" * 20_001, "text is longer", id="long"),
    ],
)
def test_refusals(load, text, cause):
    with pytest.raises(ValueError, match=cause):
        load("template").render(text, NAMES)


@pytest.mark.parametrize(
    "text",
    [
        "{% for a in many %}" * 4 + "{% endfor %}" * 4,
        "{% if many | join | join(tags | e | join('..........')) | title %}{% endif %}" * 200,
    ],
    ids=["loops", "filters"],
)
def test_work_that_prints_nothing_is_stopped(load, monkeypatch, text):
    remedy = load("template")
    monkeypatch.setattr(remedy, "MAX_SECONDS", 0.05)
    with pytest.raises(ValueError, match="ran for more than"):
        remedy.render(text, NAMES)


def test_objects_never_reach_the_template(load):
    with pytest.raises(ValueError, match="not plain data"):
        load("template").render("{{ host }}", {"host": object()})
