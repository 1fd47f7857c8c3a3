"""What the scripted model does, in terms that fit every client."""

import threading

from attrs import evolve, frozen


@frozen
class Call:
    kind: str  # "shell", "write", "action", or "native" for a tool under the client's own name.
    name: str
    input: object
    namespace: str = ""


@frozen
class Step:
    """One answer of the model. Without calls it ends the turn."""

    text: str = ""
    calls: tuple[Call, ...] = ()
    tokens: int = 1000

    def at(self, tokens):
        """The same answer, reporting a context of this size."""
        return evolve(self, tokens=tokens)

    def __add__(self, other):
        """Both in one answer, so that their calls run in parallel."""
        return Step(self.text + other.text, self.calls + other.calls, max(self.tokens, other.tokens))


@frozen
class Refusal:
    """The model's server answers with an error."""

    status: int
    body: dict
    headers: dict


def silence(_request):
    """The model's server takes the request, and never answers."""
    threading.Event().wait(600)


def say(text):
    return Step(text)


def shell(command):
    return Step(calls=(Call("shell", "", command),))


def write(path, content):
    """Creates a file with the client's own tool. The path is relative to the project."""
    return Step(calls=(Call("write", path, content),))


def act(name, /, **arguments):
    return Step(calls=(Call("action", name, arguments),))


def call(name, input, namespace=""):
    return Step(calls=(Call("native", name, input, namespace),))
