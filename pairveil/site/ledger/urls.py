from django.urls import path

from pairveil.site.ledger import api as calls
from pairveil.site.ledger import views

pages = [path("work/", views.index, name="index")]
api = [path("work", calls.Ledger.as_view(), name="work")]
