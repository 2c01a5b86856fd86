"""What is particular to a language. conf/grammar/languages.yaml says what each field means."""

from typing import Any, Literal

from distcomp.core.settings import Settings


class Language(Settings):
    common: str = ""
    script: str = ""
    relations: dict[str, dict[str, Any]] = {}
    particles: Literal["prefix", "apart", None] = None
    links: list[str] = []
    prefixes: list[str] = []
    suffixes: list[str] = []
    hyphenated: str = ""
    dotless: bool = False
    operators: dict[str, str] = {}
    contractions: dict[str, str] = {}
    tasks: list[str] = []

    def stems(self, first_part: str) -> list[str]:
        """The words that a compound's first part may stand for, the plainest first."""
        found = []
        for link in self.links if first_part not in self.prefixes else ():
            dropped, _, added = link[1:].partition("+") if link[:1] == "-" else ("", "", link)
            if first_part.endswith(added):
                found.append(first_part.removesuffix(added) + dropped)
        return found
