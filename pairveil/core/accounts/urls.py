from django.urls import path

from pairveil.core.accounts import views

app_name = "accounts"
urlpatterns = [
    path("sign-in/", views.SignIn.as_view(), name="sign-in"),
    path("sign-out/", views.SignOut.as_view(), name="sign-out"),
    path("welcome/<str:uidb64>/<str:token>/", views.SetPassword.as_view(), name="set-password"),
    path("account/", views.account, name="account"),
    path("account/password/", views.ChangePassword.as_view(), name="change-password"),
    path("account/tokens/<id:token_id>/revoke/", views.revoke_token, name="revoke-token"),
]
