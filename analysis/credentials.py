"""Finds credentials in text: by their shape, by the name that they are given, or by the program that takes them."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cache, lru_cache

MASK = "[secret]"
MAX_VALUE_CHARS = 2000
Span = tuple[int, int]

_compiled = cache(re.compile)  # On first use: most processes need few of these.

# Values. A pattern gives the secret as the last group that it matched.

_BARE = r"(?:[^\s\"'`;&|<>()\\，。；、）”]++|\\[^\"'n\n])++"
_VALUE = (
    r"""(?:\\"((?:[^"\\\n]|\\[^"\n]){1,400}+)\\"|"((?:[^"\\\n]|\\.){1,400}+)"|\$?'((?:'\\''|[^'\n]){1,400}+)'"""
    rf"|(?:\\?[\"'])?({_BARE}))"
)
# Between two words of a command, also where an error prints them as a list.
_GAP = r"(?:\\?[\"'],? ?(?=\\?[\"'])|(?:[ \t]|\\\r?\n)++)"
_NEXT = rf"{_GAP}(?![\"']?-){_VALUE}"
_ATTACHED = rf"(?![\"'](?:[\s,\])]|$)){_VALUE}"
_EITHER = rf"(?:{_NEXT}|=?{_ATTACHED})"
_START = r"(?:(?<![A-Za-z\d_.-])|(?<=\\n))"  # Of a program's name, also after a line break in JSON.
_FLAG = r"(?<![^\s\"'])"
_REST = r"(?:'[^'\n]*+'|\"[^\"\n]*+\"|\\\r?\n|[^\n;|&`])*+"

_STAND_IN = (
    r"(?s)\[secret\].*|\$(?:[{(].*|env:\w+|[A-Z_][A-Z\d_]*|[a-z_]+|\d)?"
    r"|%\w+%|%s|<.*>|\{\{.*|\{\w*\}|[*.…]+|\s.*|[=\[{].?"
)
_NO_SECRET = (
    r"(?i)true|false|yes|no|on|off|none|null|nil|undefined|str|string|required|optional"
    r"|(?:self|this|os|settings|config|args|process|env|secrets)\..*|(?:[~.]{0,2}/|[a-z]:\\).*|(?:env|file|fd):.*"
)
_PROSE = r"(?i)a|an|and|as|for|flag|in|is|of|option|or|the|to|was|when|with|argument|id=.*"

# By shape

_PRIVATE_KEY = (
    r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:[\w+/=\s\\:,]|-(?!-))*+(?:-----END [A-Z ]{0,50}-----)?)"
)
_KNOWN_SHAPE = r"""(?ax) \b(?<!-) (
      sk-(?=[\w-]{0,80}[A-Z\d])(?=[\w-]{0,80}[A-Za-z\d]{16})[\w-]{20,} | [sr]k_(?:live|test)_\w{16,}
    | gh[pousr]_[A-Za-z\d]{30,} | github_pat_\w{30,} | glpat-[\w-]{20,} | xox[abeprs]-[\w-]{10,}
    | (?:AKIA|ASIA)[A-Z\d]{16}\b | AIza[\w-]{35} | (?:hf|npm)_[A-Za-z\d]{30,} | pypi-AgE[\w-]{30,}
    | eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]* )"""
_READS_STDIN = (
    r"(?:--[a-z-]{0,20}(?:password|passphrase|token|secret)-(?:stdin|fd)|--with-token|\bsudo(?: -\w+){0,4} -[a-z]{0,4}S"
    r"|\bchpasswd|\bpasswd\b|\bkinit\b|\bsecret (?:set|put|create)\b)"
)
_PRINTS = rf"{_START}(?:echo(?: -\w+)?|printf(?: [\"']?%s(?:\\n)?[\"']?)?)"
_STDIN_CUES = "-stdin -fd -token sudo passwd kinit secret"

# Each pattern comes with cues, of which a match holds one. Looking for a cue is far cheaper than matching.
_PATTERNS = {
    _PRIVATE_KEY: "-----begin",
    _KNOWN_SHAPE: "sk- k_live_ k_test_ ghp_ gho_ ghu_ ghs_ ghr_ _pat_ glpat- xox akia asia aiza hf_ npm_ pypi- eyj",
    r"://(?:[^\s/:]{0,200}:([^\s/\"']{1,200})|[^\s/:@]{0,200}:(?!\d+/)([^\s@\"']{1,200}))@(?=[\w\[/$])": "://",
    r"://((?=[a-zA-Z_-]{0,40}\d)[\w-]{20,200}):?@": "://",
    r":([^\s:\"']{1,200})@(?:tcp|unix)\(": "@tcp( @unix(",
    r"(?i)jdbc:oracle:\w+:\w+/([^\s@]{1,200})@": "jdbc:oracle",
    r"(?i)authorization\\?[\"']? ?[:=] ?\\?[\"']?(?:(?:bearer|basic|token|apikey|bot|negotiate) ([\w.~+/:-]{4,}+=*)"
    r"|(?=[a-z]{0,40}\d)([\w.~+/-]{8,}+=*)(?![ ]\w))": "authorization",
    r"\bBearer (?=[^\s\"']{0,80}\d)([\w.~+/-]{8,}+=*)": "bearer",
    r"(?i)\bcookie\\?[\"']?: ?\\?[\"']?[\w.-]{1,80}=([^\n\"'\\]+)": "cookie",
    r"(?i);\s?(?:password|pwd) ?= ?(?:\{([^}\n]{1,200})\}|([^;\"'\n{]{1,200})(?=;|[\"'](?:\s|$)))": "password pwd",
    r"(?i)<(?:password|passphrase|secret|token|apikey)>([^<\n]{1,200})</": "</",
    rf"(?i)name\"?: \"?\w{{0,40}}(?:password|_pass|secret|token|api_key)\"?,?\s+\"?value\"?: {_VALUE}": "value",
    rf"(?i)\bidentified (?:with \w+ )?by (?:password )?{_VALUE}(?<=[\"'])": "identified",
    rf"(?i)\b(?:user|role|login|with|encrypted|set)\b[^\n;]{{0,80}}? password[ (](?=\\?[\"']){_VALUE}": "password",
    rf"-pass(?:in|out|word)?{_GAP}[\"']?pass:{_VALUE}": "pass:",
    rf"(?i)ConvertTo-SecureString (?:-String )?{_VALUE}": "securestring",
    r"(?:密码|口令|密钥|令牌) ?(?:[是为:：=] ?)?[\"'“`]?((?=[!-~]{0,40}\d)[!#-&*-_a-~]{6,})": "密码 口令 密钥 令牌",
    rf"{_PRINTS} +{_VALUE} *\|[^\n;|&]{{0,300}}?{_READS_STDIN}": _STDIN_CUES,
    rf"{_READS_STDIN}[^\n;|&<]{{0,300}}+<<(?:< *{_VALUE}|-? ?[\"']?\w+[\"']?\n([^\n]+))": "<<",
    rf"{_START}sshpass(?:{_GAP}[\"']?-v)?{_GAP}[\"']?-p{_EITHER}": "sshpass",
    rf"\bhtpasswd(?: -\w+){{0,3}}? -[a-zA-Z]{{0,6}}b\w*(?: [^\s;|&<>]+){{1,6}} {_VALUE}": "htpasswd",
    rf"\b(?:rabbitmqctl (?:add_user|change_password) \S+|vault login){_NEXT}": "rabbitmqctl vault",
}

# By program: where it takes a password, under a flag that means something else to others.

_AFTER_USER = r"\\?(?:\"[^\s\":]*+{0}([^\"\\\n]+)|'[^\s':]*+{0}([^'\n]+)|[^\s\"':,%/]*+{0}(?!//){1})"
_USER_COLON = rf"(?:{_GAP}|=)?{_AFTER_USER.format(':', _ATTACHED)}"
_LOGINS = "docker podman buildah skopeo nerdctl oras crane helm oc az cf fly"
_PROGRAMS = {
    "mysql mariadb mydumper myloader xtrabackup": (
        rf"-p(?!\d+:\d|(?:rint[0f]?|rune|erm|ath)\b){_ATTACHED}|password{_NEXT}(?=\s*$)"
    ),
    "7z unrar rar": rf"-h?p{_ATTACHED}",
    "mongo cqlsh cypher-shell beeline useradd usermod twine rabbitmqadmin": rf"-p(?! ?\d+:\d){_EITHER}",
    "sqlcmd osql isql bcp mosquitto_ ipmitool zip unzip": rf"-P{_EITHER}",
    "redis-cli valkey-cli keydb-cli redis-benchmark": rf"(?:-a|(?i:auth)(?: default)?){_NEXT}",
    "ldap": rf"-w{_EITHER}",
    "ssh-keygen": rf"-[NP]{_NEXT}",
    "openssl": rf"-[kK]{_NEXT}",
    "security": rf"-w{_NEXT}",
    "curl": rf"(?:-[a-zA-Z]{{0,6}}?[uU]|--(?:proxy-)?user){_USER_COLON}|(?:-b|--cookie){_GAP}[\"']?[\w.-]+=({_BARE})",
    "http xh": rf"(?:-a|--auth){_USER_COLON}",
    "smbclient rpcclient": rf"(?:-U|--user)(?:{_GAP}|=)?{_AFTER_USER.format('%', _ATTACHED)}",
    "lftp": rf"-u{_GAP}{_AFTER_USER.format(',', _ATTACHED)}",
    "sqlplus expdp impdp rman": r"\w+/([^\s@\"'/]+)",
    _LOGINS: rf"login\b[^\n]{{0,300}}?[\s\"']-p{_EITHER}",
}
_FAMILIES = ("mysql", "mariadb", "7z", "mongo", "mosquitto_", "ldap", "http")  # As in `mysqldump` and `ldapsearch`.

# By name

_NOUNS = "pass pw secret token key auth cred"
_NAME = r"(?<![\w.-])(?=[\w.-]{0,80}?(?:pass|pw|secret|token|key|auth|cred))[\w.-]{2,100}+"
_GIVEN = (
    rf"(?:(?P<assigned>=(?![=>~]){_ATTACHED})|(?P<set>(?:\\?[\"'])?\]? ?(?::=|=>|:(?!:)|=(?!=))[ \t]*{_VALUE})"
    rf"|(?P<spaced>(?: is| was)?{_NEXT}))"
)
_VARIANT = r"(?:_?\d+|_(?:prod|production|dev|test|staging|old|new|admin|root|value|base|confirmation))?"
_OTHER_PASS = "first second last next single multi one two per render low high band should must will all num n"
_OTHER_TOKEN = "max min num pad eos bos unk sep cls mask start end stop next page last first"
_KEY_OWNERS = "api secret access private encryption signing master auth license account admin subscription"


class _Kind(Enum):
    PASSWORD = auto()  # Anything may be its value.
    TOKEN = auto()  # Also a secret's name, but the word has other uses in prose and code.
    KEY = auto()  # Most keys name or sort things: the value must look generated.


def find_secrets(text: str) -> list[Span]:
    lowered = text.lower()
    cued = {cue for letter, cues in _CUES.items() if letter in lowered for cue in cues if cue in lowered}
    if not cued:
        return []
    spans = [
        span
        for pattern, cues in _PATTERNS.items()
        if not cued.isdisjoint(cues.split())
        for found in _compiled(pattern).finditer(text)
        for span in _literal(found)
    ]
    for programs, flag in _PROGRAMS.items():
        if not cued.isdisjoint(programs.split()):
            for command in _command_of(programs).finditer(text):
                for found in _compiled(f"{_FLAG}(?:{flag})").finditer(text, command.start(), command.end()):
                    spans += _literal(found)
    return spans if cued.isdisjoint(_NOUNS.split()) else [*spans, *_by_name(text, {end for _, end in spans})]


def names_a_secret(name: str) -> bool:
    return _kind_of(name) is _Kind.PASSWORD


def _by_rarest_letter(cues: Iterable[str]) -> dict[str, list[str]]:
    """A text without that letter needs no search for them."""
    grouped: dict[str, list[str]] = {}
    for cue in dict.fromkeys(cues):
        grouped.setdefault(min(cue, key="zqxjkvbywgpfmucdlhrsnioate".find), []).append(cue)
    return grouped


_CUES = _by_rarest_letter(" ".join((*_PATTERNS.values(), *_PROGRAMS, _NOUNS)).split())


@cache
def _command_of(programs: str) -> re.Pattern[str]:
    names = "|".join(name + (r"[a-z-]*+" if name in _FAMILIES else "") for name in programs.split())
    return re.compile(rf"{_START}(?:{names})(?:\.exe)?(?=[\s\"'\\]){_REST}")


def _literal(found: re.Match[str]) -> list[Span]:
    """Where the value is, unless it only stands for one, as `$TOKEN` does."""
    group = max(number for number, value in enumerate(found.groups(), 1) if value is not None)
    (start, end), value = found.span(group), found[group]
    before, after = found.string[start - 1 : start], found.string[end : end + 1]
    if _compiled(_STAND_IN).fullmatch(value) or (value[0] == "$" and before != "'" and value[1:2].isalpha()):
        return []
    if not (before == after and before in ("'", '"')):
        if after == "(" or value.endswith("["):
            return []  # It is source code.
        if not after.strip() or after == ")":
            end = start + len(value.rstrip(",.:]}"))
    return [(start, end)] if end > start else []


@lru_cache(maxsize=1024)
def _kind_of(name: str) -> _Kind | None:
    words = "_".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name)).lower()

    def ends(nouns: str, unless: str = "") -> bool:
        found = re.search(rf"(?:{nouns}){_VARIANT}$", words)
        qualifier = words[: found.start()].strip("_").rpartition("_")[2] if found else ""
        return found is not None and qualifier not in f"no ask prompt use has show skip reset {unless}".split()

    if ends(rf"pass_?(?:word|phrase|code)|passwd|(?:{_KEY_OWNERS.replace(' ', '|')})_?key|_secret|cli_auth"):
        return _Kind.PASSWORD
    if ends(r"(?:_|ssh|pg|db|store|key|require|admin|root|user)(?:pass|pwd?)|masterauth", _OTHER_PASS):
        return _Kind.PASSWORD
    if ends(r"(?:auth|access|api|refresh|private|bearer|session|bot|vault)_?token|^pwd"):
        return _Kind.PASSWORD
    if ends(r"token|secret|^(?:pass|pw)|(?:basic|^)_?creds|basic_auth", _OTHER_TOKEN):
        return _Kind.TOKEN
    return _Kind.KEY if ends(r"_key|auth|credentials?", "sort cache primary foreign public partition storage") else None


def _by_name(text: str, ends: set[int]) -> Iterator[Span]:
    """`ends` is where secrets end. One that ends like a name, as `MadeUpPass` does, names nothing."""
    done = 0
    for name in _compiled(f"(?ai){_NAME}").finditer(text):
        kind = None if name.end() in ends or name.end() <= done else _kind_of(name[0])
        given = _compiled(_GIVEN).match(text, name.end(), name.end() + MAX_VALUE_CHARS) if kind else None
        for span in _literal(given) if given else ():
            if kind and given and _is_secret(kind, name, given, span):
                done = span[1]
                yield span


def _is_secret(kind: _Kind, name: re.Match[str], given: re.Match[str], span: Span) -> bool:
    text, (start, end) = name.string, span
    value, quoted = text[start:end][:80], text[start - 1] in "'\""
    generated = any(sum(map(str.isdigit, run)) >= 3 for run in re.findall(r"[A-Za-z\d+]{16,}", value))
    is_count = kind is _Kind.TOKEN and len(value) < 6 and value.isdigit()
    if is_count or (_compiled(_NO_SECRET).fullmatch(value) and not generated):
        return False
    mixed = len(value) >= 6 and bool(re.search(r"\d|\w[!@#$%^*+]", value)) and " " not in value
    if kind is _Kind.KEY:
        return not given["spaced"] and generated
    if given["assigned"]:
        is_variable = not quoted and name[0].islower() and re.fullmatch(r"[a-z_.]+[,)]", text[start : end + 1])
        return not is_variable
    if given["spaced"]:
        if name[0].startswith("-"):
            return not _compiled(_PROSE).fullmatch(value)
        is_setting = kind is _Kind.PASSWORD or bool(re.search(r"\w[._]\w", name[0]))
        return mixed and is_setting and not re.search(r"\.[a-z]{1,4}(?::\d+)?$|/.*\.", value)
    if kind is _Kind.TOKEN:
        return mixed and len(value) >= 8 and not name[0].startswith("PASS")
    # A line of a configuration file, or a header, as against "Invalid password: too short".
    opens = re.search(r"(?:^|[\n\"']|\\n)[ \t-]*$", text[max(name.start() - 40, 0) : name.start()])
    return quoted or mixed or bool(opens and re.match(r"[ \t]*(?:$|[\r\n\"'#]|\\n)", text[end : end + 40]))
