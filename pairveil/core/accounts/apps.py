from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "pairveil.core.accounts"
    label = "accounts"

    def ready(self) -> None:
        from pairveil.core.accounts import access_log

        access_log.watch_sign_ins()
