"""Picks out the words of a command that say what it is to do, without knowing the program."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from batonpass.analysis.shell.call import names
from batonpass.engine.patterns import regex
from batonpass.engine.values import frozen

# In most programs these take a value. Any other option is taken to have one only once a subcommand has been given.
_VALUED = names("""
    -n -C -f -c -p -F -R -a -u -H -x -pl --namespace --context --kube-context --kubeconfig --profile
    --project --project-name --region --config --configuration --file --filter --workspace --prefix --cwd --dir
    --directory --app --stack --stage --env --env-file --environment --host --user --repo --name --mode --type --output
    --format --tag --branch --cluster --grep --group --scope --preset --variant --channel --log --location --title
""")
_FLAGS = names("""
    -y -q -s -r -v -d -B --yes --force --quiet --silent --verbose --debug --recursive --parallel --if-present --json
    --offline --batch-mode --stacktrace --info --trace --all --target --targets --
""")
_ONLY_LOOKS = regex(
    r"""--?(help|dry-?run(=(true|client|server))?|dry|what-?if|noop|no-op|pretend|simulate|preview-only|check
    |syntax-check|list-(tasks|hosts|tags)|generate-cli-skeleton|no-execute-changeset|validate-only|build-only
    |skip[-=]publish|no-publish|no-push)|(-D)?dry_?run=(1|true|yes)""",
    re.VERBOSE | re.IGNORECASE,
)
_PIECE = regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_SCRIPT_SUFFIX = regex(r"\.(sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|exs|go|ps1|bat|cmd|sql|ya?ml)$", re.IGNORECASE)
_MAX_WORD = 200

LOOKING = names("""
    get list ls show view describe desc status info inspect logs log tail watch history diff plan preview check
    validate verify lint test tests search find query explain help version versions whoami download read print cat
    doctor template render stats top wait ping audit outdated why
""")


@frozen
class Wording:
    words: Sequence[str]  # Subcommands and operands, without the values of options.
    options: frozenset[str]
    doubtful: int  # So many of the first words follow an option, and may be its value.
    only_looks: bool  # A dry run, or a request for help.

    @classmethod
    def of(cls, args: Sequence[str]) -> Wording:
        words: list[str] = []
        options: set[str] = set()
        is_value = passed_on = False
        doubtful = 0
        for before, arg in pairwise(["", *args]):
            if arg.startswith("-") and arg != "-":
                name, equals, _ = arg.partition("=")
                options |= {name, arg}
                options |= {f"-{letter}" for letter in arg[1:]} if arg[1:].isalpha() and len(arg) <= 4 else set()
                takes_value = arg in _VALUED or (
                    len(words) > doubtful and arg not in _FLAGS and not arg.startswith("--no-")
                )
                is_value = takes_value and not equals and not (arg[1] != "-" and len(arg) > 3)
                passed_on |= arg == "--" and bool(words)
            else:
                if not (is_value or passed_on):
                    may_be_value = before.startswith("-") and "=" not in before and arg not in LOOKING
                    doubtful += may_be_value and doubtful == len(words) and before not in _FLAGS
                    words.append(arg[:_MAX_WORD])
                is_value = False
        asks_for_help = list(args[-1:]) in (["-h"], ["help"]) or words[:1] == ["help"]
        return cls(words, frozenset(options), doubtful, asks_for_help or any(map(_ONLY_LOOKS.fullmatch, args)))

    @property
    def starts_by_looking(self) -> bool:
        """`./deploy.sh status`. But `./deploy.sh test` names an environment."""
        return any(word in LOOKING and word not in ("test", "preview") for word in self.words[:1])


def pieces(word: str) -> list[str]:
    """`db:dropAll` gives db, drop and all."""
    return [piece.lower() for piece in _PIECE.findall(word[:_MAX_WORD])]


def file_stem(path: str) -> str:
    return _SCRIPT_SUFFIX.sub("", path.replace("\\", "/").rpartition("/")[2])
