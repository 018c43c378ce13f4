"""Gathers the site's sources: the repository's Markdown, the files it links to, the reference."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from sphinx.util import logging

from devmem.cli import subcommands
from manual import reference

ROOT = Path(__file__).resolve().parents[2]
_AT_THE_ROOT = "README", "CHANGELOG", "CONTRIBUTING", "ARCHITECTURE"
warn = logging.getLogger(__name__).warning


def write(folder: Path) -> None:
    """Each page keeps its path and its line numbers, so that warnings lead to the original."""
    paths = [*ROOT.glob("docs/*.md"), *(ROOT / f"{it}.md" for it in _AT_THE_ROOT)]
    texts = {it.relative_to(ROOT).as_posix(): it.read_text("utf-8") for it in paths}
    texts.update(it for path in paths for it in _linked_files(path))
    texts["README.md"] += _sidebar(texts["README.md"])
    texts["docs/reference.md"] = _with_links(texts["docs/reference.md"])
    texts["reference/command.md"] = _command()
    texts.update((f"reference/{name}.rst", text) for name, text in reference.pages())
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def _toctree(entries: Iterable[str], caption: str = "") -> str:
    options = [":hidden:", *[f":caption: {caption}"] * bool(caption)]
    return "\n".join(["\n```{toctree}", *options, "", *entries, "```\n"])


def _sidebar(readme: str) -> str:
    """From the README's tables of pages. Sphinx warns of a page that they leave out."""
    manual = readme.partition("\n## Manual\n")[2].partition("\n## ")[0]
    trees = []
    for section in manual.split("\n### ")[1:]:
        rows = re.findall(r"^\| *\[(.+?)\]\((\S+)\.md\)", section, re.MULTILINE)
        entries = (f"{title.replace('`', '')} <{page}>" for title, page in rows)
        trees.append(_toctree(entries, caption=section.partition("\n")[0]))
    return "".join(trees)


def _with_links(entry: str) -> str:
    """Makes each row of the reference's table lead to its generated page."""
    rows = {**{it: it for it in reference.MODULES}, "devmem --help": "command"}
    rows = dict(sorted(rows.items(), key=lambda row: entry.find(f"| `{row[0]}` |")))
    for name, page in rows.items():
        if f"| `{name}` |" not in entry:
            warn(f"docs/reference.md has no row for `{name}`")
        entry = entry.replace(f"| `{name}` |", f"| [`{name}`](../reference/{page}) |")
    return entry + _toctree(f"../reference/{it}" for it in rows.values())


def _linked_files(page: Path) -> Iterator[tuple[str, str]]:
    """Each picture, and a page that shows each other file or folder. MyST warns of the missing."""
    for target in re.findall(r"\]\(([\w./-]+)\)", page.read_text("utf-8")):
        path = (page.parent / target).resolve()
        if path.exists() and path.suffix != ".md":
            yield from _shown(path)


def _shown(path: Path) -> Iterator[tuple[str, str]]:
    name = path.relative_to(ROOT).as_posix()
    if path.suffix == ".svg":
        yield name, path.read_text("utf-8")
        return
    if path.is_dir():
        programs = sorted(path.glob("*.py"))
        yield from (it for program in programs for it in _shown(program))
        body = "".join(f"- [{it.name}]({path.name}/{it.name})\n" for it in programs)
    else:
        language = "python" if path.suffix == ".py" else "text"
        body = f"``````{language}\n{path.read_text('utf-8')}``````\n"
    yield f"{name}.md", f"---\norphan: true\nnosearch: true\n---\n# `{name}`\n\n{body}"


def _command() -> str:
    os.environ.update(COLUMNS="88", PYTHON_COLORS="0")  # argparse reads these
    main, commands = subcommands._parsers()
    text = f"# `devmem --help`\n\n```text\n{main.format_help()}```\n"
    for name, parser in commands.items():
        text += f"\n## devmem {name}\n\n```text\n{parser.format_help()}```\n"
    return text
