"""The API keys, of which a POST request needs one if any is set."""

import hashlib
import hmac
from collections.abc import Mapping

from regscore.api.problems import ServiceError
from regscore.settings import Settings


class Keys:
    def __init__(self, settings: Settings) -> None:
        keys = (settings.api_key, settings.previous_api_key)
        self._digests = [_digest(key.get_secret_value().encode()) for key in keys if key is not None]

    def check(self, headers: Mapping[bytes, bytes]) -> None:
        """Either header will do, since a gateway may fill the other with a token of its own."""
        if not self._digests:
            return
        scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
        offers = [headers.get(b"x-api-key", b""), token if scheme.lower() == b"bearer" else b""]
        if not any(hmac.compare_digest(_digest(offer), digest) for offer in offers for digest in self._digests):
            detail = "This service needs its API key. Send it as 'Authorization: Bearer <key>' or 'X-API-Key: <key>'."
            raise ServiceError(401, "unauthorized", detail, {"WWW-Authenticate": "Bearer"})


def _digest(key: bytes) -> bytes:
    """Digests have one length, so the time that a comparison takes tells nothing of the key's length either."""
    return hashlib.sha256(key.strip()).digest()
