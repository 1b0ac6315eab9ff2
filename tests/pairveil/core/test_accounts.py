from urllib.parse import urlsplit

import pytest
from django.contrib.auth.tokens import default_token_generator
from django.test import Client
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode
from rest_framework.test import APIClient

from pairveil.core.accounts.models import AccessEvent, ApiToken, User
from pairveil.core.accounts.tokens import USE_RESOLUTION
from pairveil.site.first_account import first_account
from tests import factories

NEW_PASSWORD = "three calm herons"
STATISTICS = "/api/v1/datasets/main/statistics"


def set_password(link, client=None):
    client = client or Client()
    form = client.get(urlsplit(link).path, follow=True)
    return client.post(
        form.request["PATH_INFO"], {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    )


def sign_in(name, password):
    return Client().post(reverse("accounts:sign-in"), {"username": name, "password": password})


def test_an_invitation_sets_a_password_once_and_signs_in(cli):
    link = cli("user", "add", "kim", "--role", "researcher")["link"]
    client = Client()
    assert set_password(link, client).status_code == 302
    assert client.get("/d/main/statistics/").status_code == 200
    assert not Client().get(urlsplit(link).path).context["validlink"]


def test_a_reset_ends_the_old_password_and_its_sessions(cast, cli, pages):
    session = pages(cast.researcher)
    set_password(cli("user", "link", "researcher")["link"])
    assert session.get("/d/main/statistics/").status_code == 302
    assert sign_in("researcher", factories.PASSWORD).status_code == 200
    assert sign_in("researcher", NEW_PASSWORD).status_code == 302


def test_a_token_is_stored_hashed_and_can_be_revoked(cast, pages):
    client = pages(cast.researcher)
    token = client.post(reverse("accounts:account"), {"name": "script"}).context["new_token"]
    caller = APIClient(HTTP_AUTHORIZATION=f"Token {token}")
    assert caller.get(STATISTICS).status_code == 200
    assert token not in str(list(ApiToken.objects.values()))

    revoke = reverse("accounts:revoke-token", args=[ApiToken.objects.get().pk])
    assert pages(cast.admin).post(revoke).status_code == 404
    client.post(revoke)
    assert caller.get(STATISTICS).status_code == 401


def test_deactivation_ends_sessions_tokens_and_links_for_good(cast, cli, pages, api):
    session, caller = pages(cast.researcher), api(cast.researcher)
    link = cli("user", "link", "researcher")["link"]
    cli("user", "deactivate", "researcher")
    cli("user", "activate", "researcher")
    assert session.get("/d/main/statistics/").status_code == 302
    assert caller.get(STATISTICS).status_code == 401
    assert not Client().get(urlsplit(link).path).context["validlink"]


def test_guessing_is_throttled_and_logged_without_locking_others_out(cast, settings):
    for _ in range(settings.AXES_FAILURE_LIMIT):
        sign_in("admin", "a wrong guess")
    assert sign_in("admin", factories.PASSWORD).status_code == 429
    assert sign_in("annotator", factories.PASSWORD).status_code == 302
    assert AccessEvent.objects.filter(user=cast.admin, action="failed to sign in").exists()


def test_a_password_typed_as_a_name_is_not_logged(cast):
    sign_in(factories.PASSWORD, "admin")
    assert not AccessEvent.objects.exists()


def test_signing_out_clears_drafts_from_the_browser(cast, pages):
    reply = pages(cast.annotator).post(reverse("accounts:sign-out"))
    assert reply["Clear-Site-Data"] == '"storage"'


def test_only_a_site_with_nobody_gets_a_first_account(dataset):
    first = first_account(dataset)
    assert User.objects.get().check_password(first["password"])
    assert first_account(dataset) == {}


def test_a_tokens_use_is_noted_but_not_on_every_call(cast, api):
    client, tokens = api(cast.admin), cast.admin.tokens
    client.get("/api/v1/datasets/")
    first = tokens.get().used_at
    client.get("/api/v1/datasets/")
    assert first is not None and tokens.get().used_at == first
    tokens.update(used_at=first - 2 * USE_RESOLUTION)
    client.get("/api/v1/datasets/")
    assert tokens.get().used_at > first


def opens(link):
    return Client().get(urlsplit(link).path, follow=True).context["validlink"]


@pytest.mark.parametrize("action", ["link", "remove"])
def test_a_new_link_or_a_removal_ends_the_earlier_link(cli, action):
    link = cli("user", "add", "kim", "--role", "researcher")["link"]
    halfway = Client()
    form = halfway.get(urlsplit(link).path, follow=True).request["PATH_INFO"]
    newer = cli("user", action, "kim").get("link")
    assert not opens(link)
    halfway.post(form, {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD})
    assert not User.objects.get().has_usable_password()
    assert newer is None or opens(newer)


def test_a_link_from_before_links_were_numbered_works_until_it_is_replaced(cast, cli):
    who = urlsafe_base64_encode(str(cast.annotator.pk).encode())
    token = default_token_generator.make_token(cast.annotator)
    link = reverse("accounts:set-password", args=[who, token])
    assert opens(link)
    cli("user", "link", "annotator")
    assert not opens(link)
