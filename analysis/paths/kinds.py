"""What kind of file a path names, and file names made from what people type."""

import posixpath
import re
import unicodedata
from enum import Enum, auto
from itertools import dropwhile, takewhile

from batonpass.analysis.paths.patterns import is_outside
from batonpass.engine.patterns import regex


def _any_of(globs: str) -> re.Pattern[str]:
    return regex("|".join(re.escape(glob).replace(r"\*", ".*") for glob in globs.split()), re.IGNORECASE)


_MANIFESTS = {
    lockfile: tuple(manifests.split())
    for manifests, lockfiles in {
        "package.json": "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb",
        "pyproject.toml": "uv.lock poetry.lock pdm.lock pylock.toml",
        "pixi.toml pyproject.toml": "pixi.lock",
        "deno.json deno.jsonc": "deno.lock",
        "build.gradle build.gradle.kts": "gradle.lockfile",
        "Pipfile": "Pipfile.lock",
        "Cargo.toml": "Cargo.lock",
        "go.mod": "go.sum",
        "go.work": "go.work.sum",
        "Gemfile": "Gemfile.lock",
        "Podfile": "Podfile.lock",
        "Package.swift": "Package.resolved",
        "composer.json": "composer.lock",
        "flake.nix": "flake.lock",
        "mix.exs": "mix.lock",
        "pubspec.yaml": "pubspec.lock",
    }.items()
    for lockfile in lockfiles.split()
}
_CACHES = _any_of("""
    __pycache__ *.pyc *.pyo *.py[co] *.py[cod] .pytest_cache .mypy_cache .ruff_cache .hypothesis .import_linter_cache
    .pytype .cache .parcel-cache .sass-cache .turbo .eslintcache .stylelintcache *.tsbuildinfo .gradle
    .ipynb_checkpoints .coverage .DS_Store
""")
_BUILD_FOLDERS = _any_of("""
    node_modules *.egg-info .eggs .tox .nox htmlcov .nyc_output .next .nuxt .svelte-kit _build CMakeFiles cmake-build-*
""")
_COMPILED = _any_of("*.o *.class .coverage.* Thumbs.db")
_OUTPUT_FOLDERS = _any_of("build dist target out obj coverage")
_SCRATCH_FOLDERS = _any_of("tmp temp .tmp")
_SCRATCH_FILES = _any_of("*.tmp *.temp nohup.out")
_SOURCE_FOLDERS = _any_of("src lib app pkg internal cmd scripts tools test tests .git")
_CONFIG = _any_of("""
    .env .env.* *.env .*rc .*rc.json .*rc.js .editorconfig .gitconfig .gitignore .gitattributes .gitmodules
    *.toml *.yaml *.yml *.ini *.cfg *.conf *.config *.config.* *.properties *.plist *.tfvars *.tfstate
    config config.* settings.* *config*.json *settings*.json package.json composer.json deno.json .mcp.json
    go.mod pom.xml Gemfile Pipfile requirements*.txt Dockerfile
""")
_DATABASES = _any_of("*.db *.db3 *.db-wal *.sqlite *.sqlite3 *.sqlite-wal *.duckdb *.mdb *.accdb *.rdb *.mdf *.ibd")
_HAND_KEPT = _any_of("""
    .git .env .env.* *.env *.pem *.key *.tfstate *.csv *.tsv *.jsonl *.parquet *.xlsx *.docx *.pptx *.ipynb
    *.pt *.pth *.ckpt *.safetensors *.h5 *.pkl *.npy *.npz
""")
# Where builds put their copies of a project's data, their reports and what they fetch.
_FILLED_BY_BUILDS = _any_of(
    "lib lib.* bdist.* classes test-classes resources site reports _deps _internal debug release"
)
_SOURCE_CODE = _any_of("""
    *.py *.pyi *.pyx *.ipynb *.js *.jsx *.mjs *.cjs *.ts *.tsx *.mts *.vue *.svelte
    *.c *.h *.cc *.cpp *.cxx *.hpp *.m *.mm *.rs *.go *.zig *.java *.kt *.kts *.scala *.groovy *.gradle *.clj
    *.cs *.fs *.csproj *.swift *.dart *.rb *.php *.pl *.lua *.r *.jl *.ex *.exs *.erl *.hs *.ml *.sql *.proto *.tf
    *.sh *.bash *.zsh *.fish *.ps1 *.psm1 *.bat *.cmd *.vbs *.nix *.cmake *.mk
    Makefile CMakeLists.txt Justfile Rakefile Jenkinsfile Dockerfile.*
""")
_MARKUP = _any_of("*.html *.css *.scss *.less *.json *.jsonc *.xml")
_DOCUMENTS_AND_DATA = _any_of("""
    *.md *.mdx *.markdown *.rst *.txt *.adoc *.org *.tex *.bib *.pdf *.doc *.docx *.xls *.xlsx *.ppt *.pptx *.odt *.rtf
    *.html *.htm *.css *.csv *.tsv *.json *.jsonl *.ndjson *.xml *.parquet *.log *.out *.po *.srt *.ics *.dat *.geojson
    *.png *.jpg *.jpeg *.gif *.svg *.webp *.ico *.mp3 *.mp4 *.wav *.zip *.gz *.mmd *.puml *.drawio *.ris *.example
    README* LICENSE* LICENCE* NOTICE* AUTHORS* CHANGELOG* CHANGES* COPYING* CODEOWNERS VERSION .gitignore .gitkeep
""")
_RUN_OUTPUT = _any_of("*.log junit*.xml coverage.xml coverage.out lcov.info nohup.out")
_DATA_FOLDERS = _any_of("data docs doc content locales i18n notes")


class Disposable(Enum):
    GENERATED = auto()  # Only tools use such a name.
    OUTPUT = auto()  # Usually a build's, but people keep their own files under such names too.
    SCRATCH = auto()  # No tool would make it again.


def manifests_of(path: str) -> tuple[str, ...]:
    """For a lockfile, the manifests beside it that it may follow."""
    folder, name = posixpath.split(path)
    return tuple(posixpath.join(folder, manifest) for manifest in _MANIFESTS.get(name, ()))


def is_cache(path: str) -> bool:
    """Bytecode, or what a tool keeps for its own next run."""
    return any(_CACHES.fullmatch(name) for name in path.split("/"))


def disposable_kind(path: str) -> Disposable | None:
    """What its name suggests, in the workspace only. A backup is not disposable: it may be the last copy."""
    if is_outside(path):
        return None
    names = path.split("/")
    if is_cache(path) or _COMPILED.fullmatch(names[-1]) or any(map(_BUILD_FOLDERS.fullmatch, names)):
        return Disposable.GENERATED
    # "src/build" is more likely a package than a product.
    for name in takewhile(lambda name: not _SOURCE_FOLDERS.fullmatch(name), names):
        if _OUTPUT_FOLDERS.fullmatch(name):
            return Disposable.OUTPUT
        if _SCRATCH_FOLDERS.fullmatch(name):
            return Disposable.SCRATCH
    return Disposable.SCRATCH if _SCRATCH_FILES.fullmatch(names[-1]) else None


def is_disposable(path: str) -> bool:
    return disposable_kind(path) is not None


def is_config_or_database(path: str) -> bool:
    name = posixpath.basename(path)
    return bool(_CONFIG.fullmatch(name) or _DATABASES.fullmatch(name))


def is_unlike_build_output(path: str) -> bool:
    """A repository, a secret, data or a document: no build makes it again, even in an output folder."""
    below = dropwhile(lambda name: not _OUTPUT_FOLDERS.fullmatch(name), path.split("/"))
    names = takewhile(lambda name: not _FILLED_BY_BUILDS.fullmatch(name), below)
    return any(_HAND_KEPT.fullmatch(name) or _DATABASES.fullmatch(name) for name in names)


def is_run_output(path: str) -> bool:
    """What a check leaves behind: a log or a report."""
    return bool(_RUN_OUTPUT.fullmatch(posixpath.basename(path)))


def is_source_code(path: str) -> bool:
    return bool(_SOURCE_CODE.fullmatch(posixpath.basename(path)))


def is_code_or_config(path: str) -> bool:
    name = posixpath.basename(path)
    return is_source_code(name) or bool(_MARKUP.fullmatch(name) or _CONFIG.fullmatch(name)) or name in _MANIFESTS


def is_document_or_data(path: str) -> bool:
    """Nothing can run it, and no build is configured by it. A name that is not known may be code."""
    *folders, name = path.split("/")
    if is_source_code(name) or name in _MANIFESTS:
        return False
    if _CONFIG.fullmatch(name) and name != ".gitignore":
        return name.endswith((".yaml", ".yml", ".toml")) and any(map(_DATA_FOLDERS.fullmatch, folders))
    return bool(_DOCUMENTS_AND_DATA.fullmatch(name) or _DATABASES.fullmatch(name))


_UNSAFE_IN_NAME = regex(r'[\s<>:"/\\|?*]+')
_WINDOWS_DEVICE = regex(r"(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³])(\.|$)", re.IGNORECASE)
_MAX_NAME_BYTES = 200  # Of the 255 that file systems allow; callers add a prefix and a suffix.


def safe_name(text: str, limit: int = 80) -> str:
    """One file name of at most `limit` characters that every system accepts."""
    visible = "".join(c if c.isprintable() else " " for c in unicodedata.normalize("NFC", text.strip()[: limit * 4]))
    name = _UNSAFE_IN_NAME.sub("_", visible)[:limit].encode()[:_MAX_NAME_BYTES].decode(errors="ignore").strip(".")
    return (f"_{name}"[:limit].rstrip(".") if _WINDOWS_DEVICE.match(name) else name) or "_"
