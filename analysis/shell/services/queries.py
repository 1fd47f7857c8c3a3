"""Tells a query to an installed tool from its other commands. In doubt it is none, since no rule stops a read."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from batonpass.analysis.shell.call import names, read_options
from batonpass.analysis.shell.services import requests, selects
from batonpass.analysis.shell.services.tools import tool_named
from batonpass.analysis.shell.services.verbs import ACTING, ON_A_SERVICE, task_hazard
from batonpass.analysis.shell.services.wording import Wording, file_stem, pieces
from batonpass.engine.patterns import regex
from batonpass.engine.values import frozen

_LISTS = names("list ls show view describe inspect get")  # Also as the start of a verb, such as `list-stacks`.
_POLLS = names("status logs ps top stats events")
_ASKS = _POLLS | names("""
    info search history whoami version versions outdated why explain tree which current deps depends df diff
""")
# They may stand before the verb. The value of any other option is taken for a word, so that nothing fits.
_VALUED = """
    -n -C -f -p -F -R -H -c -a --namespace --context --kube-context --kubeconfig --profile --project --project-name
    --region --file --filter --workspace --prefix --cwd --dir --directory --app --env-file --host --repo --output
    --endpoint-url --manifest-path --cluster --subscription --account
"""
_DOES_MORE = regex(
    r"""--?(out(put)?-?(file|dir|directory|path)|out|log(-file|-dir)?|(profile|debug)-output|cpuprofile|dest(ination)?
    |save\S*|write\S*|fix|bump|download|install|update\S*|upgrade|delete|clear|reset|set|unset|edit|exec|toolexec
    |mod|post-renderer|dependency-update|lock-image-digests|interactive|vacuum-\w+|rotate|flush)(=.*)?""",
    re.VERBOSE | re.DOTALL,
)
_FORMAT = regex(r"|-.*|(json|ya?ml)[\w-]*|wide|name|text|table|[ct]sv|none|short[\w-]*|cat|[\w-]+=.*", re.DOTALL)
_SUBCOMMAND = regex(r"[a-z][a-z\d-]*")
_GROUPED = regex(r"[a-z]+(:[a-z]+)+")  # As in `heroku pg:info`.
_FETCHES_A_FILE = names("credentials kubeconfig object sftp file files stage volume")
_AWS_QUERY = regex(
    r"(?!get-object$)(batch-)?(list|describe|get|head|lookup|search|filter)(-[a-z\d-]+)?|ls|scan|query|tail"
)
_PASSES_ON = names("run exec ssh local")


@frozen
class Queries:
    """Lists have spaces between their names. Phrases have commas between them: `a|b` is either, and `$` the end."""

    phrases: str = ""
    verbs: bool = False  # The usual verbs mean the same here. Not so where an unknown word starts a project's task.
    groups: str = ""  # Subcommands under which they do too, as in `docker image ls`.
    depth: int = 0  # So many words that are not verbs may be such groups, without being listed.
    unless: str = ""  # Words and options that make a query do more.

    def include(self, args: Sequence[str]) -> bool:
        options = read_options(args, _VALUED)
        said = {*(name for name, _ in options.given), *(arg.partition("=")[0] for arg in args)}
        if not said.isdisjoint(names(self.unless)) or _writes(args):
            return False
        # If such an option takes no value in this tool, that word is the verb.
        if not ACTING.isdisjoint(read_options(args, _VALUED, in_order=True).values("-n -f -p -F -R -H -c -a")):
            return False
        phrases = [phrase.split() for phrase in self.phrases.split(",") if phrase]
        listed = any(_starts(words, phrase) for phrase in phrases for words in (options.operands, args))
        return listed or (self.verbs and (self._has_verb(args) or _asks_for_help(args)))

    def _has_verb(self, args: Sequence[str]) -> bool:
        operands = read_options(args, _VALUED, in_order=bool(self.depth)).operands
        path = takewhile(lambda operand: not operand.startswith("-"), operands[:8])
        words = [
            word for operand in path for word in (operand.split(":") if _GROUPED.fullmatch(operand) else [operand])
        ]
        for at, word in enumerate(words):
            if not _SUBCOMMAND.fullmatch(word):
                break
            if (verb := word.partition("-")[0]) in _LISTS:
                return verb != "get" or _FETCHES_A_FILE.isdisjoint(pieces(" ".join(words[: at + 1])))
            # It may also be the name of a group, as in `logs delete NAME`.
            may_be_group = self.depth or word == "history"
            if word in _ASKS and not (may_be_group and (words[at + 2 :] or any(map(_acts, words[at + 1 :])))):
                return True
            is_listed = word in names(self.groups) and not (self.depth and at)  # `gcloud run deploy` deploys.
            if not is_listed and (at >= self.depth or _acts(word)):
                break
        return False


def _acts(word: str) -> bool:
    return word.partition("-")[0] in ACTING


def _starts(words: Sequence[str], phrase: list[str]) -> bool:
    ended = [*words[: len(phrase)], *"$" * len(phrase)]
    return all(word in wanted.split("|") for word, wanted in zip(ended, phrase, strict=False))


def _writes(args: Sequence[str]) -> bool:
    """`--output` names a format in some tools and a file in others."""
    for arg, following in pairwise([*args, ""]):
        option, equals, value = arg.partition("=")
        output = value if equals else following
        if _DOES_MORE.fullmatch(arg) or (option in ("-o", "--output") and not _FORMAT.fullmatch(output)):
            return True
    return False


def _asks_for_help(args: Sequence[str]) -> bool:
    path = args[:-1]
    is_plain = all(map(_SUBCOMMAND.fullmatch, path)) and _PASSES_ON.isdisjoint(path[:-1])
    return "--help" in args[-1:] and is_plain


def _usual(phrases: str = "", groups: str = "", unless: str = "") -> Queries:
    return Queries(phrases, True, groups, 0, unless)


def _service(phrases: str = "", groups: str = "", unless: str = "", depth: int = 2) -> Queries:
    return Queries(phrases, True, groups, depth, f"--file {unless}")


_COMPOSE = "config|images|port"
_ROWS = {
    # Packages and toolchains
    "npm": _usual(
        "ll|la|v|audit|fund|root|prefix|query|ping|help",
        "config pkg cache dist-tag owner team org token access profile",
        "fix",
    ),
    "pnpm": Queries(
        "list|ls|ll|why|outdated|audit|view|info|root|bin|whoami, config|licenses get|list, store path",
        unless="fix --ignore --ignore-unfixable",
    ),
    "yarn": Queries(
        "list|ls|why|outdated|audit|info|versions, config|workspaces|licenses get|list|info, npm info", unless="fix"
    ),
    "bun": Queries("outdated|why|info|audit, pm ls|bin|whoami|view", unless="fix"),
    "deno": Queries("info|outdated", unless="-u"),
    "pip": _usual("freeze|check|debug|help, cache dir", "config cache index"),
    "uv": _usual("pip freeze|check, python find|dir, cache|tool dir", "pip python tool self"),
    "pdm": Queries("list|show|info|outdated|search"),
    "poetry pipenv pipx hatch rye pixi": _usual("graph, config --list", "env self source python"),
    "conda mamba micromamba": _usual("config --show|--show-sources|--get", "env config"),
    "cargo": Queries("tree|metadata|search|info|version|pkgid|locate-project|help|--list, install --list", unless="-Z"),
    "rustup": _usual("check", "toolchain target component override"),
    "go": Queries("version|list|env|doc|help, mod graph|why|verify", unless="-w -export -http"),
    "gem bundle": _usual("env|environment|contents|dependency|platform", "config"),
    "composer": Queries("show|info|outdated|why|why-not|depends|licenses|search|audit"),
    "dotnet": Queries("--info|--list-sdks|--list-runtimes, list, sln|tool|nuget|workload|package list"),
    "pyenv rbenv nodenv nvm fnm asdf volta sdk": _usual("root|prefix|where|ls-remote", "plugin"),
    "mise": Queries("ls|list|ls-remote|current|which|where|outdated|version, tasks $, tasks|config|plugins ls|info"),
    "brew": _usual("leaves|uses|desc|config|doctor|--prefix|--cellar, tap $", "services", "--repair"),
    "apt apt-cache apt-mark dnf yum zypper apk snap flatpak port choco winget scoop": _usual(
        "policy|madison|rdepends|showpkg|showhold|showmanual|provides|repolist", unless="undo redo rollback replay"
    ),
    "dpkg dpkg-query": Queries("-l|-L|-s|-S|-W|--list|--listfiles|--status|--search|--print-architecture"),
    "rpm": Queries("-q|-qa|-qi|-ql|-qf", unless="--pipe"),
    "pacman": Queries("-Q|-Qi|-Ql|-Qe|-Qo|-Qs|-Ss|-Si"),
    # Containers and infrastructure
    "docker podman nerdctl": _usual(
        f"images|port, compose {_COMPOSE}",
        "container image volume network system compose context buildx builder manifest node service stack secret pod",
        "-o --output --bootstrap",
    ),
    "docker-compose podman-compose": _usual(_COMPOSE, unless="-o --output"),
    "kubectl oc": _usual(
        "api-resources|api-versions|cluster-info, auth can-i, config current-context", "config rollout auth plugin"
    ),
    "helm": _usual("env|template", "repo plugin dependency dep"),
    "terraform tofu": _usual("output|graph, providers $, providers schema, state pull", "state workspace", "get"),
    "svn hg": Queries("status|st|log|diff|info|cat|blame|annotate|list|ls", unless="--diff-cmd --config"),
    # Services. Those that `tools` lists need no row, unless they differ.
    "gh glab": _service("search, pr checks, repo deploy-key|autolink list", "run release label", "co", depth=1),
    "hub cdk cdktf sst": Queries(),  # They pass words on to git, or run the project's code.
    "supabase": _service(unless="-f"),
    "gcloud": _service("logging read, storage cat", "run deploy", depth=5),
    "az": _service(groups="tag", depth=5),
    "gsutil s3cmd s5cmd mc b2 azcopy rclone bq": Queries("ls|lsd|lsl|lsf|du|cat|stat|size|listremotes|version|show"),
    "vercel vc now": Queries("ls|list|inspect|logs|whoami, env|domains|dns|project|teams|alias|certs ls|list"),
    "heroku": _service("apps|releases|addons|config $"),
    "redis-cli valkey-cli": Queries(
        "ping|info|get|keys|ttl|type|dbsize|exists|PING|INFO|GET|KEYS|TTL|TYPE|DBSIZE|EXISTS",
        unless="--eval --rdb --pipe",
    ),
    # This machine
    "systemctl": _usual("cat|is-enabled|is-failed"),
    "launchctl ollama pm2 tmux": Queries("list|ls|ps|list-sessions|list-windows|list-panes", unless=";"),
    "timedatectl hostnamectl localectl": _usual("$"),
    "journalctl": Queries(
        "$|-u|--unit|-n|-b|-k|-xeu|--since|--no-pager", unless="--sync --setup-keys --relinquish-var --cursor-file"
    ),
    "ss": Queries("$", unless="-K --kill -D --diag"),
    "psql": Queries("-l|--list $"),
    "defaults": Queries("read"),
    "update-alternatives": Queries("--list|--display|--query"),
    "ip": Queries("a|addr|address|r|route|link|neigh $|show|list", unless="-b -batch"),
}
_QUERIES = {name: row for spaced, row in _ROWS.items() for name in names(spaced)}
# Only with nothing after it does `version` ask, as opposed to `npm version major`.
_SETS_ITS_VERSION = names("npm uv poetry pdm hatch rye")
_SHORT_VERSION = {
    "-v": "node npm npx pnpm yarn bun ruby perl php lua gcc g++ cc clang make docker podman tsc eslint prettier gem "
    "bundle nginx terraform mvn gradle brew rails nvm redis-cli redis-server",
    "-V": "python pip cargo rustc rustup uv poetry pytest mypy ruff deno psql mysql tmux ssh conda composer gradle "
    "curl wget",
    "-version": "java javac kotlin kotlinc scala ffmpeg ffprobe terraform xcodebuild sqlite3 swift",
    "version": "openssl ruff zig golangci-lint hugo kustomize",
}


def describes_itself(name: str, args: Sequence[str]) -> bool:
    """It is only asked for its version or its usage. A script may ignore the option and do its work."""
    if len(args) != 1 or not re.fullmatch(r"[\w+.-]+", name) or file_stem(name) != name:
        return False
    if args[0] in ("--version", "--help"):
        return tool_named(name) is not None or not task_hazard(name)
    return name in names(_SHORT_VERSION.get(args[0], ""))


def is_query(name: str, args: Sequence[str]) -> bool:
    words = read_options(args, _VALUED).operands
    if name in ("gh", "glab") and words[:1] == ["api"]:
        return requests.only_gets(args)
    if name in _SETS_ITS_VERSION and words[:1] == ["version"] and words[1:]:
        return False
    if name == "aws":  # Its second word is always the operation. Those that download end with a file's name.
        operation = "".join(words[1:2])
        downloads = operation.startswith("get-") and bool(Wording.of(args).words[2:])
        return bool(_AWS_QUERY.fullmatch(operation)) and not (downloads or _writes(args))
    if selects.only_looks(name, args):
        return True
    tool = tool_named(name)
    queries = _QUERIES.get(name) or (_service() if tool and tool.verbs is ON_A_SERVICE else None)
    return queries is not None and queries.include(args)


def polls(args: Sequence[str]) -> bool:
    """Of a query: its answer changes by itself, so asking again is waiting."""
    return not _POLLS.isdisjoint(args)
