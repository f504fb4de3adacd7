# Recorded by `practicum record`. Edit it freely; `practicum serve` replays it.
schema_version: 2
id: recording
templates: false
context: {limit: 100000000}
recorded:
  - route: /v1/embeddings
    user: Tea
    model: e
    as_sent:
      content_type: application/json; charset=utf-8
      body: '{"object":"list","data":[{"object":"embedding","index":0,"embedding":[0.3162277638912201,0.9486833214759827]}],"model":"e","usage":{"prompt_tokens":1,"total_tokens":1}}'
    digests: {body: f50811b193bb, exact: 46bfe954486f}
  - user: Toss
    model: m
    reply:
      text: Heads.
      usage:
        input_tokens: 8
        output_tokens: 4
    as_sent:
      form: chat
      content_type: application/json; charset=utf-8
      body: '{"choices":[{"finish_reason":"stop","index":0,"logprobs":null,"message":{"annotations":[],"content":"Heads.","refusal":null,"role":"assistant"}},{"finish_reason":"stop","index":1,"logprobs":null,"message":{"annotations":[],"content":"Heads.","refusal":null,"role":"assistant"}}],"created":1700000000,"id":"chatcmpl-0774142a3c8a375159e289f9","model":"m","service_tier":"default","system_fingerprint":"fp_simulated","object":"chat.completion","usage":{"completion_tokens":4,"completion_tokens_details":{"accepted_prediction_tokens":0,"audio_tokens":0,"reasoning_tokens":0,"rejected_prediction_tokens":0},"prompt_tokens":8,"prompt_tokens_details":{"audio_tokens":0,"cached_tokens":0},"total_tokens":12}}'
    digests: {format: 080a9ed42855, exact: 5f54f9149b4e, said: ce1278fffd73}
  - user: Toss
    model: m
    reply:
      fault:
        status: 429
        retry_after: 0.01
        code: rate_limit_exceeded
        message: Too Many Requests. The scenario scripts this fault.
    digests: {other: fed1dd271fca, exact: 149ebc6ca358}
  - user: Toss
    model: m
    reply:
      text: Tails.
      usage:
        input_tokens: 8
        output_tokens: 2
    reply_id: f36a6486ce576baaade7ea09
    digests: {other: fed1dd271fca, exact: 149ebc6ca358, said: 87e48dd519d4}
