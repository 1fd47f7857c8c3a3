"""When two failures are the same."""

from attrs import frozen

from batonpass.engine.text import clip, digest
from batonpass.machines.words import mask_secrets


@frozen
class Signature:
    key: str = ""  # Empty for a failure without output.
    summary: str = ""


def signature_of(output: str) -> Signature:
    last = output.strip().rpartition("\n")[2]
    return Signature(last and digest(last), mask_secrets(clip(last, 200)))
