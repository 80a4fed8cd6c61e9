"""`ansible-doc -l` gives a description only the room that the longest module name leaves."""

import re

from devtools.checkout import ROOT

TERMINAL_WIDTH, MARGIN = 160, 5


def test_a_wide_terminal_shows_the_description_of_each_hand_written_module():
    modules = list(ROOT.glob("plugins/modules/*.py"))
    room = TERMINAL_WIDTH - MARGIN - max(len(f"kubeapi.ops.{path.stem}") for path in modules)
    descriptions = [
        re.search(r"^short_description: (.*)", path.read_text(), re.MULTILINE)[1]
        for path in modules
        if not path.name.startswith("swagger_")
    ]
    assert descriptions and not [text for text in descriptions if len(text) > room]
