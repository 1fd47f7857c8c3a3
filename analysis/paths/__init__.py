"""Where a path lies, and what kind of file it names.

A *located* path is what `Place.locate` returns: relative to the workspace when inside it ("." for the root),
else absolute, always with forward slashes. It may be a glob. Everything else here takes located paths.
"""

from batonpass.analysis.paths.clients import HOOK_FILES, is_hook_settings
from batonpass.analysis.paths.kinds import (
    Disposable,
    disposable_kind,
    is_cache,
    is_code_or_config,
    is_config_or_database,
    is_disposable,
    is_document_or_data,
    is_run_output,
    is_source_code,
    is_unlike_build_output,
    manifests_of,
    safe_name,
)
from batonpass.analysis.paths.patterns import covers, is_glob, is_outside, overlap, within
from batonpass.analysis.paths.place import Place, is_client_note

__all__ = [
    "HOOK_FILES",
    "Disposable",
    "Place",
    "covers",
    "disposable_kind",
    "is_cache",
    "is_client_note",
    "is_code_or_config",
    "is_config_or_database",
    "is_disposable",
    "is_document_or_data",
    "is_glob",
    "is_hook_settings",
    "is_outside",
    "is_run_output",
    "is_source_code",
    "is_unlike_build_output",
    "manifests_of",
    "overlap",
    "safe_name",
    "within",
]
