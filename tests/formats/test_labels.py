import pytest

from batonpass.engine.text import Text
from batonpass.formats.markdown import Labels, inline_label

COST = Text("Cost (net)", "成本")


@pytest.mark.parametrize(
    ("line", "read"),
    [
        ("- COST: 5", ("cost", "5")),
        ("## 二、成本", ("cost", "")),
        ("* **Price:** 5: or so", ("cost", "5: or so")),
        ("__Due: today__", ("due", "today")),
        ("**Due**:**today**", ("due", "**today**")),
        ("The cost: 5", None),
        (f"{'-' * 80}Cost", None),
    ],
)
def test_a_label_at_the_start_of_a_line(line, read):
    assert Labels({"cost": COST, "due": Text("Due")}, cost=("Price",)).read(line) == read


def test_a_label_within_a_line_follows_its_punctuation():
    label = inline_label(COST, "price", after=";")
    assert label.split("a; cost (net):b;**成本**：c; Price=d, price: e") == ["a", "b", "c", "d, price: e"]
