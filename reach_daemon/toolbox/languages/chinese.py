"""The Chinese words with which people name events and todos. `vocabulary.py` says what each pattern means."""

_ONE = r"[个场次]"

FILLER = r"我们|我的|那个|这个|那场|这场|一下|[我的和跟与把给了]"
GENERIC = r"会议|日程|安排|预约|待办|任务|事情|[会事]"
ONE_TO_ONE = r"一对一"
NUMBERS = {"两": 2, "三": 3, "四": 4, "五": 5}

NOISE = r"^(?:取消|删除|删掉|清空)(?=.)|有没有|都|吗"
NOUN = r"会议|预约|活动|事情|(?<=[的个场有])[会事]$"
PLURAL = r"日程|日历|安排|行程"
TIMED = r"会|预约"
NARROW = r"电话"
EVERY = rf"所有|全部|每一?{_ONE}"
ANSWERS = {r"接受|同意|参加": "accept", r"拒绝|谢绝|不参加|不去": "decline", r"待定|暂定|可能|也许": "maybe"}
INVITATION = {r"(?:会议)?(?:邀请|邀约)": "会议"}
SERIES = r"整个系列"
FUTURE = r"未来(?![\d一两三四五六七])|接下来(?![\d一两三四五六七])|剩下"
ONWARD = r"今后|^以后|从现在起|起(?=的|所有)|开始(?=的所有)"
WEEKLY = r"每个?(?:周|星期)[一二三四五六日天]"
EACH_WEEK = r"每个?"
POSITIONS = {
    rf"下一{_ONE}|下[场次]|下个(?![月星礼周])": "next",
    rf"上一{_ONE}|上[场次]|上个(?![月星礼周])": "previous",
    rf"最后(?:一|(?P<count>[两三四五])){_ONE}": "last",
    rf"第一{_ONE}|前(?P<count>[两三四五]){_ONE}": "first",
    rf"第二{_ONE}": "second",
    rf"第三{_ONE}": "third",
}
PERIODS = {r"(?:最近|过去)一周": "the last 7 days"}
LOOSE_PERIODS = {r"上午": "上午", r"下午": "下午", r"晚上": "晚上"}
STRAY = r"^从(?!.*[到至])"
OPEN_END = r"[之以]后$"
EXCEPT = r"除了"
ASIDE = r"，|因为"
OR = r"或者?"
PEOPLE = r"[和跟与](?P<name>[^|]+?)(?=的|在|开|见|\||$)"
PLACE = r"在(?P<name>[^|]+?)(?=的|开)"
AFTER, BEFORE = r"(?:结束)?[之以]?后", r"(?:开始)?[之以]?前"
RELATIVE = rf"在?(?P<anchor>.+?)(?P<side>{AFTER}|{BEFORE})(?![天年台端])的?(?P<lead>.*)"
ADJOINING = r"紧接着|马上"
OWNED = r"的会"
FREE_SLOT = r"的?(?:第一个|最早的)?(?:空档|空闲时间|空闲时段)|有空的时候|找个时间|尽快"
FROM_TO = r"^从(?P<old>.+?)[改挪移推]到(?P<new>.+)$"

# Todos and reminders.
THE_LIST = r"从?(?:我的)?(?:待办事项|待办|任务|提醒)(?:清单|列表)[里中上]?|^(?:我的)?(?:清单|列表)[里中上]?"
TODO_ONE = r"(?:未完成的?)?(?:待办事项|待办|任务|提醒|事项|事情)|[那这][个条件项]事?|(?<=的)事$"
TODO_MANY = r"[那这]些"
TODO_EVERY = r"所有|全部|每[一]?[个条项]"
POSSESSIVE_END = r"的$"
WHOLE_LIST = r"清空|整个"
TODO_FILLER = r"我的|关于|有关|相关|一下|[的把都了]"
LABEL_KIND = r"项目|标签"
IMPORTANT = r"高优先级|紧急|重要"
TODO_EXCEPTING = r"[，,]?\s*除了"
TODO_JOINING = r"[和、，]|以及|还有"
TODO_TOWARDS = r"[改推挪移]?到"
DUE = r"到期|截止"
ANY_DATE = r"全部|所有"
VAGUE = r"稍后|回头|待会儿?"
ENQUIRING = r"(?:我|还|有|什么|哪些|要|做|吗|多少)+"
ONTO_THE_LIST = r"加?到(?:我的)?待办(?:事项|清单|列表)?[里中]?$"
OVERDUE = r"已?[逾过]期的?"
UNDATED = r"[无没]有?(?:截止)?日期的?"
NO_DATE = r"无|没有"
UP_TO = r"[之以]?前(?=的|$)"
PRIORITY_FILLER = r"优先级"
PRIORITIES = {
    "最高": "highest",
    "高|紧急|重要": "high",
    "中等?|普通": "medium",
    "低": "low",
    "最低": "lowest",
    "无|没有|取消": "none",
}

# A captured line.
TODO_PREFIX = r"^(?:待办|任务):"
REMIND_ME = r"(?:请|记得)?提醒(?:一下)?我(?:一下)?(?!们)|^\s*提醒:"
REMIND_OF = r"^要(?=..)"
LOCATION = (
    r"(?<![现正存实所])在(?!线|一起)(?P<place>[^\n,]+?)"
    r"(?=[和跟与给]|开(?!发)|见|吃|喝|聚|上课|面试|讨论|举[行办]|集合|碰|参加|[看打踢做听练]|培训|汇报|[\n,]|$)"
)
_N = r"[\d一二两三四五六七八九十]"
NOT_A_TIME = (
    rf"第{_N}+[点天周]|一点[点儿]|[早晚快慢]一点(?![半钟])|{_N}+点(?=建议|意见|要求|问题|看法|想法|原因|体会|心得|内容)|下午茶|一对一|每日一[题句]"
    rf"|{_N}+号(?=电池|桌|床|馆|机|球|店|位|车|教室|文件|窗口|口|站台|航站)|前(?=台|往|端|面|去)|后(?=台|端|面|勤|续)"
    r"|今日头条|人民日报|[小老]周(?![一二三四五六日天末])|起(?=床|飞|草)|到(?![\d\s一二两三四五六七八九十周星礼上中下晚明后今本这月年凌早期])",
)
A_LITTLE = r"一[点點时時]"
OF = r"的"
DEADLINE_WORD = r"前$|截止|截至|到期"
TIME_LEAD = r"[在于从]|大[约概]|截止到?|截至"
TIME_TRAIL = r"[之以]?前|左右|的|之间|截止|到期"
VERB_IN_LENGTH = r"[开開](?!始)"
EACH = r"每[个逢]?|逢"
IN_REPEAT = r"[一二三四五六日天和与隔共次两]"
BEFORE_REPEAT = r"每"
TIMES = r"次"
SERIES_START = r"起|开始|为止"

# Action items and questions about notes.
BESIDE_NAME = r"[和跟与、，：（）]|开会|会议|通话|电话|沟通|面谈|见面|同步|吃?[午晚]饭|的"
PEOPLE_FOLDER = r"人物|人员|联系人|同事|人脉"
NEXT_MEETING = r"(?:我的)?(?:下一?[个场]|接下来的|这[个场])会议?"
OCCURRENCE_MARK = r"\d\d?月\d\d?[日号]|第\d+[次期周]"
NOT_SUBJECT = r"会议|纪要|记录|笔记"
GENERAL_SUBJECT = r"团队|每[日周月]"
MEAL = r"[早午晚中][饭餐]|午休|吃饭|休息"
BIRTHDAY = r"生日|纪念日"
FOCUS_TIME = r"专注"
DEADLINE = r"((?:[本这下]?(?:周|星期)[一二三四五六日天]|[今明后]天|\d\d?月\d\d?[日号]))之?前"
AROUND_MEETING = r"会议|开会|行动项|待办事?项?|任务|上次|最近|[我的会里中]"
MEETING_SINCE = r"的$"
BARE_WEEKDAY = r"^(?:周|星期|礼拜)[一二三四五六日天]"
POINTING = r"什么|怎么|多少|多久|几点|哪[里儿个些]?|请问|一下|这个|那个|笔记|我们|[我你它的了吗呢吧是有在要把和谁]"
ASKING = r"决定|最后|现在|目前|时候"

POINTER = r"它们?|[那这][个条场些]"
THEN = r"那时候?|[那这]个时[间候]"
CLAUSE = r"[？！；，。]|然后|顺便"
REMEMBER = r"记住(?![了过]|什么)"
CLAIM = r"已经?(?:[为帮给][你您])?(?:添加|加|创建|安排|取消|删除|改|移|完成|记|设|保存|把|将)|[加改排记办设]好了|搞定"
NEEDS_OBJECT = r"(?:和|跟|给|关于) ?$"
