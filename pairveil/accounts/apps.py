from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "pairveil.accounts"
    label = "accounts"

    def ready(self) -> None:
        from pairveil.accounts import access_log

        access_log.watch_sign_ins()
