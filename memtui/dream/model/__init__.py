"""Ask the user's language model for one JSON object, over HTTP or through a command."""

from memtui.dream.model.client import ask_model, check_connection
from memtui.dream.model.reply import (
    AnswerError,
    Message,
    ModelError,
    Reply,
    SetupError,
    TooLongError,
    UnavailableError,
    Usage,
)
from memtui.dream.model.settings import (
    PRESETS,
    ModelSettings,
    choose_model,
    configured_models,
    save_model,
)

__all__ = [
    "PRESETS",
    "AnswerError",
    "Message",
    "ModelError",
    "ModelSettings",
    "Reply",
    "SetupError",
    "TooLongError",
    "UnavailableError",
    "Usage",
    "ask_model",
    "check_connection",
    "choose_model",
    "configured_models",
    "save_model",
]
