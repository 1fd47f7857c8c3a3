import pytest

from batonpass.engine.decoding import MAX_DOCUMENT_BYTES, MAX_JSON_DEPTH, decode_text, load_json
from batonpass.engine.errors import InputError

CHINESE = "## 目标\n一次迁移完订单表，不改 API。\n"
WIDE = ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


@pytest.mark.parametrize("encoding", ["utf-8", *WIDE, "gb18030"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_every_way_to_save_chinese(encoding, mark, line_end):
    assert decode_text((mark + CHINESE.replace("\n", line_end)).encode(encoding), "a") == CHINESE


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Café résumés", "cp1252"),
        ("it’s the Größe", "cp1252"),
        ("“Done” – 5 €", "cp1252"),
        ("- Unfinished: 无\n", "gbk"),
        ("目標：遷移訂單資料，不要改動介面", "gbk"),
    ],
)
def test_legacy_encodings_are_told_apart(text, encoding):
    assert decode_text(text.encode(encoding), "a") == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x01\x00", "binary"),
        (b"some text\x00\x00\x00\x00\x00\x00\x00", "binary"),
        (CHINESE.encode()[:-2], "line 2: damaged or cut-off UTF-8"),
        (CHINESE.encode("utf-16")[:-1], "line 2: damaged or cut-off UTF-16"),
        ("これはにほんごのテキストです".encode("shift_jis"), "unknown encoding"),
    ],
)
def test_what_is_not_text_is_named(data, cause):
    with pytest.raises(InputError, match=f"^a.md: .*{cause}"):
        decode_text(data, "a.md")


def test_size_limit():
    with pytest.raises(InputError, match="16 MiB"):
        decode_text(b" " * (MAX_DOCUMENT_BYTES + 1), "a")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "line 1: .*empty"),
        ('{"a":\n[1,', "line 2: .*ends too early"),
        ('{"a": [1,]}', "remove the comma"),
        ('{\n// why\n"a": 1}', "line 2: .*comments"),
        ("```json\n{}\n```", "Markdown fence"),
        ("{“a”: 1}", "plain double quotes"),
        ('{"a": "C:\\docs"}', "lone backslash"),
        ('{"a": "NaN",\n"b": NaN}', "line 2: NaN"),
        ("[1e999]", "1e999"),
        ("9" * 5000, "too many digits"),
        ("[" * (MAX_JSON_DEPTH + 1) + "]" * (MAX_JSON_DEPTH + 1), "nested deeper"),
        ("[" * 100_000, "nested deeper"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_json_is_explained(text, cause):
    with pytest.raises(InputError, match=f"^a.json: .*{cause}"):
        load_json(text, "a.json")


def test_json_at_the_depth_limit_is_read():
    assert load_json("[" * MAX_JSON_DEPTH + "]" * (MAX_JSON_DEPTH - 1) + ",[]]", "a")[1] == []


def test_half_characters_are_replaced_and_whole_ones_kept():
    assert load_json(r'{"\ud83d": "\ud83d\ude00 \udc00"}', "a") == {"\ufffd": "😀 \ufffd"}


def test_a_repeated_key_is_refused_on_request():
    assert load_json('{"a": 1, "a": 2}', "a") == {"a": 2}
    with pytest.raises(InputError, match="'a' is given twice"):
        load_json('{"a": 1, "a": 2}', "a", unique_keys=True)
