import pytest
from snippets import index_of

from execlint.project.index import Index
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


@pytest.mark.parametrize(
    ("code", "is_importer"),
    [
        ("import Shop", True),
        ("import os, Shop as shop", True),
        ("if ready: import Shop.core.prices", True),
        ("return import_module('Shop')", True),
        ("from Shop import *", True),
        ("from Shop.core.prices import total", True),
        ("from client import Shop", False),
        ("from core import Shop", False),
        ("from client import (\n    Shop,\n    total,\n)", False),
    ],
)
def test_a_member_named_like_the_root_folder_is_not_the_whole_project(code, is_importer):
    files = {"core/__init__.py": "", "core/prices.py": "", "client.py": "", "main.py": code}
    index = Index({path: imports(text) for path, text in files.items()}, "Shop")
    assert index.importers("core/prices.py", "total") == ["main.py"] * is_importer


def test_a_changed_file_gives_a_new_index():
    changed = INDEX.with_file("first/helpers.py", None).with_file("extra.py", imports(""))
    assert changed.module("first/main.py", "extra") == "extra.py"
    assert changed.module("first/main.py", "helpers") != "first/helpers.py"
    assert INDEX.module("first/main.py", "helpers") == "first/helpers.py"
