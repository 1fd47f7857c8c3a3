"""An action's decision as the text that the agent gets back."""

import json
from typing import TYPE_CHECKING

from batonpass.hosts.output import paragraphs

if TYPE_CHECKING:
    from batonpass import Decision


def result_text(decision: "Decision") -> str:
    # Some clients never print a hook's message, so the agent gets the user's part too.
    for_user = decision.to_user and f"For the user; repeat it to them when you stop:\n{decision.to_user}"
    result = json.dumps(dict(decision.result), ensure_ascii=False, default=str) if decision.result else ""
    return paragraphs(decision.to_agent, result, for_user) or "Done."
