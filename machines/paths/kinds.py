"""What kind of file a path names."""

import posixpath
import re

from batonpass.machines.paths.patterns import is_outside, within


def _any_of(globs: str) -> re.Pattern[str]:
    return re.compile("|".join(re.escape(glob).replace(r"\*", ".*") for glob in globs.split()), re.IGNORECASE)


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
_BUILD_FOLDERS_OUTSIDE_SOURCE = _any_of("build dist target out obj coverage tmp temp .tmp")
_SOURCE_FOLDERS = _any_of("src lib app pkg internal cmd scripts tools test tests .git")
_TEMP_FILES = _any_of("*.tmp *.temp *.swp *.swo *~ *.bak *.orig *.rej *.o *.class .coverage.* nohup.out Thumbs.db")
_CONFIG = _any_of("""
    .env .env.* *.env .*rc .*rc.json .*rc.js .editorconfig .gitconfig .gitignore .gitattributes .gitmodules
    *.toml *.yaml *.yml *.ini *.cfg *.conf *.config *.config.* *.properties *.plist *.tfvars *.tfstate
    config config.* settings.* *config*.json *settings*.json package.json composer.json deno.json .mcp.json
    go.mod pom.xml Gemfile Pipfile requirements*.txt Dockerfile
""")
_DATABASES = _any_of("*.db *.db3 *.db-wal *.sqlite *.sqlite3 *.sqlite-wal *.duckdb *.mdb *.accdb *.rdb *.mdf *.ibd")
_CODE = _any_of("""
    *.py *.pyi *.pyx *.ipynb *.js *.jsx *.mjs *.cjs *.ts *.tsx *.mts *.vue *.svelte *.html *.css *.scss *.less
    *.c *.h *.cc *.cpp *.cxx *.hpp *.m *.mm *.rs *.go *.zig *.java *.kt *.kts *.scala *.groovy *.gradle *.clj
    *.cs *.fs *.csproj *.swift *.dart *.rb *.php *.pl *.lua *.r *.jl *.ex *.exs *.erl *.hs *.ml *.sql *.proto *.tf
    *.sh *.bash *.zsh *.fish *.ps1 *.psm1 *.bat *.cmd *.vbs *.json *.jsonc *.xml *.nix *.cmake *.mk
    Makefile CMakeLists.txt Justfile Rakefile Jenkinsfile Dockerfile.*
""")
_HOOK_SETTINGS = ("**/.claude/settings*.json", "**/.mcp.json", "**/.codex", "**/.gemini/settings.json")


def manifests_of(path: str) -> tuple[str, ...]:
    """For a lockfile, the manifests beside it that it may follow."""
    folder, name = posixpath.split(path)
    return tuple(posixpath.join(folder, manifest) for manifest in _MANIFESTS.get(name, ()))


def is_cache(path: str) -> bool:
    """Bytecode, or what a tool keeps for its own next run."""
    return any(_CACHES.fullmatch(name) for name in path.split("/"))


def is_disposable(path: str) -> bool:
    """A temp file, or in a build or cache folder. For the system's temp folder, see `Place.is_temp`."""
    names = path.split("/")
    if is_cache(path) or _TEMP_FILES.fullmatch(names[-1]):
        return True
    if is_outside(path):
        return False
    in_source = False  # "src/build" is more likely a package than a product.
    for name in names:
        if _BUILD_FOLDERS.fullmatch(name) or (not in_source and _BUILD_FOLDERS_OUTSIDE_SOURCE.fullmatch(name)):
            return True
        in_source = in_source or _SOURCE_FOLDERS.fullmatch(name) is not None
    return False


def is_config_or_database(path: str) -> bool:
    name = posixpath.basename(path)
    return bool(_CONFIG.fullmatch(name) or _DATABASES.fullmatch(name))


def is_code_or_config(path: str) -> bool:
    name = posixpath.basename(path)
    return bool(_CODE.fullmatch(name) or _CONFIG.fullmatch(name)) or name in _MANIFESTS


def is_hook_settings(path: str) -> bool:
    """A file that tells an agent's host which hooks and servers to run, in the workspace or in the user's home."""
    return within(_HOOK_SETTINGS, "./" + path)
