"""Walks the help of every command, as a reader would."""

import functools
import re
from dataclasses import dataclass, field

from support.tool import truewheel

COMMON_FLAGS = {"-h, --help", "-v, --verbose", "-V, --version"}
NOTE = r"\[(?:values: [^]]+|default: [^]]+|env: \w+|required|repeatable)\]"


@dataclass
class Page:
    words: tuple
    text: str
    summary: str
    usage: str
    description: str
    sections: dict = field(default_factory=dict)  # Title -> term -> text.
    examples: list = field(default_factory=list)

    @property
    def name(self):
        return " ".join(["truewheel", *self.words])

    @property
    def flags(self):
        return {term: text for part in self.sections.values() for term, text in part.items() if term.startswith("-")}


def on_one_line(text):
    return " ".join(text.split())


def entries_of(body):
    """A term is indented by 2. Its text stands two spaces after it, or on the deeper lines below."""
    entries = re.findall(r"^((?:  \S.*,\n)*  \S+(?: \S+)*)(.*(?:\n   .*)*)", body, re.MULTILINE)
    return {on_one_line(term): on_one_line(text) for term, text in entries}


def read_page(words):
    text = truewheel(*words, "--help").stdout
    opening, *rest = re.split(r"\n\n([A-Z][a-z -]+):\n(?=  )", text)
    summary, usage, description = opening.split("\n\n", 2)
    page = Page(words, text, summary, on_one_line(usage), on_one_line(description))
    for title, body in zip(rest[::2], rest[1::2], strict=True):
        if title == "Examples":
            lines = [on_one_line(line) for line in body.replace("\\\n", "").splitlines()]
            page.examples = [line for line in lines if line and not line.startswith("#")]
        else:
            page.sections[title] = entries_of(body)
    return page


@functools.cache
def all_pages(words=()):
    page = read_page(words)
    return [page, *(below for name in page.sections.get("Commands", {}) for below in all_pages((*words, name)))]
