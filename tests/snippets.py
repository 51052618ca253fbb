"""Projects made of a few lines, for tests that ask the engine directly."""

from execlint import ir
from execlint.catalog.models import Models
from execlint.flow.questions import Flow
from execlint.flow.variables import defined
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
        self.module = self.flow.project.open("app.py")

    def call(self, name):
        """The first call of a name in `app.py`."""
        return ir.calls_named(self.module, name)[0]

    def definition(self, name):
        """The function or class that `app.py` defines under a name."""
        return next(filter(None, map(defined, ir.mentions(self.module, name))))

    @property
    def probed(self):
        return self.call("probe").positional[0]

    def spelt(self, values):
        return sorted(ir.spot(value).text for value in values)
