"""Rules for the sources that neither the compiler nor the linker holds them to."""

import re
import unittest
from collections import defaultdict

from project import ROOT

MOST_LINES = 500
SOURCES = sorted(
    path for folder in ("lib", "bindings/cli", "tests") for path in (ROOT / folder).rglob("*.[ch]pp")
)

# clang-format starts all of these in the first column, and names the namespace that a brace closes.
LANDMARK = re.compile(
    r"^namespace (?P<opened>[\w:]*) ?\{$"
    r"|^(?P<closed>\}  // namespace)"
    r"|^(?:struct|class|union|enum(?: class)?) (?:alignas\(\w+\) )?(?P<type>[\w:]*\w)[ \n][^;{]*\{"
    r"|^inline constexpr [^=;{(]* (?P<constant>\w+)(?:\[\w*\])? ?[={]",
    re.M,
)


def linked_names(text: str) -> list[str]:
    """The types and inline constants that a file defines outside anonymous namespaces."""
    names, scopes = [], []
    for found in LANDMARK.finditer(text):
        if found["opened"] is not None:
            scopes.append(found["opened"])
        elif found["closed"]:
            scopes.pop()
        elif scopes and all(scopes):
            names.append("::".join([*scopes, found["type"] or found["constant"]]))
    return names


class Sources(unittest.TestCase):
    def test_the_reader_tells_linked_names_from_the_rest(self):
        text = (
            "namespace tenon {\nclass Later;\nnamespace {\nstruct Local {};\n}  // namespace\n"
            "class Model final : public Base {\n  struct Member {};\n};\nenum class Link { log };\n"
            "inline constexpr int kLanes = 8;\n}  // namespace tenon\n"
        )
        self.assertEqual(linked_names(text), ["tenon::Model", "tenon::Link", "tenon::kLanes"])

    def test_no_name_is_defined_twice(self):
        """The linker would silently give both types the inline members of one."""
        places = defaultdict(set)
        for path in SOURCES:
            for name in linked_names(path.read_text()):
                places[name].add(str(path.relative_to(ROOT)))
        self.assertIn("tenon::Fit", places)
        self.assertEqual({name: files for name, files in places.items() if len(files) > 1}, {})

    def test_no_file_is_too_long(self):
        lengths = {str(path.relative_to(ROOT)): path.read_text().count("\n") for path in SOURCES}
        self.assertEqual({path: lines for path, lines in lengths.items() if lines > MOST_LINES}, {})


if __name__ == "__main__":
    unittest.main()
