"""The search on plain numbers."""

import pytest

from batonpass.engine.search import Goal, Played, Search, SearchMove, TooManyStates

HOME = SearchMove("rest", lambda n: n, lambda n: n == 0, goal=Goal("walker", "get home"))
UP = SearchMove("up", lambda n: n + 1, lambda n: 0 <= n < 5)
DOWN = SearchMove("down", lambda n: n - 1, lambda n: n > 0)
FALL = SearchMove("fall", lambda n: -1, lambda n: n >= 2)


class Walk(Search):
    def play(self, state, path):
        return Played(path.move.play(state), reached=True)

    def identity(self, state):
        return state

    def present(self, state):
        return frozenset(["walker"])

    def sample(self, state, path):
        pass


def walked(moves, upsets=(), most_upsets=1, most_states=100):
    walk = Walk(moves, upsets, most_upsets, most_states)
    walk.explore(0)
    return walk


def way_to_dead_end(*given):
    found = walked(*given).dead_end()
    return found and [move.name for move in found.path.moves()]


def test_every_state_is_reached_once():
    walk = walked([HOME, UP, DOWN])
    assert (len(walk.paths), walk.depth, walk.dead_end()) == (6, 5, None)


def test_a_dead_end_comes_with_its_shortest_path():
    assert way_to_dead_end([HOME, UP, DOWN, FALL]) == ["up", "up", "fall"]


def test_no_way_out_may_need_an_upset_or_an_unhelpful_move():
    assert way_to_dead_end([HOME, UP], [DOWN]) == way_to_dead_end([HOME, UP, DOWN.unhelpful()]) == ["up"]


def test_upsets_are_limited_on_each_path():
    assert len(walked([HOME, DOWN], [UP], 3).paths) == 4


def test_it_gives_up():
    with pytest.raises(TooManyStates):
        walked([UP], most_states=5)
