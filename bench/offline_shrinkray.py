"""Runs Shrinkray with the C++ grammar of the tree-sitter-cpp package.

Left alone, it downloads a grammar while it reduces, and does without its passes if that fails.
Its figures would then depend on the network. This runs under Shrinkray's own Python.
"""

# mypy: disable-error-code="import-not-found"
import runpy

import tree_sitter
import tree_sitter_cpp
import tree_sitter_language_pack

tree_sitter_language_pack.downloaded_languages = lambda: ["cpp"]
tree_sitter_language_pack.get_language = lambda _: tree_sitter.Language(tree_sitter_cpp.language())
runpy.run_module("shrinkray", run_name="__main__")
