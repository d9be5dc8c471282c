"""The YAML of a lesson file, read so that a teacher's text stays as typed.

Plain YAML reads 3:1 as 181, No as false and the \\a of "\\alpha" as a bell, and ends text in braces at its first comma.
"""

import re
from collections.abc import Sequence
from typing import Any

import yaml

from emcore.course import prose

PROSE = ("title", "summary", "ask", "watch", "text", "why", "label")
TEXT = {*PROSE, "word", "consensus", "polish", "name", "reason"}
LISTS_OF_TEXT = {"names", "reads", "fits", "has", "letters", "notices"}

DOUBLE_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"', re.DOTALL)
FORMULA_OR_ESCAPE = re.compile(r"(?P<formula>\$\$?(?:[^$\\]|\\.)+\$\$?)|\\(?:[A-Za-z]+|.)", re.DOTALL)
ESCAPE = re.compile(r"\\(?:[A-Za-z]+|.)", re.DOTALL)
CHARACTER_CODE = re.compile(r"\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})")

AFTER_PROSE_KEY = re.compile(rf"""[{{,\s]["']?(?:{"|".join(PROSE)})["']?\s*:\s*(?:&\S+\s+)?\Z""")
END_IN_BRACES = re.compile(
    r"""
    ,(?:\s|\#.*\n)*(?:\} | ["']?(?:[A-Za-z_]+|<<)["']?[ ]*: | right\s*[,}])  # a comma, then the end or the next field
    | \s\#                                                                   # a comment
    | \n\s*(?:-[ ]+\{ | (?:-[ ]+)?\w+:\s)                                    # the next entry: a brace is missing
    | \} | \0
    """,
    re.VERBOSE,
)


def _is_typed(escape: re.Match[str], in_formula: bool) -> bool:
    """Whether a backslash in double quotes is the teacher's own, and not the start of a YAML escape."""
    name = escape[0][1:]
    if name in ("\\", '"', "\n") or CHARACTER_CODE.match(escape.string, escape.start()):
        return False
    if name[0] in "nrt":  # a line break or a tab, unless it spells a command such as \nu, \rho or \theta
        return len(name) > (1 if in_formula else 2) and prose.is_command(name)
    return in_formula or name not in yaml.SafeLoader.ESCAPE_REPLACEMENTS


def _protected(part: re.Match[str]) -> str:
    """A formula, or an escape outside one, with the teacher's own backslashes doubled."""
    if not (formula := part["formula"]):
        return "\\" * _is_typed(part, False) + part[0]
    is_plain_latex = any(_is_typed(escape, True) for escape in ESCAPE.finditer(formula))

    def doubled(escape: re.Match[str]) -> str:
        if is_plain_latex and escape[0] == "\\\\" and formula[escape.end()].isspace():  # LaTeX's end of a row
            return escape[0] * 2
        return "\\" * _is_typed(escape, True) + escape[0]

    return ESCAPE.sub(doubled, formula)


def _as_text(node: yaml.Node) -> yaml.Node:
    """A scalar as a string. It is a copy, because an alias may use the same node as a number."""
    if isinstance(node, yaml.ScalarNode) and node.value:
        return yaml.ScalarNode("tag:yaml.org,2002:str", node.value, node.start_mark, node.end_mark)
    return node


class _Loader(yaml.SafeLoader):
    def scan_flow_scalar(self, style: str) -> yaml.ScalarToken:
        if quoted := DOUBLE_QUOTED.match(self.buffer, self.pointer):
            protected = FORMULA_OR_ESCAPE.sub(_protected, quoted[0])
            self.buffer: str = self.buffer[: quoted.start()] + protected + self.buffer[quoted.end() :]
        return super().scan_flow_scalar(style)

    def scan_plain(self) -> yaml.ScalarToken:
        """In braces, prose without quotes runs on to the next field, over commas and over LaTeX's own braces."""
        if not (self.flow_level and AFTER_PROSE_KEY.search(self.buffer, max(self.pointer - 200, 0), self.pointer)):
            return super().scan_plain()
        start, end, depth = self.get_mark(), self.pointer, 0
        while end < len(self.buffer) - 1 and (depth or not END_IN_BRACES.match(self.buffer, end)):
            depth += {"{": 1, "}": -1}.get(self.buffer[end], 0)
            end += 2 if self.buffer[end : end + 2] in (r"\{", r"\}", r"\,") else 1
        if depth:
            raise yaml.MarkedYAMLError(problem="a brace is never closed", problem_mark=start)
        typed = self.buffer[self.pointer : end].rstrip()
        self.forward(len(typed))
        folded = re.sub(r"[ \t]*\n\s*", lambda gap: "\n" * (gap[0].count("\n") - 1) or " ", typed)
        return yaml.ScalarToken(folded, True, start, self.get_mark())

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        self.flatten_mapping(node)
        for i, (key, value) in enumerate(node.value):
            name = key.value if isinstance(key, yaml.ScalarNode) else None
            if name in TEXT:
                node.value[i] = key, _as_text(value)
            elif name in LISTS_OF_TEXT and isinstance(value, yaml.SequenceNode):
                items = list(map(_as_text, value.value))
                node.value[i] = key, yaml.SequenceNode(value.tag, items, value.start_mark, value.end_mark)
        return super().construct_mapping(node, deep)


def load(text: str) -> Any:
    r"""The plain data in some YAML. Raises yaml.YAMLError if it is broken.

    >>> load(r'{text: 3:1, why: No, 0.50 is the start., ask: "$\alpha$", right: yes}')
    {'text': '3:1', 'why': 'No, 0.50 is the start.', 'ask': '$\\alpha$', 'right': True}
    """
    return yaml.load(text, _Loader)


def line_of(text: str, path: Sequence[str | int]) -> int:
    """The line, from 1, that a path of keys and indices leads to. Parts that the YAML does not have are passed over."""
    node, line = yaml.compose(text, _Loader), 0
    for part in path:
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == str(part):
                    node, line = value, key.start_mark.line
        elif isinstance(node, yaml.SequenceNode) and isinstance(part, int) and part < len(node.value):
            node = node.value[part]
            line = node.start_mark.line
    return line + 1
