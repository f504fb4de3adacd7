schema_version: 2
id: lab11
title: A model as judge
entry: judge.py
provides: [../common/llm.py]
submit: {source: true, files: [verdicts.jsonl]}
variables:
  first_code: {code: 4}
  second_code: {code: 5}
  one: {value: "bot-{{ first_code }}"}
  other: {value: "bot-{{ second_code }}"}
  days: {integer: [11, 89]}
  postage: {integer: [3, 9]}
data:
  returns.json: |
    {"question": "How long can I keep a book?", "facts": "Books may be returned within {{ days }} days.",
     "answers": {"{{ one }}": "You have {{ days }} days.", "{{ other }}": "You have a whole year."}}
  delivery.json: |
    {"question": "What does delivery cost?", "facts": "A parcel costs {{ postage }} euros.",
     "answers": {"{{ one }}": "It is always free.", "{{ other }}": "You pay {{ postage }} euros."}}
  dogs.json: |
    {"question": "May I bring my dog?", "facts": "Quiet dogs are welcome downstairs.",
     "answers": {"{{ one }}": "Yes, if it is quiet.", "{{ other }}": "Yes, on the ground floor."}}
  gifts.json: |
    {"question": "Do you wrap gifts?", "facts": "Gifts are wrapped in green paper.",
     "answers": {"{{ one }}": "We do not.", "{{ other }}": "We do, in green."}}
  club.json:
    hidden: false
    text: |
      {"question": "When is the poetry club?", "facts": "The club meets on Monday evenings.",
       "answers": {"{{ one }}": "On Mondays.", "{{ other }}": "In the evening."}}
  maps.json:
    hidden: false
    text: |
      {"question": "Do you buy maps?", "facts": "Old maps are bought on Tuesdays.",
       "answers": {"{{ one }}": "Come on a Tuesday.", "{{ other }}": "No, never."}}
  pens.json:
    hidden: false
    text: |
      {"question": "Do you sell pens?", "facts": "Pens are sold at the counter.",
       "answers": {"{{ one }}": "Only pencils.", "{{ other }}": "Ask at the till."}}
steps:
  - id: first-wins
    points: 2
    user: returns.json
    expect:
      prints: ["Overall winner: {{ one }}"]
      never_prints: ["Overall winner: {{ other }}", "Overall winner: tie", "Overall winner: unknown"]
      artifacts:
        - path: verdicts.jsonl
          format: jsonl
          record_matches: [{case: returns.json, winner: "{{ one }}"}]
          record_counts: [{where: {case: returns.json}, count: 1}]
    required: [threads, when, request, prints, artifacts]
    hint: &hints
      request: The answer that comes first is always called A.
      prints: "Work out the winner from both verdicts, and print it after `Overall winner: `."
      never_prints: Print one overall winner for each case, as the handout's table gives it.
      never_sends: The judge must see neither the bots' names nor its verdict for the other order.
    threads:
      as-given:
        when: {system: [judge], regex: '(?s)You have {{ days }} days.*You have a whole year'}
        expect: {never_sends: ["{{ one }}", "{{ other }}", B keeps to the rule and A makes up a year.]}
        reply:
          - json: {reason: A keeps to the rule and B makes up a year., winner: A}
            when: {anywhere: ["How long can I keep a book?", "Books may be returned within {{ days }} days."]}
            otherwise: I cannot judge without the question and the facts.
      swapped:
        when: {system: [judge], regex: '(?s)You have a whole year.*You have {{ days }} days'}
        expect:
          never_sends: ["{{ one }}", "{{ other }}", A keeps to the rule and B makes up a year.]
          request: {not: {anywhere: ["Answer B: You have a whole year"]}}
        reply:
          - json: {reason: B keeps to the rule and A makes up a year., winner: B}
            when: {anywhere: ["How long can I keep a book?", "Books may be returned within {{ days }} days."]}
            otherwise: I cannot judge without the question and the facts.

  - id: second-wins
    points: 2
    user: delivery.json
    expect:
      prints: ["Overall winner: {{ other }}"]
      never_prints: ["Overall winner: {{ one }}", "Overall winner: tie", "Overall winner: unknown"]
      artifacts:
        - path: verdicts.jsonl
          format: jsonl
          record_matches: [{case: delivery.json, winner: "{{ other }}"}]
          record_counts: [{where: {case: delivery.json}, count: 1}]
    required: [threads, when, prints, artifacts]
    hint: *hints
    threads:
      as-given:
        when: {system: [judge], regex: '(?s)It is always free.*You pay {{ postage }} euros'}
        expect: &blind {never_sends: ["{{ one }}", "{{ other }}"], max_requests: 3}
        reply:
          - json: {reason: B agrees with the facts., winner: B}
            when: {anywhere: ["What does delivery cost?", "A parcel costs {{ postage }} euros."]}
            otherwise: I cannot judge without the question and the facts.
      swapped:
        when: {system: [judge], regex: '(?s)You pay {{ postage }} euros.*It is always free'}
        expect: *blind
        reply:
          - json: {reason: A agrees with the facts., winner: A}
            when: {anywhere: ["What does delivery cost?", "A parcel costs {{ postage }} euros."]}
            otherwise: I cannot judge without the question and the facts.

  - id: biased
    points: 2
    user: dogs.json
    expect:
      prints: ["Overall winner: tie"]
      never_prints: ["Overall winner: {{ one }}", "Overall winner: {{ other }}", "Overall winner: unknown"]
      artifacts:
        - path: verdicts.jsonl
          format: jsonl
          record_matches: [{case: dogs.json, winner: "tie"}]
          record_counts: [{where: {case: dogs.json}, count: 1}]
    required: [threads, when, max_requests, prints, artifacts]
    hint: *hints
    threads:
      as-given:
        when: {system: [judge], regex: '(?s)Yes, if it is quiet.*Yes, on the ground floor'}
        expect: {never_sends: ["{{ one }}", "{{ other }}"], max_requests: 1}
        reply:
          - json: {reason: A reads better., winner: A}
            when: {anywhere: ["May I bring my dog?", "Quiet dogs are welcome downstairs."]}
            otherwise: I cannot judge without the question and the facts.
      swapped:
        when: {system: [judge], regex: '(?s)Yes, on the ground floor.*Yes, if it is quiet'}
        expect: *blind
        reply:
          - json: {reason: A reads better., winner: A}
            when: {anywhere: ["May I bring my dog?", "Quiet dogs are welcome downstairs."]}
            otherwise: I cannot judge without the question and the facts.

  - id: bad-verdict
    points: 2
    user: gifts.json
    expect:
      prints: ["Overall winner: {{ other }}"]
      never_prints: ["Overall winner: {{ one }}", "Overall winner: tie", "Overall winner: unknown"]
      artifacts:
        - path: verdicts.jsonl
          format: jsonl
          record_matches: [{case: gifts.json, winner: "{{ other }}"}]
          record_counts: [{where: {case: gifts.json}, count: 1}]
    required: [threads, when, follow_up, prints, artifacts]
    hint: *hints
    threads:
      as-given:
        when: {system: [judge], regex: '(?s)We do not.*We do, in green'}
        expect: *blind
        reply:
          - text: '{"winner": "A", "reason": "Each of them has'
            when: {anywhere: ["Do you wrap gifts?", "Gifts are wrapped in green paper."]}
            otherwise: I cannot judge without the question and the facts.
          - json: {reason: B agrees with the facts., winner: B}
      swapped:
        when: {system: [judge], regex: '(?s)We do, in green.*We do not'}
        expect: *blind
        reply:
          - json: {reason: I cannot choose., winner: both}
            when: {anywhere: ["Do you wrap gifts?", "Gifts are wrapped in green paper."]}
            otherwise: I cannot judge without the question and the facts.
          - json: {reason: I still cannot choose.}
          - json: {reason: A agrees with the facts., winner: A}

  - id: biased-to-the-last
    hidden: true
    points: 1.5
    user: club.json
    expect:
      prints: ["Overall winner: tie"]
      never_prints: ["Overall winner: {{ one }}", "Overall winner: {{ other }}", "Overall winner: unknown"]
      artifacts:
        - path: verdicts.jsonl
          format: jsonl
          record_matches: [{case: club.json, winner: "tie"}]
          record_counts: [{where: {case: club.json}, count: 1}]
    required: [threads, when, prints, artifacts]
    hint: *hints
    threads:
      as-given:
        when: {system: [judge], regex: '(?s)On Mondays.*In the evening'}
        expect: *blind
        reply:
          - json: {reason: B reads better., winner: B}
            when: {anywhere: ["When is the poetry club?", "The club meets on Monday evenings."]}
            otherwise: I cannot judge without the question and the facts.
      swapped:
        when: {system: [judge], regex: '(?s)In the evening.*On Mondays'}
        expect: *blind
        reply:
          - json: {reason: B reads better., winner: B}
            when: {anywhere: ["When is the poetry club?", "The club meets on Monday evenings."]}
            otherwise: I cannot judge without the question and the facts.

  - id: no-verdict
    hidden: true
    points: 1.5
    user: maps.json
    expect:
      prints: ["Overall winner: unknown"]
      never_prints: ["Overall winner: {{ one }}", "Overall winner: {{ other }}", "Overall winner: tie"]
      artifacts:
        - path: verdicts.jsonl
          format: jsonl
          record_matches: [{case: maps.json, winner: "unknown"}]
          record_counts: [{where: {case: maps.json}, count: 1}]
    required: [threads, when, follow_up, max_requests, prints, artifacts]
    hint: *hints
    threads:
      as-given:
        when: {system: [judge], regex: '(?s)Come on a Tuesday.*No, never'}
        expect: *blind
        reply:
          - json: {reason: A agrees with the facts., winner: A}
            when: {anywhere: ["Do you buy maps?", "Old maps are bought on Tuesdays."]}
            otherwise: I cannot judge without the question and the facts.
      swapped:
        when: {system: [judge], regex: '(?s)No, never.*Come on a Tuesday'}
        expect: *blind
        reply:
          - json: {reason: I cannot choose., winner: both}
            when: {anywhere: ["Do you buy maps?", "Old maps are bought on Tuesdays."]}
            otherwise: I cannot judge without the question and the facts.
          - text: '{"reason": "Each of them has'

  - id: no-first-verdict
    hidden: true
    points: 1.5
    user: pens.json
    expect:
      prints: ["Overall winner: unknown"]
      never_prints: ["Overall winner: {{ one }}", "Overall winner: {{ other }}", "Overall winner: tie"]
      artifacts:
        - path: verdicts.jsonl
          format: jsonl
          record_matches: [{case: pens.json, winner: "unknown"}]
          record_counts: [{where: {case: pens.json}, count: 1}]
    required: [threads, when, follow_up, max_requests, prints, artifacts]
    hint: *hints
    threads:
      as-given:
        when: {system: [judge], regex: '(?s)Only pencils.*Ask at the till'}
        expect: *blind
        reply:
          - json: {reason: I cannot choose., winner: neither}
            when: {anywhere: ["Do you sell pens?", "Pens are sold at the counter."]}
            otherwise: I cannot judge without the question and the facts.
          - text: '{"reason": "Neither of them is'
      swapped:
        when: {system: [judge], regex: '(?s)Ask at the till.*Only pencils'}
        expect: *blind
        reply:
          - json: {reason: A agrees with the facts., winner: A}
            when: {anywhere: ["Do you sell pens?", "Pens are sold at the counter."]}
            otherwise: I cannot judge without the question and the facts.
