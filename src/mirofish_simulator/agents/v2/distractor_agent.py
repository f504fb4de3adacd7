"""Where users of mirofish-simulator import `DistractorAnalysis` from."""

from practicum.quiz import DistractorAgent, DistractorAnalysis, DistractorMapping

__all__ = ["DistractorAgent", "DistractorAnalysis", "DistractorMapping"]
