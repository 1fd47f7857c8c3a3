"""Writes the plugins and their marketplace, from the entries that `install` uses.

`python -m batonpass.hosts.setup.plugins FOLDER` writes them all. The repository holds that output, so that it can be
added as a marketplace itself.
"""

import json
import shlex
import sys
from pathlib import Path

from batonpass import __version__
from batonpass.engine.errors import InputError
from batonpass.hosts import all_hosts
from batonpass.hosts.clients.common import SERVER
from batonpass.hosts.clients.host import Host
from batonpass.hosts.setup import files
from batonpass.hosts.setup.entries import ABOUT, OwnFile
from batonpass.hosts.setup.installation import Plugin
from batonpass.runtime.home import state_folder


def market_folder() -> Path:
    """Where `install --plugin` writes, for those who have no copy of the repository."""
    return state_folder() / "marketplace"


def plugin_of(host: Host) -> Plugin:
    if not (plugin := host.installation("plugin").plugin):
        raise InputError(f"there is no plugin for {host.title}. Run `batonpass install {host.name} --user`.")
    return plugin


def contents(host: Host) -> dict[str, str]:
    """By their paths in the marketplace."""
    plugin = plugin_of(host)
    manifest = {"name": SERVER, "version": __version__, "description": ABOUT, **plugin.fields}
    own = {plugin.manifest: _as_json(manifest)}
    for entry in host.installation("plugin").entries:
        name = Path(entry.file).as_posix()
        own[name] = entry.text if isinstance(entry, OwnFile) else entry.added(own.get(name, "{}\n"))
    listing = {name: _as_json(value) for name, value in plugin.listing.items()}
    return {f"plugins/{host.name}/{name}": text for name, text in own.items()} | listing


def all_contents() -> dict[str, str]:
    hosts = (host for host in all_hosts() if host.installation("plugin").plugin)
    return {name: text for host in hosts for name, text in contents(host).items()}


def written(host: Host) -> dict[Path, str]:
    """What the user's marketplace holds for the client now, whichever release wrote it."""
    market, plugin = market_folder(), host.installation("plugin").plugin
    paths = (
        [*(market / "plugins" / host.name).rglob("*"), *(market / name for name in plugin.listing)] if plugin else []
    )
    return {path: files.read_text(path) for path in sorted(paths) if path.is_file()}


def add_commands(host: Host) -> list[str]:
    places = {"market": market_folder(), "folder": market_folder() / "plugins" / host.name}
    quoted = {name: shlex.quote(path.as_posix()) for name, path in places.items()}
    return [command.format(**quoted) for command in plugin_of(host).add]


def _as_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    for name, text in all_contents().items():
        (path := Path(sys.argv[1], name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
