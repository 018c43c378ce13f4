"""Sphinx's configuration. The build needs no network and no native library."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from sphinx import addnodes

import devmem
from manual import pages, reference

project, version = "devmem", devmem.__version__
extensions = ["myst_parser"]
root_doc = "README"
myst_heading_anchors = 4
smartquotes_action = "D"  # dashes alone: a docstring's "float32" must stay as one would type it
highlight_language = "text"

add_module_names = False
maximum_signature_line_length = 88
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"devmem {version}"
html_static_path = ["static"]
html_css_files = ["site.css"]
html_copy_source = html_show_copyright = html_domain_indices = False


def setup(app: Any) -> None:
    app.connect("config-inited", lambda *_: pages.write(Path(app.srcdir)))
    app.connect("doctree-read", _no_guesses)
    app.connect("missing-reference", _in_another_module)
    app.connect("build-finished", _finish)


def _no_guesses(app: Any, document: Any) -> None:
    """Sphinx would link a property's type to any name that ends so, such as `NodeArg.type`."""
    for node in document.findall(addnodes.pending_xref):
        node.attributes.pop("refspecific", None)


def _in_another_module(app: Any, env: Any, node: Any, text: Any) -> Any:
    """Links a name such as `Buffer` from the page of a module that does not have it."""
    if node.get("refdomain") != "py":
        return None
    domain, target = env.domains["py"], node["reftarget"]
    # Words in lower case, such as `device`, are more often a parameter than another's function.
    for module in reference.MODULES if "." in target or not target.islower() else ():
        if (name := f"{module}.{target}") in domain.objects:
            return domain.resolve_xref(env, node["refdoc"], app.builder, "obj", name, node, text)
    return None


def _finish(app: Any, error: Exception | None) -> None:
    if not error:
        site = Path(app.outdir)
        (site / "index.html").write_bytes((site / "README.html").read_bytes())
        for name in reference.missing(site):
            pages.warn(f"the reference lacks {name}")
