"""What include/tenon.h declares."""

import re

from project import ROOT

TEXT = (ROOT / "include/tenon.h").read_text()


def without_comments(text: str) -> str:
    return re.sub(r"/\*.*?\*/", "", text, flags=re.S)


def functions(text: str = TEXT) -> dict[str, str]:
    """Each function's declaration, by its name."""
    found = re.finditer(r"^\w[\w *]* (tenon_\w+)\(.*?\)(?=;)", without_comments(text), re.M | re.S)
    return {match[1]: match[0] for match in found}


def statuses() -> dict[str, int]:
    body = re.search(r"enum \{(\s*TENON_OK.*?)\}", without_comments(TEXT), re.S)[1]
    return {name: int(value) for name, value in re.findall(r"TENON_(\w+) = (\d+)", body)}
