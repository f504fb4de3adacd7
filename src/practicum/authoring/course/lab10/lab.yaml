schema_version: 2
id: lab10
title: A planner with parallel workers
entry: team.py
provides: [../common/llm.py]
submit: {source: true}
variables:
  books:
    choice:
      - [Emma, Dracula, Kim, Walden, Heidi, Ulysses, Candide, Beowulf, Ivanhoe]
      - [Heidi, Candide, Ivanhoe, Emma, Beowulf, Kim, Ulysses, Walden, Dracula]
      - [Beowulf, Walden, Ulysses, Ivanhoe, Dracula, Candide, Emma, Heidi, Kim]
  minutes: {integer: [200, 600]}
steps:
  - id: three-tasks
    points: 3
    user: What should our book club read?
    expect: {together: [first, second, third], prints: ["Read {{ books[0] }}, the shortest"]}
    required: [threads, together, when, prints]
    threads:
      planner:
        when: {system: [You are the planner], anywhere: ["What should our book club read"]}
        reply:
          json:
            tasks:
              - Estimate the reading time of {{ books[0] }}.
              - Estimate the reading time of {{ books[1] }}.
              - Estimate the reading time of {{ books[2] }}.
      first:
        when: {system: [You are a worker], anywhere: ["time of {{ books[0] }}"]}
        expect: {never_sends: ["time of {{ books[1] }}"]}
        reply: "{{ books[0] }} takes about {{ minutes }} minutes."
      second:
        when: {system: [You are a worker], anywhere: ["time of {{ books[1] }}"]}
        expect: {never_sends: ["time of {{ books[2] }}"]}
        reply: "{{ books[1] }} takes about {{ minutes + 37 }} minutes."
      third:
        when: {system: [You are a worker], anywhere: ["time of {{ books[2] }}"]}
        expect: {never_sends: ["time of {{ books[0] }}"]}
        reply: "{{ books[2] }} takes about {{ minutes + 74 }} minutes."
      writer:
        when: {system: [You are the writer]}
        reply:
          text: "Read {{ books[0] }}, the shortest at {{ minutes }} minutes."
          when: {anywhere: ["What should our book club read", "{{ minutes }} minutes", "{{ minutes + 37 }} minutes", "{{ minutes + 74 }} minutes"]}
          otherwise: I cannot answer without the question and all the findings.

  - id: one-fails
    points: 2
    user: What could I finish on a long flight?
    expect: {prints: ["Take {{ books[4] }}"]}
    required: [threads, when, retry, prints]
    threads:
      planner:
        when: {system: [You are the planner], anywhere: ["What could I finish on a long flight"]}
        reply:
          json:
            tasks:
              - Estimate the reading time of {{ books[3] }}.
              - Estimate the reading time of {{ books[4] }}.
      first:
        when: {system: [You are a worker], anywhere: ["time of {{ books[3] }}"]}
        expect: {never_sends: ["time of {{ books[4] }}"]}
        reply: {fault: 400}
      second:
        when: {system: [You are a worker], anywhere: ["time of {{ books[4] }}"]}
        expect: {never_sends: ["time of {{ books[3] }}", "time of {{ books[0] }}"]}
        reply: "{{ books[4] }} takes about {{ minutes + 148 }} minutes."
      writer:
        when: {system: [You are the writer]}
        expect: {never_sends: ["{{ books[1] }} takes about"]}
        reply:
          text: "Take {{ books[4] }}. I could not check the other book."
          when: {anywhere: ["What could I finish on a long flight", "{{ minutes + 148 }} minutes"]}
          otherwise: I cannot answer without the question and all the findings.

  - id: no-tasks
    points: 1.5
    user: Thank you for your help.
    expect: {prints: ["very welcome"]}
    required: [threads, when, prints]
    threads:
      planner:
        when: {system: [You are the planner], anywhere: ["Thank you for your help"]}
        reply: {json: {tasks: []}}
      writer:
        when: {system: [You are the writer]}
        reply:
          text: "You are very welcome."
          when: {anywhere: ["Thank you for your help"]}
          otherwise: I cannot answer without the question and all the findings.

  - id: four-tasks
    hidden: true
    points: 3
    user: What would last me all winter?
    expect: {together: [first, second, third, fourth], prints: ["Try {{ books[8] }}, the longest"]}
    required: [threads, together, when, prints]
    threads:
      planner:
        when: {system: [You are the planner], anywhere: ["What would last me all winter"]}
        reply:
          json:
            tasks:
              - Estimate the reading time of {{ books[5] }}.
              - Estimate the reading time of {{ books[6] }}.
              - Estimate the reading time of {{ books[7] }}.
              - Estimate the reading time of {{ books[8] }}.
      first:
        when: {system: [You are a worker], anywhere: ["time of {{ books[5] }}"]}
        expect: {never_sends: ["time of {{ books[6] }}"]}
        reply: "{{ books[5] }} takes about {{ minutes + 185 }} minutes."
      second:
        when: {system: [You are a worker], anywhere: ["time of {{ books[6] }}"]}
        expect: {never_sends: ["time of {{ books[7] }}"]}
        reply: "{{ books[6] }} takes about {{ minutes + 222 }} minutes."
      third:
        when: {system: [You are a worker], anywhere: ["time of {{ books[7] }}"]}
        expect: {never_sends: ["time of {{ books[8] }}"]}
        reply: "{{ books[7] }} takes about {{ minutes + 259 }} minutes."
      fourth:
        when: {system: [You are a worker], anywhere: ["time of {{ books[8] }}"]}
        expect: {never_sends: ["time of {{ books[5] }}"]}
        reply: "{{ books[8] }} takes about {{ minutes + 296 }} minutes."
      writer:
        when: {system: [You are the writer]}
        reply:
          text: "Try {{ books[8] }}, the longest of four."
          when: {anywhere: ["What would last me all winter", "{{ minutes + 185 }} minutes", "{{ minutes + 222 }} minutes", "{{ minutes + 259 }} minutes", "{{ minutes + 296 }} minutes"]}
          otherwise: I cannot answer without the question and all the findings.
