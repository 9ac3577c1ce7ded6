"""Chinese words for days, times of day and amounts of time, simplified and traditional."""

import re
from dataclasses import replace

from reach_schedules.phrases.english_durations import UNITS, amount_of, relative_period
from reach_schedules.phrases.parts import (
    Ambiguity,
    Amount,
    ClockTime,
    Date,
    DayPart,
    Duration,
    Edge,
    Keyword,
    Offset,
    Part,
    RelativeDay,
    RelativePeriod,
    TokenRule,
    Weekday,
    constant_rule,
)

SIMPLIFIED = str.maketrans(
    "點時週個這後號鐘兩禮約現從間遲區於東節聖誕農曆陰國慶勞動婦兒師親陽萬復雙軍樹臘過來飯",
    "点时周个这后号钟两礼约现从间迟区于东节圣诞农历阴国庆劳动妇儿师亲阳万复双军树腊过来饭",
)
_DIGITS = dict(zip("〇一二三四五六七八九", range(10), strict=True)) | {"零": 0, "两": 2}
_ONES = "[一二三四五六七八九]"
NUMERAL = rf"(?:\d{{1,3}}|[二三四五六七八九]?十{_ONES}?|{_ONES}|[两零])"
_WEEK = r"(?:周|星期|礼拜)"
_WHICH = r"(?P<which>下下?|上上?|这|本)个?"
_WEEKDAY = r"(?P<weekday>[一二三四五六日天]|[1-7](?![\d点:]))"
_YEAR_NUMBER = rf"(?P<year>\d{{4}}|[〇零一二三四五六七八九]{{4}}|[两二]千(?:零{NUMERAL})?) ?年"
_YEAR = rf"(?:{_YEAR_NUMBER} ?)?"
_MINUTE = rf"半(?!个?小时)|[一三]刻|{NUMERAL} ?分(?!钟)|零{_ONES}分?|(?:\d\d|[二三四五]?十{_ONES}?)(?!\d| ?分钟)"
_UNITS = {"分": "minute", "小": "hour", "钟": "hour", "天": "day", "月": "month", "年": "year"}
_UNIT = rf"分钟|小时|钟头|天|{_WEEK}(?![一二三四五六日天末])|(?<=[个半])月"
_TERM = rf"[一三]刻钟|(?:(?:\d{{1,3}}\.\d|{NUMERAL})\s*个?半?|半个?)\s*(?:{_UNIT})|(?:\d|[一两三半])年半?"
_AMOUNT = rf"(?P<amount>(?:{_TERM})(?:[零又]?(?:{_TERM})){{0,2}})"
_AFTER_DAY = r"(?:(?<=[节旦夕日号天一二三四五六])|(?<=[节旦夕日号天一二三四五六]的))"
_NEAR_DAYS = {"今[天日儿]": 0, "明[天日儿]": 1, "后天": 2, "大后天": 3, "昨[天日]": -1, "前天": -2, "大前天": -3}
_DAY_PARTS = {
    "凌晨|半夜": DayPart.SMALL_HOURS,
    "早上|早晨|清晨|上午|午饭前": DayPart.MORNING,
    "一大?早": DayPart.FIRST_THING,
    "中午|午饭时间|午餐时间|午休时间": DayPart.MIDDAY,
    "下午|午后|午饭后": DayPart.AFTERNOON,
    "傍晚|晚上|晚间|夜里|夜间|深夜|下班后": DayPart.EVENING,
}


def parse_numeral(text: str) -> int:
    """Return the value of a number written in digits or in Chinese numerals."""
    if text[0].isdigit():
        return int(text)
    if "千" in text:
        return 2000 + parse_numeral(text[2:].lstrip("零") or "0")
    tens, ten, ones = text.partition("十")
    if ten:
        return _DIGITS.get(tens, 1) * 10 + _DIGITS.get(ones, 0)
    return int("".join(str(_DIGITS[digit]) for digit in text))


def _step(found: re.Match[str]) -> int:
    return found["which"].count("下") - found["which"].count("上")


def _date(found: re.Match[str]) -> list[Part]:
    said = {name: parse_numeral(text) for name, text in found.groupdict().items() if text}
    first = Date(said.get("day"), said.get("month"), said.get("year"))
    return [first, Keyword.THROUGH, replace(first, day=said["last"])] if "last" in said else [first]


def _weekday(found: re.Match[str]) -> Weekday:
    return Weekday(6 if found["weekday"] in "日天" else parse_numeral(found["weekday"]) - 1)


def _nth_weekday(found: re.Match[str]) -> list[Part]:
    return [replace(_weekday(found), place=-1 if "最" in found["place"] else parse_numeral(found["place"][1]))]


def _relative_period(found: re.Match[str]) -> list[Part]:
    if found["way"] == "最近":
        choices = (f"过去{found['amount']}", f"未来{found['amount']}")
        return [Ambiguity(f"Do you mean {choices[0]} or {choices[1]}?", choices)]
    return relative_period(_amount(found), past=found["way"].startswith(("过去", "近")))


def _clock(found: re.Match[str]) -> list[Part]:
    hour, said = parse_numeral(found["hour"]), found.groupdict()
    time = ClockTime(hour, _minutes(said.get("minute")), hour > 12 or found["hour"][0] in "0零")
    return [replace(time, early=_minutes(said.get("early")))]


def _minutes(text: str | None) -> int:
    if not text:
        return 0
    return 30 if text == "半" else parse_numeral(text.rstrip("刻分").strip()) * (15 if "刻" in text else 1)


def _term(text: str) -> Amount:
    counted = re.match(rf"\d+\.\d|{NUMERAL}", text)
    count = 0 if not counted else float(counted[0]) if "." in counted[0] else parse_numeral(counted[0])
    if "刻" in text:
        return amount_of(count * 15, "minute")
    unit = next((name for sign, name in _UNITS.items() if sign in text), "week")
    return amount_of(count + (0.5 if "半" in text else 0), unit)


def _amount(found: re.Match[str]) -> Amount:
    return sum((_term(term[0]) for term in re.finditer(_TERM, found["amount"])), Amount())


RULES = [
    TokenRule(rf"{_YEAR}(?P<month>{NUMERAL}) ?月 ?(?P<day>{NUMERAL})(?: ?[日号]|(?![点:]))", _date),
    TokenRule(rf"{_YEAR}(?P<month>{NUMERAL})月(?P<day>{NUMERAL})[日号]?[-~到至](?P<last>{NUMERAL})[日号]", _date),
    TokenRule(rf"{_YEAR}(?P<month>{NUMERAL}) ?月份?", _date),
    TokenRule(rf"(?P<day>{NUMERAL}) ?[日号](?![楼线房门厅室]|会议室)", _date),
    TokenRule(rf"{_WEEK}{_WEEKDAY}", lambda m: [_weekday(m)]),
    TokenRule(rf"{_WHICH}{_WEEK}{_WEEKDAY}", lambda m: [_weekday(m), RelativePeriod("week", _step(m))]),
    TokenRule(rf"{_WHICH}一?{_WEEK}", lambda m: [RelativePeriod("week", _step(m))]),
    TokenRule(rf"(?P<place>第[一二三四五1-5]|最后一)个{_WEEK}{_WEEKDAY}", _nth_weekday),
    TokenRule(_YEAR_NUMBER, lambda m: [RelativePeriod("year", year=parse_numeral(m["year"]))]),
    TokenRule(rf"{_WHICH}周末", lambda m: [RelativePeriod("weekend", _step(m))]),
    TokenRule(rf"{_WHICH}月", lambda m: [RelativePeriod("month", _step(m))]),
    TokenRule(rf"(?P<way>未来|接下来的?|今后|最近|过去的?|近){_AMOUNT}", _relative_period),
    TokenRule(rf"(?P<way>这)(?P<amount>{NUMERAL}(?:天|个?{_WEEK}))", _relative_period),
    constant_rule(r"(?:未来|接下来|最近|这)几天", RelativePeriod("days", 7)),
    constant_rule(r"(?:过去|前)几天", RelativePeriod("days", -7)),
    TokenRule(
        rf"(?P<count>{NUMERAL})个工作日[以之]?后",
        lambda m: [Offset(Amount(working_days=parse_numeral(m["count"])), "now")],
    ),
    constant_rule(r"下一?个工作日", Offset(Amount(working_days=1), "now")),
    constant_rule(r"后年", RelativePeriod("year", 2)),
    constant_rule(r"前年", RelativePeriod("year", -2)),
    constant_rule(r"最后一天", Edge("end"), weak=True),
    constant_rule(r"晚些时候|(?:剩下|余下)的(?:时间|几天)", Edge("rest"), weak=True),
    constant_rule(r"早些时候", Edge("elapsed"), weak=True),
    constant_rule(r"以来", Keyword.SINCE),
    constant_rule(r"周末", RelativePeriod("weekend")),
    constant_rule(r"今年", RelativePeriod("year")),
    constant_rule(r"明年", RelativePeriod("year", 1)),
    constant_rule(r"去年", RelativePeriod("year", -1)),
    constant_rule(r"月[底末]", Edge("end"), RelativePeriod("month")),
    constant_rule(r"年[底末]", Edge("end"), RelativePeriod("year")),
    constant_rule(r"(?<=[月年])[底末]", Edge("end")),
    constant_rule(r"(?<=[月年周])初", Edge("start")),
    constant_rule(r"下班前", Edge("end")),
    *(constant_rule(words, RelativeDay(offset)) for words, offset in _NEAR_DAYS.items()),
    *(constant_rule(words, part) for words, part in _DAY_PARTS.items()),
    *(constant_rule(f"{day}[晚夜]", RelativeDay(offset), DayPart.EVENING) for offset, day in enumerate("昨今明", -1)),
    *(constant_rule(f"{day}[早晨]", RelativeDay(offset), DayPart.MORNING) for offset, day in enumerate("今明")),
    constant_rule(rf"早(?={NUMERAL}[点:])", DayPart.MORNING),
    constant_rule(rf"晚(?!一点)(?={NUMERAL}[点:])", DayPart.EVENING),
    constant_rule(r"正午", ClockTime(12, settled=True)),
    constant_rule(r"午夜", ClockTime(24, settled=True)),
    TokenRule(
        rf"(?!(?<=[早晚快慢有多少好大小])一点)(?P<hour>{NUMERAL}) ?[点时](?:[钟整]| ?(?P<minute>{_MINUTE}))?", _clock
    ),
    TokenRule(rf"(?P<hour>{NUMERAL})(?=[到至](?:{NUMERAL})点)", _clock),
    TokenRule(rf"差(?P<early>一刻|{NUMERAL}分)(?P<hour>{NUMERAL})点", _clock),
    TokenRule(rf"(?P<hour>{NUMERAL})点差(?P<early>一刻|{NUMERAL}分)", _clock),
    TokenRule(_AMOUNT, lambda m: [Duration(_amount(m), stated=False)]),
    TokenRule(rf"(?:持续|时长|为期|开) ?{_AMOUNT}", lambda m: [Duration(_amount(m))]),
    TokenRule(rf"{_AMOUNT}[以之]?后", lambda m: [Offset(_amount(m), "now")]),
    TokenRule(rf"再?过{_AMOUNT}", lambda m: [Offset(_amount(m), "now")]),
    TokenRule(rf"{_AMOUNT}[以之]?前", lambda m: [Offset(-_amount(m), "now")]),
    TokenRule(
        rf"(?P<amount>{NUMERAL}(?:天|个?{_WEEK}))[以之]?内", lambda m: [RelativePeriod("days", _amount(m).days + 1)]
    ),
    TokenRule(
        rf"(?:推迟|推后|延后|延迟|延期|顺延|后移|晚|[往向]后[推挪移延调]?)了? ?{_AMOUNT}",
        lambda m: [Offset(_amount(m), "event")],
    ),
    TokenRule(rf"(?:提前|提早|前移|早|[往向]前[推挪移提调]?)了? ?{_AMOUNT}", lambda m: [Offset(-_amount(m), "event")]),
    constant_rule(rf"{_AFTER_DAY}(?:第二天|次日|后一天)", Offset(UNITS["day"], "day")),
    constant_rule(rf"{_AFTER_DAY}前一天", Offset(-UNITS["day"], "day")),
    constant_rule(r"第二天|次日|后一天", Offset(UNITS["day"], "event")),
    constant_rule(r"前一天", Offset(-UNITS["day"], "event")),
    constant_rule(
        rf"每[逢个]?(?:[天日月年]|{_WEEK}(?![一二三四五六日天末1-7]))?|天天|逢|隔(?=一?个?(?:[天日]|{_WEEK}))",
        Keyword.REPEATS,
    ),
    constant_rule(r"(?<![个一])工作日|每一?个工作日", Keyword.REPEATS),
    constant_rule(r"现在", Keyword.NOW, weak=True),
    constant_rule(r"同一个?时间|同样的?时间|老时间|时间不变|这个?时候|原时间", Keyword.SAME_TIME),
    constant_rule(r"同一天|当天|那天|日期不变", Keyword.SAME_DAY),
    constant_rule(r"全天|一?整天", Keyword.ALL_DAY),
    constant_rule(r"[在于的吧]|左右|大约|大概|之间|期间|内", Keyword.FILLER),
    constant_rule(r"从|开始|起", Keyword.FROM),
    constant_rule(r"(?:改|挪|移|调|换|推|推迟|延期|提前|一?直)?[到至]|改[成为在]", Keyword.TO),
    constant_rule(r"[以之]?后", Keyword.AFTER),
    constant_rule(r"[以之]?前|截止到?|截至|为止|到期", Keyword.BEFORE),
]
