"""The published models. All moves at once would be too many states, so each takes those that bear on one part."""

from batonpass.harness.verification.models.alone import ALONE
from batonpass.harness.verification.models.coupled import COUPLED
from batonpass.harness.verification.models.guarded import GUARDED

MODELS = (*COUPLED, *ALONE, *GUARDED)  # The slower ones first, so that the processes end together.
