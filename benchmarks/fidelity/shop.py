"""A django-oscar shop in one file. Its data is in the working folder.

It runs in an environment of its own: `python shop.py stock`, or any of Django's commands.
"""

import io
import sys
import textwrap
from decimal import Decimal
from pathlib import Path

import django
import oscar
from django.apps import apps
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.management import call_command, execute_from_command_line
from oscar import defaults
from PIL import Image, ImageDraw

ACCOUNT = ("ada", "ada@example.com", "harbour-lights-7")
GOODS = {
    "Books > Fiction": "Dune|Emma|Middlemarch|Moby-Dick|Persuasion|The Time Machine|Dracula|"
    "Frankenstein|The Count of Monte Cristo|Twenty Thousand Leagues Under the Seas|Kim|1984",
    "Books > Non-fiction": "On the Origin of Species|Walden|The Art of War|Meditations|"
    "The Voyage of the Beagle|A Room of One's Own|The Wealth of Nations|Micrographia",
    "Stationery": "Dotted notebook A5|Fountain pen|Blue ink 50 ml|Brass bookmark|"
    "Pencils, box of 12",
    "Home": "Reading lamp|Enamel mug|Oak bookends|Canvas tote bag|Walnut bookcase",
}
# Oscar's own template fetches jQuery from a public host.
BASE = """{% extends "oscar/base.html" %}{% load static %}{% block cdn_scripts %}
<script src="{% static 'oscar/js/jquery/jquery.min.js' %}"></script>{% endblock %}"""
CONTEXT = [
    "django.template.context_processors.request",
    "django.template.context_processors.i18n",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
    "oscar.apps.search.context_processors.search_form",
    "oscar.apps.checkout.context_processors.checkout",
    "oscar.apps.communication.notifications.context_processors.notifications",
    "oscar.core.context_processors.metadata",
]
LOADERS = [
    ("django.template.loaders.locmem.Loader", {"oscar/base.html": BASE}),
    "django.template.loaders.app_directories.Loader",
]
SETTINGS = {name: value for name, value in vars(defaults).items() if name.isupper()} | {
    "DEBUG": True,  # so that the development server sends the static files
    "SECRET_KEY": "a shop on loopback",
    "SITE_ID": 1,
    "ROOT_URLCONF": __name__,
    "INSTALLED_APPS": [*oscar.INSTALLED_APPS, "sorl.thumbnail"],
    "DATABASES": {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "shop.db"}},
    "DEFAULT_AUTO_FIELD": "django.db.models.AutoField",
    "STATIC_URL": "/static/",
    "MEDIA_URL": "/media/",
    "MEDIA_ROOT": Path("media").absolute(),
    "EMAIL_BACKEND": "django.core.mail.backends.dummy.EmailBackend",
    "AUTHENTICATION_BACKENDS": ["oscar.apps.customer.auth_backends.EmailBackend"],
    "HAYSTACK_CONNECTIONS": {
        "default": {"ENGINE": "haystack.backends.whoosh_backend.WhooshEngine", "PATH": "index"}
    },
    "HAYSTACK_SIGNAL_PROCESSOR": "haystack.signals.RealtimeSignalProcessor",
    "MIDDLEWARE": [
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.common.CommonMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
        "oscar.apps.basket.middleware.BasketMiddleware",
    ],
    "TEMPLATES": [
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "OPTIONS": {"context_processors": CONTEXT, "loaders": LOADERS},
        }
    ],
    "OSCAR_SHOP_NAME": "Harbour Books",
}
urlpatterns = []


def set_up() -> None:
    settings.configure(**SETTINGS)
    django.setup()
    # These can only be imported once Django is set up.
    from django.conf.urls.static import static
    from django.urls import include, path

    urlpatterns.append(path("i18n/", include("django.conf.urls.i18n")))
    urlpatterns.append(path("", include(apps.get_app_config("oscar").urls[0])))
    urlpatterns.extend(static(settings.MEDIA_URL, document_root=settings.MEDIA_ROOT))


def cover(title: str, number: int) -> ContentFile:
    picture = Image.new("RGB", (300, 420), f"hsl({number * 47 % 360}, 45%, 36%)")
    draw = ImageDraw.Draw(picture)
    draw.ellipse((70, 210, 230, 370), f"hsl({number * 47 % 360}, 60%, 72%)")
    draw.multiline_text((24, 30), textwrap.fill(title, 14), "white", font_size=34)
    picture.save(file := io.BytesIO(), "JPEG")
    return ContentFile(file.getvalue(), f"{number}.jpg")


def add_product(title: str, category: str, price: Decimal, in_stock: int) -> None:
    from oscar.apps.catalogue.categories import create_from_breadcrumbs

    def first(model: str, name: str):
        return apps.get_model(model).objects.get_or_create(name=name)[0]

    product = first("catalogue.ProductClass", category.split(" >")[0]).products.create(
        title=title,
        description=f"<p>{title}, chosen by our staff. Sent within two working days.</p>",
    )
    product.upc = f"978014{product.pk * 7919:07}"
    product.categories.add(create_from_breadcrumbs(category))
    product.images.create(original=cover(title, product.pk))
    product.stockrecords.create(
        partner=first("partner.Partner", "Warehouse"),
        partner_sku=product.upc,
        price=price,
        num_in_stock=in_stock,
    )
    product.save()  # last, so that the search index has its category and price


def stock() -> None:
    call_command("migrate", verbosity=0)
    goods = [(title, kind) for kind, titles in GOODS.items() for title in titles.split("|")]
    for number, (title, category) in enumerate(goods):
        price = Decimal(1249 if number == len(goods) - 1 else 8 + number * 7 % 31) + Decimal("0.99")
        add_product(title, category, price, in_stock=0 if number % 7 == 5 else 12 + number % 9)
    apps.get_model("auth.User").objects.create_user(*ACCOUNT)


if __name__ == "__main__":
    set_up()
    if sys.argv[1:] == ["stock"]:
        stock()
    else:
        execute_from_command_line()
