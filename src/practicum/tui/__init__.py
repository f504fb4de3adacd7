"""The workbench: a lab from its handout to its ZIP, in one terminal."""
