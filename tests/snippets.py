"""Projects made of a few lines, for tests that ask the engine directly."""

from execlint.catalog.models import Models
from execlint.flow.questions import Flow
from execlint.project.files import Project
from execlint.project.index import Index
from execlint.source.loading import load_source
from execlint.syntax.words import imports


def source_of(path, text):
    return load_source(path, text.encode())


def index_of(texts):
    return Index({path: imports(text) for path, text in texts.items()})


def project_of(texts):
    return Project(index_of(texts), lambda path: source_of(path, texts[path]))


class Snippet:
    """`app.py` and the modules given by keyword. A test points at a value as `probe(value)`."""

    def __init__(self, app, **others):
        texts = {f"{name}.py": f"{text}\n" for name, text in {"app": app, **others}.items()}
        self.flow = Flow(project_of(texts), Models())
        self.tree = self.flow.tree

    def name(self, word):
        """Where a word first stands in `app.py`."""
        return self.tree.names(word, self.flow.project.open("app.py").root)[0]

    def call(self, word):
        return self.tree.call_of(self.name(word))

    def definition(self, word):
        return self.tree.parent(self.name(word))

    @property
    def probed(self):
        return self.call("probe").args[0].value

    def spelt(self, nodes):
        return sorted(self.tree.text(one) for one in nodes)
