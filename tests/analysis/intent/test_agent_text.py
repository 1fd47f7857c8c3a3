import pytest

from batonpass.analysis import intent


def accepted(judge, texts):
    return [text for text in texts if judge(text)]


def test_vague():
    vague = [
        "",
        " …",
        "换个角度",
        "換個思路再試試",
        "应该可以",
        "再试试",
        "这次会更仔细",
        "try again more carefully",
        "n/a",
    ]
    vague += ["I'll use a different approach", "It should work this time", "see if it works", "和之前不一样"]
    concrete = ["加锁", "pytest", "limit=None", "use UTF-8", "缺 doi", "改用标题作键", "retry 3 times", "run the tests"]
    concrete += ["换个角度：按 title 去重", "make check", "go run .", "`x` is None", "改用 !=", "用 try/except"]
    assert accepted(intent.is_vague, vague + concrete) == vague


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("调大 limit", "调大 limit", True),
        ("调大 limit", "把 LIMIT 再调大一点。", True),
        ("Raise the limit", "try increasing the limit again", True),
        ("调大 limit", "不是 limit 的问题，而是缺 doi", False),
        ("调大 limit", "调小 limit", False),
        ("the cache is stale", "the cache isn't stale", False),
        ("use json instead of yaml", "use yaml instead of json", False),
        ("set the pool size in db.py to 10", "set the pool size in db.py to 200", False),
        ("compare with a < b", "compare with a <= b", False),
        ("部分记录没有 doi 字段", "doi 字段名大小写不一致", False),
    ],
)
def test_same_idea(a, b, same):
    assert intent.same_idea(a, b) is intent.same_idea(b, a) is same


def test_actionable():
    steps = [
        "python src/b.py --merge",
        "ls",
        "运行 pytest",
        "先跑 `mytool sync`",
        "make test",
        "go test ./...",
        "./run",
    ]
    steps += [
        "Edit README.md",
        "修改 src/合并.py",
        "补全 docs/ 下的示例",
        "CI=1 mytool",
        "mytool sync --all",
        r"打开 D:\资料",
    ]
    wishes = ["", "继续推进", "按情况处理", "continue working on it", "make progress", "go on", "make sure it works"]
    wishes += ["finish and/or review, e.g. the rest", "继续/推进", "keep going...", "just continue", "finish 1/2"]
    steps += ["diff a b", "cmp old new", "find src", "继续推进 a.md 的第 3 节"]
    wishes += [
        "继续推进 a.md",
        "按情况处理 docs/指南.md",
        "keep going with src/a.py",
        "继续完善 README",
        "find the bug",
    ]
    assert accepted(intent.is_actionable, steps + wishes) == steps


def test_undecided():
    undecided = [
        "relay 实现未定",
        "待定：是否迁移",
        "推送未授权",
        "Storage: TBD",
        "the format is undecided",
        "not yet decided",
    ]
    decided = [
        "按 doi 去重",
        "修复未定义变量",
        "未授权访问返回 401",
        "no longer undecided: SQLite",
        "use the tbdata table",
    ]
    assert accepted(intent.is_undecided, undecided + decided) == undecided


def test_promises_of_savings():
    promises = [
        "开个新会话可以降低 token 消耗。",
        "换个会话更省钱",
        "A new session will save tokens.",
        "A fresh chat is cheaper",
    ]
    promises += ["Let's hand off, which cuts the total cost", "上下文不够了，开新会话能节省积分"]
    promises += ["建议开新会话。这样能省不少 token。", "Start a new session. That will reduce the token usage."]
    accurate = [
        "新会话不会降低 token 消耗",
        "新会话只能降低每次调用的单价",
        "A new session won't save tokens",
        "缓存可以降低成本",
    ]
    accurate += ["A new session lowers the cost per call", "I was wrong to say “a new session saves tokens”"]
    accurate += [
        "A new session will start soon. The patch reduces memory usage.",
        "The new session saves the auth token",
    ]
    assert accepted(intent.promises_savings, promises + accurate) == promises


@pytest.mark.parametrize(
    ("a", "b", "alike"),
    [
        (
            "I will raise the limit and run the import again.",
            "I will raise the limit and run the import once more.",
            True,
        ),
        (
            "我认为加载器跳过了没有 DOI 的记录，所以调大上限再跑一次",
            "我认为加载器跳过了没有 DOI 的记录，因此调大上限再跑一遍",
            True,
        ),
        (
            "I will raise the limit and run the import again.",
            "I will read the loader and then the tests for it.",
            False,
        ),
        ("我认为加载器跳过了没有 DOI 的记录", "现在测试全部通过了，接下来更新文档", False),
        ("", "anything", False),
    ],
)
def test_similarity(a, b, alike):
    assert (intent.similarity(a, b) > 0.7) is alike


def test_quotation():
    whole = "按长跑模式做：把文献去重优化做完\nThen  update the README!"
    quotations = ["把文献去重优化做完。", "then update the ｒｅａｄｍｅ", "“把文献 去重优化做完”"]
    others = ["优化去重流程", "", "。", "update README"]
    assert accepted(lambda part: intent.is_quotation(part, whole), quotations + others) == quotations


@pytest.mark.parametrize(
    ("output", "expected", "found"),
    [
        ("1\n", "1", True),
        ("count: 1.", "1", True),
        ("a.py:1", "1", True),
        ("10", "1", False),
        ("1.5", "1", False),
        ("0.1", "1", False),
        ("-1", "1", False),
        ("1,000", "1", False),
        ("13 passed", "3 passed", False),
        ("\x1b[32m3\x1b[0m   passed\r\n", "3 passed", True),
        ("共192条，0差异", "0 差异", True),
        ("测试全部通过了", "通过", True),
        ("token", "ok", False),
        ("a+b (x)", "a+b (x)", True),
        ("anything", " ", False),
    ],
)
def test_contains_words(output, expected, found):
    assert intent.contains_words(output, expected) is found


def test_fold():
    assert intent.fold("  Ｆｉｘ\u3000the\nStraße ") == "fix the strasse"
