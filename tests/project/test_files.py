import pytest
from snippets import project_of, source_of

from execlint.source.text import SourceError

TEXTS = {
    "core.py": "def price(): pass\n",
    "web.py": "from core import price\n",
    "mail.py": "def send(): pass\n",
    "test_core.py": "from core import price\n",
}


@pytest.fixture
def project():
    return project_of(TEXTS)


def edit(project, path, text):
    return project.set_file(path, source_of(path, text))


def paths(modules):
    return [one.path for one in modules]


def test_a_file_is_opened_once_and_only_when_asked_for(project):
    assert project.open("core.py") is project.open("core.py")
    assert len(project) == 1


def test_an_edit_forgets_only_the_answers_that_read_the_file(project):
    read = []

    def text_of(path):
        read.append(path)
        return project.open(path).file.source.text

    def texts():
        return [project.store.query(text_of, (path,), "") for path in ("core.py", "mail.py")]

    texts()
    assert edit(project, "mail.py", "x = 1\n") == {("file", "mail.py")}
    assert texts() == [TEXTS["core.py"], "x = 1\n"]
    assert read == ["core.py", "mail.py", "mail.py"]


def test_a_new_importer_outdates_the_search_for_importers(project):
    assert paths(project.importers("core.py", "price")) == ["web.py"]
    assert edit(project, "mail.py", "import os\n") == set()
    assert edit(project, "new.py", TEXTS["web.py"]) == {("importers", "core.py", "price")}
    assert paths(project.importers("core.py", "price")) == ["new.py", "web.py"]


def test_a_new_mention_outdates_the_search_for_a_word(project):
    assert paths(project.mentioning("core.py", "price", most=9)) == ["core.py", "web.py"]
    assert edit(project, "mail.py", "order.prices\n") == set()
    assert edit(project, "mail.py", "order.price\n") == {("word", "price", False, "", False, "")}
    assert paths(project.mentioning("core.py", "price", most=9)) == ["core.py", "mail.py", "web.py"]


def test_a_mention_outdates_no_search_that_would_not_reach_it(project):
    assert paths(project.mentioning("core.py", "price", most=1)) == ["core.py"]
    assert edit(project, "mail.py", "order.price\n") == set()
    assert paths(project.with_member("core.py", "send", most=9)) == []
    assert edit(project, "test_core.py", "from core import price\nprice.send()\n") == set()
    assert edit(project, "mail.py", "send = 1\n") == set()
    assert edit(project, "mail.py", "box.send()\n") == {("word", "send", True, "", False, "")}


def test_an_importer_outdates_the_search_only_once_it_mentions_the_name(project):
    edit(project, "mail.py", "import core\n")
    assert paths(project.importers("core.py", "price")) == ["web.py"]
    assert edit(project, "mail.py", "import core\ncore.other()\n") == set()
    stale = edit(project, "mail.py", "import core\ncore.price()\n")
    assert stale == {("importers", "core.py", "price")}


def test_a_removed_file_is_no_longer_a_module(project):
    assert project.module("web.py", "core") == "core.py"
    assert project.set_file("core.py", None) == {("module", "web.py", "core")}
    assert project.module("web.py", "core") == ""
    with pytest.raises(SourceError, match="it is gone"):
        project.open("core.py")


def test_a_file_that_cannot_be_read_is_recorded(project):
    project.set_file("mail.py", error := SourceError("cannot be read"))
    assert project.scope_at("mail.py") is None
    assert project.failures == [("mail.py", error)]


def test_only_the_answers_that_met_a_broken_file_are_forgotten(project):
    asked = []

    def is_readable(path):
        asked.append(path)
        return project.scope_at(path) is not None

    def answers():
        return [project.store.query(is_readable, (one,), None) for one in ("core.py", "mail.py")]

    project.set_file("mail.py", SourceError("cannot be read"))
    assert answers() == [True, False]
    project.forget_failures()
    assert project.failures == []
    assert answers() == [True, False]
    assert asked == ["core.py", "mail.py", "mail.py"]
    assert [path for path, _ in project.failures] == ["mail.py"]
