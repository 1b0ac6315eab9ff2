from typing import Any, cast

from django import forms
from django.contrib import messages
from django.contrib.auth import views as auth_views
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse_lazy
from django.views.decorators.http import require_POST

from pairveil.core.accounts.access_log import log_access
from pairveil.core.accounts.links import link_tokens
from pairveil.core.accounts.models import ApiToken, User
from pairveil.core.accounts.receipts import repeatable
from pairveil.core.accounts.tokens import issue_token


class SignIn(auth_views.LoginView):
    template_name = "accounts/sign_in.html"
    redirect_authenticated_user = True

    def form_invalid(self, form: Any) -> HttpResponse:
        # Every wrong password counts towards the lock-out, the same one again too.
        return repeatable(super().form_invalid(form))


class SignOut(auth_views.LogoutView):
    def post(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        response = super().post(request, *args, **kwargs)
        # Review drafts quote real people's posts, and the browser may be a shared one.
        response["Clear-Site-Data"] = '"storage"'
        messages.info(request, "You are signed out. Any unsent drafts are gone from this browser.")
        return response


class SetPassword(auth_views.PasswordResetConfirmView):
    template_name = "accounts/set_password.html"
    token_generator = link_tokens
    post_reset_login = True
    post_reset_login_backend = "django.contrib.auth.backends.ModelBackend"
    success_url = reverse_lazy("start")

    def get_user(self, uidb64: str) -> Any:
        user = super().get_user(uidb64)
        return user if user and user.is_active else None


class ChangePassword(auth_views.PasswordChangeView):
    template_name = "accounts/change_password.html"
    success_url = reverse_lazy("accounts:account")

    def form_valid(self, form: Any) -> HttpResponse:
        log_access(form.user, None, "changed password")
        messages.success(self.request, "Your password is changed.")
        return super().form_valid(form)


class TokenForm(forms.Form):
    name = forms.CharField(max_length=80, label="What is the token for?")


def account(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form, new_token = TokenForm(request.POST or None), ""
    if form.is_valid():
        new_token = issue_token(user, form.cleaned_data["name"])
        log_access(user, None, "made a token")
        form = TokenForm()
    context = {"form": form, "new_token": new_token, "tokens": user.tokens.order_by("-id")}
    return render(request, "accounts/account.html", context)


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(ApiToken, pk=token_id, user=request.user)
    token.delete()
    log_access(token.user, None, "revoked a token")
    messages.success(request, f"The token “{token.name}” no longer works.")
    return redirect("accounts:account")
