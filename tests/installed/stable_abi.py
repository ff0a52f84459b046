"""The binary interface is compatible with the baseline, and the check would notice if it were not."""

import unittest

import abi
import header
from installation import main_with


class StableAbi(unittest.TestCase):
    def changed(self, old: str, new: str) -> str:
        self.assertIn(old, header.TEXT)
        return abi.breaks(header.TEXT.replace(old, new))

    def test_the_header_is_compatible(self):
        self.assertEqual(abi.breaks(), "")

    def test_the_baseline_holds_every_function(self):
        baseline = abi.BASELINE.read_text()
        missing = [name for name in header.functions() if f"'{name}@@" not in baseline]
        self.assertEqual(missing, [], "run ./dev abi-baseline")

    def test_incompatible_changes_are_noticed(self):
        self.assertIn("tenon_table_size", self.changed("int64_t* rows", "int32_t* rows"))
        self.assertIn("tenon_version", self.changed("tenon_version(void)", "tenon_version(int major)"))
        self.assertIn("tenon_fit_free", self.changed("void tenon_fit_free(tenon_fit* fit);", ""))
        self.assertIn("TENON_LIMIT", self.changed("TENON_LIMIT = 5", "TENON_LIMIT = 50"))

    def test_additions_pass(self):
        self.assertEqual(self.changed("void tenon_fit_free", "void tenon_more(void);\nvoid tenon_fit_free"), "")
        self.assertEqual(self.changed("TENON_TEXT = 1", "TENON_TEXT = 1, TENON_MORE = 99"), "")


if __name__ == "__main__":
    main_with("abidiff")
