"""Where a program differs from what its verbs would mean in any other."""

from itertools import islice

from batonpass.analysis.shell.call import names
from batonpass.analysis.shell.model import Hazard
from batonpass.analysis.shell.services.verbs import (
    ANYWHERE,
    INSTALLED,
    ON_A_SERVICE,
    Verbs,
    subcommand_hazard,
    task_hazard,
)
from batonpass.analysis.shell.services.wording import LOOKING, Wording, file_stem
from batonpass.engine.values import frozen

_RUNS_A_TASK = names("run run-script task")
_MAX_SKIPPED = 4
_OWN_SETTINGS = "config|configure|auth|context|alias|plugin|plugins|extension|components|completion|telemetry"


@frozen
class ToolRules:
    """Phrases have commas between them, and `a|b` is either.

    A phrase is the subcommands that a command starts with, and the options that it must have. `*` is any one
    subcommand, `...` stands for any command, and `$` for the end of the subcommands.
    """

    verbs: Verbs
    depth: int = 3  # How many words may be subcommands.
    tasks: int = 0  # How many words may be the names of tasks.
    safe: str = ""
    publish: str = ""
    deploy: str = ""
    merge: str = ""
    data: str = ""
    destroy: str = ""
    remote: str = ""

    def hazard_of(self, wording: Wording) -> Hazard | None:
        if _says(wording, self.safe):
            return None
        listed = {
            Hazard.DATA: self.data,
            Hazard.DESTROY: self.destroy,
            Hazard.MERGE: self.merge,
            Hazard.PUBLISH: self.publish,
            Hazard.DEPLOY: self.deploy,
            Hazard.REMOTE: self.remote,
        }
        for hazard, phrases in listed.items():
            if _says(wording, phrases):
                return hazard
        words = [word for word in wording.words if "=" not in word]
        tasks, subcommands = words[: self.tasks], words[: self.depth]
        for at, word in enumerate(subcommands):
            if word in _RUNS_A_TASK and LOOKING.isdisjoint(words[:at]):
                tasks += [file_stem(task) for task in words[at + 1 : at + 2]]
                subcommands = subcommands if self.verbs is ON_A_SERVICE else subcommands[:at]
        named = next(filter(None, (task_hazard(task) for task in tasks if "/" not in task)), None)
        return subcommand_hazard(subcommands, self.verbs) or named


def _says(wording: Wording, phrases: str) -> bool:
    starts = range(min(wording.doubtful, _MAX_SKIPPED) + 1)
    return any(_fits(wording, phrase.split(), start) for phrase in phrases.split(",") if phrase for start in starts)


def _fits(wording: Wording, phrase: list[str], start: int) -> bool:
    words = islice(wording.words, start, None)
    for wanted in phrase:
        choices = wanted.split("|")
        if wanted.startswith("-"):
            fits = not wording.options.isdisjoint(choices)
        else:
            word = next(words, "$")
            fits = wanted == "..." or word in choices or (wanted == "*" and word != "$")
        if not fits:
            return False
    return True


def _service(safe: str = "", **phrases: str) -> ToolRules:
    """A client of a remote service, for which even `rm` or `apply` is final."""
    return ToolRules(ON_A_SERVICE, 6, 0, f"{_OWN_SETTINGS}, {safe}".rstrip(", "), **phrases)


def _local(**phrases: str) -> ToolRules:
    """A tool for which `remove`, `prune` and `purge` only touch what can be installed or built again."""
    return ToolRules(ANYWHERE, 3, 0, **phrases)


def _only(**phrases: str) -> ToolRules:
    """Its verbs mean nothing but what is listed."""
    return ToolRules({}, 0, 0, **phrases)


def _runner(**phrases: str) -> ToolRules:
    """Each operand names a task."""
    return ToolRules({}, 0, 16, **phrases)


UNKNOWN = ToolRules(INSTALLED, safe="cache, config")
SCRIPT = ToolRules(ANYWHERE, depth=2)
INTERPRETERS = names("python pypy py node tsx ts-node ruby perl php sh bash zsh dash ksh ash fish source . pwsh elixir")

_ROWS = {
    # Their operands are files, packages or text.
    """pytest unittest jest vitest mocha ava playwright cypress rspec phpunit pest ctest bats behave coverage mypy
    pyright pylint flake8 bandit shellcheck shfmt yamllint hadolint tflint actionlint ansible-lint golangci-lint rubocop
    tsc gcc g++ cc clang rustc javac man tldr info whatis apropos pydoc vi vim nvim nano emacs code open xdg-open ack
    cloc tokei eza exa kill pkill killall tmux screen systemctl service journalctl adb ip iptables nft ufw alias say
    apt apt-get apt-cache dpkg dnf yum apk pacman zypper snap brew port pip pipx pyenv rbenv nvm asdf rustup venv
    virtualenv ffmpeg xcodebuild pre-commit claude codex gemini defaults launchctl""": _only(),
    # Packages and images
    "npm pnpm yarn bun deno": ToolRules(
        ANYWHERE, 3, 1, publish="deprecate, dist-tag add|rm", remote="owner|access|token rm|remove|revoke"
    ),
    "uv poetry pdm hatch rye pipenv pixi conda mamba micromamba composer bundle go swift flutter dart nix": _local(),
    "cargo": _local(safe="publish -n, run", remote="owner --remove|-r"),
    "dotnet": _local(safe="publish", publish="nuget push|delete", data="ef database drop, ef database update 0"),
    "gem pod choco luarocks cabal stack conan": _local(publish="push|upload, trunk|repo push|delete"),
    "setup": _only(publish="upload, * upload, * * upload"),
    "lerna changeset": _local(),
    "twine celery hf huggingface dvc": UNKNOWN,  # Listed, so that `python -m` does not make them the project's own.
    "np release-it semantic-release gh-pages cpan-upload dput": _only(
        safe="--version|-v|-V|--preview, version --print, changelog", publish="..."
    ),
    "goreleaser": _only(safe="--snapshot|--version", publish="release|publish|$"),
    "docker podman nerdctl buildah": _only(
        publish="push, image|manifest|compose push, buildx|build --push, buildx imagetools create",
        deploy="stack deploy, service create|update|rollback",
        data="""volume rm|remove|prune, system|container prune, system reset, image prune -a|--all,
            rm -v|--volumes, container rm -v|--volumes, compose down|rm -v|--volumes""",
        destroy="stack|service|secret|node rm|remove, swarm leave",
    ),
    "docker-compose podman-compose": _only(publish="push", data="down|rm -v|--volumes"),
    "skopeo crane": _service(publish="copy|cp|sync"),
    "svn": _only(publish="commit|ci"),
    # Forges
    "gh glab tea hub": _service(
        safe="cache|label|search, run|ci list|view|watch|rerun|cancel|download",
        merge="mr accept",
        remote="""repo archive|rename, repo edit --visibility, repo sync --force, secret|variable set|delete|remove,
            issue|gist|run delete""",
    ),
    # Clouds and platforms
    """doctl hcloud linode vultr scw oci ibmcloud aliyun openstack civo exo eksctl ko kops rosa render
    pscale neon neonctl turso confluent databricks snow stripe vault consul etcdctl argocd argo flux nomad velero
    istioctl kn serverless sls sam cdk cdktf amplify copilot eb sst chalice zappa modal koyeb dokku kamal
    shopify cf kind k3d minikube""": _service(deploy="app sync, job run|stop, run, bootstrap", data="kv put|destroy"),
    "aws awscli": _service(
        deploy="""lambda update-function-code|update-function-configuration, ecs update-service,
            cloudformation create-stack|update-stack|execute-change-set, * create-deployment|start-deployment,
            elasticbeanstalk update-environment""",
        data="s3 rm|rb|mv, s3 sync --delete, s3api put-object",
        destroy="kms schedule-key-deletion, organizations close-account, ec2 release-address",
        remote="route53 change-resource-record-sets, ses|sesv2 send-email, secretsmanager put-secret-value",
    ),
    "gcloud": _service(
        deploy="run services update|update-traffic|replace",
        data="storage rm, storage rsync --delete-unmatched-destination-objects, sql import",
    ),
    "az": _service(
        deploy="deployment * create, webapp|containerapp up, * deployment source config-zip",
        merge="repos pr update --status|--auto-complete",
    ),
    "azd railway": _service(deploy="up|provision", destroy="down"),
    "gsutil": _service(safe="rsync -n", data="rm|rb, rsync -d"),
    "s3cmd s5cmd mc b2 azcopy bq": _service(
        data="rm|rb|del, sync|mirror --delete|--delete-removed|--remove|--delete-destination, load|cp --replace|-f"
    ),
    "rclone": _service(safe="-n", data="sync|bisync|move|moveto|delete|deletefile|purge|rmdirs|cleanup"),
    "restic borg": _only(data="forget|prune|delete"),
    "vercel vc now": _service(safe="--version|-v, build|dev|pull", deploy="$, ., --prod"),
    "surge": _only(safe="--version, list|login|whoami", deploy="..."),
    "heroku": _service(deploy="container:release", data="pg:push|pg:copy", remote="config:unset|config:set"),
    "fly flyctl": _service(deploy="launch", remote="secrets set|unset"),
    "netlify ntl firebase eas expo": _service(deploy="update|submit|hosting:disable", data="database:set"),
    "wrangler": _service(safe="--local", remote="secret put"),
    "supabase": _service(data="db push, stop --no-backup"),
    # Infrastructure
    "terraform tofu terragrunt": _only(
        deploy="apply, run-all|run apply",
        destroy="destroy, run-all|run destroy, apply -destroy, workspace delete",
        data="state rm|push|mv, force-unlock",
    ),
    "pulumi": _service(deploy="up|update", destroy="down"),
    "ansible-playbook": _only(safe="-C|--version", deploy="..."),
    "kubectl oc k": _only(
        safe="apply view-last-applied",
        deploy="apply|create|replace|patch|scale|set, rollout undo",
        destroy="delete|drain",
    ),
    "helm helmfile": _only(
        publish="push|cm-push", deploy="install|upgrade|rollback|apply|sync", destroy="uninstall|delete|del|un|destroy"
    ),
    "skaffold": _service(deploy="run"),
    "zfs zpool": _only(data="destroy|rollback"),
    "lvremove vgremove": _only(data="..."),
    # Databases and queues. What their statements say is read apart.
    "psql mysql mariadb sqlite3 duckdb mongo mongosh pg_dump mysqldump createdb": _only(),
    "dropdb dropuser": _only(safe="--version|-V", data="..."),
    "pg_restore mongorestore mongoimport": _only(data="--clean|-c|--drop"),
    "redis-cli valkey-cli keydb-cli": _only(),
    "prisma": _local(data="--accept-data-loss|--force-reset"),
    "drizzle-kit": _only(data="push|push:pg|push:mysql|push:sqlite|drop"),
    "atlas": _service(data="schema clean"),
    "alembic": _only(safe="--sql", data="downgrade"),
    "flyway liquibase": _only(data="clean|undo|rollback|rollback-count|rollbackCount|dropAll|drop-all"),
    "goose dbmate migrate sqitch": ToolRules(INSTALLED, data="down|reset|rollback|revert, * down, * * down|reset"),
    "manage django-admin django": _local(safe="--plan", data="flush|reset_db|reset_schema, migrate * zero"),
    "dbt": _only(data="--full-refresh"),
    "rabbitmqctl rabbitmqadmin nats": _service(safe="publish"),
    "kafka-topics kafka-consumer-groups": _only(data="--delete, --reset-offsets --execute"),
    "kafka-delete-records": _only(data="..."),
    # Task runners
    "make gmake just": _runner(safe="-n|--just-print|--list|-l|--show|--summary"),
    "rake rails": _runner(safe="-n|-T|--tasks, generate|g|destroy|d|test|new", data="db:schema:load"),
    "mvn mvnw": _runner(publish="release:prepare, jib:build"),
    "gradle gradlew": _runner(safe="-m, help", publish="jib"),
    "mix": _runner(safe="release|test"),
    "task turbo nx rush moon mage invoke inv poe fab cap sbt lein ant ninja cmake bazel": _runner(
        safe="build|test|query|lint *, --list|-l|--summary"
    ),
    "fastlane": _runner(publish="beta|deliver|pilot|supply, * beta"),
}
_TOOLS = {name: tool for spaced, tool in _ROWS.items() for name in names(spaced)}


def tool_named(name: str) -> ToolRules | None:
    """A launcher is given the name of the package, such as `netlify-cli`."""
    return _TOOLS.get(name) or _TOOLS.get(name.removesuffix("-cli").removesuffix("-tools").removeprefix("aws-"))
