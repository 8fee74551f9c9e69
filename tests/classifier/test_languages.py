"""The texts are model-written."""

import json
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.errors import InputError
from classifier.languages.detection import language_of
from classifier.languages.glossary import glossed_languages, load_glossary
from classifier.languages.names import codes_of_first_format, parse_languages
from classifier.languages.segmentation import at_spaces
from classifier.languages.spelling import JOINT
from classifier.page import Link, Page, Summary
from classifier.taught import teach
from classifier.topic import build_topic, restore_topic
from classifier.topic.senses import own_forms
from tests.support.topics import relevance_of

HEALTH = {
    "de": "Die Ärzte im Krankenhaus behandeln Patienten mit Grippe und empfehlen eine Impfung.",
    "fr": "Les médecins de l'hôpital soignent les malades de la grippe et conseillent un vaccin.",
    "es": "Los médicos del hospital atienden a los enfermos de gripe y aconsejan una vacuna.",
    "pt": "Os médicos do hospital tratam os doentes com gripe e não dispensam uma vacina.",
    "it": "I medici dell'ospedale curano i malati di influenza e consigliano un vaccino.",
    "nl": "De artsen in het ziekenhuis behandelen patiënten met griep en raden een vaccinatie aan.",
    "pl": "Lekarze w szpitalu leczą pacjentów chorych na grypę i zalecają szczepienie.",
    "ru": "Врачи в больнице лечат пациентов с гриппом и советуют сделать прививку.",
    "uk": "Лікарі в лікарні лікують пацієнтів із грипом і радять зробити щеплення.",
    "tr": "Hastanedeki doktorlar grip hastalarını tedavi ediyor ve aşı olmalarını öneriyor.",
    "ar": "يعالج الأطباء في المستشفى المرضى المصابين بالإنفلونزا وينصحون بأخذ اللقاح.",
    "fa": "پزشکان بیمارستان بیماری‌های تنفسی را درمان می‌کنند و واکسن را توصیه می‌کنند.",
    "hi": "अस्पताल के डॉक्टर बुखार के मरीजों का इलाज करते हैं और टीका लगवाने की सलाह देते हैं।",
    "zh": "医院的医生正在治疗流感患者，并建议大家接种疫苗。",
    "zh-Hant": "醫院的醫生正在治療流感患者，並建議大家接種疫苗。",
    "ja": "病院の医師はインフルエンザの患者を治療し、ワクチンの接種を勧めています。",
    "ko": "병원의 의사들은 독감 환자를 치료하고 백신을 맞으라고 권합니다.",
    "vi": "Các bác sĩ ở bệnh viện điều trị cho bệnh nhân cúm và khuyên nên tiêm phòng.",
    "id": "Para dokter di rumah sakit bisa merawat pasien flu dan menyarankan vaksinasi karena aman.",
    "th": "แพทย์ที่โรงพยาบาลรักษาผู้ป่วยไข้หวัดและแนะนำให้ฉีดวัคซีน",
    "sr": "Лекари у болници лече пацијенте од грипа и препоручују вакцину.",
}
SWAHILI = "Madaktari katika hospitali wanatibu wagonjwa wa homa na wanashauri watu wapate chanjo ya virus."
SEA_BIRDS = {
    "en": "Sea birds such as gulls and puffins nest on cliffs. The birds dive into the sea to catch fish.",
    "de": "Seevögel wie Möwen und Papageitaucher brüten an der Küste. Die Vögel tauchen im Meer nach Fisch.",
    "ja": "カモメなどの海鳥は海岸の崖に巣を作ります。鳥たちは海に潜って魚を捕まえ、ひなを育てます。",
}


@pytest.mark.parametrize("language", HEALTH)
def test_the_built_in_model_answers_with_the_pages_own_words(built_in, language):
    verdict = built_in.classify(f"<html lang=en><p>{HEALTH[language]}")
    assert (verdict.category, verdict.language) == ("Health", language[:2])
    assert len(verdict.terms) >= 3 and all(term in HEALTH[language] for term in verdict.terms)


def test_every_glossary_is_calibrated(built_in):
    assert built_in.glossed.keys() == glossed_languages() and len(built_in.glossed) >= 25
    assert set(built_in.abstention.languages) == {"en", *glossed_languages()}


def test_a_language_without_a_glossary_gets_no_guesses(built_in):
    verdict = built_in.classify(f"<p>{SWAHILI}")
    assert (verdict.category, verdict.alternatives, verdict.language) == (None, (), "sw")
    assert "Swahili" in verdict.reason


def test_the_declared_language_settles_only_what_the_text_leaves_open():
    assert language_of(Page(title="Hotel", language="de-at")) == "de"
    assert language_of(Page(text=HEALTH["fr"], language="de")) == "fr"
    assert language_of(Page(title="株式会社山田製作所 会社概要 事業内容", language="ja")) == "ja"
    assert language_of(Page(text="Ｔｈｅ ｗｅａｔｈｅｒ ｏｆ ｔｈｅ ｗｅｅｋ")) == "en"
    assert language_of(Page(text="2024 / 12", language="x-none")) is None


def test_an_english_opening_does_not_decide_the_language():
    assert language_of(Page(title="Home | Health News", text=f"{SEA_BIRDS['en']} {HEALTH['de'] * 9}")) == "de"


def test_a_glossary_is_read_only_for_a_page_in_its_language():
    script = (
        "import sys; from classifier.model_file import load_model\n"
        "from classifier.languages.glossary import load_glossary as load\n"
        "for text in sys.argv[1:]: load_model().classify(text); print(load.cache_info().currsize)"
    )
    texts = [f"<p>{text}".encode("ascii", "xmlcharrefreplace").decode() for text in SEA_BIRDS.values()]
    done = subprocess.run([sys.executable, "-c", script, *texts], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["0", "1", "2"]


@pytest.mark.parametrize(
    ("language", "text", "gloss"),
    [
        ("de", "Vogelkrankenhaus", "hospital"),
        ("de", "Kind", "child"),
        ("fr", "mer", "sea"),
        ("ko", "병원에서는", "hospital"),
        ("vi", "bệnh viện", "hospital"),
        ("vi", unicodedata.normalize("NFD", "Bệnh viện"), "hospital"),
        ("ar", "وَبِالْمُسْتَشْفَى", "hospital"),
        ("tr", "HASTANELERİMİZDEN", "hospitals"),
    ],
)
def test_compounds_particles_and_false_friends(language, text, gloss):
    glossary = load_glossary(language)
    (token,) = glossary.separate(text).split()
    assert gloss in [word for part in glossary.glosses_of(token) for word, _ in part]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text("".join(HEALTH.values()) + "İßﬁ\u200d\u0301\ud800_0\x00", max_size=40) | st.text(max_size=40))
@pytest.mark.parametrize("language", ["de", "ja", "ko", "th", "vi"])
def test_words_are_cut_with_no_letter_lost_or_changed(built_in, language, text):
    words = load_glossary(language).separate(text).split()
    assert "".join(words).replace(JOINT, "") == at_spaces(text).replace(" ", "")
    page = Page(title=text, text=f"{HEALTH[language] * 9} {text}")
    verdict = built_in.classify_page(page)
    assert 0 <= relevance_of(build_topic(built_in, examples=[page]), page, verdict) <= 1


def relevance(topic, text):
    return relevance_of(topic, page := Page(text=text), topic.model.classify_page(page))


@pytest.mark.parametrize("about", ["sea birds", "Seevögel, Möwen", "海鳥", "oiseaux de mer"])
def test_words_in_one_language_find_pages_in_others(built_in, about):
    topic = build_topic(built_in, about=about)
    assert all(relevance(topic, text) >= 0.5 for text in SEA_BIRDS.values())
    assert all(relevance(topic, text) < 0.2 for text in HEALTH.values())


@pytest.mark.parametrize(
    ("about", "title"),
    [
        ("tardigrades", "How grades are given at school"),
        ("puffins", "The shop is closed until Monday"),
        ("lichens", "Why dogs lick your hand"),
        ("Wasserkraft", "Wassermelone mit Käse ist ein Rezept für den Sommer"),
        ("相撲", "An introduction to stochastic calculus"),
    ],
)
def test_a_word_that_only_looks_like_another_does_not_name_a_page(built_in, about, title):
    page = Page(title=title, text=title)
    topic = build_topic(built_in, about=about)
    assert not topic.match(page, topic.profile_of(page), built_in.classify_page(page)).names_topic


@pytest.mark.parametrize(
    ("about", "gloss"),
    [("猫", "cat"), ("大学", "colleg"), ("Meer", "sea"), ("映画", "movi"), ("相撲", "相撲")],
)
def test_a_single_word_gets_its_gloss(built_in, about, gloss):
    assert gloss in build_topic(built_in, about=about).profile.stems


def test_the_forms_of_a_word_share_a_stem():
    german = load_glossary("de")
    assert own_forms("straßen", german) == own_forms("strasse", german) != own_forms("strand", german)


def test_marks_alone_are_no_words(built_in):
    with pytest.raises(InputError, match="no word"):
        build_topic(built_in, about="ـــ")


def test_one_linked_page_in_a_language_without_a_glossary_does_not_silence_the_rest(built_in):
    titles = [SWAHILI, "Football league results", "The team won the match", "Goals of the season"]
    summaries = [Summary(f"http://a.test/{place}", title) for place, title in enumerate(titles)]
    assert built_in.refine(Page(title="Home"), summaries).category == "Sports & Fitness"


def test_links_in_several_languages_are_ranked_together(built_in):
    anchors = {
        "http://a.test/de/": ("Die Vögel an der Küste", "Die Steuern für das nächste Jahr"),
        "http://a.test/ja/": ("海の鳥について", "来年の税金について"),
    }
    links = [Link(f"{site}{place}", text) for site, two in anchors.items() for place, text in enumerate(two)]
    topic = build_topic(built_in, about="sea birds")
    affinities = topic.link_affinity(links)
    assert min(affinities[::2]) > 2 * max(affinities[1::2])
    assert "Vögel" in topic.deciding_words(SEA_BIRDS["de"])


def test_a_model_that_a_user_trained_has_topics_across_languages(small_model):
    topic = build_topic(small_model, about="sea birds")
    assert relevance(topic, SEA_BIRDS["ja"]) >= 0.5 > relevance(topic, HEALTH["ja"])


def test_lessons_reach_other_languages(built_in):
    texts = [
        "Gulls are noisy birds of the coast, which follow boats for fish.",
        "Puffins dig a burrow for their nest, and bring small fish to the chicks.",
        "The albatross glides over the ocean for months, longer than other sea birds.",
        "Cormorants dive deep into the sea, and then dry their wings on the rocks.",
        "Terns breed in colonies on the beach, where the birds lay their eggs in the sand.",
    ]
    taught = teach(built_in, [(Page(text=text), "Sea birds") for text in texts], "taught")
    assert [taught.classify(SEA_BIRDS[code]).category for code in ("de", "ja")] == ["Sea birds"] * 2
    assert taught.classify(HEALTH["de"]).category == "Health"


@pytest.mark.parametrize(("stems", "text"), [(["seevog", "mowen"], "de"), (["海鳥", "海岸"], "ja")])
def test_a_topic_from_before_the_glossaries_matches_the_words_that_it_was_made_of(built_in, stems, text):
    likeness = {"stems": dict.fromkeys(stems, 0.7), "meaning": [0] * 160, "weights": [2.0, 0.0, 4.0]}
    topic = restore_topic({"description": "", "categories": [], "likenesses": [likeness]}, built_in)
    for each in topic, restore_topic(json.loads(json.dumps(topic.to_dict())), built_in):
        profile = each.profile_of(Page(text=SEA_BIRDS[text]))
        assert set(stems) <= profile.stems.keys() and "bird" not in profile.stems
        assert relevance(each, SEA_BIRDS[text]) > 0.5 > relevance(each, SEA_BIRDS["en"])


def test_a_model_file_of_the_first_format_keeps_its_languages():
    assert codes_of_first_format(["English", "Danish or Norwegian"]) == ["da", "en", "nn", "no"]
    assert codes_of_first_format(["English", "Latin"]) == codes_of_first_format(["Cyrillic"]) == []


def test_languages_are_named_as_people_type_them():
    assert parse_languages("de, French pt-BR;zh_Hant,DE") == ("de", "fr", "pt", "zh")
    with pytest.raises(InputError, match="Unknown language 'Klingon'"):
        parse_languages("de,Klingon")
