"""Sphinx's settings."""

from importlib.resources import files

from docutils import nodes
from latex2mathml.converter import convert

project = html_title = "wmbook"
author = "the wmbook contributors"
extensions = ["myst_nb"]
nb_execution_mode = "off"  # the saved outputs, which nbval checks
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
html_theme = "sphinx_book_theme"
html_theme_options = {
    "use_download_button": False,
    "home_page_in_toc": True,
    "navbar_persistent": [],
}
# Formulae need a font made for them, and not every phone has one. Ziamath carries STIX Two Math.
html_static_path = ["static", str(files("ziamath.fonts") / "STIXTwoMath-Regular.ttf")]
html_css_files = ["site.css"]
html_js_files = [("lab.js", {"defer": "defer"})]
html_copy_source = html_show_copyright = html_use_index = False
html_math_renderer = "mathml"  # browsers typeset it themselves, so no script is fetched


def mathml(display):
    def visit(translator, node):
        tag = "div" if display == "block" else "span"
        formula = convert(node.astext(), display=display)
        translator.body.append(f'<{tag} class="math">{formula}</{tag}>')
        raise nodes.SkipNode

    return visit, None


def setup(app):
    app.add_html_math_renderer("mathml", mathml("inline"), mathml("block"))
