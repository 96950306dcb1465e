"""The server's settings. Each is an environment variable and, but for the keys, a flag of `regscore serve`."""

import re
from typing import Annotated, Any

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
from regscore.core.messages import option
from regscore.schemas.limits import MIB, Limits

PREFIX = "REGSCORE_"


class Settings(Limits, BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, allow_inf_nan=False, frozen=True)

    host: Annotated[str, Field(min_length=1)] = "127.0.0.1"
    port: Annotated[int, Field(ge=1, le=65535)] = 8000
    workers: PositiveInt = 1
    access_log: bool = True
    # An empty key is refused: it is more likely a secret that failed to load than a wish for an open server.
    api_key: Annotated[SecretStr, Field(min_length=1)] | None = None
    previous_api_key: Annotated[SecretStr, Field(min_length=1)] | None = None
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
    def _as_a_header_carries_it(cls, key: object) -> object:
        """A secret that was made with `echo` ends in a newline, and HTTP drops the space around a header's value."""
        return key.strip() if isinstance(key, str) else key

    @field_validator("previous_api_key")
    @classmethod
    def _only_beside_a_key(cls, previous: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        if previous is not None and info.data.get("api_key") is None:
            raise ValueError(f"it needs {PREFIX}API_KEY beside it")
        return previous

    @field_validator("cors_origins", mode="before")
    @classmethod
    def _as_a_browser_sends_them(cls, given: Any) -> list[str]:
        written = given.replace(",", " ").split() if isinstance(given, str) else given
        origins = [each.lower().removesuffix("/") for each in written]
        if not all(re.fullmatch(r"\*|[a-z+.-]+://[^/*]+", each) for each in origins):
            raise ValueError("each origin is a scheme and a host with no path, such as https://app.example.com, or *")
        return origins

    @field_validator("root_path")
    @classmethod
    def _with_one_leading_slash(cls, path: str) -> str:
        return f"/{path.strip('/')}".removesuffix("/")

    @field_validator("port", mode="before")
    @classmethod
    def _unless_set_by_kubernetes(cls, port: object) -> object:
        """A Service named regscore sets REGSCORE_PORT to its own address, whose port need not be the pod's."""
        return cls.model_fields["port"].default if isinstance(port, str) and port.startswith("tcp://") else port


def load_settings(**given: Any) -> Settings:
    """The environment's settings, with flags or keywords over them."""
    try:
        return Settings(**given)
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        spelling = option(name) if name in given else f"{PREFIX}{name.upper()}"
        cause = fault["msg"].removeprefix("Value error, ")
        raise InputError(ErrorCode.INVALID_SETTING, f"{spelling} is not valid: {cause}.", name) from None
