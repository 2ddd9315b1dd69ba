"""The manual's examples run, its commands parse, and its links lead somewhere."""

import argparse
import os
import re
import runpy
import shlex
import sys
import tomllib
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from unittest import mock
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from birdsong import Change, Lesson, Parameters, Upbringing
from birdsong.cli import app, main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SHELLS = ("sh", "bash", "shell", "console", "")
TUTORIAL = ROOT / "docs" / "tutorial.md"


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(page, *languages):
    """Code blocks in these languages. An indented block's is ""."""
    found = (t for t in tokens(page) if t.type in ("fence", "code_block"))
    return [t for t in found if t.info.strip() in languages]


def spans(page):
    return [s.content for t in tokens(page) for s in t.children or () if s.type == "code_inline"]


def mentions(page):
    """The words of each `birdsong` command, and each option, that is named in the text."""
    return [span.split() for span in spans(page) if re.match(r"birdsong \w|--\w", span)]


def file_of(block):
    """The file that a block's first line says that it is."""
    return (found := re.match(r"# (\w+\.(?:py|toml))\n", block.content)) and Path(found[1])


def commands(script):
    """The words of each command, without any pipe or redirection. A formula is no command."""
    for line in re.split(r"\n|&&", script.replace("\\\n", " ")):
        if found := re.match(r"\s*(?:\$ |srun )?([a-z][a-z0-9-]*(?: .*)?)$", line):
            yield shlex.split(re.split(r"\s\d?[|>&]", found[1])[0], comments=True)


def whole_commands(page):
    """Those in blocks, and those in the text that are more than a command's name."""
    scripts = [block.content for block in blocks(page, *SHELLS)]
    for span in spans(page):
        if re.match(r"(python|pip|make) |birdsong .* -o ", span):
            scripts.append(span)
        elif re.match(r"\w+\.py ", span):
            scripts.append(f"python benchmarks/{span}")
    return list(commands("\n".join(scripts)))


def links(page):
    for token in tokens(page):
        for part in (token, *(token.children or ())):
            if part.type in ("link_open", "image"):
                yield part.attrs.get("href") or part.attrs["src"]
            elif part.type.startswith("html"):
                yield from re.findall(r'(?:href|src)="([^"]+)"', part.content)


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    found = tokens(page)
    titles = [found[i + 1].content for i, t in enumerate(found) if t.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def name(value):
    return value.name if isinstance(value, Path) else " ".join(value)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=name)
def test_examples_run(page, tmp_path, monkeypatch):
    """The tutorial's commands are run too, in their turn."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    namespace = {"__name__": "__main__"}
    for block in blocks(page, "python", "toml", *SHELLS):
        if file := file_of(block):
            file.write_text(block.content, encoding="utf-8")
        elif block.info == "python":
            source = "\n" * (block.map[0] + 1) + block.content  # A traceback names the page's line.
            exec(compile(source, page, "exec"), namespace)
        elif page == TUTORIAL:
            for program, *arguments in commands(block.content):
                assert program == "birdsong"
                main(arguments + ["--workers", "1"] * (arguments[0] == "experiment"))
    for file in tmp_path.glob("*.py"):
        sys.modules.pop(file.stem, None)


def check_birdsong(arguments):
    command, _, _ = app.parse_args(arguments, exit_on_error=False, print_error=False)
    if not {"--help", "-h", "--version"} & set(arguments):
        assert command.__name__ == arguments[0]


class Parsed(Exception):
    """Stops a benchmark that has accepted its arguments."""


def check_python(arguments):
    script, *arguments = arguments
    if script == "-m":
        assert find_spec(arguments[0])
    elif "argparse" in (ROOT / script).read_text(encoding="utf-8"):
        parse_args = argparse.ArgumentParser.parse_args

        def parse_and_stop(parser):
            raise Parsed(parse_args(parser, arguments))

        with pytest.MonkeyPatch.context() as patch, pytest.raises(Parsed):
            patch.setattr(argparse.ArgumentParser, "parse_args", parse_and_stop)
            with mock.patch.dict(os.environ):  # Some hold later processes to AVX2.
                runpy.run_path(str(ROOT / script), run_name="__main__")


def check_pip(arguments):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = "|".join(project["optional-dependencies"])
    wanted = rf"install (-e )?(\.(\[({extras})(,({extras}))*\])?|git\+\S+)"
    assert re.fullmatch(wanted, " ".join(arguments))


def check_make(targets):
    makefile = (ROOT / "Makefile").read_text(encoding="utf-8")
    assert set(targets) <= set(re.findall(r"^(\w+):", makefile, re.MULTILINE))


def check_dask(arguments):
    import_module(f"distributed.cli.dask_{arguments[0]}").main.make_context("dask", arguments[1:])


def check_export(assignments):
    assert all(re.fullmatch(r"[A-Z_]+=\S+", word) for word in assignments)


def check_pytest(arguments):
    assert all((ROOT / word).exists() for word in arguments if not word.startswith("-"))


@pytest.mark.parametrize(
    ("page", "words"), [(page, words) for page in PAGES for words in whole_commands(page)], ids=name
)
def test_commands_parse(page, words):
    """A program that the manual starts to use needs a `check_` function here."""
    globals()[f"check_{words[0]}"](words[1:])


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_source_files_in_the_text_exist(page):
    named = [span for span in spans(page) if re.fullmatch(r"[\w/]+/\w+\.py", span)]
    assert [n for n in named if not ((ROOT / n).exists() or (ROOT / "birdsong" / n).exists())] == []


@pytest.fixture(scope="module")
def options():
    """Each command's options."""
    names = [name for name in app if not name.startswith("-")]
    arguments = {name: app[name].assemble_argument_collection() for name in names}
    return {name: {"--help", *(n for a in arguments[name] for n in a.names)} for name in names}


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_commands_and_options_in_the_text_exist(page, options):
    scripts = "".join(script.read_text("utf-8") for script in ROOT.glob("benchmarks/*.py"))
    anyones = set(re.findall(r"--[\w-]+", scripts)).union(*options.values())
    for words in mentions(page):
        known = options[words[1]] if words[0] == "birdsong" and words[1].islower() else anyones
        assert {word.strip("[]") for word in words if re.match(r"\[?--?[a-z]", word)} <= known


def test_the_reference_has_every_command_and_setting(options):
    text = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    wanted = [f"birdsong {command}" for command in options]
    wanted += [
        key for model in (Upbringing, Lesson, Change, Parameters) for key in model.model_fields
    ]
    assert [word for word in wanted if not re.search(rf"`{word}\b", text)] == []


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "toml")], ids=name)
def test_settings_files_hold_real_settings(page):
    for block in blocks(page, "toml"):
        values = tomllib.loads(block.content)
        for table in (values, *values.get("conditions", {}).values()):
            Upbringing.model_validate({k: table[k] for k in table.keys() & Upbringing.model_fields})


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_relative_links_lead_somewhere(page):
    for link in map(urlsplit, links(page)):
        if link.scheme:
            continue
        target = page.parent / unquote(link.path) if link.path else page
        assert target.exists(), link.geturl()
        if link.fragment and target.suffix == ".md":
            assert unquote(link.fragment) in anchors(target), link.geturl()
