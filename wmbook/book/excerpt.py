"""A chapter's labs, with no more of its code than it takes to build them."""

import ast
import re
import symtable
from dataclasses import dataclass, replace
from pathlib import Path

import nbformat


@dataclass(frozen=True)
class Excerpt:
    title: str
    setup: str  # statements, to be run after those of the chapter's earlier labs
    lab: str  # an expression


def lab_name(statement: str) -> str:
    """The Name in `labs.Name(...)`, or "" for any other statement."""
    match = re.match(r"labs\.(\w+)", statement)
    return match[1] if match else ""


def excerpts(chapter: Path) -> list[Excerpt]:
    """A lab is a statement `labs.Name(...)`, and its title is the last "Lab: " heading above it."""
    statements: list[tuple[str, ast.stmt]] = []
    title = ""
    for cell in nbformat.read(chapter, 4).cells:
        if cell.cell_type == "code":
            statements += [(title, node) for node in ast.parse(cell.source).body]
        else:
            headings = [x for x in cell.source.splitlines() if x.lstrip("#").startswith(" Lab: ")]
            title = headings[-1].split("Lab: ")[1] if headings else title

    # Walk backwards, and keep each statement that sets a name which a later, kept one uses.
    needed: set[str] = set()
    found: list[Excerpt] = []
    for title, node in reversed(statements):
        source = ast.unparse(node)
        binds, uses = _names(source)
        if lab_name(source):
            found.insert(0, Excerpt(title[0].upper() + title[1:], "", source))
            needed |= uses
        elif (binds | _altered(node)) & needed:
            found[0] = replace(found[0], setup=f"{source}\n{found[0].setup}")
            needed = needed - binds | uses
    return found


def _names(source: str) -> tuple[set[str], set[str]]:
    """The global names that a statement binds, and those that it uses."""
    top = symtable.symtable(source, "<chapter>", "exec")
    tables, uses = [top], set()
    for table in tables:
        tables += table.get_children()
        uses |= {s.get_name() for s in table.get_symbols() if s.is_referenced() and s.is_global()}
    return {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}, uses


def _altered(node: ast.stmt) -> set[str]:
    """The names in the targets of an assignment, such as `world` in `world.noise = 0.2`."""
    parts = [part for target in getattr(node, "targets", []) for part in ast.walk(target)]
    return {part.id for part in parts if isinstance(part, ast.Name)}


def write_lab_pages(chapters: list[Path], folder: Path) -> None:
    """One notebook for each chapter, which shows its labs and nothing else."""
    for chapter in chapters:
        page = nbformat.v4.new_notebook(metadata=nbformat.read(chapter, 4).metadata)
        for part in excerpts(chapter):
            show = f"lab = {part.lab}\nlab.panel.box.layout.max_width = '1200px'\nlab.panel.box"
            page.cells += [
                nbformat.v4.new_markdown_cell(f"## {part.title}"),
                nbformat.v4.new_code_cell(f"%%capture\n{part.setup or 'pass'}"),
                nbformat.v4.new_code_cell(show),
            ]
        nbformat.write(page, folder / chapter.name)
