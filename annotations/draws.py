"""Draws that are fixed for each record, and that nobody without the site's key can foresee."""

from django.utils.crypto import salted_hmac


def is_drawn(purpose: str, record_id: int, share: float) -> bool:
    draw = salted_hmac(purpose, str(record_id), algorithm="sha256").digest()
    return int.from_bytes(draw[:6]) / 256**6 < share
