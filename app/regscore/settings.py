"""The server's settings.

Each is an environment variable and, but for the keys, a flag of `regscore serve`.
"""

import re
from collections.abc import Iterable
from typing import Annotated, Any, TypeVar

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.schemas.limits import MIB, Limits

PREFIX = "REGSCORE_"

# An empty key is more likely a secret that failed to load than a wish for an open server.
_ApiKey = Annotated[SecretStr, Field(min_length=1)]
_ORIGIN = re.compile(r"\*|[a-z+.-]+://[^/*]+")  # "*", or a scheme and a host


class LimitSettings(Limits, BaseSettings):
    """The limits, from the environment.

    The command line reads them too, to tell which files a server would admit.
    """

    model_config = SettingsConfigDict(env_prefix=PREFIX, allow_inf_nan=False, frozen=True)


class Settings(LimitSettings):
    """All the server's settings. Delays and time-outs are in seconds."""

    host: Annotated[str, Field(min_length=1)] = "127.0.0.1"
    port: Annotated[int, Field(ge=1, le=65535)] = 8000
    workers: PositiveInt = 1
    access_log: bool = True
    api_key: _ApiKey | None = None
    previous_api_key: _ApiKey | None = None
    cors_origins: Annotated[tuple[str, ...], NoDecode] = ()
    root_path: str = ""
    body_timeout: PositiveFloat = 30
    max_inflight_bytes: PositiveInt = 512 * MIB
    max_jobs: PositiveInt = 2
    queue_timeout: PositiveFloat = 10
    shutdown_delay: NonNegativeInt = 1
    shutdown_timeout: PositiveInt = 20

    @field_validator("api_key", "previous_api_key", mode="before")
    @classmethod
    def _strip_key(cls, key: object) -> object:
        """A secret that was made with `echo` ends in a newline, which no header can carry."""
        return key.strip() if isinstance(key, str) else key

    @field_validator("previous_api_key")
    @classmethod
    def _require_api_key(cls, previous: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        if previous is not None and info.data.get("api_key") is None:
            raise ValueError(f"it needs {PREFIX}API_KEY beside it")
        return previous

    @field_validator("cors_origins", mode="before")
    @classmethod
    def _parse_origins(cls, given: str | Iterable[str]) -> list[str]:
        """The origins as a browser spells them: in lower case, with no slash at the end."""
        if isinstance(given, str):
            given = given.replace(",", " ").split()
        origins = [origin.lower().removesuffix("/") for origin in given]
        if not all(_ORIGIN.fullmatch(origin) for origin in origins):
            raise ValueError(
                "each origin is a scheme and a host with no path, "
                "such as https://app.example.com, or *"
            )
        return origins

    @field_validator("root_path")
    @classmethod
    def _with_one_leading_slash(cls, path: str) -> str:
        path = path.strip("/")
        return f"/{path}" if path else ""

    @field_validator("port", mode="before")
    @classmethod
    def _ignore_kubernetes_address(cls, port: object) -> object:
        """Kubernetes sets REGSCORE_PORT to tcp://… if a Service is named regscore.

        That is the Service's address, and no port for this server to listen on.
        """
        if isinstance(port, str) and port.startswith("tcp://"):
            return cls.model_fields["port"].default
        return port


_Loaded = TypeVar("_Loaded", bound=LimitSettings)


def variable_of(setting: str) -> str:
    """The name of a setting's environment variable."""
    return f"{PREFIX}{setting.upper()}"


def load_settings(**given: Any) -> Settings:
    """The settings of the environment, where the given flags or keywords do not override them."""
    return _load(Settings, given)


def load_limits() -> Limits:
    return _load(LimitSettings, {})


def _load(model: type[_Loaded], given: dict[str, Any]) -> _Loaded:
    """Refuses the first invalid setting, under the name of its flag or of its variable."""
    try:
        return model(**given)
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        spelling = option(name) if name in given else variable_of(name)
        cause = fault["msg"].removeprefix("Value error, ")
        message = Message("{} is not valid: {}.", spelling, cause)
        raise InputError(ErrorCode.INVALID_SETTING, message, name) from None
