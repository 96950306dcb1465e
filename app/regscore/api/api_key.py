"""Checks the key that the POST routes need, if one is set."""

import hashlib
import hmac

from starlette.datastructures import Headers

from regscore.api.problems import ServiceError
from regscore.core.codes import ErrorCode
from regscore.settings import Settings


def check_api_key(headers: Headers, settings: Settings) -> None:
    if settings.api_key is None:
        return
    accepted_keys = [settings.api_key]
    if settings.previous_api_key is not None:
        accepted_keys.append(settings.previous_api_key)

    for offered in _offered_keys(headers):
        for accepted in accepted_keys:
            if _is_same_key(offered, accepted.get_secret_value().encode()):
                return
    raise ServiceError(
        ErrorCode.UNAUTHORIZED,
        "This service needs its API key. "
        "Send it as 'Authorization: Bearer <key>' or 'X-API-Key: <key>'.",
        headers={"WWW-Authenticate": "Bearer"},
    )


def _offered_keys(headers: Headers) -> list[bytes]:
    """Either header will do, since a gateway may fill the other with a token of its own."""
    offered = [headers.get("x-api-key", "")]
    scheme, _, token = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        offered.append(token)
    # Starlette decodes a header as Latin-1, so this gives back the bytes that were sent.
    return [key.encode("latin-1").strip() for key in offered]


def _is_same_key(offered: bytes, accepted: bytes) -> bool:
    """Compares the keys' digests, so that the time taken tells neither a key nor its length."""
    return hmac.compare_digest(hashlib.sha256(offered).digest(), hashlib.sha256(accepted).digest())
