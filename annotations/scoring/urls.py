from django.urls import path

from annotations.scoring import api as calls
from annotations.scoring import views

pages = [
    path("scoring/", views.index, name="index"),
    path("scoring/order/", views.queue_order, name="queue-order"),
    path("scoring/remove/", views.remove, name="remove"),
]
api = [path("scoring", calls.DatasetScoring.as_view(), name="scoring")]
