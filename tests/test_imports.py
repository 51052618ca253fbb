"""No modules import each other in a circle, not even for their types."""

from graphlib import TopologicalSorter

import grimp


def test_the_modules_can_be_ordered_by_their_imports():
    graph = grimp.build_graph("execlint", exclude_type_checking_imports=False, cache_dir=None)
    imported = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    # A circle raises an error that lists its modules.
    assert set(TopologicalSorter(imported).static_order()) == graph.modules
