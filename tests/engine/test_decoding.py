import pytest

from batonpass.engine.decoding import MAX_DOCUMENT_BYTES, MAX_JSON_DEPTH, decode_text, load_json
from batonpass.engine.errors import InputError

CHINESE = "## 目标\n一次迁移完订单表，不改 API。\n"
WESTERN = "## Goal\nSort the résumés by Größe – it’s José’s café.\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "gbk"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("times", [1, 500])
def test_every_way_to_save_chinese(encoding, line_end, times):
    text = (CHINESE + "批次 · 第一步——读取\n") * times
    assert decode_text(text.replace("\n", line_end).encode(encoding), "a") == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("text", ["", "a", WESTERN, CHINESE])
def test_a_byte_order_mark_names_the_encoding(encoding, text):
    assert decode_text(("\ufeff" + text).encode(encoding), "a") == text


@pytest.mark.parametrize("text", ["", "é", "¿¿¡¡§§±±", "\x1b[1m\x01é", "😀", "# coding: gb2312\né", WESTERN, "茅"])
def test_utf8_is_utf8_however_short_or_odd(text):
    assert decode_text(text.encode(), "a") == text


def test_line_ends():
    assert decode_text(b"X\r\r\nb\r\n\rc", "a") == "X\nb\n\nc"


def refusal(read, *given, **options):
    with pytest.raises(InputError) as refused:
        read(*given, "a", **options)
    return str(refused.value)


BINARY = "binary data (a NUL byte), or UTF-16 without a byte order mark"
DAMAGED = "binary data, damaged text or an unsupported encoding"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"some text\x00\x00", BINARY),
        ("## Goal\n".encode("utf-16-le"), BINARY),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x01\x00", f"line 1: {DAMAGED}"),
        (WESTERN.encode("cp1252"), f"line 2: {DAMAGED}"),
        ("The Größe of résumés".encode("cp1252"), f"line 1: {DAMAGED}"),
        ("これはにほんごのテキストです".encode("shift_jis"), f"line 1: {DAMAGED}"),
        ("目標：遷移訂單資料，不要改動介面".encode("big5"), f"line 1: {DAMAGED}"),
        (CHINESE.encode()[:-2], f"line 2: {DAMAGED}"),
        (WESTERN.encode() + WESTERN.encode("cp1252"), f"line 4: {DAMAGED}"),
        (CHINESE.encode("utf-16")[:-1], f"line 1: {DAMAGED}"),
    ],
)
def test_what_could_be_misread_is_refused_with_advice(data, cause):
    assert refusal(decode_text, data) == f"a: {cause}; save it as UTF-8"


@pytest.mark.parametrize("data", [CHINESE.encode(), WESTERN.encode()])
def test_utf8_that_lost_a_byte_is_never_read_as_something_else(data):
    for place in (place for place, byte in enumerate(data) if byte > 127):
        assert DAMAGED in refusal(decode_text, data[:place] + data[place + 1 :])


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
