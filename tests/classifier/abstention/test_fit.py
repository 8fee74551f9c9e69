import random

import pytest

from classifier.html.parsing import parse_html
from classifier.page import Page, Summary
from classifier.training.train import train_model

SENTENCES = {
    "English": {
        "birds": "The heron builds a nest in the trees. Owls hunt at night with their soft feathers. "
        "A flock of geese flies south for the winter. The sparrow lays an egg and feeds the chicks",
        "cooking": "Melt the butter in a pan and add garlic. The dough is baked in a hot oven. "
        "Season the sauce with salt and pepper. This recipe needs flour and sugar for the cake",
    },
    "German": {
        "birds": "Der Reiher baut ein Nest in den Bäumen. Die Eule jagt in der Nacht und hat weiche Federn. "
        "Im Winter ziehen die Gänse nach Süden. Der Spatz legt ein Ei und füttert die Küken",
        "cooking": "Die Butter wird in der Pfanne erhitzt. Der Teig kommt in den heißen Ofen. "
        "Wir würzen die Soße mit Salz und Pfeffer. Für das Rezept braucht man Mehl und Zucker",
    },
    "Chinese": {
        "birds": "苍鹭在树上筑巢. 猫头鹰在夜里捕食. 大雁冬天飞往南方. 麻雀下蛋并喂养雏鸟",
        "cooking": "在锅里融化黄油加入大蒜. 面团放进烤箱烘烤. 用盐和胡椒给酱汁调味. 这个食谱需要面粉和糖",
    },
}
FOREIGN = {
    "French": "La vaccination des patients est une question importante pour la population. Les experts de "
    "la santé publique recommandent une dose de vaccin contre cette infection.",
    "Spanish": "El hospital ofrece a los pacientes un tratamiento para la diabetes con su doctor.",
    "Dutch": "Het team won de finale van het toernooi met een goal in de laatste minuut van de wedstrijd.",
    "Russian": "Врачи говорят, что вакцина не опасна и защищает от болезни на много лет.",
    "Japanese": "新しいiPhoneのカメラは、暗い場所でもきれいな写真を撮ることができます。",
    "Greek": "Οι γιατροί λένε ότι το εμβόλιο προστατεύει από την ασθένεια.",
}
UNRELATED = (
    "The central bank raised interest rates on Tuesday, and investors sold shares in the largest lenders. "
    "Economists expect inflation to slow this winter, but mortgage costs add to the strain on households, "
    "and the finance minister needs a budget that parliament will pass before the election."
)


def model_in(*languages):
    """Five pages a category and language."""
    sample = random.Random(0).sample
    rows = [
        (Page(text=". ".join(sample(text.split(". "), 3))), label)
        for language in languages
        for label, text in SENTENCES[language].items()
        for _ in range(5)
    ]
    return train_model(*zip(*rows, strict=True), name="small")


@pytest.mark.parametrize("trained", [["English"], ["German"], ["Chinese"], ["English", "German"]], ids=str)
def test_a_model_answers_its_own_languages_and_names_the_others(trained):
    model = model_in(*trained)
    for language, texts in SENTENCES.items():
        verdict = model.classify(f"<html lang=en><p>{texts['birds']}")
        assert verdict.category == "birds" if language in trained else language in verdict.reason


@pytest.mark.parametrize("language", FOREIGN)
def test_a_foreign_page_is_refused_whatever_it_declares(language):
    verdict = model_in("English").classify(f"<html lang=en><p>{FOREIGN[language]}")
    assert verdict.category is None and language in verdict.reason


def test_a_wrong_lang_attribute_costs_no_answer(built_in):
    assert built_in.classify("<html lang=de><p>Doctors give the vaccine to patients.").category == "Health"


def test_a_small_model_refuses_another_subject_and_answers_new_words_on_its_own():
    model = model_in("English")
    assert "fits" in model.classify(UNRELATED).reason
    own = "Yesterday we watched a heron and a sparrow near the nest, where the chicks grow their feathers."
    assert model.classify(own).category == "birds"


def test_filler_text_fits_no_category():
    filler = "Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor ut labore."
    assert "placeholder" in model_in("English").classify(filler).reason


@pytest.mark.parametrize("title", ["Page 2", "Home", "Untitled Document", "Welcome to our website", "2024"])
def test_an_empty_title_says_too_little(built_in, title):
    assert built_in.classify(f"<title>{title}</title>").reason == "The page says too little."


def test_a_page_of_image_links_is_answered_by_them(built_in):
    page = parse_html("<title>Page 2</title><script></script><a href=/a><img></a>", "http://site.test/")
    summary = Summary("http://site.test/a", "Chocolate cake recipe", "Bake it with butter and sugar.")
    assert built_in.classify_page(page).wanted_links
    assert built_in.refine(page, [summary]).category == "Food & Dining"
