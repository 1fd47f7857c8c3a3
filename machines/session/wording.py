"""A finding is written for the agent. This is the part of it that a user is shown."""

from batonpass.engine.text import Text


def without_next_step(finding: Text) -> Text:
    def cause(words: str) -> str:
        start = max(words.rfind("Next: "), words.rfind("下一步："))
        return words if start < 0 else words[:start].rstrip() or words.replace("Next: ", "").replace("下一步：", "")

    return Text(cause(finding["en"]), cause(finding["zh"]))
