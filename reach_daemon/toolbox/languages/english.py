"""The English words with which people name events and todos. `vocabulary.py` says what each pattern means."""

_NOUNS = (
    r"meeting|mtg|appointment|appt|call|event|thing|one|session|item|entry|booking|engagement|commitment|reminder|slot"
    r"|gathering"
)
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_NUMBERS = ("two", "three", "four", "five", "six")
_COUNT = rf"(?: (?P<count>[2-9]|{'|'.join(_NUMBERS)})\b(?![:.]\d| ?[ap]\.?m\b| o'?clock))?"
_HOUR = r"(?:1[0-2]|[1-9]|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_LATE_ORDINAL = (
    r"(?:(?:fif|six|seven|eigh|nin|ten|eleven|twelf|\w+teen|\w+tie)th|(?:twenty|thirty)[- ]\w+(?:st|nd|rd|th))"
)
_BEFORE_A_DATE = (
    r"(?:on|of|to|for|from|and|after|before|until|till|through|except|but|\w+day"
    r"|\w+uary|march|april|may|june|july|august|\w+ber)"
)

FILLER = (
    r"\b(?:the|an?|my|our|your|his|her|their|that|this|those|these|with|w|for|to|of|on|at|in|and|about|from|re|it|is"
    r"|me|i|s|please|pls)\b"
)
GENERIC = (
    r"meetings?|mtg|appointments?|appt|events?|sessions?|things?|one|tasks?|todos?|items?|entry|reminder|slot|visit"
    r"|done|did|finished|completed|sent"
)
ONE_TO_ONE = r"\b(?:1|one)[ -]?(?:on|to|[:/-])[ -]?(?:1|one)(?:'?s)?\b"
NUMBERS = {word: number for number, word in enumerate(_NUMBERS, 2)}

NOISE = (
    r"^(?:please )?(?:cancel|clear(?: out)?|delete|remove|erase|wipe|drop|move|reschedule|find|show)\b(?= \S)"
    r"|^(?:please )?(?:destroy|dismiss|scrap|skip|postpone|get rid of|call off)\b(?= \S)"
    r"|^(?:the )?(?:date|time|details) (?:of|for)\b|\bgoing on\b|\bto (?:go to|attend)\b"
    r"|(?<=\w) (?:starts?|begins?|finish(?:es)?|ends)(?=\W*$| (?:on|today|tomorrow)\b)"
    r"|\b(?:has been|was|got) (?:changed|moved|cancell?ed|postponed|called off)\W*$"
    r"|^(?:when|where|what|who|how long)(?:'s| is| are| was| time is)?\b|^(?:is|are) there\b|^(?:is|are)\b"
    r"|\b(?:(?:do|did|have|am) )?(?:i|we)(?: have(?: got)?|'ve got| had)\b|\bdid i\b"
    r"|\b(?:join |zoom )?link (?:for|to)\b|(?<=\w) (?:link|attendees|address|location|details)\W*$"
    r"|\b(?:on|in|from|off) (?:my|the) (?:calend[ae]r|schedule|diary|agenda)\b"
    r"|\b(?:scheduled|planned|booked|happening|called|named|titled|any|other|are|just|only)\b"
    r"|\b(?:whole|entire)(?= calendar| schedule)"
)
NOUN = rf"\b(?:{_NOUNS}|meet|anything|something|it|that)\b"
PLURAL = rf"\b(?:(?:{_NOUNS})s|entries|plans|stuff|contents?|calend[ae]r|schedule|diary|agenda)\b"
TIMED = r"\b(?:meet|mtg|appointment|appt|call)"
NARROW = r"\b(?:call|reminder)s?\b"
EVERY = r"\b(?:all|every|each|both|everything)\b"
UNSTATED_SET = r"(?:both|all)(?: of)? (?:that|it|those|these)|both(?: (?:of )?(?:the|my))?(?: \w+s)?"
REMINDER = r"\breminders?\b"
SERIES = r"\b(?:(?:whole |entire |recurring )?series|for good|permanently|(?:all |every )?(?:occurrence|instance)s)\b"
OF_THEM = r" of them$"
RECURRING = r"\b(?:recurring|reoccurring|repeating)\b"
REWORDED = {
    rf"\b(my {_HOUR})(?=\W*$| (?:on|today|tomorrow|{_WEEKDAY})\b)": r"\1 o'clock",
    rf"\b(?!{_BEFORE_A_DATE} )(\w+) (the {_LATE_ORDINAL})$": r"\1 on \2",
}
ANSWERS = {
    r"accept(?:ed)?|yes|attend(?:ing)?|going": "accept",
    r"declined?|no|reject(?:ed)?|refuse": "decline",
    r"maybe|tentative(?:ly)?|perhaps": "maybe",
}
_INVITATION = r"(?:(?:unanswered|pending|open|new) )?(?:(?:meeting |calendar )?invit(?:ation|e)|meeting request)"
INVITATION = {
    rf"\b(?!(?:\w+day|tomorrow|tonight|week|month)['’])(\w+)['’]s {_INVITATION}(s?)\b": r"event\2 with \1",
    rf"\b{_INVITATION}(s?) from(?! (?:\w+day|tomorrow|now|next|this|last)\b)": r"event\1 with",
    rf"\b{_INVITATION}(s?)\b": r"event\1",
}
NAMED_CALENDAR = r"\b(?:(?:in|on) )?(?:my |the )?(?P<name>work|office|personal|private|home|family) calend[ae]r\b"
FUTURE = r"\b(?:future|upcoming|remaining|coming up)\b|\b(?:the )?rest of(?= (?:my|the) \w+s\b)"
ONWARD = (
    r"\bfrom (?:now|then|here) on(?:wards?)?\b|\bgoing forward\b|\b(?:and )?onwards?\b|\bfrom (?=.* on\W*$)"
    r"|\band (?:all |every )?(?:the |those |that |ones? )*"
    r"(?:follow(?:ing|s)?|later|after(?: that| it)?|future)(?: ones)?\W*$"
    r"|\b(?:starting|beginning)(?: from| on)?\b(?! at| \d)"
)
WEEKLY = rf"\b(?:every|each) {_WEEKDAY}\b|\bon {_WEEKDAY}s\b|\b{_WEEKDAY}s\W*$"
EACH_WEEK = r"\b(?:every|each|on)\b"
POSITIONS = {
    rf"\b(?:next|nxt|soonest)\b{_COUNT}": "next",
    rf"\b(?:previous|most recent)\b{_COUNT}": "previous",
    rf"\b(?:last|final|latest)\b{_COUNT}": "last",
    rf"\b(?:first|1st|earliest)\b{_COUNT}": "first",
    r"\b(?:second|2nd)\b": "second",
    r"\b(?:third|3rd)\b": "third",
    r"\b(?:fourth|4th)\b": "fourth",
}
PERIODS = {
    r"\b(?:in|within|during|over) the (?:last|past) week\b": "the last 7 days",
    r"\b(?:in|within|during|over) the (?:last|past) month\b": "the last 30 days",
    r"\b(?:current|ongoing)\b(?! week| month| year)|\bright now\b": "now",
}
LOOSE_PERIODS = {
    r"\bmornings?\b": "in the morning",
    r"\bafternoons?\b": "in the afternoon",
    r"\bevenings?\b": "in the evening",
    r"\b(?:my|the) (?:whole |entire )?day\b": "today",
}
BARE_HOUR = r"(?:^|\bat |day )(?:1[0-2]|[1-9])(?::\d\d| o'?clock)?$"
STRAY = r"^from (?!.*(?:\b(?:to|until|till|through)\b|-))(?=\D)|(?<=day)s$"
OPEN_END = r"^after\b"
EXCEPT = r"\b(?:except(?: for)?|apart from|other than|but not|but|excluding|besides|not)\b"
ASIDE = r"[,;] | (?:because|since|as) "
AND = r"\band\b|&"
OR = r"\bor\b"
OWN_ITEM = r"\s*(?:the|my|our)\b"
PEOPLE = r"(?:\bwith\b|\bw/)(?P<name>.+?)(?=\b(?:at|in|about|on|for|re|regarding)\b|\||$)"
PLACE = r"(?<![\w-])(?:at|in) (?P<name>.+?)(?=\b(?:with|about|on|for|re)\b|\||$)"
AFTER, BEFORE = r"\b(?:after|following)\b", r"\b(?:before|ahead of|prior to)\b"
RELATIVE = rf"(?P<lead>.*?)(?P<side>{AFTER}|{BEFORE})(?P<anchor>.+)"
ADJOINING = r"\b(?:right|just|straight|immediately|directly)\b"
ANCHOR_END = r"\b(?:ends|finishes|starts|begins|is over)\b"
OWNED = r"^\s*(?:my|our|the)\b"
A_DAY = r"\b(?:on )?the day\b"
STATED_LENGTH = r"\bfor\b"
FREE_SLOT = (
    r"\b(?:(?:in|at|during|into|to) )?(?:(?:my|the|an?|any) )?(?:(?:first|next|earliest) )?"
    r"(?:(?:free|open|available|empty) (?:slot|time|gap|spot|window|block|moment)|opening)(?: (?:that )?i have)?\b"
    r"|\b(?:(?:in|at) )?(?:my|the) (?:first|next|earliest) (?:slot|gap|availability)\b|\b(?:first|next) available\b"
    r"|\b(?:some|any) ?time\b|\bat some point\b|\bwhen(?:ever)? i(?:'m| am) (?:free|available)\b|\bwhenever\b"
    r"|\basap\b|\bas soon as possible\b"
)
WITHIN = r"\bbetween\b"
INSTEAD_OF = r"^(?P<new>.+?),? instead of (?P<old>.+)$"
GAP_BETWEEN = r"^between (?P<events>.+)$"
SURE_TIME = r"\bat |[ap]\.? ?m\b|noon|o'?clock"
FROM_TO = r"^from (?P<old>.+?) to (?P<new>.+)$"

# Todos and reminders.
_OPEN = r"(?:(?:open|outstanding|pending|remaining|current|unfinished|upcoming|active|existing) )?"
_TASK = r"(?:to[ -]?do|task|item|entry|chore|reminder|thing)"
_TASKS = r"(?:to[ -]?do['’]?s|tasks|items|entries|chores|reminders|things(?: to do)?)"
THE_LIST = (
    rf"\b(?:(?:from|off of|off|out of) )?(?:{_OPEN}(?:{_TASK}|{_TASKS})[ -]list|list of {_TASKS}"
    rf"|(?:(?<=\bmy )|(?<=\bthe )|(?<=whole )|(?<=entire )|^)list)\b"
    rf"|\b(?:from|off of|off|out of|on|in) (?:my|the) (?:{_TASKS}\b(?! list)|list\b(?! of))"
    rf"|\b(?:from|off of|off|out of)(?= (?:my|the) (?:{_TASK}|{_TASKS}|list)\b)"
    r"|^(?:take|remove|delete|cross|check|scratch)\b(?=.* (?:off|from) .*list$)|^(?:it|open)$"
    r"|^(?:delete|remove|cancel|complete|mark|move)(?= (?:all|everything)\b)"
)
TODO_ONE = rf"\b{_OPEN}(?:{_TASK}|one)\b"
TODO_MANY = rf"\b{_OPEN}(?:{_TASKS}|ones)\b"
TODO_EVERY = r"\b(?:(?:it|them) all|all of (?:it|them)|all(?: open$)?|everything|every(?: single)?|each|both)\b"
POSSESSIVE_END = r"['’]s$"
WHOLE_LIST = r"\b(?:clear|empty|wipe|erase|whole|entire)(?: out)?\b"
TODO_FILLER = (
    r"['’]s\b|\b(?:the|an?(?! (?:ones|tasks|todos|items|priority))|my|our|your|of|for|to|on|in|at|about|with|that"
    r"|this|those|these|which|what|whats|is|are|was|were|i|me|do|have|there|any|anything|set|please|called"
    r"|named|related|as done|as completed?)\b"
)
LABEL_KIND = r"\b(?:project|context|tag|tagged)\b"
IMPORTANT = r"\b(?:(?:high|highest|top)[ -]priority|(?:most )?(?:urgent|important))\b"
TODO_EXCEPTING = r",? \b(?:except(?: for)?|but(?: not)?|apart from|other than)\b "
TODO_JOINING = r",? and |, | & "
TODO_TOWARDS = r"\s+(?:to|until|till|for)\s+"
DUE = r"\bdue\b"
ANY_DATE = r"all|any|any ?time|open|everything|null|n/a|unknown|(?:un|not )specified"
VAGUE = r"later|soon|some ?time|in a (?:bit|while)"
ENQUIRING = (
    r"need|needs|get|got|done|left|read|show|tell|give|list|current|currently|none|has|still|else|how|many|soon"
    r"|pending|outstanding|upcoming|contents?|accomplish|complete|wanted|asked|you|remember|remind|forget"
)
NAMED_PRIORITY = r"\bprio(?:rity)? \(?(?P<level>[a-z1-9])\b\)?"
ONTO_THE_LIST = r"\s+(?:to|on|onto|in) (?:my|the) (?:to[ -]?do|task) list\W*$"
OVERDUE = r"\b(?:overdue|late|past[ -]due)\b"
UNDATED = r"\b(?:undated|(?:no|without(?: a)?) (?:due )?date)\b"
NO_DATE = r"none|never|someday|null|n/a"
UP_TO = r"(?:\bdue )?\b(?:by|before|until|till|through|up to) "
PRIORITY_FILLER = r"\b(?:priority|prio|to|a(?= \w))\b|\bp(?=\d)|[()]"
PRIORITIES = {
    r"highest|top|critical|very high": "highest",
    r"high|higher|urgent|important": "high",
    r"medium|normal|middle|mid": "medium",
    r"low|lower|unimportant|not (?:urgent|important)": "low",
    r"lowest|very low": "lowest",
    r"none|no|remove|clear": "none",
}

# Meetings and people.
_MONTH_NAME = (
    r"(?:(?:jan|febr?)(?:uary)?|mar(?:ch)?|apr(?:il)?|may|ju[nl][ey]?|aug(?:ust)?|(?:sep|oct|nov|dec)[temobr]*)"
)
HONORIFIC = r"^(?:dr|mr|mrs|ms|prof)\.? "
WITH_NAME = r"\b(?:with |w/ ?)(?P<name>.+)"
BESIDE_NAME = (
    r"\b(?:with|and|x|meet(?:ing)?|call|sync|chat|catch.?up|check.?in|lunch|coffee|dinner|weekly|monthly|about|re|at"
    r"|on)\b|\bw/|[/&<>:,+|()\[\]]| [-–—] "
)
PEOPLE_FOLDER = r"\b(?:people|persons?|contacts?|colleagues|crm|team)\b"
NEXT_MEETING = r"(?:(?:my|the|this) )?(?:(?:next|upcoming|current) )?(?:meeting|one)|next"
OCCURRENCE_MARK = (
    rf",? ?\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day,? )?(?:\d\d?(?:st|nd|rd|th)? {_MONTH_NAME}"
    rf"|{_MONTH_NAME} \d\d?(?:st|nd|rd|th)?)\b|#\d+|\b(?:week|wk|w) ?\d\d?\b"
)
SPLIT_COMPOUND = r"\b(?:stand|kick|catch|check|all)[ -](?:up|off|in|hands)\b"
NOT_SUBJECT = r"\b(?:meetings?|mtg|minutes|notes?|agenda)\b|(?<=retro)spective"
GENERAL_SUBJECT = r"\b(?:team|daily|(?:bi-?)?weekly|monthly|call|sync)\b"
MEAL = r"\b(?:lunch|breakfast|brunch|dinner|supper)\b|^(?:\w+ )?break$"
BIRTHDAY = r"\b(?:birthday|b-?day|anniversary)\b"
FOCUS_TIME = r"\b(?:focus|deep work|heads.down)\b"

# A captured line.
TODO_PREFIX = r"^(?:(?:[-*] )?\[ ?\]|[√✓☐]|to-?do\b:?(?! list| app)|to do:|task:)"
REMIND_ME = r"\b(?:please )?remind me\b|^\s*(?:(?:set|add) an? )?reminder\b(?::|(?= (?:to|for|at|on|in)\b))"
REMIND_OF = r"^(?:to|about|of|that) "
COUNTS_FROM = r"(?:\S+ ){0,3}\d*(?:m|min(?:ute)?s?|h|hours?|days?|weeks?) (?:before|after)\b|in \d+ to "
LOCATION = r"(?<!\S)(?:at|@) (?!least\b|all\b|once\b)(?P<place>[^\n]+?)(?= (?:with|about|for|to|re)\b| - |\n|$)"
NUMBERED = (
    r"(?:room|rm|gate|floor|level|platform|terminal|track|seat|row|table|desk|suite|unit|flat|apt|building|bldg|hall"
    r"|court|studio|pier|route|bus|line|flight|chapter|ch|page|pp|section|part|step|lesson|lecture|module|exercise"
    r"|question|problem|episode|season|volume|vol|verse|psalm|slide|figure|item|issue|ticket|bug|pr|version|sprint"
    r"|phase|stage|round|grade|size|number|no|option|plan|appendix|form|type|vitamin|windows|ios|android|iphone"
    r"|python|java|node|formula|channel)s?\.?"
)
_NO_CLOCK = (
    r"(?![\d:]|\.\d| ?[ap]\.?m\b| ?o'?clock|(?:st|nd|rd|th)\b| ?(?:min|h\b|hour|hr)|[-–][\d:]+ ?[ap]m|[/-]\d+[/-]\d)"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
_NAME = r"(?:may|april|june|august|jan|sun|mon|eve|noon)\b"
NOT_A_TIME = (
    r"\b(?:https?://|www\.)\S+|[\w.+-]{1,64}@[\w-]+\.\S+|(?<!\S)[~.]?/[a-z]\S*|\b[\w-]{1,64}\.(?:com|org|net|io|md|txt|pdf)\b"
    r"|[$€£¥#]\d[\d.,]*|\b\d[\d.,]{0,12} ?(?:%|€)|\+\d[\d -]{6,}\d|\b\d{3}-\d{3,4}(?:-\d{4})?\b"
    r"|\b(?:1[-:/]1|1[- ]on[- ]1|1-2-1|one[- ](?:on|to)[- ]one|24/7|50/50|20/20|7-eleven)\b(?![:/.-]\d| ?[ap]m)"
    r"|\b[1-7]/[2348](?= (?:cup|inch|tsp|tbsp|lb|kg|mile|of|day|marathon))"
    r"|\b(?:black friday|cyber monday|ruby tuesday|usa today|sunday times|saturday night live)\b|(?-i:\bSAT\b(?! \d))",
    rf"\b(?:{NUMBERED}) (\d+(?:\.\d+)*[a-z]?(?:(?:[-–]| to | and )\d+)?)\b{_NO_CLOCK}(?! {_MONTH}(?! \d)|[-/]\d)",
    r"(?<![\d:.])\b(\d+)(?-i:(?: [A-Z][a-z]+){1,2}) (?:st"
    r"|street|rd|road|ave|avenue|lane|drive|way|blvd|square|place)\b",
    r"\b(?:look|looking|aim|sell|buy|priced?|valued?|cap) at (\d+)\b(?= [a-z]|$)(?! ?[ap]m| to| on| with)",
    r"\b[a-z]{2,20}-(?:in|on|at|by|to|for|from|over|around|about|after)\b(?!-)",
    r"^\s*(?:move|cancel|reschedule|postpone) (\d\d?(?:[:.]\d\d)? ?[ap]m) (?:meeting|call|appointment)\b",
    r"^\s*plan ((?:the|my|next|this) (?:week(?:end)?|month|year))\b",
    r"\bat (?-i:((?:One|Two|Three|Four|Five|Six|Seven|Eight|Nine|Ten) (?![AP]M)[A-Z]\w+))",
    rf"\b(?:with|mr|mrs|ms|dr|aunt|auntie|uncle)\.? ({_NAME})",
    rf"(?:^\s*|\bto )(?:call|ring|phone|e-?mail|text|ask|tell|meet|see|visit|thank|pay) ((?-i:(?=[A-Z])){_NAME})"
    rf"(?! \d\d?(?:st|nd|rd|th)?\b(?![:.]\d| ?[ap]m))",
)
COUNTED = r"(?!(?:class|tennis|pilates|drinks|this|is|as|\w+ss)$)[a-z]{2,}s|people|children|kg|km|lb|percent|of|x|more"
DETERMINER = r"the|an?|my|our|your|his|her|their|\w+['’]s"
LINKING = r"with|w|re|regarding|or|if|so|via|near|please|i|we|is|when|because|re:|except|asap|latest"
ORDINARY_WORD = r"sun|sat"
POSSESSIVE_DAY = r"['’]s$|^(?:today|tomorrow|tonight)s$"
NEEDS_OBJECT = r"(?<!\S)(?:with|w/|to|for|from|about|re|on|in|of|and|or|&|cc|the) $"
TOPIC = r"about|re|regarding"
ORIGIN = r"from|of|since"
AT = r"at|@|around"
BY = r"by|due"
DEADLINE_WORD = r"\b(?:by|due|before|deadline|no later than|at the latest)\b"
TIME_LEAD = (
    r"at|@|on|for|from|by|due|deadline|before|after|until|'?till?|between|around|about|approx|over|during|the|in"
    r"|no later than|start(?:ing|s)(?: at| from| on)?|some ?time"
)
TIME_TRAIL = r"sharp|onwards?|at the latest"
TIME_NOISE = r"\b(?:deadline|due|at the latest)\b|(?<=[a-z])/(?=mon|tue|wed|thu|fri|sat|sun)|(?<=every)!"
PHRASAL = (
    r"(?:look|looking|stare|point|aim|good|better) at|(?:drop|stop|swing|come|pop|stand) by"
    r"|(?:check|sign|log|drop|call|dial|sleep|lie|hand|fill|clock|move|weigh|stand|turn|send|chip|pop) in"
    r"|(?:\w+ )?(?:heating|lights?|oven|alarm|try|turn|switch|log) on|(?:come|go|sleep|hand|stay|take) over"
    r"|(?:look|shop|walk|ask|show) around"
)
EACH = r"every|each"
REPEATING = r"repeat(?:s|ing)?|recurring"
IN_REPEAT = r"other|last|except|excluding|not|times|sessions|occurrences|/|working|business|work|day"
BEFORE_REPEAT = r"last|working|business|day|/"
TIMES = r"times|sessions|occurrences"

# Action items and questions about notes.
DEADLINE = r"\(?\b(?:by|due(?: by| on)?|before):? ((?=[^,;()]*[a-z/-])[^,;()]{3,40})\)?$"
TASK_FILLER = r"a|an|the|to|for|of|i|me|my|will|about|it"
AROUND_MEETING = r"\b(?:meetings?|action|items?|to[ -]?dos?|tasks?|notes?|last|latest|recent|all|add|list)\b"
MEETING_SINCE = r"^from |['’]s$"
BARE_WEEKDAY = r"^(?:from |on )?(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*(?:['’]s)?(?: [a-z]+)?$"
POINTING = (
    r"\b(?:again|ok|okay|please|pls|ones?|thing|just|actually|much|many|long|got|get|whos|wheres|whens|im|ive|ll|ve"
    r"|he|she|him|her|his|us|not|no|tell|show|find|search|up|out|off|some|all|also|instead|called|say|says|said"
    r"|user|notes?|write|wrote|written|down|anything|mention(?:ed)?)\b"
)
ASKING = (
    r"\b(?:decid\w+|decisions?|cho[os]+e[ns]?|choice|agreed?|pick(?:ed)?|settled?|us(?:e|ed|es|ing)|going|go|went"
    r"|current(?:ly)?|latest|final(?:ly)?|now|still|end|date|name|costs?|prices?)\b"
)

POINTER = r"\b(?:it|them|(?:that|this|those|these)(?: ones?)?)\b(?! \w*day| week| morning| afternoon| evening)"
ANCHOR_POINTER = r"(?:(?<=\bafter )|(?<=\bbefore ))(?:it|that)$"
THEN = r"then|there|(?:at )?that (?:slot|time|gap)"
CLAUSE = r"[?!;+]|[.,](?=\s)|\b(?:and|then|also)\b"
REMEMBER = (
    r"(?:(?:^|[,.;:!])\W*|\b(?:please|pls|and|also|(?:can|could|would|will) you) )"
    r"(?:remember\b(?! (?:to|what|when|where|who|how)\b)|keep in mind|don['’]?t forget(?= that))(?: that\b)?"
)
_DONE = (
    r"(?:added|created|scheduled|rescheduled|booked|moved|changed|updated|cancell?ed|deleted|removed|marked|completed"
    r"|ticked|saved|noted|appended|sent|emailed|messaged|set|put|made|written|recorded|approved|applied|proposed|done)"
)
CLAIM = (
    rf"\b(?:i|we)(?:['’]ve| have| just| already| now| also| successfully| went ahead and)* {_DONE}\b"
    rf"|\b(?:has been|have been|is now|are now|(?:it|that)(?:['’]s| is)|successfully) (?:\w+ly )?{_DONE}\b"
    rf"|(?:^|[.!,] )\W*(?:all )?{_DONE}\b|\b{_DONE}(?: successfully|[.!]*$)"
    r"|\bis now (?:on|in|at)\b|waiting in the inbox"
    r"|\bi(?:['’]ll| will) (?:add|schedule|book|move|cancel|delete|remove|mark|save|remind|remember|make sure)\b"
)
