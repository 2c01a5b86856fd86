"""Read YAML as people mean it, and remember the line of each key for messages."""

import re
from typing import Any

import yaml

from distcomp.core.errors import InputError
from distcomp.files.streams import read_text

_MAX_SIZE = 5 << 20


class _Loader(yaml.SafeLoader):
    """Only true, false, null and decimal integers have a type of their own.

    YAML 1.1 would make booleans of the tags NO and ON, and an octal number of 0300. Whatever
    stays text is converted by the setting that receives it.
    """

    yaml_implicit_resolvers: dict[Any, Any] = {}


for _tag, _pattern in {
    "bool": "true|True|TRUE|false|False|FALSE",
    "null": "~|null|Null|NULL|",
    "int": "0|-?[1-9][0-9]{0,30}",
    "float": r"-?[0-9]+\.[0-9]+",
    "merge": "<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"^({_pattern})$"), None)


def parse_value(text: str) -> Any:
    """The value of a `KEY=VALUE` argument. Text that is not a YAML list or mapping is itself."""
    try:
        value = yaml.load(text, _Loader)
    except yaml.YAMLError:
        if text.startswith(("[", "{")):
            raise InputError(f"cannot read {text!r}. Write a list as [a, b].") from None
        return text
    return text if isinstance(value, dict) and not text.startswith("{") else value


def read_yaml(path: str) -> tuple[dict[str, Any], dict[str, int]]:
    """A file's mapping, and the line of each dotted key in it."""
    # Copying from a web page brings no-break spaces and code fences along.
    text = read_text(path, _MAX_SIZE).replace("\u00a0", " ")
    text = re.sub(r"[ \t]+$|^```.*", "", text, flags=re.MULTILINE)
    text = re.sub(r"^\t+", lambda tabs: "    " * len(tabs[0]), text, flags=re.MULTILINE)
    lines: dict[str, int] = {}
    try:
        _find_keys(path, yaml.compose(text, _Loader), "", lines, set())
        content = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}, line {line}: this is not valid YAML: {error.problem}.") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {str(error).splitlines()[0]}.") from None
    if not isinstance(content, dict | None):
        raise InputError(f"{path} should hold settings, as lines of `key: value`.")
    return content or {}, lines


def _find_keys(path: str, node: Any, prefix: str, lines: dict[str, int], seen: set[int]) -> None:
    if id(node) in seen:  # an alias
        return
    seen.add(id(node))
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _find_keys(path, item, prefix, lines, seen)
    elif isinstance(node, yaml.MappingNode):
        here: dict[str, int] = {}
        for key, value in node.value:
            name, line = f"{prefix}{key.value}", key.start_mark.line + 1
            if name in here:
                raise InputError(
                    f"{path}, line {line}: {name!r} was already set on line {here[name]}. "
                    "Keep one of the two."
                )
            here[name] = line
            lines.setdefault(name, line)
            _find_keys(path, value, f"{name}.", lines, seen)
