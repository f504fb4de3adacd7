# Recorded by `practicum record`. Edit it freely; `practicum serve` replays it.
schema_version: 2
id: recording
templates: false
steps:
  - id: step-1
    user: What shall I wear?
    reply:
      - call: weather
        arguments:
          city: Oslo
      - Take a light coat.

  - id: step-2
    user: Thanks
    reply: You are welcome.
