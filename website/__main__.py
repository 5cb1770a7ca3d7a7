"""python -m website builds the book into site/, from the saved chapters and with no network."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from sphinx.cmd.build import build_main

from website import frames, pages

HERE = Path(__file__).parent


def build(target: Path) -> None:
    """Build into `target`, which must not exist yet."""
    with TemporaryDirectory() as name:
        source, doctrees = Path(name) / "source", Path(name) / "doctrees"
        pages.gather(source, frames.render(target / "frames"))
        options = ["--quiet", "--fail-on-warning", "--conf-dir", HERE, "--doctree-dir", doctrees]
        html = Path(name) / "html"  # myst-nb leaves its work beside this folder
        if build_main([*map(str, options), str(source), str(html)]):
            raise SystemExit("The site was not built. Sphinx has said why above.")
        shutil.copytree(html, target, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.map"))


if __name__ == "__main__":
    if sys.argv[1:]:
        raise SystemExit(__doc__)
    site = HERE.parent / "site"
    if site.exists():
        shutil.rmtree(site)
    build(site)
    print(f"Open {site / 'index.html'}")
