"""The ways in which asking a model fails. None of them ever becomes an answer."""

from practicum.support.errors import PracticumError


class ModelError(PracticumError):
    """No usable answer came from the model."""


class ModelNeeded(ModelError):
    """The work needs a model, and none is set up."""


class ModelUnavailable(ModelError):
    """The service could not be reached, or was still failing after the retries."""


class ModelRefused(ModelError):
    """The service refused the key, the model name or the address: no request can succeed."""


class UnusableReply(ModelError):
    """The model replied, but not with what was asked for."""
