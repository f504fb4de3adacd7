"""What an editor extension talks to. Nothing here loads Textual."""
