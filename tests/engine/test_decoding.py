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
    ("data", "text"),
    [
        (b"", ""),
        (b"X\r\r\nb\r\n\rc", "X\nb\n\nc"),
        (b"\x1b[1m\x01", "\x1b[1m\x01"),
        (("目" * 19 + "\n").encode("utf-16-be"), "目" * 19 + "\n"),
        ("Größe".encode("cp1252"), "Größe"),
        ("a亐b".encode("gbk"), "a亐b"),
        ("目標 ok".encode("gbk"), "目標 ok"),
    ],
)
def test_the_likeliest_reading_is_taken(data, text):
    assert decode_text(data, "a") == text


def refusal(read, *given, **options):
    with pytest.raises(InputError) as refused:
        read(*given, "a", **options)
    return str(refused.value)


NOT_TEXT = "binary data (such as a NUL byte), or text in an unknown encoding; save it as UTF-8"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x01\x00", NOT_TEXT),
        (b"some text\x00\x00\x00\x00\x00\x00\x00", NOT_TEXT),
        (b"caf\xe9\x01", NOT_TEXT),
        ("a\x00".encode("utf-8-sig"), NOT_TEXT),
        (("目" * 20 + "\n").encode("utf-16-be"), NOT_TEXT),
        ("これはにほんごのテキストです".encode("shift_jis"), NOT_TEXT),
        ("目標遷 in plain words".encode("gbk"), NOT_TEXT),
        (CHINESE.encode()[:-2], "line 2: damaged or cut-off UTF-8 text"),
        ("一二三".encode() + b"\xff", "line 1: damaged or cut-off UTF-8 text"),
        (CHINESE.encode("utf-16")[:-1], "line 2: damaged or cut-off UTF-16-LE text"),
    ],
)
def test_what_is_not_text_is_named(data, cause):
    assert refusal(decode_text, data) == f"a: {cause}"


def test_size_limit():
    assert len(decode_text(b" " * MAX_DOCUMENT_BYTES, "a")) == MAX_DOCUMENT_BYTES
    assert refusal(decode_text, b" " * (MAX_DOCUMENT_BYTES + 1)) == "a: larger than the limit of 16 MiB for a document"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("\ufeff ", 1, "it is empty"),
        ('{"a":\n[1,', 2, "it ends too early"),
        ('{"a": [1, ]}', 1, "remove the comma before the closing bracket"),
        ('{"a": 1,\t}', 1, "remove the comma before the closing bracket"),
        ('{\n// why\n"a": 1}', 2, "comments are not allowed"),
        ("/* why */ {}", 1, "comments are not allowed"),
        ("{} # why", 1, "comments are not allowed"),
        ("```json\n{}\n```", 1, "remove the Markdown fence around it"),
        ("{“a”: 1}", 1, "“ at column 2; use plain double quotes, colons and commas"),
        ('{"a": "C:\\docs"}', 1, "a lone backslash at column 10; write \\\\ or /"),
        ('["a', 1, "Unterminated string starting at column 2"),
        ("[1, X]", 1, "Expecting value at column 5"),
        ('{"a": }', 1, "Expecting value at column 7"),
    ],
)
def test_bad_json_is_explained(text, line, cause):
    assert refusal(load_json, text) == f"a: line {line}: not valid JSON: {cause}"


TOO_DEEP = "JSON nested deeper than the limit of 100 levels"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('\n{"a": "NaN",\n"b": NaN,\n"c": 1}', "line 3: NaN is not a number that JSON can hold"),
        (f"[{'1' * 50}e999]", f"line 1: {'1' * 40} is not a number that JSON can hold"),
        ("9" * 5000, "a number has too many digits"),
        ("[" * (MAX_JSON_DEPTH + 1) + "]" * (MAX_JSON_DEPTH + 1), TOO_DEEP),
        ('[{"a":' * 50 + "{}" + "}]" * 50, TOO_DEEP),
        ("[" * 100_000, TOO_DEEP),
    ],
    ids=lambda value: value[:20],
)
def test_json_that_could_not_be_stored_is_refused(text, cause):
    assert refusal(load_json, text) == f"a: {cause}"


def test_brackets_in_a_string_are_no_nesting():
    assert load_json(f'"{"[" * 200}"', "a") == "[" * 200


def test_json_at_the_depth_limit_is_read():
    assert load_json("[" * MAX_JSON_DEPTH + "]" * (MAX_JSON_DEPTH - 1) + ",[]]", "a")[1] == []


def test_half_characters_are_replaced_and_whole_ones_kept():
    assert load_json(r'{"\ud83d": "\ud83d\ude00 \udc00"}', "a") == {"\ufffd": "😀 \ufffd"}
    assert load_json('["\udc00", 1.5]', "a") == ["\ufffd", 1.5]


def test_a_repeated_key_is_refused_on_request():
    assert load_json('{"a": 1, "a": 2}', "a") == load_json('{"a": 2}', "a", unique_keys=True) == {"a": 2}
    text = f'{{"a": 1, "{"b" * 41}": 2, "{"b" * 41}": 3}}'
    assert refusal(load_json, text, unique_keys=True) == f"a: the key '{'b' * 40}' is given twice in one object"
