"""Markdown tables of the package's names, commands and limits, read from the code itself."""

import ast
import importlib
import inspect
import pkgutil
import re
from functools import cache, reduce
from pathlib import Path

import click
from IPython.display import Markdown

import activitygrammar as ag
from activitygrammar.base.errors import Limit
from activitygrammar.cli.shared import READING


def table(header, rows):
    lines = [header, [":--"] * len(header), *rows]
    cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def typeset(text):
    "`text` from a terminal, with what Markdown would turn into dashes or quotes marked as code."
    return re.sub(r"(--[a-z-]+|#\w+|'')", r"`\1`", text)


def link(text, module):
    "`text`, leading to the notebook that exports `module`."
    notebook = re.search(r"File to edit: \S*?nbs/(\S+\.ipynb)", inspect.getsource(module))[1]
    return f"[{text}](../{notebook})"


def parameters(function):
    "The parameters of `function`, with their defaults and without their types."
    kept = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self"
    ]
    return re.sub(r"<function .*?>+( at \w+>)?", "...", str(inspect.Signature(kept)))


def summary(thing):
    "The docstring of `thing`, up to any list of arguments."
    return inspect.getdoc(thing).split("\nArgs:")[0]


def named(path):
    return reduce(getattr, path.split("."), ag)


class Names:
    "Tables of public names. `unlisted` has those that no table has shown yet."

    def __init__(self):
        self.unlisted = set(ag.__all__) - {"datasets", "estimators", "language", "patchwork"}
        for package in "datasets", "estimators", "language", "patchwork":
            self.unlisted |= {f"{package}.{name}" for name in named(package).__all__}

    def __call__(self, names, within="", **notes):
        "A row for each of `names`, and for each constant described in `notes`."
        rows = []
        for name in [*names.split(), *notes]:
            path = f"{within}.{name}".lstrip(".")
            self.unlisted.discard(path)
            thing = named(path)
            call = f" `{parameters(thing)}`" if inspect.isfunction(thing) else ""
            title = link(f"**{within or 'ag'}.{name}**", inspect.getmodule(thing))
            rows.append([title + call, notes.get(name) or summary(thing)])
        return Markdown(table(["name", "what it is or gives"], rows))


def members(cls, instance, skip="", **notes):
    "The attributes described in `notes`, then every other public member of `cls` but `skip`."
    rows = [[f"**{instance}.{name}**", note] for name, note in notes.items()]
    ours = [base for base in cls.__mro__[::-1] if base.__module__.startswith("activitygrammar.")]
    for name in {name: None for base in ours for name in (*base.__annotations__, *vars(base))}:
        if name.startswith("_") or name in [*notes, *skip.split(), "from_stored", "derived"]:
            continue
        if any(name in base.__annotations__ for base in ours):
            raise ValueError(f"The field {cls.__name__}.{name} needs a note.")
        member = getattr(cls, name)
        owner = cls.__name__ if inspect.ismethod(member) else instance
        call = f" `{parameters(member)}`" if callable(member) else ""
        rows.append([f"**{owner}.{name}**{call}", summary(member)])
    return Markdown(table(["member", "what it is or gives"], rows))


def arguments(function):
    "The list of arguments in the docstring of `function`."
    listed = inspect.getdoc(function).split("\nArgs:")[1]
    parts = re.split(r"\n {4}(\w+): ", listed)[1:]
    rows = [[f"`{name}`", text] for name, text in zip(parts[::2], parts[1::2], strict=True)]
    return Markdown(table(["argument", "meaning"], rows))


def options(command, wanted):
    "The options of `command` for which `wanted(name)` holds."
    context, rows = click.Context(command), []
    for option in command.params:
        if isinstance(option, click.Option) and wanted(option.name):
            flags, text = option.get_help_record(context)
            text = re.sub(r"x>=(\d+)", r"at least \1", text)
            text = re.sub(r"(\d+)<=x<=(\d+)", r"from \1 to \2", text)
            text = re.sub(r"\[(.*?)\]", r"(\1)", text.replace("]  [", "; "))
            flags = flags.translate(str.maketrans("[|]", "{,}")).replace(" / ", "`, `")
            again = " May be repeated." if option.multiple else ""
            rows.append([f"`{flags.removesuffix(' RANGE')}`", typeset(text) + again])
    return table(["option", "meaning"], rows) if rows else ""


def overview(program):
    "A line for each command of `program`."
    rows = [
        [f"[`{name}`](#{name})", summary(command.callback).split("\n\n")[0]]
        for name, command in program.commands.items()
    ]
    return Markdown(table(["command", "what it does"], rows))


def manual(command):
    "A section on `command`: its use, its options and its examples."
    prose, examples = inspect.cleandoc(command.help).split("\b\nExamples:\n")
    usage = " ".join(command.collect_usage_pieces(click.Context(command)))
    reads = READING.keys() <= {option.name for option in command.params}
    parts = [
        f"## {command.name}",
        f"`activitygrammar {command.name} {usage}`",
        typeset(prose.strip()),
        options(command, lambda name: name != "as_json" and not (reads and name in READING)),
        "It also takes the [options for reading](#reading)." if reads else "",
        f"```sh\n{inspect.cleandoc(examples)}\n```",
    ]
    return "\n\n".join(part for part in parts if part)


@cache
def all_limits():
    "Each `Limit` and its module, by a name such as `base.store.FILE_BYTES`."
    found = {}
    for info in pkgutil.walk_packages(ag.__path__, "activitygrammar."):
        source = Path(importlib.util.find_spec(info.name).origin).read_text(encoding="utf-8")
        if "Limit(" not in source:
            continue
        module = importlib.import_module(info.name)
        for node in ast.walk(ast.parse(source)):
            assigned = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
            if assigned and isinstance(limit := vars(module).get(node.id), Limit):
                found[f"{info.name.partition('.')[2]}.{node.id}"] = limit, module
    return found


class Limits:
    "Tables of limits. `unlisted` has those that no table has shown yet."

    def __init__(self):
        self.unlisted = set(all_limits())

    def __call__(self, subjects):
        "A row for each limit in `subjects`, which says what it applies to."
        rows = []
        for name, subject in subjects.items():
            self.unlisted.discard(name)
            limit, module = all_limits()[name]
            # A unit is worded for an error message: "has 9 bytes or more", "has 9 steps so far".
            unit = re.sub(r" (or more|so far|at the rate that it is growing)$", "", limit.unit)
            amount = f"{limit.most:,} {unit}"
            if unit.startswith("bytes"):
                amount = f"{limit.most / 2**30:g} GiB"
            rows.append([link(subject, module), amount, typeset(limit.advice)])
        return Markdown(table(["in", "at most", "advice"], rows))
