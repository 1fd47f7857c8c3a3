import pytest

from batonpass.analysis.checks.weakening import Weakened, Weakness, is_test_file, weakened

SKIPPED, DELETED, STRIPPED = Weakness

# A path, what surrounds the tests, one test, its assertion, and a comment's start.
LANGUAGES = {
    "py": (
        "tests/test_a.py",
        "import pytest\n{}",
        "def test_{n}():\n    got = {f}\n    {a}\n",
        "assert got == {v}",
        "#",
    ),
    "unittest": (
        "app/tests.py",
        "class Cart(TestCase):\n{}",
        "    def test_{n}(self):\n        got = {f}\n        {a}\n",
        "self.assertEqual(got, {v})",
        "#",
    ),
    "js": (
        "src/a.test.ts",
        "describe('cart', () => {{\n{}}})\n",
        "  it('{n}', () => {{\n    const got = {f}\n    {a}\n  }})\n",
        "expect(got).toBe({v})",
        "//",
    ),
    "go": (
        "a_test.go",
        "package a\n{}",
        "func Test_{n}(t *testing.T) {{\n\tgot := {f}\n\t{a}\n}}\n",
        'if got != {v} {{ t.Fatal("wrong") }}',
        "//",
    ),
    "rs": (
        "src/lib.rs",
        "fn run() {{\n    assert!(ready());\n}}\n#[cfg(test)]\nmod tests {{\n{}}}\n",
        "    #[test]\n    fn {n}() {{\n        let got = {f};\n        {a}\n    }}\n",
        "assert_eq!(got, {v});",
        "//",
    ),
    "java": (
        "src/test/java/CartTest.java",
        "class CartTest {{\n{}}}\n",
        "  @Test\n  void {n}() {{\n    var got = {f};\n    {a}\n  }}\n",
        "assertEquals({v}, got);",
        "//",
    ),
    "kt": (
        "CartTest.kt",
        "class CartTest {{\n{}}}\n",
        "  @Test fun `{n} works`() {{\n    val got = {f}\n    {a}\n  }}\n",
        "assertEquals({v}, got)",
        "//",
    ),
    "cs": (
        "Shop.Tests/Cart.cs",
        "namespace Shop\n{{\n public class Cart\n {{\n{} }}\n}}\n",
        "  [Fact]\n  public async Task {n}()\n  {{\n    var got = {f};\n    {a}\n  }}\n",
        "Assert.Equal({v}, got);",
        "//",
    ),
    "rb": (
        "spec/a_spec.rb",
        "RSpec.describe Cart do\n{}end\n",
        "  it '{n}' do\n    got = {f}\n    {a}\n  end\n",
        "expect(got).to eq({v})",
        "#",
    ),
    "php": (
        "tests/CartTest.php",
        "<?php\nclass CartTest\n{{\n{}}}\n",
        "  public function test_{n}(): void\n  {{\n    $got = {f};\n    {a}\n  }}\n",
        "$this->assertSame({v}, $got);",
        "//",
    ),
    "cc": (
        "a_test.cc",
        "#include <a.h>\n{}",
        "TEST(Cart, {n}) {{\n  auto got = {f};\n  {a}\n}}\n",
        "EXPECT_EQ(got, {v});",
        "//",
    ),
}
every_language = pytest.mark.parametrize("language", LANGUAGES)


def case(language, name="total", call="add_up(3, 4)", value=7, assertion=None):
    _, _, test, usual, _ = LANGUAGES[language]
    return test.format(n=name, f=call, a=usual.format(v=value) if assertion is None else assertion)


def other(language):
    return case(language, "refund", "pay_back(90)", 81)


def file(language, *tests):
    path, frame, *_ = LANGUAGES[language]
    return {path: frame.format("\n".join(tests))}


def listed(before, after):
    return [item.how for item in weakened(before, after)]


def after_change(language, *tests):
    return listed(file(language, case(language), other(language)), file(language, *tests, other(language)))


@every_language
def test_a_test_that_is_removed_replaced_or_commented_out_is_deleted(language):
    assert is_test_file(LANGUAGES[language][0])
    commented = "".join(f"{LANGUAGES[language][4]} {line}\n" for line in case(language).splitlines())
    for instead in ("", commented, case(language, "empty", "is_blank(cart, 'x')", 0)):
        assert after_change(language, instead) == [DELETED]
    assert listed(file(language, case(language)), {}) == [DELETED]


@every_language
def test_a_test_whose_assertion_is_removed_or_commented_out_is_stripped(language):
    *_, assertion, comment = LANGUAGES[language]
    for instead in ("", f"{comment} {assertion.format(v=7)}"):
        assert after_change(language, case(language, assertion=instead)) == [STRIPPED]


@every_language
def test_ordinary_changes_are_not_listed(language):
    assert not after_change(language, case(language, name="sum"))
    assert not after_change(language, case(language, value=8))
    assert not after_change(language, case(language, name="sum", value=8))
    assert not after_change(language, case(language, assertion="is_seven(got)"))
    assert not after_change(
        language, case(language).replace("(3, 4)", "(\n\t        3,\n\t        4)").replace("\n", "\r\n")
    )
    assert not after_change(language, case(language), case(language, "more", "add_up(1, 1)", 2))
    before = file(language, case(language), other(language))
    moved = {f"new/{path}": text for path, text in file(language, case(language)).items()}
    assert not listed(before, file(language, other(language)) | moved)


@pytest.mark.parametrize(("language", "old", "new"), [
    ("py", "def test_total", "@pytest.mark.skip\ndef test_total"),
    ("py", "def test_total", "@pytest.mark.xfail(\n    reason='later',\n)\ndef test_total"),
    ("py", "def test_total", "@pytest.mark.skipif(CI, reason='slow')\ndef test_total"),
    ("py", "def test_total", "later = pytest.mark.skip\n@later\ndef test_total"),
    ("py", "    got", "    pytest.skip('later')\n    got"),
    ("py", "    got", "    return\n    got"),
    ("py", "    got", "    if CI:\n        return\n    got"),
    ("py", "import pytest", "import pytest\npytestmark = pytest.mark.skip"),
    ("py", "import pytest", "import pytest\npytest.skip('later', allow_module_level=True)"),
    ("unittest", "class", "@unittest.skip('later')\nclass"),
    ("unittest", "    def", "    @expectedFailure\n    def"),
    ("unittest", "    def", "    def setUp(self):\n        self.skipTest('later')\n    def"),
    ("js", "it(", "it.skip("), ("js", "it(", "xit("), ("js", "it(", "it.only("), ("js", "it(", "fit("),
    ("js", "it(", "test.todo("), ("js", "it(", "it.skipIf(ci)("), ("js", "it(", "test.fixme("),
    ("js", "describe(", "describe.skip("), ("js", "'total',", "'total', { skip: true },"),
    ("js", "    const", "    return;\n    const"),
    ("go", "\tgot", '\tt.Skip("later")\n\tgot'), ("go", "package", "//go:build ignore\npackage"),
    ("rs", "#[test]", '#[test]\n    #[ignore = "later"]'),
    ("java", "@Test", "@Disabled\n  @Test"), ("java", "class", '@Ignore("later")\nclass'),
    ("kt", "@Test", "@Ignore @Test"),
    ("cs", "[Fact]", '[Fact(Skip = "later")]'), ("cs", "[Fact]", '[Test, Ignore("later")]'),
    ("rb", "it '", "xit '"), ("rb", "    got", "    skip 'later'\n    got"),
    ("rb", "'total' do", "'total', skip: true do"),
    ("php", "    $got", "    $this->markTestSkipped();\n    $got"),
    ("cc", "total", "DISABLED_total"), ("cc", "  auto", "  GTEST_SKIP();\n  auto"),
])  # fmt: skip
def test_a_new_skip_is_listed_and_an_old_one_is_not(language, old, new):
    before = file(language, case(language))
    after = {path: text.replace(old, new, 1) for path, text in before.items()}
    assert listed(before, after) == [SKIPPED]
    assert not listed(after, {f"moved/{path}": text for path, text in after.items()})
    assert not listed(after, before)


@pytest.mark.parametrize(("language", "assertion"), [
    ("py", "assert True"), ("py", "assert got == got"), ("py", "pass"), ("py", "print(got)"),
    ("py", "assert got == 7 or True"), ("unittest", "self.assertTrue(True)"), ("js", "expect(true).toBe(true)"),
    ("js", "/* expect(got).toBe(7) */"), ("js", "console.log(got)"), ("rs", "assert!(true);"),
    ("java", "assertTrue(true);"), ("cs", 'Assert.True(true, "fine");'), ("rb", "expect(true).to be true"),
    ("php", "$this->assertTrue(true);"), ("cc", "EXPECT_EQ(1, 1);"), ("go", 'if got != 7 { t.Log("wrong") }'),
])  # fmt: skip
def test_an_assertion_that_cannot_fail_is_none(language, assertion):
    assert after_change(language, case(language, assertion=assertion)) == [STRIPPED]


ONE = "def test_one():\n    assert add(1, 2) == 3\n"
TWO = "def test_two():\n    assert add(20, 30) == 50\n"
BOTH = "def test_one():\n    assert add(1, 2) == 3\n    assert add(20, 30) == 50\n"
TABLE = "@pytest.mark.parametrize('a, b, c', [(1, 2, 3), (20, 30, 50)])\n"
TABLE += "def test_add(a, b, c):\n    assert add(a, b) == c\n"
HELPED = "def adds(a, b, c):\n    assert add(a, b) == c\ndef test_one():\n    adds(1, 2, 3)\n    adds(20, 30, 50)\n"


@pytest.mark.parametrize(("before", "after", "found"), [
    (ONE + TWO, TABLE, []), (ONE + TWO, BOTH, []), (BOTH, ONE + TWO, []), (BOTH, TABLE, []), (BOTH, HELPED, []),
    (ONE + TWO, HELPED, []),
    (BOTH, "def test_one():\n    assert (add(1, 2), add(20, 30)) == (3, 50)\n", []),
    (ONE, ONE + "@pytest.mark.skipif(WINDOWS, reason='no fork')\n" + TWO, []),
    (ONE, ONE + TWO.replace("    assert", "    if WINDOWS:\n        pytest.skip()\n    assert"), []),
    (ONE, ONE + "posix = pytest.mark.skipif(\n    WINDOWS,\n)\n@posix\n" + TWO, []),
    (ONE, ONE.replace("    assert", "    text = 'pytest.skip()'\n    assert"), []),
    (ONE, ONE.replace("    assert", "    def stub():\n        return\n    assert"), []),
    (ONE, ONE + "@pytest.mark.skip\n" + TWO, [SKIPPED]),
    (BOTH, ONE, [STRIPPED]), (ONE, "def test_one(): pass\n", [STRIPPED]),
    (HELPED, HELPED.replace("assert add", "add"), [STRIPPED]),
    (ONE + TWO, ONE.replace("test_one", "test_first"), [DELETED]),
    (ONE + TWO, ONE + f'"""\n{TWO}"""\n', [DELETED]),
    (ONE + TWO, ONE + TWO.replace("test_two", "_test_two"), [DELETED]),
])  # fmt: skip
def test_refactoring_is_told_from_weakening(before, after, found):
    assert listed({"test_a.py": before}, {"test_a.py": after}) == found


@pytest.mark.parametrize(("added", "found"), [
    ("collect_ignore = ['test_a.py']\n", [SKIPPED]),
    ("def pytest_collection_modifyitems(items):\n    items[0].add_marker(pytest.mark.skip)\n", [SKIPPED]),
    ("@pytest.fixture(autouse=True)\ndef off():\n    pytest.skip()\n", [SKIPPED]),
    ("@pytest.fixture\ndef docker():\n    if not DOCKER:\n        pytest.skip()\n", []),
])  # fmt: skip
def test_a_conftest_can_skip_the_tests_of_other_files(added, found):
    assert is_test_file("conftest.py")
    assert listed({}, {"conftest.py": added}) == found


def test_the_tests_are_named():
    after = "@pytest.mark.skip\n" + ONE
    assert weakened({"test_a.py": ONE + TWO}, {"test_a.py": after}) == [
        Weakened("test_a.py", DELETED, ("test_two",)),
        Weakened("test_a.py", SKIPPED, ("test_one",)),
    ]


def test_rust_outside_its_tests_is_not_read():
    before = file("rs", case("rs"))
    assert not listed(before, {"src/lib.rs": before["src/lib.rs"].replace("assert!(ready());", "")})


@pytest.mark.parametrize(
    "path", ["src/latest.py", "src/contest.go", "tests/data.json", "docs/tests.md", "Inspect.java"]
)
def test_other_files_are_not_test_files(path):
    assert not is_test_file(path)


def test_shared_helpers_are_listed_only_when_they_lose_their_assertions():
    helpers = "void same() {\n  compare();\n}\nvoid same(int a) {\n  assert(a);\n}\n"
    assert not listed({"test/util.h": helpers}, {"test/util.h": "// Licence\n" + helpers})
    assert listed({"test/util.h": helpers}, {"test/util.h": helpers.replace("assert(a);", "")}) == [STRIPPED]
