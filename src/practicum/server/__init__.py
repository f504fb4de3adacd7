"""The Model Simulator and its side services: sessions, evidence and HTTP."""
