import pytest
from snippets import index_of

from execlint.syntax.words import imports

INDEX = index_of(
    {
        "src/shop/__init__.py": "from .prices import total",
        "src/shop/prices.py": "",
        "src/shop/json.py": "",
        "src/shop/web/__init__.py": "",
        "src/shop/web/views.py": "from ..prices import total",
        "billing/src/acme/billing/__init__.py": "",
        "mail/src/acme/mail/__init__.py": "from acme.billing import charge",
        "first/main.py": "from helpers import total",
        "first/helpers.py": "",
        "second/main.py": "from shop import total",
        "second/helpers.py": "",
        "tools/deploy.py": "",
        "tests/fakes.py": "",
    }
)


@pytest.mark.parametrize(
    ("importer", "name", "module"),
    [
        ("first/main.py", "shop", "src/shop/__init__.py"),
        ("first/main.py", "shop.web.views", "src/shop/web/views.py"),
        ("src/shop/web/views.py", "..prices", "src/shop/prices.py"),
        ("src/shop/web/views.py", ".", "src/shop/web/__init__.py"),
        ("first/main.py", "helpers", "first/helpers.py"),
        ("second/main.py", "helpers", "second/helpers.py"),
        ("first/main.py", "deploy", "tools/deploy.py"),
        ("mail/src/acme/mail/__init__.py", "acme.billing", "billing/src/acme/billing/__init__.py"),
        ("first/main.py", "acme.mail", "mail/src/acme/mail/__init__.py"),
        ("first/main.py", "shop.missing", ""),
        ("first/main.py", "fakes", ""),
        ("tools/deploy.py", "helpers", ""),
        ("src/shop/prices.py", "json", ""),
    ],
)
def test_which_file_an_import_means(importer, name, module):
    assert INDEX.module(importer, name) == module


def test_a_namespace_package_goes_on_under_other_roots():
    acme = INDEX.module("first/main.py", "acme")
    assert [INDEX.submodule(acme, name) for name in ("billing", "mail", "missing")] == [
        "billing/src/acme/billing/__init__.py",
        "mail/src/acme/mail/__init__.py",
        "",
    ]


def test_a_file_is_named_from_the_top_and_from_its_root():
    assert INDEX.dotted_names("src/shop/prices.py") == ["src.shop.prices", "shop.prices"]


def test_importers_include_re_exports_and_leave_out_namesakes():
    assert INDEX.importers("src/shop/prices.py", "total") == [
        "second/main.py",
        "src/shop/__init__.py",
        "src/shop/web/views.py",
    ]


def test_a_changed_file_gives_a_new_index():
    changed = INDEX.with_file("first/helpers.py", None).with_file("extra.py", imports(""))
    assert changed.module("first/main.py", "extra") == "extra.py"
    assert changed.module("first/main.py", "helpers") != "first/helpers.py"
    assert INDEX.module("first/main.py", "helpers") == "first/helpers.py"
