# Recorded by `practicum record`. Edit it freely; `practicum serve` replays it.
schema_version: 2
id: recording
templates: false
context: {limit: 100000000}
recorded:
  - user: What shall I wear?
    model: m
    reply:
      call: weather
      arguments:
        city: Oslo
      call_id: call_467ff81a3f67a0fd37026e87
      usage:
        input_tokens: 48
        output_tokens: 31
    digests: {tools: ad5ae154eb81, exact: 9ba1c3398ea2}
  - model: m
    reply:
      text: Take a light coat.
      usage:
        input_tokens: 67
        output_tokens: 5
    digests: {tools: ad5ae154eb81, history: 1f7caf32f0e3, results: 694d2c77ebf2, exact: d75d82dbd317, said: 54d838d3da70}
  - user: Thanks
    model: m
    reply:
      text: You are welcome.
      usage:
        input_tokens: 86
        output_tokens: 4
    digests: {tools: ad5ae154eb81, history: b9f03cda9183, results: 694d2c77ebf2, exact: d05eb11404ce, said: 239d9dbfeaa1}
