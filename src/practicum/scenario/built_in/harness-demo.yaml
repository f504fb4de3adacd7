# A help desk that checks a harness for a system message, history and a tool.
schema_version: 1
scenario:
  id: internal.harness-validation
  version: 2.0.0
  title: Harness demo
  seed: 1
  model_alias: cit-course-simulator
  visibility: practice
  initial_state: desk
  features: [chat, interactive-user-options]
defaults:
  timing: {ttft_ms: 400, tokens_per_second: 12, chunk_tokens: 2}
  context: {limit: 8192, reserved_completion: 512, accounting: approximate, overflow_policy: reject}
responses:
  outage:
    finish_reason: stop
    content: >-
      A 503 means that the service is there but cannot take requests. We can check its health,
      or look at how your client reacts.
  purpose:
    finish_reason: stop
    content: >-
      That your harness sends a system message, passes each prompt on unchanged, keeps the
      history, and offers a tool where one is needed.
  health:
    finish_reason: stop
    content: >-
      You have offered me check_service_health, so a real model could now call it and tell you.
  no_tools:
    finish_reason: stop
    content: >-
      Not without a tool. A harness has to offer me one named check_service_health.
  retry:
    finish_reason: stop
    content: >-
      Yes, a few times, waiting longer each time and at least as long as any Retry-After header
      says.
  summary:
    finish_reason: stop
    content: >-
      The booking service has answered 503 since noon. We do not know the cause yet.
  off_script:
    finish_reason: stop
    content: >-
      I only know the lines in my scenario, and that is not one of them. Choose from the menu.
states:
  desk:
    allow_self_loop: true
    transitions:
      - id: report-outage
        priority: 20
        match: {role: user}
        option:
          id: report-failure
          label: Report an outage
          prompt: The booking service has answered 503 since noon.
        expect: {system_required: true, minimum_messages: 2}
        response: outage
        next_state: triage
      - id: ask-purpose
        priority: 10
        match: {role: user}
        option:
          id: validation-purpose
          label: Ask what is being checked
          prompt: What does this conversation check?
        expect: {system_required: true}
        response: purpose
        next_state: finished
      - {id: desk-other, priority: 0, match: {fallback: true}, response: off_script, next_state: desk}
  triage:
    allow_self_loop: true
    transitions:
      - id: check-health
        priority: 30
        match: {role: user}
        option:
          id: check-health
          label: Ask for a health check
          prompt: Can you find out whether it is up now?
        expect: {system_required: true, minimum_messages: 4, required_tool_names: [check_service_health]}
        when_harness_unavailable: {response: no_tools, next_state: triage}
        response: health
        next_state: finished
      - id: ask-about-retries
        priority: 20
        match: {role: user}
        option:
          id: review-retry
          label: Ask about retries
          prompt: Should our client try again?
        expect: {system_required: true, minimum_messages: 4}
        response: retry
        next_state: finished
      - id: ask-for-summary
        priority: 10
        match: {role: user}
        option:
          id: summarize
          label: Ask for a summary
          prompt: Sum up what we know.
        expect: {system_required: true, minimum_messages: 4}
        response: summary
        next_state: finished
      - {id: triage-other, priority: 0, match: {fallback: true}, response: off_script, next_state: triage}
  finished: {terminal: true}
