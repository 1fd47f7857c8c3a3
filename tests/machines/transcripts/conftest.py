from contextlib import contextmanager

import pytest

from support.transcripts import Story, assert_matches


@pytest.fixture
def story(request, tmp_path):
    """`with story(profile, policy) as world:` compares all that happens with the test's text file."""

    @contextmanager
    def tell(profile="original", policy=None, **options):
        world = Story(tmp_path / "project", profile, policy, **options)
        with world.engine:
            yield world
        name = request.node.name.removeprefix("test_").replace("[", "-").removesuffix("]")
        assert_matches(world.text, request.path.with_name(request.path.stem.removeprefix("test_")) / f"{name}.txt")

    return tell
