"""One spelling for text that people type in many ways, the writer's own words in it, and its language."""

import re
import unicodedata

HAN = r"\u3400-\u9fff"

# Only the traditional characters that our phrases use: a full converter would load dictionaries from disk.
_TRADITIONAL = """
    確确 認认 開开 執执 沒没 問问 題题 繼继 續续 調调 對对 範范 圍围 換换 約约 暫暂 終终 長长 連连 進进 階阶 驗验
    氣气 標标 準准 務务 從从 頭头 來来 風风 險险 寫写 動动 創创 會会 話话 處处 轉转 個个 謝谢 請请 幫帮 們们 這这
    樣样 麼么 嗎吗 別别 無无 為为 辦办 計计 劃划 錯错 過过 後后 說说 給给 讓让 還还 現现 啟启 關关 閉闭 許许 絕绝
    棄弃 擱搁 邊边 煩烦 當当 議议 見见 員员 幹干 囉啰 嘍喽 選选 項项 號号 線线 條条 級级 點点 試试 複复 復复 覺觉
    細细 應应 該该 節节 費费 減减 權权 決决 單单 價价 總总 錢钱 積积 刪删 順顺 兩两 夠够 東东 實实 尋寻 較较 視视
    聽听 馬马 趕赶 緊紧 贊赞 讚赞 遞递 狀状 態态 時时 間间 著着 種种 裡里 裏里 遠远 環环 繞绕 釋释 紹绍 麽么 於于
    將将 並并 僅仅 錄录 檔档 體体 結结 銷销 響响 敗败 報报 誤误 腳脚 圖图 載载 詞词 發发 觸触 區区 機机 參参 數数
    據据 舊旧 潰溃 譯译 潤润 郵邮 幾几 飯饭 測测 討讨 論论 異异 滿满 須须"""
_RESPELL = str.maketrans(
    {pair[0]: pair[1] for pair in _TRADITIONAL.split()}
    | {"’": "'", "‘": "'"}
    | dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff\ufe0e\ufe0f🏻🏼🏽🏾🏿")
)

_FENCED = r"(?s)(```|~~~(?=\w*\n)).*?(?:\1|\Z)"
_PASTED_LINE = r"""(?mx) ^(?:
      (?:[ ]{4}|\t) (?![ \t]*(?:[-*•]|\d+[.)、]))           # indented, but no list item
    | [ ]{0,3} (?: > | \$[ ] | // | [{<] | \+\+\+ | @@ | e[ ]{2} | file[ ]" | traceback[ ]\(
        | \[? \d{4}[-/]\d\d[-/]\d\d[ t]\d\d: | \[? \d\d:\d\d:\d\d
        | \[ (?:info|warn|warning|error|debug|trace|fatal|长跑模式已触发|marathon[ ]mode)
        | (?:info|warn|warning|error|debug|fatal|failed|user|assistant|用户|日志) [ ]?[:|\[]
        | (?:info|warn|debug)[ ] | [\w.]{1,60}(?:error|exception): | [\w./-]{1,200}:\d+: )
    ).*"""
_QUOTED = (
    r"`[^`\n]{1,400}`|\"[^\"\n]{1,400}\"|“[^“”]{1,400}”|「[^「」]{1,400}」|『[^『』]{1,400}』|《[^《》]{1,400}》"
    r"|(?<![a-z0-9])'[^'\n]{1,400}'(?![a-z0-9])"
)
# What follows "翻译：" or "proofread this:" is material to work on.
_MATERIAL = (
    r"(?s)((?:翻译|润色|改写|校对|总结|\b(?:translate|proofread|rephrase|reword|summari[sz]e))"
    r"(?:一?下|[成为].[文语]|下面|以下|这[句段]话?|内容"
    r"| this| the following| sentence| text| (?:in)?to [a-z]+){0,4} ?:).*"
)
# Stands where a quotation was, so that the words around it still make a sentence.
QUOTATION = "□"


def fold(text: str) -> str:
    """The text without differences of width, case or spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def respell(text: str) -> str:
    """Half-width, lower-case and simplified, without invisible characters. Lines are kept."""
    folded = text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold().translate(_RESPELL)
    return folded.replace("\r", "\n")


def tokens(text: str) -> list[str]:
    """Words, and Chinese characters one by one."""
    return re.findall(rf"[{HAN}]|[^\W{HAN}]+", text)


def without_code_blocks(text: str) -> str:
    return re.sub(_FENCED, "\n", text)


def own_words(respelled: str) -> str:
    """The message without code blocks, log lines and quotations."""
    prose = re.sub(_PASTED_LINE, "", without_code_blocks(respelled.lstrip()))
    return re.sub(r"[^\S\n]+", " ", re.sub(_QUOTED, QUOTATION, re.sub(_MATERIAL, r"\1", prose)))


def any_of(phrases: str) -> str:
    """A pattern for any of the alternatives, which may span lines. Latin ones match only as whole words."""
    alternatives = re.sub(r"\s*\n\s*", "", phrases)
    return rf"(?:(?<![a-z])|(?![a-z]))(?:{alternatives})(?:(?![a-z])|(?<![a-z]))"


_ENOUGH = 4000
# Paths, flags and identifiers, in either script.
_CODE = r"""(?x) (?<![!-~]) (?: [!-~]*[/\\](?:\w*\.[a-z]+|[!-~]*) | [!-~]*[_=@][!-~]* | -[!-~]+ )
    | (?<!\S)[\w-]+\.[a-z]+(?!\w)"""
_COMMAND = r"(?m)^(?:git|npm|pnpm|yarn|uv|pip|cargo|docker|pytest|python3?|ls|cd|make(?= \S+$)) [ -~]*$"
_CHINESE_GRAMMAR = r"[的了把是在吗吧呢请帮这那不没么下个]"
_ENGLISH_GRAMMAR = any_of("""
    the|an?|this|that|these|those|it|is|are|was|be|to|of|in|on|for|with|and|but|or|not|i|you|we|my|me|our|your|please
    |what|how|why|can|does|do|don't|should|fix|finish|make|write|remove|implement|refactor|rename|try|use|keep
    |add|open|run|update|delete|create|read|check|show|explain|marathon|looks|sounds|over""")


def language_of(prose: str) -> str:
    # Breaking up long runs bounds the search for code.
    words = re.sub(_CODE, " ", re.sub(r"(\S{100})", r"\1 ", re.sub(_COMMAND, "", prose.strip()[:_ENOUGH])))
    chinese = re.findall(f"[{HAN}]", words)
    latin = re.findall(r"[a-z']+", words)
    english = len(latin) >= 2 and re.search(_ENGLISH_GRAMMAR, words)
    if not chinese or re.search(r"[\u3040-\u30ff]", words):
        return "en" if english else ""
    # English may name Chinese things, but then Chinese neither opens it nor closes it with a clause of its own.
    framed = re.search(rf"^\W*[{HAN}]|{_CHINESE_GRAMMAR}[{HAN}]*\W*$", words)
    return "en" if english and not framed and len(chinese) < 3 * len(latin) else "zh"
