# ruff: noqa: E501
import tomllib
from pathlib import Path

import pytest

from classifier.abstention import walls
from classifier.abstention.phrases import Phrases, plain
from classifier.abstention.walls import is_empty_word, is_script_shell, reason_of, says_not_found, wall_reason
from classifier.html.parsing import parse_html
from classifier.page import Page
from classifier.weighting.tokens import tokenize

# A cookie notice | its button | the title of a login screen | its link | a not-found message
WALLS = {
    "de": "Wir verwenden Cookies, um Inhalte und Anzeigen zu personalisieren.|Alle akzeptieren|Anmelden|Passwort vergessen?|Die gesuchte Seite existiert nicht.",
    "fr": "Ce site utilise des cookies pour mesurer son audience.|Tout accepter|Connexion|Mot de passe oublié ?|Cette page n’existe pas.",
    "es": "Utilizamos cookies propias y de terceros para mostrarte publicidad.|Aceptar todo|Iniciar sesión|¿Has olvidado tu contraseña?|La página que buscas no existe.",
    "pt": "Este site usa cookies para personalizar anúncios.|Aceitar todos|Entrar|Esqueceu a senha?|A página que você procura não existe.",
    "it": "Questo sito utilizza i cookie per personalizzare gli annunci.|Accetta tutti|Accedi|Password dimenticata?|La pagina che cerchi non esiste.",
    "nl": "Wij gebruiken cookies om advertenties te personaliseren.|Alles accepteren|Inloggen|Wachtwoord vergeten?|Deze pagina bestaat niet.",
    "pl": "Ta strona korzysta z plików cookie do personalizacji reklam.|Zaakceptuj wszystkie|Logowanie|Nie pamiętasz hasła?|Strona, której szukasz, nie istnieje.",
    "ru": "Мы используем файлы cookie, чтобы сайт работал лучше.|Принять все|Вход|Забыли пароль?|Запрашиваемая страница не найдена.",
    "uk": "Ми використовуємо файли cookie, щоб сайт працював краще.|Прийняти всі|Вхід|Забули пароль?|Такої сторінки не існує.",
    "tr": "Deneyiminizi geliştirmek için çerezler kullanıyoruz.|TÜMÜNÜ KABUL ET|GİRİŞ YAP|PAROLAMI UNUTTUM|ARADIĞINIZ SAYFA BULUNAMADI.",
    "ar": "نستخدم ملفات تعريف الارتباط لتحسين تجربتك.|قبول الكل|تسجيل الدخول|هل نسيت كلمة المرور؟|عذراً، الصفحة المطلوبة غير موجودة.",
    "fa": "ما برای بهبود تجربه شما از کوکی‌ها استفاده می‌کنیم.|پذیرش همه|ورود به حساب کاربری|فراموشی رمز عبور|صفحه مورد نظر شما یافت نشد.",
    "hi": "हम आपके अनुभव को बेहतर बनाने के लिए कुकीज़ का उपयोग करते हैं।|सभी स्वीकार करें|लॉग इन करें|पासवर्ड भूल गए?|यह पेज मौजूद नहीं है।",
    "zh-Hans": "我们使用Cookie来改善您的浏览体验。|全部接受|用户登录_示例网|忘记密码？|抱歉，您访问的页面不存在。",
    "zh-Hant": "本網站使用Cookie以提供更好的體驗。|全部允許|會員登入｜範例網|忘記密碼？|很抱歉，找不到此頁面。",
    "ja": "当サイトでは利便性向上のためクッキーを使用しています。|すべて許可する|ログイン|パスワードをお忘れですか|お探しのページは見つかりませんでした。",
    "ko": "이 사이트는 맞춤 광고를 위해 쿠키를 사용합니다.|모두 허용|로그인|비밀번호찾기|요청하신 페이지를 찾을 수 없습니다.",
    "vi": "Chúng tôi sử dụng cookie để cải thiện trải nghiệm của bạn.|Chấp nhận tất cả|Đăng nhập|Quên mật khẩu?|Trang bạn tìm không tồn tại.",
    "id": "Kami menggunakan cookie untuk mempersonalisasi iklan.|Terima semua|Masuk|Lupa kata sandi?|Halaman yang Anda cari tidak ditemukan.",
    "th": "เว็บไซต์นี้ใช้คุกกี้เพื่อพัฒนาประสบการณ์การใช้งานของคุณ|ยอมรับทั้งหมด|เข้าสู่ระบบ|ลืมรหัสผ่าน|ขออภัย ไม่พบหน้าที่คุณต้องการ",
    "sv": "Vi använder kakor för att förbättra din upplevelse.|Godkänn alla|Logga in|Glömt lösenordet?|Sidan du söker finns inte.",
    "da": "Vi bruger cookies til statistik.|Tillad alle|Log ind|Glemt adgangskode?|Siden, du leder efter, findes ikke.",
    "no": "Vi bruker informasjonskapsler til statistikk.|Godta alle|Logg inn|Glemt passord?|Siden du leter etter finnes ikke.",
    "fi": "Käytämme evästeitä mainonnan kohdentamiseen.|Hyväksy kaikki|Kirjaudu sisään|Unohtuiko salasana?|Etsimääsi sivua ei löytynyt.",
    "cs": "Používáme soubory cookie k analýze návštěvnosti.|Přijmout vše|Přihlášení|Zapomenuté heslo|Požadovaná stránka neexistuje.",
    "ro": "Folosim cookie-uri pentru a personaliza reclamele.|Accepta toate|Autentificare|Aţi uitat parola?|Pagina cautata nu exista.",
    "hu": "Az oldal sütiket használ a jobb élmény érdekében.|Összes elfogadása|Bejelentkezés|Elfelejtett jelszó|A keresett oldal nem található.",
    "el": "Χρησιμοποιούμε cookies για την εξατομίκευση διαφημίσεων.|ΑΠΟΔΟΧΗ ΟΛΩΝ|ΣΥΝΔΕΣΗ|Ξεχάσατε τον κωδικό σας;|Η σελίδα που ψάχνετε δεν υπάρχει.",
    "he": "אנו משתמשים בעוגיות כדי לשפר את חוויית הגלישה.|אישור הכל|התחברות|שכחת סיסמה?|הדף שחיפשת לא נמצא.",
}  # fmt: skip

# The title of an article on walls | its text, which has a wall's phrase | a short text on something else
ARTICLES = {
    "de": "Was sind Cookies?|Ein Cookie ist eine kleine Datei im Browser. Wer auf Alle akzeptieren klickt, erlaubt auch Werbung.|Ärzte gaben den Kindern in einer klinischen Studie drei Dosen des neuen Impfstoffs. Die Zahl der schweren Infektionen sank daraufhin um die Hälfte.",
    "fr": "Comment refuser les cookies|Un cookie est un petit fichier. Le bouton Tout refuser doit être aussi visible que les autres.|Les médecins ont donné trois doses du nouveau vaccin aux enfants lors d’un essai. Le nombre d’infections graves a ensuite baissé de moitié.",
    "es": "Qué son las cookies|Una cookie es un pequeño archivo. Al pulsar Aceptar todo se permite también la publicidad.|Los médicos dieron tres dosis de la nueva vacuna a los niños en un ensayo clínico. Las infecciones graves se redujeron después a la mitad.",
    "pt": "O que são cookies|Um cookie é um pequeno arquivo. Quem clica em Aceitar todos permite também os anúncios.|Os médicos deram três doses da nova vacina às crianças num ensaio clínico. As infecções graves caíram depois para a metade.",
    "it": "Cosa sono i cookie|Un cookie è un piccolo file. Chi preme Accetta tutti permette anche la pubblicità.|I medici hanno dato tre dosi del nuovo vaccino ai bambini in uno studio clinico. Le infezioni gravi si sono poi ridotte della metà.",
    "nl": "Wat zijn cookies?|Een cookie is een klein bestand. Wie op Alles accepteren klikt, staat ook advertenties toe.|Artsen gaven de kinderen in een klinische studie drie doses van het nieuwe vaccin. Het aantal ernstige infecties daalde daarna met de helft.",
    "pl": "Czym są pliki cookie|Cookie to mały plik w przeglądarce. Przycisk Zaakceptuj wszystkie pozwala też na reklamy.|Lekarze podali dzieciom trzy dawki nowej szczepionki w badaniu klinicznym. Liczba ciężkich zakażeń spadła po tym o połowę.",
    "ru": "Что такое cookie|Cookie — это небольшой файл в браузере. Кнопка Принять все разрешает и рекламу.|Врачи ввели детям три дозы новой вакцины в ходе клинического испытания. Число тяжёлых инфекций после этого снизилось вдвое.",
    "uk": "Що таке cookie|Cookie — це невеликий файл у браузері. Кнопка Прийняти всі дозволяє й рекламу.|Лікарі ввели дітям три дози нової вакцини під час клінічного випробування. Кількість тяжких інфекцій після цього зменшилася вдвічі.",
    "tr": "Çerez nedir?|Çerez, tarayıcıdaki küçük bir dosyadır. Tümünü kabul et düğmesi reklamlara da izin verir.|Doktorlar klinik bir çalışmada çocuklara yeni aşıdan üç doz uyguladı. Ağır enfeksiyonların sayısı bunun ardından yarıya düştü.",
    "ar": "ما هي ملفات تعريف الارتباط؟|هي ملفات صغيرة في المتصفح. زر قبول الكل يسمح بعرض الإعلانات أيضا.|أعطى الأطباء الأطفال ثلاث جرعات من اللقاح الجديد في تجربة سريرية. وانخفض عدد الإصابات الخطيرة بعد ذلك إلى النصف في جميع القرى.",
    "fa": "کوکی چیست؟|کوکی فایل کوچکی در مرورگر است. دکمه پذیرش همه به تبلیغات هم اجازه می‌دهد.|پزشکان در یک کارآزمایی بالینی سه نوبت واکسن تازه به کودکان دادند. شمار عفونت‌های شدید پس از آن در همه روستاها به نصف رسید.",
    "hi": "कुकीज़ क्या हैं?|कुकी ब्राउज़र में रखी छोटी फ़ाइल है। सभी स्वीकार करें दबाने से विज्ञापन भी चालू होते हैं।|डॉक्टरों ने एक परीक्षण में बच्चों को नए टीके की तीन खुराकें दीं। इसके बाद सभी गांवों में गंभीर संक्रमण के मामले आधे रह गए।",
    "zh-Hans": "什么是Cookie|Cookie是浏览器里的小文件。点击全部接受，也就允许了广告跟踪。|医生在临床试验中给儿童接种了三剂新疫苗。此后各个村庄的重症感染人数减少了一半。",
    "zh-Hant": "什麼是Cookie|Cookie是瀏覽器裡的小檔案。按下全部允許，也就同意了廣告追蹤。|醫師在臨床試驗中為兒童接種了三劑新疫苗。此後各個村莊的重症感染人數減少了一半。",
    "ja": "クッキーとは|クッキーはブラウザに保存される小さなファイルだ。すべて許可を押すと広告も認めることになる。|医師らは臨床試験で子どもたちに新しいワクチンを三回接種した。その後、どの村でも重い感染症の患者は半分に減った。",
    "ko": "쿠키란 무엇인가|쿠키는 브라우저에 저장되는 작은 파일이다. 모두 허용을 누르면 광고도 허용된다.|의사들은 임상 시험에서 어린이들에게 새 백신을 세 차례 접종했다. 그 뒤 모든 마을에서 중증 감염 환자가 절반으로 줄었다.",
    "vi": "Cookie là gì?|Cookie là một tệp nhỏ trong trình duyệt. Nút Chấp nhận tất cả cũng cho phép quảng cáo.|Các bác sĩ đã tiêm cho trẻ ba liều vắc xin mới trong một thử nghiệm lâm sàng. Số ca nhiễm nặng sau đó đã giảm một nửa ở mọi ngôi làng.",
    "id": "Apa itu cookie?|Cookie adalah berkas kecil di peramban. Tombol Terima semua juga mengizinkan iklan.|Para dokter memberi anak-anak tiga dosis vaksin baru dalam uji klinis. Jumlah infeksi berat kemudian turun hingga setengahnya.",
    "th": "คุกกี้คืออะไร|คุกกี้เป็นไฟล์เล็กในเบราว์เซอร์ การกดยอมรับทั้งหมดจะอนุญาตให้แสดงโฆษณาด้วย|แพทย์ฉีดวัคซีนชนิดใหม่ให้เด็กสามเข็มในการทดลองทางคลินิก หลังจากนั้นจำนวนผู้ติดเชื้อรุนแรงในทุกหมู่บ้านลดลงครึ่งหนึ่ง",
}  # fmt: skip


def document(title, body):
    return parse_html(f"<title>{title}</title><script src=a.js></script>{body}", "http://site.test/x")


def consent(language):
    notice, button, *_ = WALLS[language].split("|")
    return f"<p>{notice}</p><button>{button}</button>"


def login(language):
    return f"<input name=user><input type=password><p>{WALLS[language].split('|')[3]}</p>"


@pytest.mark.parametrize("language", WALLS)
def test_a_consent_wall_a_login_screen_and_a_missing_page_are_known(language):
    *_, title, link, missing = WALLS[language].split("|")
    assert wall_reason(document("Acme", consent(language))) == reason_of("consent")
    # With no password field, each must be known by its words alone.
    assert wall_reason(document(title, "<input name=user>")) == reason_of("login")
    assert wall_reason(document("Acme", f"<p>{link}")) == reason_of("login")
    assert says_not_found(document("Acme", f"<p>{missing}"))


@pytest.mark.parametrize("language", ARTICLES)
def test_an_article_on_walls_is_none(language):
    title, text, _ = ARTICLES[language].split("|")
    assert wall_reason(document(title, f"<h1>{title}</h1><p>{text}")) is None


@pytest.mark.parametrize("box", [consent, login])
@pytest.mark.parametrize("language", ARTICLES)
def test_a_short_page_with_a_cookie_line_or_a_login_box_is_no_wall(language, box):
    assert wall_reason(document("Acme", f"<p>{ARTICLES[language].split('|')[2]}</p>{box(language)}")) is None


@pytest.mark.parametrize(
    ("kind", "title", "body"),
    [
        ("challenge", "请稍候…", "<p>正在验证您是否是真人。这可能需要几秒钟时间。"),
        ("challenge", "Ой!", "<p>Подтвердите, что запросы отправляли вы, а не робот"),
        ("parked", "acme.test", "<p>Ta domena jest na sprzedaż."),
        ("login", "日銀が利上げ", "<p>この記事は有料会員限定です。"),
        ("login", "La réforme adoptée", "<p>La suite est réservée aux abonnés."),
        ("consent", "Acme", "<div role=dialog><p>Çerezler siteyi çalıştırır.</div>"),
        ("consent", "Acme", "<p>Cookie po twojej zgodzie dopasują reklamy.</p><button>Rozumiem</button>"),
    ],
)
def test_other_stand_ins_are_known(kind, title, body):
    assert wall_reason(document(title, body)) == reason_of(kind)


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Giriş", "<h1>Giriş</h1><p>Bu kitap kuşları anlatır."),
        ("登录诺曼底的盟军", "<p>盟军于一九四四年六月登陆。"),
        ("Schoko-Cookies", "<p>Diese Cookies backen zehn Minuten.</p><button>Akzeptieren</button>"),
        ("エラーが発生しましたと出る原因", "<p>エラーが発生しましたという表示は、通信が切れると出る。"),
    ],
)
def test_a_word_of_a_wall_does_not_make_one(title, body):
    assert wall_reason(document(title, body)) is None


def test_an_outage_is_not_a_missing_page():
    page = document("503错误", "<p>网站正在维护，找不到该页面。")
    assert wall_reason(page) == reason_of("error") and not says_not_found(page)


@pytest.mark.parametrize(
    "text",
    ["読み込み中…", "กำลังโหลด", "Đang tải…", "请启用JavaScript后继续。", "자바스크립트를 활성화해 주세요."],
)
def test_a_shell_is_known(text):
    assert is_script_shell(Page(text=text, has_scripts=True))


@pytest.mark.parametrize("text", ["新疫苗使感染减半", "วัคซีนใหม่ลดการติดเชื้อ"])
def test_a_headline_without_spaces_is_no_shell(text):
    assert not is_script_shell(Page(text=text, has_scripts=True))
    assert not all(map(is_empty_word, tokenize(text)))


@pytest.mark.parametrize(
    "text", ["欢迎光临", "トップページ", "환영합니다", "ยินดีต้อนรับ", "Strona główna", "الرئيسية", "Trang chủ"]
)
def test_every_token_of_a_greeting_is_empty(text):
    assert all(map(is_empty_word, tokenize(text)))


def test_a_word_of_an_empty_phrase_is_not_empty_in_english():
    assert not is_empty_word("in") and not is_empty_word("even")  # "Caricamento in corso", "Even geduld"


def test_phrases_are_read_only_for_the_scripts_of_a_text():
    listings = {"latin": "cookie*", "cyrillic": "парол*, ещё раз"}
    found = Phrases(listings.__getitem__).found_in(plain("Cookies: ПАРОЛЬ еще раз"))
    assert sorted(found) == [" cookie", " еще раз ", " парол"]


def test_every_language_has_only_the_lists_that_english_has():
    folder = Path(walls.__file__).with_name("wording")
    english = tomllib.loads((folder / "latin/en.toml").read_text("utf-8"))
    for file in folder.glob("*/*.toml"):
        language = tomllib.loads(file.read_text("utf-8"))
        assert language.keys() <= english.keys(), file
        for kind in ("challenge", "parked", "error", "consent", "login"):
            assert language[kind].keys() <= {"labels", "statements", "hints", "words"}, file
