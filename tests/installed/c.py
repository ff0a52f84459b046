"""The header suits C and C++, and documents each function; the C examples run."""

import re

import header
from installation import CC, CXX, STRICT, InstalledTest, main_with


class C(InstalledTest):
    def test_the_header_compiles_alone(self):
        for compiler in [[CC, "-xc", "-std=c99"], [CXX, "-xc++", "-std=c++11"], [CXX, "-xc++", "-std=c++20"]]:
            self.tenon.run(*compiler, *STRICT, "-fsyntax-only", self.tenon.prefix / "include/tenon.h")

    def test_functions_state_ownership_and_thread_safety(self):
        for name, declaration in header.functions().items():
            before = header.TEXT[: header.TEXT.index(declaration)]
            comment = " ".join(before[before.rindex("/*") :].replace("*", " ").split())
            self.assertRegex(comment, r"Thread-safe|Needs the \w+ alone|no other thread", name)
            if re.search(r"\*\* (?!error)", declaration):
                self.assertRegex(comment, r"caller frees|owns the", name)

    def test_examples(self):
        self.check_examples("c")


if __name__ == "__main__":
    main_with("pkg-config")
