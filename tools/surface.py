"""Hold the public surface to tests/surface.txt, the list of what we keep for ever.

python tools/surface.py          says what has gone or become required, and then exits 1
python tools/surface.py --add    also pins what is new; it never takes anything off the list
"""

import argparse
import asyncio
import inspect
import io
import sys
import textwrap
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout
from itertools import chain
from pathlib import Path
from typing import Any

import click
import public_json
import yaml
from public_commands import commands
from public_python import Public, default_of, is_function, sections

ROOT = Path(__file__).parents[1]
PINNED = ROOT / "tests/surface.txt"
PREAMBLE = """\
# The public surface: each thing, and below it its parts. None of it may disappear.
# Pin additions with: python tools/surface.py --add
# `2:name` is the second positional argument, `!` marks a required one, and `=` gives a default.
"""

Surface = dict[str, list[str]]
Entries = Iterator[tuple[str, list[str]]]


def python_names() -> Entries:
    for module, names in sections():
        for public in names:
            yield from _python_name(f"python {module or 'handed'}.{public.name}", public)


def _python_name(title: str, public: Public) -> Entries:
    if not is_function(public.value):
        attributes = [_attribute(public.value, name) for name in public.attributes]
        yield title, [*(f"({base})" for base in public.bases), *attributes]
    if public.parameters is not None:
        yield f"{title}()", [_argument(*pair) for pair in enumerate(public.parameters, 1)]
    for method in public.methods:
        yield from _python_name(f"{title}.{method.name}", method)


def _attribute(cls: type, name: str) -> str:
    members = getattr(cls, "__members__", None)
    return f"{name}={members[name].value}" if members else name


def _argument(position: int, parameter: inspect.Parameter) -> str:
    if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
        return str(parameter.replace(annotation=parameter.empty))
    place = "" if parameter.kind == parameter.KEYWORD_ONLY else f"{position}:"
    default = default_of(parameter)
    ending = "!" if default is None else "" if default == "..." else f"={default}"
    return f"{place}{parameter.name}{ending}".replace(" ", "")


def flags() -> Entries:
    for context in commands():
        parts, position = [], 0
        for item in context.command.params:
            required = "!" * item.required
            if isinstance(item, click.Argument):
                position += 1
                parts.append(f"{position}:argument{'...' * (item.nargs < 0)}{required}")
                continue
            default = f"={item.default}" if type(item.default) in (int, float, str) else ""
            parts += [item.opts[0] + default + required, *item.opts[1:], *item.secondary_opts]
            parts += [f"${item.envvar}"] if item.envvar else []
        yield f"command {context.command_path}", parts


def tutor_tools() -> Entries:
    from mcp import Client, StdioServerParameters

    async def listed() -> Any:
        server = StdioServerParameters(command=sys.executable, args=["-m", "qverdict", "mcp"])
        async with Client(server) as client:
            return (await client.list_tools()).tools

    for tool in asyncio.run(listed()):
        required = tool.input_schema.get("required", [])
        arguments = tool.input_schema["properties"]
        yield f"mcp {tool.name}()", [name + "!" * (name in required) for name in arguments]
        yield f"mcp {tool.name} result", list(tool.output_schema["properties"])


def packaging() -> Entries:
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [name for name in extras["optional-dependencies"] if name not in ("dev", "benchmarks")]
    yield "extras", extras
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    inputs = action["inputs"].items()
    yield "action inputs", [name + "!" * bool(about.get("required")) for name, about in inputs]
    yield "action outputs", list(action["outputs"])


def merged(entries: Iterable[tuple[str, list[str]]]) -> Surface:
    surface: Surface = {}
    for title, parts in entries:
        surface[title] = list(dict.fromkeys([*surface.get(title, []), *parts]))
    return surface


def today() -> Surface:
    with redirect_stdout(io.StringIO()):
        return merged(chain(python_names(), flags(), tutor_tools(), packaging(), _reports()))


def _reports() -> Entries:
    tried = {f"qverdict {command}" for command, _ in public_json.RUNS}
    for title, parts in flags():
        if "--json" in parts and title.removeprefix("command ") not in tried:
            sys.exit(f"{title} writes JSON: add a run of it to RUNS in tools/public_json.py")
    return public_json.fields()


def parse(text: str) -> Surface:
    surface: Surface = {}
    for line in text.splitlines():
        if line.startswith(" "):
            surface[next(reversed(surface))] += line.split()
        elif line and not line.startswith("#"):
            surface[line] = []
    return surface


def written(surface: Surface) -> str:
    lines = []
    for title in sorted(surface):
        parts = textwrap.wrap(" ".join(surface[title]), 96, break_on_hyphens=False)
        lines += [title, *(f"    {line}" for line in parts)]
    return "\n".join([PREAMBLE, *lines, ""])


def breaks(pinned: Surface, now: Surface) -> Iterator[str]:
    """Yield each way in which code that was written for `pinned` could fail on `now`."""
    for title, parts in pinned.items():
        if title not in now:
            yield f"{title} is gone"
            continue
        names = {part.partition("=")[0] for part in now[title]}
        for part in parts:
            made_optional = part.endswith("!") and part[:-1] in names
            if part not in now[title] and not made_optional:
                yield f"{title} has lost {part}"
        for part in now[title]:
            if part.endswith("!") and part not in parts:
                yield f"{title} now requires {part[:-1]}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--add", action="store_true")
    add = parser.parse_args().add
    pinned, now = parse(PINNED.read_text("utf-8")), today()
    if broken := list(breaks(pinned, now)):
        print(*broken, sep="\n")
        sys.exit(1)
    if add:
        PINNED.write_text(written(merged([*pinned.items(), *now.items()])), "utf-8")
