"""What a verb means, whichever program it is given to."""

from collections.abc import Mapping, Sequence

from batonpass.analysis.shell.call import names
from batonpass.analysis.shell.model import Hazard
from batonpass.analysis.shell.services.wording import LOOKING, pieces
from batonpass.engine.patterns import regex

Verbs = Mapping[str, Hazard]


def _verbs(**spaced: str) -> dict[str, Hazard]:
    return {verb: Hazard(hazard) for hazard, verbs in spaced.items() for verb in names(verbs)}


# Each list adds verbs that are harmless in the programs of the list before it, as in `npm remove` or `./todo delete`.
ANYWHERE = _verbs(
    publish="publish unpublish yank release", deploy="deploy redeploy undeploy", destroy="destroy teardown nuke"
)
INSTALLED = ANYWHERE | _verbs(
    publish="push upload",
    deploy="promote",
    data="delete drop purge wipe flush flushall flushdb truncate obliterate",
    destroy="terminate decommission deprovision",
)
ON_A_SERVICE = INSTALLED | _verbs(
    deploy="apply rollback",
    merge="merge",
    destroy="delete del rm remove erase deregister prune uninstall",
    data="reset restore empty expire",
    remote="revoke rotate transfer detach",
)

# After one of these, the words that follow are only names.
_HARMLESS = LOOKING | names("""
    build compile install i add remove rm uninstall init new create generate gen make start stop restart serve dev up
    down open edit set update upgrade use select switch link login logout clone checkout pull fetch import export
    format fmt clean copy cp mv comment close reopen review exec ssh connect attach tag label scan bench doc require
    setup
""")
# Verbs that change something, in any program.
_CHANGING = names("""
    run put post patch write send submit save load invoke trigger call execute enable disable scale resize reboot pause
    suspend resume cancel kill rename move migrate sync approve grant assign unset unlink register renew replace lock
    unlock download launch provision activate deactivate bind unbind mount cordon drain seal fork archive rerun retry
    refresh test emulators local shell console clear undo pin unpin join leave expose untag taint annotate commit
    scp rsync
""")
ACTING = _CHANGING.union(_HARMLESS - LOOKING, ON_A_SERVICE)
# A service may have subcommands under these, as in `aws logs delete-log-group`.
_ALSO_GROUPS = names("logs log template search tag label link connect ssh build dev scan")
_BEFORE_A_VERB = names("batch admin force bulk gh")
_SUBCOMMAND = regex(r"[A-Za-z][\w:-]*")

_STORES = names("""
    db database databases schema migrate migration migrations ecto table tables queue queues topic topics collection
    collections sql data redis postgres mysql mongo bucket buckets volume volumes
""")
_DROPS = names("""
    drop reset wipe flush purge truncate delete clear fresh refresh rollback downgrade undo revert redo recreate restore
    replant nuke destroy
""")
_JOINED_DROP = regex(r"(drop|reset|wipe|flush)(db|all)")
_MIGRATIONS = names("migrate migration migrations")
_NOT_THE_DEED = (LOOKING - {"preview", "version"}) | names("""
    dry dryrun local spec mock fake repro reproduce debug example demo prepare pre post generate gen notes setup
    install config helper helpers utils vendor env conf vars
""")
_KINDS_OF_RELEASE = names("""
    major minor patch prod production staging alpha beta rc canary next stable nightly hotfix ci npm pypi github gh
    docker ios android do cut create semantic it and perform all new version package packages
""")
_PUSHED = names("docker image images container registry chart helm gem pypi package prod production s3 ecr")
_INFRASTRUCTURE = names("tf terraform tofu infra k8s kube cluster stack pulumi")


def task_hazard(name: str) -> Hazard | None:
    """By the name of a script or a task, in which the verb may stand anywhere: `docs:deploy`, `reset_db`."""
    words = pieces(name)
    words = words[words.index("and") :] if "and" in words else words
    found = set(words)
    if found & _NOT_THE_DEED or (words[:1] == ["build"] and "release" in found):
        return None
    if drops_store(words) or found & {"dropdb", "resetdb"}:
        return Hazard.DATA
    if found & {"push", "upload"} and (found & _PUSHED or len(words) == 1):
        return Hazard.PUBLISH
    if found & _INFRASTRUCTURE and found & {"apply", "up"}:
        return Hazard.DEPLOY
    if found - _KINDS_OF_RELEASE - {"release"}:
        found.discard("release")  # `assembleRelease` only names a kind of build.
    return next((ANYWHERE[word] for word in words if word in found and word in ANYWHERE), None)


def drops_store(words: Sequence[str]) -> bool:
    found = set(words)
    return bool((found & _STORES and found & _DROPS) or (found & _MIGRATIONS and "down" in found))


def subcommand_hazard(words: Sequence[str], verbs: Verbs) -> Hazard | None:
    """The first verb decides, unless it also names a group of subcommands, as in `release list`."""
    said: list[str] = []
    group: Hazard | None = None
    for word in filter(_SUBCOMMAND.fullmatch, words):
        for segment in word.split(":"):
            parts = pieces(segment)
            verb = next((part for part in parts if part not in _BEFORE_A_VERB), "")
            said += parts if verb in _DROPS or verb in _STORES or verb in verbs else [verb]
            if verbs is ON_A_SERVICE and verb in _ALSO_GROUPS:
                continue
            if verb in LOOKING and not (group and verb in ("test", "preview")):
                return None
            if drops_store(said) or _JOINED_DROP.fullmatch(verb):
                return Hazard.DATA
            if verb in ("release", "deploy") and not group:
                group = task_hazard(segment)
            elif verb in verbs:
                is_qualified = _NOT_THE_DEED.intersection([*parts, *said[:1]]) - LOOKING  # `vendor:publish`
                return None if is_qualified and verbs is not ON_A_SERVICE else verbs[verb]
            elif verb in _HARMLESS:
                return group
    return group
