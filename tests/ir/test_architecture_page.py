"""The program that the page on architecture follows is lowered as it shows."""

import re
from pathlib import Path

from ir.lowered import module_of, scope_named

from execlint.ir.printer import printed

PAGE = Path(__file__).parents[2] / "docs" / "architecture.md"


def test_the_page_shows_the_ir_of_its_program():
    source, shown, *_ = re.findall(r"```\w+\n(.*?)```", PAGE.read_text(), re.DOTALL)
    function = scope_named(module_of(source), "calculate")
    assert printed(function.body) == shown.strip()
