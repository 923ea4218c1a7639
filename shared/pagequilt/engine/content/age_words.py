"""How languages say "two hours ago". Each string is a regular expression."""

from typing import NamedTuple


class Language(NamedTuple):
    before: str  # plain words, with | between them, that open a time in the past
    after: str  # and that close one
    units: str  # second; minute; hour; day; week; month; year
    one: str = ""  # words that stand for a small number
    about: str = ""
    now: str = ""  # plain phrases for a moment ago, today and yesterday
    today: str = ""
    yesterday: str = ""
    spaced: bool = True  # words are written apart


LANGUAGES = (
    Language(  # English
        "",
        "ago",
        "s|secs?|seconds?|moments?; m|mins?|minutes?; h|hrs?|hours?; d|days?; w|wks?|weeks?; "
        "mos?|mths?|months?; y|yrs?|years?",
        "an?|one|two|three|four|five|six|seven|eight|nine|ten|(?:a )?few|a couple of|half an",
        "about|almost|over|around|less than|more than",
        "just now",
        "today",
        "yesterday|last night",
    ),
    Language(  # German
        "vor",
        "",
        "s|sek|sekunden?|augenblick; m|min|minuten?; h|std|stunden?; t|tg|tag(?:en)?; "
        "w|wo|wochen?; mon|monat(?:en)?; j|jahr(?:en)?",
        "eine[mr]|zwei|drei|vier|fünf|wenigen|ein paar|einigen",
        "etwa|ca\\.|über|fast|weniger als|mehr als",
        "gerade eben|soeben",
        "heute",
        "gestern",
    ),
    Language(  # French; "il y a 2 jours de retard" is a delay, not an age
        "il y a",
        "",
        "s|sec|secondes?|instants?; mn|min|minutes?; h|heures?; j|jours?; sem|semaines?; m|mois; "
        "a|ans?",
        "une?|deux|trois|quelques",
        "environ|presque|moins d[e'’]|plus d[e'’]",
        "à l'instant|à l’instant",
        "aujourd'hui|aujourd’hui",
        "hier",
    ),
    Language(  # Spanish, Portuguese and Catalan
        "hace|há|fa",
        "atrás",
        "s|seg|segundos?|segons?|momento|instantes?; min|minut(?:o?s?); h|hor(?:as?|es); "
        "d|d[ií]as?|dies; sem|setm|semanas?|setman(?:a|es); m|m[eê]s(?:es|os)?; a|a[nñ]os?|anys?",
        "un[ao]?s?|uma?|dos|dois|duas|tr[eê]s|alguns|poucos|pocos",
        "cerca de|alrededor de|casi|quase|menos de|más de|mais de",
        "ahora mismo|justo ahora|agora mesmo",
        "hoy|hoje|avui",
        "ayer|ontem|ahir",
    ),
    Language(  # Italian
        "",
        "fa",
        "s|sec|second[oi]|istant[ei]; min|minut[oi]; h|or[ae]; gg?|giorn[oi]; sett|settiman[ae]; "
        "mes[ei]; ann[oi]",
        "un[ao'’]?|due|tre|pochi|qualche|alcuni",
        "circa|quasi|meno di|più di",
        "proprio ora|poco fa",
        "oggi",
        "ieri",
    ),
    Language(  # Dutch
        "",
        "geleden",
        "sec|seconden?; min|minuut|minuten; u|uur|uren; dgn|dag(?:en)?; w|week|weken; "
        "mnd|maand(?:en)?; jr|jaar|jaren",
        "een|één|twee|drie|een paar|enkele",
        "ongeveer|bijna|minder dan|meer dan",
        "zojuist",
        "vandaag",
        "gisteren",
    ),
    Language(  # Swedish, Danish and Norwegian
        "",
        "sedan|siden|sen",
        "s|sek|sekund(?:er)?; min|minutt?(?:er)?; t|tim|timm(?:e|ar)|timer?; "
        "d|dag(?:ar|er?)?|døgn; "
        "v|u|veck(?:a|or)|u[gk]er?; md|mdr|mån|mån[ae]d(?:er)?; år",
        "en|ett?|några|noen|få",
        "(?:f[öo]r )?(?:cirka|omkring|ungefär)|f[öo]r",
        "just nu|lige nu|akkurat nå",
        "i dag|idag",
        "i går|igår",
    ),
    Language(  # Finnish
        "",
        "sitten",
        "s|sekunti\\w*|hetki; min|minuutti\\w*; t|tunti\\w*; pv|päivä\\w*; vk|viikko\\w*; "
        "kk|kuukau\\w*; v|vuo[st]\\w*",
        about="noin",
        now="juuri nyt",
        today="tänään",
        yesterday="eilen",
    ),
    Language(  # Polish
        "",
        "temu",
        "s|sek\\w*|chwil\\w; min\\w*; g|godz\\w*; dzień|dni; tydz\\w*|tyg\\w*; mies\\w*; rok|lata?",
        "kilka|dwa|dwie",
        "około",
        "przed chwilą",
        "dzisiaj|dziś",
        "wczoraj",
    ),
    Language(  # Czech and Slovak
        "před|pred",
        "",
        "s|sek\\w*|chv[ií]\\w+; min\\w*; h|hod\\w*; d|d[nň]\\w+; t|tý[dž]\\w*; m[eě]s\\w*; "
        "r|l|rok\\w*|lety",
        "pár",
        now="právě teď",
        today="dnes",
        yesterday="včera",
    ),
    Language(  # Russian, Ukrainian and Bulgarian
        "преди",
        "назад|тому",
        "с|сек\\w*; м|мин\\w*|хв\\w*; ч|час\\w*|годин\\w*|год(?=\\.? тому); "
        "д|дн\\w*|ден\\w?; нед\\w*|тиж\\w*|седм\\w*; мес\\w*|міс\\w*; "
        "г|л|р|года?|лет|рік|рок\\w+",
        "несколько|кілька|декілька|од[ин]\\w*|дв[аеі]",
        "около|близько",
        "только что|щойно",
        "сегодня|сьогодні|днес",
        "вчера|вчора|учора",
    ),
    Language(  # Greek
        "πριν από|πριν",
        "πριν",
        "δ|δευτ\\w*; λ|λεπ\\w*; ώ|ώρ\\w*; ημ\\w*|μέρ\\w+; εβδ\\w*; μ|μήν\\w*; έτ\\w*|χρόν\\w+",
        "ένα|μία|μια|λίγα|δύο",
        "περίπου",
        "μόλις τώρα",
        "σήμερα",
        "χθες|χτες",
    ),
    Language(  # Romanian
        "acum",
        "în urmă",
        "sec\\w*; min\\w*; h|or[ăe]; zi|zile; săpt\\w*; lun[ăi]; ani?",
        "o|un|câteva|\\d+ de",
        today="astăzi|azi",
    ),
    Language(  # Hungarian
        "",
        "ezelőtt|ja|perce",
        "másodperccel; perccel|(?=perce); órá(?:val)?; nap(?:pal)?; héttel; hónap(?:pal)?; évvel",
        "egy|néhány",
        yesterday="tegnap",
    ),
    Language(  # Turkish
        "",
        "önce",
        "sn|saniye; dk|dakika; sa|saat; gün; hf|hafta; ay; yıl",
        "bir|birkaç",
        "yaklaşık",
        "az önce",
        "bugün",
        "dün",
    ),
    Language(  # Indonesian and Malay
        "",
        "yang lalu|yg lalu|lalu",
        "dtk|detik|saat; mnt|min|menit|minit; jam; h|hari; "
        "mgg|mgu|mng|minggu; bln|bulan; thn|tahun",
        "se|beberapa",
        "sekitar",
        "baru saja",
        "hari ini",
        "kemarin|semalam",
    ),
    Language(  # Vietnamese
        "",
        "trước",
        "giây; phút; giờ|tiếng; ngày; tuần; tháng; năm",
        "một|vài",
        "khoảng",
        "vừa xong",
        "hôm nay",
        "hôm qua",
    ),
    Language(  # Arabic
        "قبل|منذ",
        "",
        "ثاني\\w+(?: واحدة)?|ثوان[يٍِ]?|لحظات; دقيق\\w+(?: واحدة)?|دقائق; ساع\\w+(?: واحدة)?; "
        "يوم\\S*(?: واحد)?|أيام; أسبوع\\S*(?: واحد)?|أسابيع; شهر\\S*(?: واحد)?|أشهر; "
        "سن\\w+(?: واحدة)?|عام\\S*|أعوام",
        about="حوالي",
        today="اليوم",
        yesterday="أمس",
    ),
    Language(  # Persian
        "",
        "پیش|قبل",
        "ثانیه|لحظاتی; دقیقه; ساعت; روز; هفته; ماه; سال",
        "یک|چند",
        today="امروز",
        yesterday="دیروز",
    ),
    Language(  # Hebrew
        "לפני",
        "",
        "שני?[׳']|שני\\w+; דק\\S*; שע\\S*; יו[םמ]\\w*(?: אחד)?|ימים; שב\\S+; "
        "חו\\S+; שנה|שנים|שנתיים",
        "שתי|שני|כמה",
        today="היום",
        yesterday="אתמול",
    ),
    Language(  # Hindi
        "",
        "पहले",
        "से॰|सेकंड; मि॰|मिनट; घं॰|घंट[ेा]; दिन; सप्ताह|हफ़्ते|हफ्ते; माह|महीन[ेा]; वर्ष|साल",
        "एक|कुछ",
        now="अभी-अभी",
        spaced=False,
    ),
    Language(  # Bengali
        "",
        "আগে|পূর্বে",
        "সেকেন্ড; মিনিট; ঘন্টা|ঘণ্টা; দিন; সপ্তাহ; মাস; বছর",
        spaced=False,
    ),
    Language(  # Thai
        "",
        "ที่ผ่านมา|ที่แล้ว",
        "วินาที; นาที; ชั่วโมง|ชม; วัน; สัปดาห์; เดือน; ปี",
        now="เมื่อสักครู่",
        today="วันนี้",
        yesterday="เมื่อวาน",
        spaced=False,
    ),
    Language(  # Chinese and Japanese
        "",
        "前",
        "秒[钟鐘]?; 分[钟鐘]?; 個?小時|个?小时|時間; 天|日; 週間|[周週]; [个個かヶカケ]月; 年",
        "[一两兩几幾数數半]",
        "[约約]",
        "刚刚|剛剛|たった今",
        "今天|今日",
        "昨天|昨日",
        spaced=False,
    ),
    Language(  # Korean
        "",
        "전",
        "초; 분; 시간; 일; 주; 개월|달; 년",
        "한|몇",
        "약",
        "방금 전|방금",
        "오늘",
        "어제",
        spaced=False,
    ),
)
