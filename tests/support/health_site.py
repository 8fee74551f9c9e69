"""Pages that the built-in model calls Health, behind a gallery that has no words of its own."""

from tests.support.site import html

ARTICLE_TEXT = (
    "Malaria is an infectious disease whose symptoms include fever, headache and vomiting. A doctor "
    "confirms the diagnosis with a blood test, and treatment with medication should start early. Patients "
    "with severe infection need hospital care. A vaccine lowers the risk of illness in children, and "
    "clinical trials show few side effects. Ask your physician about the dose before therapy, above all in "
    "pregnancy or with a chronic medical condition such as diabetes or kidney disease. "
) * 3
ARTICLE = html("Malaria: symptoms and treatment", ARTICLE_TEXT)

_TITLES = (
    "Diabetes: symptoms, diagnosis and insulin treatment",
    "Vaccines protect patients from infectious disease",
    "Cancer therapy and its side effects: ask your doctor",
    "Blood pressure medication and heart disease",
    "Chronic pain clinic: surgery and medical care",
    "Asthma symptoms, allergy and lung infection",
)


def health_pages():
    pages = {f"/p/{n}": html(title, ARTICLE_TEXT) for n, title in enumerate(_TITLES)}
    gallery = "".join(f'<a href="{path}"><img src="data:,"></a>' for path in pages)
    return pages | {"/article": ARTICLE, "/gallery": f"<!doctype html><body>{gallery}"}
