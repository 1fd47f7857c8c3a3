"""Tells an HTTP request that changes something on another machine from one that does not."""

import re
from collections.abc import Sequence

from batonpass.analysis.shell.call import names, read_options
from batonpass.analysis.shell.model import Hazard
from batonpass.analysis.shell.services.wording import Wording
from batonpass.analysis.shell.unknown import filled
from batonpass.engine.patterns import regex

_HTTPIE = names("http https xh xhs")
_POWERSHELL = names("invoke-restmethod invoke-webrequest irm iwr")
_FORGES = names("gh glab")
_METHODS = names("GET HEAD OPTIONS POST PUT PATCH DELETE")
_METHOD = "-X --request --method -method"
_BODY = """-d -F -T --data --data-raw --data-binary --data-ascii --data-urlencode --form --form-string --json
    --upload-file --post-data --post-file --body-data --body-file -body"""
_FIELDS = "-f -F --field --raw-field --input"
_VALUED = """-H -u -A -e -b -c -m -w -x -o -D -r -C -K -E -a --header --user --max-time --connect-timeout --retry
    --write-out --output --cookie --cookie-jar --cacert --cert --key --proxy --resolve --user-agent --referer --auth
    --unix-socket --url --uri --jq --hostname --max-redirs --retry-delay --dump-header -uri -headers -contenttype"""
_THIS_MACHINE = r"localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|[\w.-]+\.(localhost|test)|host\.docker\.internal"
# A name without a dot is taken for a container's.
_LOCAL_URL = regex(rf"(\w+://)?+([^/@]*@)?({_THIS_MACHINE}|[\w-]*)(:[^/]*)?([/?].*)?", re.IGNORECASE | re.DOTALL)
_LOCAL_SERVER = regex(rf"(\w+://)?({_THIS_MACHINE})(:\d+)?(/.*)?", re.IGNORECASE)
_NAMES_A_SERVER = "--registry --endpoint-url --endpoint --repository-url --publish-url --source --server"
_SEARCH = regex(r"/_?(m?search|count|query)/?(\?|$)")
_DISCUSSION = regex(
    r"/(comments|replies|notes|discussions|reactions|reviews|labels|assignees|requested_reviewers|issues|pulls"
    r"|merge_requests)(/\d+)?$"
)
_FINAL_MUTATION = regex(r"\b(delete|merge|archive|transfer|enablePullRequestAuto|updateRef|createCommit)\w*\s*\(")
_GRAPHQL_QUERY = regex(r"query=\s*(query\b|\{)")
_ITEM = regex(r"[\w.\[\]-]+(=(?!=)|:=|@)")


def is_sent_by(name: str, wording: Wording) -> bool:
    if name in _FORGES or name == "az":
        return list(wording.words[:1]) in (["api"], ["rest"])
    return name in ("curl", "wget") or name in _HTTPIE or name in _POWERSHELL


def hazard_of(name: str, args: Sequence[str]) -> Hazard | None:
    body = _FIELDS if name in _FORGES else "" if name in _HTTPIE else _BODY
    body = body.removeprefix("-d -F -T") if name == "wget" else body
    args = [arg.lower() for arg in args] if name in _POWERSHELL else args
    options = read_options(args, f"{_METHOD} {body} {_VALUED}" + " -O" * (name == "wget"))
    urls = options.operands + options.values("--url --uri -uri")
    method = options.value(_METHOD + " -m" * (name == "az")).upper()
    sends = options.has(body) and not options.has("-G --get")
    if name in _HTTPIE:
        method = urls.pop(0).upper() if urls and urls[0].upper() in _METHODS else ""
        urls, sends = urls[:1], any(map(_ITEM.match, urls[1:]))
    method = method or ("POST" if sends else "GET")
    if method in ("GET", "HEAD", "OPTIONS") or (method == "POST" and _only_asks(urls, options.values(body))):
        return None
    if name in _FORGES and method != "DELETE" and _only_discusses(urls, options.values(body)):
        return None
    if name in _FORGES or name == "az":
        return Hazard.MERGE if any(url.endswith("/merge") for url in urls) else Hazard.REMOTE
    # A host that cannot be known may be any.
    is_local = options.has("--unix-socket --offline") or all(_LOCAL_URL.fullmatch(filled(url, "x.x")) for url in urls)
    return None if is_local else Hazard.REMOTE


def only_gets(args: Sequence[str]) -> bool:
    """Of `gh api`, which sends its fields by POST unless it is given a method."""
    options = read_options(args, f"{_METHOD} {_FIELDS} {_VALUED} -q -t --template")
    fields = options.values(_FIELDS)
    if "graphql" in options.operands:
        queries = [field for field in fields if field.startswith("query=")]
        return bool(queries) and all(_GRAPHQL_QUERY.match(query) and "mutation" not in query for query in queries)
    return options.value(_METHOD, "POST" if fields else "GET").upper() in ("GET", "HEAD")


def _only_asks(urls: list[str], bodies: list[str]) -> bool:
    """Searches and GraphQL queries are sent by POST too."""
    text = " ".join(bodies)
    is_query = any(url.endswith("graphql") for url in urls) and "{" in text and "mutation" not in text
    return is_query or any(map(_SEARCH.search, urls))


def _only_discusses(urls: list[str], fields: list[str]) -> bool:
    """As with `gh pr comment`, what it says or opens can be edited or closed."""
    if "graphql" in urls:
        return "{" in " ".join(fields) and not any(map(_FINAL_MUTATION.search, fields))
    return any(_DISCUSSION.search(filled(url, "1")) for url in urls)


def aims_at_this_machine(args: Sequence[str]) -> bool:
    """It is given a registry or an endpoint on this machine, or an image in such a registry."""
    options = read_options(args, _NAMES_A_SERVER)
    images = [image for image in options.operands[-1:] if "push" in options.operands]
    return any(map(_LOCAL_SERVER.fullmatch, options.values(_NAMES_A_SERVER) + images))
