schema_version: 2
id: demo
title: A bakery's order desk
variables:
  name: {choice: [Amara, Jonas, Mei, Tariq]}
  loaves: {integer: [3, 40]}
steps:
  - id: greet
    user: Hello, this is {{ name }}.
    expect: {system: true}
    reply: Good morning, {{ name }}. What can I get you?

  - id: price
    user: What do {{ loaves }} rye loaves cost?
    expect: {history: true, tools: [price_of]}
    reply:
      - call: price_of
        arguments: {loaves: "{{ loaves }}"}
        result_contains: "{{ loaves * 4 }}"
      - text: That comes to {{ loaves * 4 }} euros.
        when: {anywhere: ["{{ loaves * 4 }}"]}
        otherwise: I cannot say, because the tool did not tell me.

  - id: busy
    user: Can I fetch them at seven?
    reply:
      - fault: {status: 429, retry_after: 0.1}
      - Yes, they will be ready.
